//! How the values of each type are encoded (section 6 of the specification), checked and ordered.

mod composite;
mod order;
mod scalar;
mod validate;

pub use composite::{Elements, Fields, VectorElements, put_vector_element};
pub use order::{compare, lexical_uuid_key};
pub use scalar::{
    DATE_EPOCH, Duration, NANOS_PER_DAY, decimal, decimal_parts, fixed, inet, put_decimal, put_inet, put_varint,
    trim_varint, uuid_ticks, varint_to_i128,
};
pub use validate::validate;

//! From PHP values to the protocol's bytes, and back.

mod decode;
mod encode;
mod error;
mod form;
mod infer;
mod input;
mod scalar;
mod sorted;
mod unset;

pub(crate) use self::{
    decode::Decoder,
    encode::Mode,
    error::{BindError, BindErrorKind},
    form::{Form, is_array_key},
    input::{Argument, Snapshot},
    unset::{UnsetValue, register},
};

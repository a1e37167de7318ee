//! From PHP values to the protocol's bytes, and back.

mod decode;
mod encode;
mod error;
mod infer;
mod input;
mod scalar;

pub(crate) use self::{
    decode::Decoder,
    encode::Mode,
    error::{BindError, BindErrorKind},
    input::{Argument, Snapshot},
};

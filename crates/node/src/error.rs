//! Refusals. Their words are Cassandra's, odd spelling included, because programs match on them.

use std::fmt::Display;

pub(crate) use cassandra_protocol::response::{ErrorKind, ServerError};

pub(crate) type Result<T> = std::result::Result<T, ServerError>;

/// An error of the kind `Invalid`, or of the kind named before a colon.
macro_rules! refusal {
    ($kind:ident: $($message:tt)+) => {
        $crate::error::ServerError::new($crate::error::ErrorKind::$kind, format!($($message)+))
    };
    ($($message:tt)+) => { $crate::error::refusal!(Invalid: $($message)+) };
}

macro_rules! bail {
    ($($refusal:tt)+) => { return Err($crate::error::refusal!($($refusal)+)) };
}

macro_rules! ensure {
    ($condition:expr, $($refusal:tt)+) => {
        match $condition {
            true => {}
            false => $crate::error::bail!($($refusal)+),
        }
    };
}

pub(crate) use {bail, ensure, refusal};

/// Something that Cassandra can do and the node cannot.
pub(crate) fn unsupported(what: impl Display) -> ServerError {
    refusal!("The bundled node does not support {what}")
}

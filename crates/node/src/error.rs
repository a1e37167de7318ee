//! Refusals. Their words are Cassandra's, odd spelling included, because programs match on them.

use std::fmt::Display;

use cassandra_protocol::Version;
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

/// An error as a client of this version knows it: the failures came with v4.
pub(crate) fn for_version(error: ServerError, version: Version) -> ServerError {
    let (kind, message) = match *error.kind {
        _ if version >= Version::V4 => return error,
        ErrorKind::FunctionFailure { .. } => (ErrorKind::Invalid, format!("ERROR FUNCTION_FAILURE: {error}")),
        ErrorKind::ReadFailure { replicas, data_present, .. } => {
            (ErrorKind::ReadTimeout { replicas, data_present }, error.message)
        }
        ErrorKind::WriteFailure { replicas, write_type, .. } => {
            (ErrorKind::WriteTimeout { replicas, write_type, contentions: 0 }, error.message)
        }
        _ => return error,
    };
    ServerError::new(kind, message)
}

//! Why a value cannot be bound.

use std::fmt::{self, Display};

use cassandra_protocol::CqlType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BindErrorKind {
    /// The value is of a type that the column cannot take.
    Type,
    /// The type would do, but this value cannot be stored exactly.
    Range,
    /// A tuple or vector has the wrong number of elements.
    Count,
    /// A user type has no such field.
    Name,
    /// The value is too large or nested too deep.
    Limit,
}

/// Says what was expected and what came, and never shows the value: that is users' data, and errors get logged.
#[derive(Clone, Debug)]
pub(crate) struct BindError(Box<(BindErrorKind, String)>);

pub(super) type Result<T> = std::result::Result<T, BindError>;

impl BindError {
    #[cold]
    pub(super) fn new(kind: BindErrorKind, message: impl Display) -> Self {
        Self(Box::new((kind, message.to_string())))
    }

    pub(crate) fn kind(&self) -> BindErrorKind {
        self.0.0
    }

    #[cold]
    pub(super) fn expected(kind: BindErrorKind, expected: &CqlType, got: impl Display) -> Self {
        Self::new(kind, format_args!("expected {expected}, got {got}"))
    }

    /// Adds where in a larger value the problem lies.
    #[cold]
    pub(super) fn within(self, place: impl Display) -> Self {
        Self::new(self.kind(), format_args!("{place}: {self}"))
    }
}

impl Display for BindError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl std::error::Error for BindError {}

//! The exception classes, their codes, and the wording of argument errors.

use std::fmt::Display;

use crate::zend::{ClassBuilder, Error, Kind, Plain, Zval};

const INTERFACE: &str = "Cassandra\\Exception";

macro_rules! exceptions {
    ($($name:ident: $parent:expr,)*) => {
        /// The classes in `Cassandra\Exception\`, each without its suffix.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Exception {
            $($name,)*
        }

        impl Exception {
            /// Each class with its parent, parents first.
            const HIERARCHY: &[(Self, &str)] = &[$((Self::$name, $parent),)*];

            pub(crate) const fn class(self) -> &'static str {
                match self {
                    $(Self::$name => concat!("Cassandra\\Exception\\", stringify!($name), "Exception"),)*
                }
            }
        }
    };
}

exceptions! {
    InvalidArgument: "InvalidArgumentException",
    Domain: "DomainException",
    Logic: "LogicException",
    Range: "RangeException",
    DivideByZero: Self::Range.class(),
    Runtime: "RuntimeException",
    Timeout: Self::Runtime.class(),
    Bulk: Self::Runtime.class(),
    Authentication: Self::Runtime.class(),
    Protocol: Self::Runtime.class(),
    Server: Self::Runtime.class(),
    Overloaded: Self::Server.class(),
    IsBootstrapping: Self::Server.class(),
    Execution: Self::Runtime.class(),
    Unavailable: Self::Execution.class(),
    Truncate: Self::Execution.class(),
    WriteTimeout: Self::Execution.class(),
    ReadTimeout: Self::Execution.class(),
    Validation: Self::Runtime.class(),
    InvalidSyntax: Self::Validation.class(),
    Unauthorized: Self::Validation.class(),
    InvalidQuery: Self::Validation.class(),
    Unprepared: Self::Validation.class(),
    Configuration: Self::Validation.class(),
    AlreadyExists: Self::Configuration.class(),
}

impl Exception {
    /// An exception of this class, with code 0.
    #[cold]
    pub(crate) fn error(self, message: impl Into<String>) -> Error {
        Error::new(self.class(), message)
    }

    /// The class for one of the protocol's error codes.
    pub(crate) fn for_server_code(code: i32) -> Self {
        match code {
            0x0000 => Self::Server,
            0x000A => Self::Protocol,
            0x0100 => Self::Authentication,
            0x1000 => Self::Unavailable,
            0x1001 => Self::Overloaded,
            0x1002 => Self::IsBootstrapping,
            0x1003 => Self::Truncate,
            0x1100 => Self::WriteTimeout,
            0x1200 => Self::ReadTimeout,
            0x2000 => Self::InvalidSyntax,
            0x2100 => Self::Unauthorized,
            0x2200 => Self::InvalidQuery,
            0x2300 => Self::Configuration,
            0x2400 => Self::AlreadyExists,
            0x2500 => Self::Unprepared,
            _ => Self::Runtime,
        }
    }
}

/// What `getCode()` returns: the source in the top byte (1 the client, 2 the server, 3 TLS), then its own code.
pub(crate) mod code {
    pub(crate) const BAD_PARAMETERS: i64 = 0x0100_0001;
    pub(crate) const QUEUE_FULL: i64 = 0x0100_0007;
    pub(crate) const NO_HOSTS: i64 = 0x0100_000A;
    pub(crate) const INDEX_OUT_OF_BOUNDS: i64 = 0x0100_000B;
    pub(crate) const INVALID_ITEM_COUNT: i64 = 0x0100_000C;
    pub(crate) const INVALID_VALUE_TYPE: i64 = 0x0100_000D;
    pub(crate) const REQUEST_TIMED_OUT: i64 = 0x0100_000E;
    pub(crate) const UNABLE_TO_SET_KEYSPACE: i64 = 0x0100_000F;
    pub(crate) const UNKNOWN_NAME: i64 = 0x0100_0012;
    pub(crate) const ALREADY_CLOSED: i64 = 0x0100_0017;
    pub(crate) const PARAMETER_UNSET: i64 = 0x0100_0019;
    pub(crate) const INVALID_DATA: i64 = 0x0100_001E;

    pub(crate) const TLS_INVALID_CERTIFICATE: i64 = 0x0300_0001;
    pub(crate) const TLS_INVALID_KEY: i64 = 0x0300_0002;
    pub(crate) const TLS_NO_PEER_CERTIFICATE: i64 = 0x0300_0003;
    pub(crate) const TLS_UNTRUSTED_PEER: i64 = 0x0300_0004;
    pub(crate) const TLS_NAME_MISMATCH: i64 = 0x0300_0005;

    /// For one of the protocol's error codes.
    pub(crate) const fn server(code: i32) -> i64 {
        0x0200_0000 | (code as i64 & 0xFF_FFFF)
    }
}

/// `InvalidArgumentException`: "`name` must be `expected`, `value` given". It shows the value, so not for secrets.
#[cold]
pub(crate) fn invalid_argument(name: impl Display, expected: impl Display, value: &Zval) -> Error {
    Exception::InvalidArgument.error(format!("{name} must be {expected}, {} given", describe(value)))
}

/// A value as argument errors show it.
pub(crate) fn describe(value: &Zval) -> String {
    match value.kind() {
        Kind::Object(object) => format!("an instance of {}", object.class_name()),
        Kind::String(string) => format!("'{}'", excerpt(string.bytes())),
        Kind::Bool(true) => "1".to_owned(),
        Kind::Bool(false) => "false".to_owned(),
        Kind::Long(number) => number.to_string(),
        // PHP 8.5 warns when NAN is cast.
        Kind::Double(number) if number.is_nan() => "NAN".to_owned(),
        Kind::Double(_) => value.to_php_string().map(|text| text.to_string_lossy().into_owned()).unwrap_or_default(),
        Kind::Array(_) => "an array".to_owned(),
        Kind::Null | Kind::Resource => value.type_name().into_owned(),
    }
}

/// The start of a text that goes into a message.
pub(crate) fn excerpt(text: &[u8]) -> String {
    const SHOWN: usize = 100;
    let start = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    if text.len() > SHOWN { format!("{start}...") } else { start.into_owned() }
}

/// Declares the classes. `extend` adds to each what it has beyond its parent.
pub(crate) fn register(extend: fn(Exception, ClassBuilder<Plain>) -> ClassBuilder<Plain>) {
    ClassBuilder::interface(INTERFACE).register();
    for &(exception, parent) in Exception::HIERARCHY {
        let class = ClassBuilder::open_class(exception.class()).extends(parent);
        let class = if parent.starts_with(INTERFACE) { class } else { class.implements(INTERFACE) };
        extend(exception, class).register();
    }
}

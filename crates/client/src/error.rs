use std::fmt;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use cassandra_protocol::DecodeError;
use cassandra_protocol::frame::{FrameError, MAX_BODY};
use cassandra_protocol::response::ServerError;

use crate::tls::TlsError;

/// Why the caller's [`crate::Binder`] could not encode its arguments.
pub type BindError = Arc<dyn std::error::Error + Send + Sync>;

/// Why a request failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{error}{}", Outcome(*.outcome_unknown))]
    Server { error: ServerError, node: SocketAddr, outcome_unknown: bool },
    /// The request's deadline passed.
    #[error("Request timed out after {after:?} {waiting_for}{}", Outcome(*.outcome_unknown))]
    Timeout { after: Duration, waiting_for: String, node: Option<SocketAddr>, outcome_unknown: bool },
    /// The request had been sent.
    #[error("Lost the connection to {node}: {cause}{}", Outcome(*.outcome_unknown))]
    ConnectionLost { node: SocketAddr, cause: ConnectionError, outcome_unknown: bool },
    /// The request was not sent.
    #[error("No hosts available: {}", .0.iter().map(NodeFailure::to_string).collect::<Vec<_>>().join("; "))]
    NoHost(Vec<NodeFailure>),
    #[error("No hosts available: {0}")]
    NoPermittedHost(String),
    /// The keyspace to connect to was refused.
    #[error("{0}")]
    Keyspace(ServerError),
    #[error("{node} sent an answer that makes no sense: {cause}")]
    Malformed { node: SocketAddr, cause: DecodeError },
    #[error("{0}")]
    Binding(BindError),
    /// The request was not run.
    #[error("The statement's column types changed after its arguments were bound; execute it again")]
    TypesChanged,
    #[error("Protocol version 3 has no {0}")]
    NeedsVersion4(&'static str),
    #[error("A request of {0} bytes exceeds the protocol's limit of {MAX_BODY}")]
    TooLarge(usize),
    /// The statement has run, and its result was dropped.
    #[error("A result was dropped, since {0} bytes of results would have exceeded the memory limit")]
    OutOfMemory(usize),
    #[error("Too many requests are waiting on one connection")]
    StreamsExhausted,
    #[error("The session is closed")]
    Closed,
    #[error("The request belongs to the process that this one was forked from")]
    Forked,
}

impl Error {
    /// The node that the error came from.
    pub fn node(&self) -> Option<SocketAddr> {
        match self {
            Self::Server { node, .. } | Self::ConnectionLost { node, .. } | Self::Malformed { node, .. } => Some(*node),
            Self::Timeout { node, .. } => *node,
            _ => None,
        }
    }

    /// Whether a write may have been applied although it failed.
    pub fn is_outcome_unknown(&self) -> bool {
        match self {
            Self::Server { outcome_unknown, .. }
            | Self::Timeout { outcome_unknown, .. }
            | Self::ConnectionLost { outcome_unknown, .. } => *outcome_unknown,
            _ => false,
        }
    }

    /// Whether the trouble lay with a node or its replicas, so that the same request may get through later.
    pub fn is_transient(&self) -> bool {
        use cassandra_protocol::response::ErrorKind as E;
        match self {
            Self::Timeout { .. } | Self::ConnectionLost { .. } | Self::NoHost(_) => true,
            Self::Server { error, .. } => matches!(
                *error.kind,
                E::Server | E::Overloaded | E::IsBootstrapping | E::Unavailable { .. } | E::ReadTimeout { .. }
            ),
            _ => false,
        }
    }

    /// A description for logs. It leaves out the server's text, which can quote bound values.
    pub(crate) fn summary(&self) -> String {
        match self {
            Self::Server { error, node, outcome_unknown } => {
                format!("{node} answered with error {:#06x}{}", error.kind.code(), Outcome(*outcome_unknown))
            }
            _ => self.to_string(),
        }
    }
}

struct Outcome(bool);

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 { f.write_str(" (the outcome is unknown: the statement may have been applied)") } else { Ok(()) }
    }
}

/// Why one node, or one contact point, could not be used.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{node}: {cause}")]
pub struct NodeFailure {
    pub node: String,
    pub cause: ConnectionError,
}

/// Why a connection could not be opened, or ended.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ConnectionError {
    #[error("the name cannot be resolved ({0})")]
    Resolve(Arc<io::Error>),
    #[error("{0}")]
    Io(Arc<io::Error>),
    #[error("the server closed the connection")]
    Eof,
    #[error("{0}")]
    Tls(#[from] TlsError),
    #[error("the server closed the connection without an answer; perhaps it requires TLS")]
    MayRequireTls,
    #[error("no answer within {0:?}")]
    Silent(Duration),
    #[error("it does not speak the native protocol as expected ({0})")]
    Frame(#[from] FrameError),
    #[error("it sent an answer that makes no sense ({0})")]
    Malformed(#[from] DecodeError),
    #[error("{0}")]
    Refused(#[from] ServerError),
    #[error("{0}")]
    KeyspaceRefused(ServerError),
    #[error("the server requires authentication ({0}), and no credentials were given")]
    CredentialsRequired(String),
    #[error("it is on the deny list")]
    Denied,
    #[error("the cluster reports it as down")]
    ReportedDown,
}

impl ConnectionError {
    pub(crate) fn is_hangup(&self) -> bool {
        use io::ErrorKind::{BrokenPipe, ConnectionReset};
        matches!(self, Self::Eof)
            || matches!(self, Self::Io(error) if matches!(error.kind(), BrokenPipe | ConnectionReset))
    }
}

impl From<io::Error> for ConnectionError {
    fn from(error: io::Error) -> Self {
        match error.get_ref().and_then(|cause| cause.downcast_ref::<rustls::Error>()) {
            Some(cause) => Self::Tls(cause.into()),
            // A TLS peer that closes without saying so. Frames carry their length, so none is taken for whole.
            None if error.kind() == io::ErrorKind::UnexpectedEof => Self::Eof,
            None => Self::Io(error.into()),
        }
    }
}

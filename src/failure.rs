//! The client's errors as PHP exceptions, and the getters for what a server sent with them.

use std::time::Duration;

use cassandra_client::tls::TlsError;
use cassandra_client::{ConnectionError, Error as Failure};
use cassandra_protocol::response::{Acknowledgements, ErrorKind, ServerError};

use crate::exception::{Exception, code};
use crate::session::BindFailure;
use crate::zend::{self, ArrayBuilder, ClassBuilder, Error, Object, Plain, Zval};

/// The private property of `RuntimeException` that the getters read.
const DETAILS: &str = "cassandraDetails";

/// The server's code for an invalid request, which is what it made of a statement with unfitting values.
pub(crate) const INVALID_QUERY: i64 = code::server(0x2200);

impl From<&Failure> for Error {
    #[cold]
    fn from(failure: &Failure) -> Self {
        let (class, code) = classify(failure);
        let error = class.error(format!("{failure}{}", advice(code))).with_code(code);
        if class == Exception::InvalidArgument { error } else { with_details(error, details(failure)) }
    }
}

/// A wait that the caller limited has ended, and the request has not.
#[cold]
pub(crate) fn wait_ended(limit: Duration, may_write: bool) -> Error {
    let seconds = limit.as_secs_f64();
    let message = format!("Future hasn't resolved within {seconds:.6} seconds; the request is still under way");
    let mut details = ArrayBuilder::with_capacity(1);
    details.insert("outcomeUnknown", may_write);
    with_details(Exception::Timeout.error(message), details)
}

fn with_details(error: Error, details: ArrayBuilder) -> Error {
    error.with_property(Exception::Runtime.class(), DETAILS, details)
}

fn classify(failure: &Failure) -> (Exception, i64) {
    match failure {
        Failure::Server { error, .. } => by_server_code(error),
        Failure::Timeout { .. } | Failure::ConnectionLost { .. } => (Exception::Timeout, code::REQUEST_TIMED_OUT),
        Failure::NoHost(failures) => {
            let specific = failures.iter().find_map(|failure| classify_refusal(&failure.cause));
            specific.unwrap_or((Exception::Runtime, code::NO_HOSTS))
        }
        Failure::NoPermittedHost(_) | Failure::Closed | Failure::Forked => (Exception::Runtime, code::NO_HOSTS),
        Failure::Keyspace(_) => (Exception::Runtime, code::UNABLE_TO_SET_KEYSPACE),
        Failure::Malformed { .. } => (Exception::Protocol, code::INVALID_DATA),
        Failure::Binding(error) => match error.downcast_ref::<BindFailure>().map(|failure| failure.code) {
            Some(INVALID_QUERY) | None => (Exception::InvalidQuery, INVALID_QUERY),
            Some(code) => (Exception::InvalidArgument, code),
        },
        Failure::TypesChanged => (Exception::InvalidQuery, INVALID_QUERY),
        Failure::NeedsVersion4(_) => (Exception::InvalidArgument, code::PARAMETER_UNSET),
        Failure::TooLarge(_) => (Exception::InvalidArgument, code::BAD_PARAMETERS),
        Failure::OutOfMemory(_) | Failure::StreamsExhausted => (Exception::Runtime, code::QUEUE_FULL),
    }
}

/// The reasons for not connecting that have a class of their own.
fn classify_refusal(cause: &ConnectionError) -> Option<(Exception, i64)> {
    match cause {
        ConnectionError::Refused(error) => {
            matches!(*error.kind, ErrorKind::BadCredentials | ErrorKind::Protocol).then(|| by_server_code(error))
        }
        ConnectionError::CredentialsRequired(_) => {
            Some((Exception::Authentication, code::server(ErrorKind::BadCredentials.code())))
        }
        ConnectionError::Tls(error) => tls_code(error).map(|code| (Exception::InvalidArgument, code)),
        ConnectionError::Resolve(_)
        | ConnectionError::MayRequireTls
        | ConnectionError::Io(_)
        | ConnectionError::Eof
        | ConnectionError::Silent(_)
        | ConnectionError::Frame(_)
        | ConnectionError::Malformed(_)
        | ConnectionError::KeyspaceRefused(_)
        | ConnectionError::Denied
        | ConnectionError::ReportedDown => None,
    }
}

fn tls_code(error: &TlsError) -> Option<i64> {
    match error {
        TlsError::NoCertificate => Some(code::TLS_NO_PEER_CERTIFICATE),
        TlsError::Unreadable(_) | TlsError::Untrusted { .. } => Some(code::TLS_UNTRUSTED_PEER),
        TlsError::WrongName { .. } => Some(code::TLS_NAME_MISMATCH),
        TlsError::ClientRefused(_) => Some(code::TLS_INVALID_CERTIFICATE),
        TlsError::NotTls | TlsError::HungUp | TlsError::Incompatible(_) | TlsError::Other(_) => None,
    }
}

/// The settings that bear on a failure, which only the extension knows by name.
fn advice(code: i64) -> &'static str {
    match code {
        code::TLS_UNTRUSTED_PEER => {
            ". withTrustedCerts() sets what is trusted; withVerifyFlags(Cassandra::VERIFY_NONE) turns all checks off"
        }
        code::TLS_NAME_MISMATCH => {
            ". Connect by a name that it has; withVerifyFlags(Cassandra::VERIFY_PEER_CERT) checks only the chain"
        }
        code::TLS_INVALID_CERTIFICATE => ". withClientCert() and withPrivateKey() set the client's certificate",
        _ => "",
    }
}

fn by_server_code(error: &ServerError) -> (Exception, i64) {
    (Exception::for_server_code(error.kind.code()), code::server(error.kind.code()))
}

fn details(failure: &Failure) -> ArrayBuilder {
    let mut details = ArrayBuilder::with_capacity(8);
    details.insert("node", failure.node().map(|node| node.to_string()));
    details.insert("outcomeUnknown", failure.is_outcome_unknown());
    let Failure::Server { error, .. } = failure else { return details };
    let mut acknowledged = |replicas: &Acknowledgements| {
        details.insert("consistency", replicas.consistency as u16);
        details.insert("required", replicas.required);
        details.insert("received", replicas.received);
    };
    match &*error.kind {
        ErrorKind::Unavailable { consistency, required, alive } => {
            details.insert("consistency", *consistency as u16);
            details.insert("required", *required);
            details.insert("alive", *alive);
        }
        ErrorKind::WriteTimeout { replicas, write_type, .. } | ErrorKind::WriteFailure { replicas, write_type, .. } => {
            acknowledged(replicas);
            details.insert("writeType", write_type.name());
        }
        ErrorKind::ReadTimeout { replicas, data_present } | ErrorKind::ReadFailure { replicas, data_present, .. } => {
            acknowledged(replicas);
            details.insert("dataPresent", *data_present);
        }
        ErrorKind::CasWriteUnknown { replicas } => acknowledged(replicas),
        _ => {}
    }
    details
}

/// The getters are all on `RuntimeException`, since read and write failures have no class of their own.
pub(crate) fn add_getters(exception: Exception, class: ClassBuilder<Plain>) -> ClassBuilder<Plain> {
    if exception != Exception::Runtime {
        return class;
    }
    class
        .private_property(DETAILS)
        .method("getNode()", |this, _| detail(this, "node"))
        .method("getConsistency()", |this, _| detail(this, "consistency"))
        .method("getRequiredReplicas()", |this, _| detail(this, "required"))
        .method("getAliveReplicas()", |this, _| detail(this, "alive"))
        .method("getReceivedReplicas()", |this, _| detail(this, "received"))
        .method("getWriteType()", |this, _| detail(this, "writeType"))
        .method("isDataPresent()", |this, _| detail(this, "dataPresent"))
        .method("isOutcomeUnknown()", |this, _| Ok(detail(this, "outcomeUnknown")?.to_bool()))
}

fn detail(exception: &Object, name: &str) -> zend::Result<Zval> {
    let details = exception.property(Exception::Runtime.class(), DETAILS);
    Ok(details.as_array().and_then(|details| details.get(name)).into())
}

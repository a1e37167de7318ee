use std::time::Duration;

use cassandra_protocol::frame::{Compression, FrameError};
use cassandra_protocol::request::{Parameters, Request};
use cassandra_protocol::response::{ErrorKind, QueryResult, Response};
use cassandra_protocol::{DecodeError, Version};

use super::socket::Socket;
use super::transport::Stream;
use super::{Endpoint, Transport};
use crate::config::Credentials;
use crate::{Config, ConnectionError, quote_identifier};

type Result<T> = std::result::Result<T, ConnectionError>;

const UNEXPECTED: DecodeError = DecodeError::Invalid("the answer does not fit the step of the handshake");

/// Opens a connection that is ready for statements, on `version` or the highest below it that the node speaks.
pub(crate) async fn open(
    config: &Config,
    endpoint: &Endpoint,
    mut version: Version,
    keyspace: Option<&str>,
) -> Result<Transport> {
    // Version 5 has no Snappy.
    if config.compression == Some(Compression::Snappy) {
        version = version.min(Version::V4);
    }
    loop {
        let mut transport = Transport::new(connect(config, endpoint).await?, version);
        match (start(&mut transport, config).await, Version::try_from(version as u8 - 1)) {
            (Err(error), Ok(lower)) if refuses_version(&error) => version = lower,
            (result, _) => {
                result?;
                if let Some(keyspace) = keyspace {
                    use_keyspace(&mut transport, keyspace).await?;
                }
                return Ok(transport);
            }
        }
    }
}

pub(crate) async fn within<T>(limit: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(limit, work).await.unwrap_or(Err(ConnectionError::Silent(limit)))
}

async fn connect(config: &Config, endpoint: &Endpoint) -> Result<Box<dyn Stream>> {
    let socket = Socket::connect(endpoint.address, config).await?;
    Ok(match &config.tls {
        Some(tls) => Box::new(tls.connect(socket, config, endpoint).await?),
        None => Box::new(socket),
    })
}

/// Servers word the refusal in many ways, but all as a protocol error, and old ones in a frame of their own version.
fn refuses_version(error: &ConnectionError) -> bool {
    match error {
        ConnectionError::Refused(error) => {
            *error.kind == ErrorKind::Protocol || error.message.contains("unsupported protocol version")
        }
        ConnectionError::Frame(FrameError::UnsupportedVersion { version, .. }) => *version < 3,
        _ => false,
    }
}

async fn start(transport: &mut Transport, config: &Config) -> Result<()> {
    let options = [
        ("CQL_VERSION", Some("3.0.0")),
        ("DRIVER_NAME", Some("Cassandra driver for PHP")),
        ("DRIVER_VERSION", Some(env!("CARGO_PKG_VERSION"))),
        ("COMPRESSION", config.compression.map(Compression::name)),
        ("APPLICATION_NAME", config.application_name.as_deref()),
        ("APPLICATION_VERSION", config.application_version.as_deref()),
    ];
    let options = options.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
    let answer = transport.start(Request::Startup(options), config.compression).await;
    match answer.map_err(|cause| explain_failed_start(cause, config))? {
        Response::Ready => Ok(()),
        Response::Authenticate(authenticator) => match &config.credentials {
            Some(credentials) => authenticate(transport, &authenticator, credentials).await,
            None => Err(ConnectionError::CredentialsRequired(authenticator)),
        },
        other => Err(refusal(other)),
    }
}

/// A server that wants TLS answers STARTUP with an alert, or just hangs up.
fn explain_failed_start(cause: ConnectionError, config: &Config) -> ConnectionError {
    const TLS_ALERT: u8 = 21;
    let is_alert = matches!(cause, ConnectionError::Frame(FrameError::UnsupportedVersion { version: TLS_ALERT, .. }));
    match &config.tls {
        Some(tls) => tls.explain(cause),
        None if is_alert || cause.is_hangup() => ConnectionError::MayRequireTls,
        None => cause,
    }
}

/// SASL PLAIN (RFC 4616).
async fn authenticate(transport: &mut Transport, authenticator: &str, credentials: &Credentials) -> Result<()> {
    // DataStax Enterprise has several mechanisms, and is first told which.
    if authenticator.ends_with(".DseAuthenticator") {
        match transport.exchange([Request::AuthResponse(Some(b"PLAIN"))]).await? {
            [Response::AuthChallenge(_)] => {}
            [other] => return Err(refusal(other)),
        }
    }
    let token = [&[][..], &credentials.username, &credentials.password].join(&0);
    match transport.exchange([Request::AuthResponse(Some(&token))]).await? {
        [Response::AuthSuccess(_)] => Ok(()),
        [other] => Err(refusal(other)),
    }
}

async fn use_keyspace(transport: &mut Transport, keyspace: &str) -> Result<()> {
    let cql = format!("USE {}", quote_identifier(keyspace));
    match transport.exchange([Request::Query { cql: &cql, parameters: Parameters::default() }]).await? {
        [Response::Result(QueryResult::SetKeyspace(_))] => Ok(()),
        [Response::Error(error)]
            if matches!(*error.kind, ErrorKind::Invalid | ErrorKind::Syntax | ErrorKind::Unauthorized) =>
        {
            Err(ConnectionError::KeyspaceRefused(error))
        }
        [other] => Err(refusal(other)),
    }
}

fn refusal(response: Response) -> ConnectionError {
    match response {
        Response::Error(error) => error.into(),
        _ => UNEXPECTED.into(),
    }
}

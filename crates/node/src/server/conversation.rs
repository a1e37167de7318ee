//! What the server says to one client: the handshake, the login, and an answer to each request.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::BytesMut;
use cassandra_protocol::Version;
use cassandra_protocol::frame::{
    Compression, Decoder, EVENT_STREAM, Encoder, Envelope, FrameError, Header, Opcode, StreamId, flags,
};
use cassandra_protocol::request::Request;
use cassandra_protocol::response::{ErrorKind, Event, EventType, QueryResult, Response, ServerError};
use tokio::sync::broadcast;

use super::Shared;
use crate::{CQL_VERSION, ClientState};

/// Cassandra's default `native_transport_max_frame_size`.
const LARGEST_REQUEST: usize = 16 << 20;

const VERSIONS: [&str; 3] = ["3/v3", "4/v4", "5/v5"];
const AUTHENTICATOR: &str = "org.apache.cassandra.auth.PasswordAuthenticator";

pub(super) struct Conversation<'a> {
    pub(super) output: Encoder,
    /// Present once the client has registered for them.
    pub(super) schema_events: Option<broadcast::Receiver<Event>>,
    shared: &'a Shared,
    decoder: Decoder,
    stage: Stage,
    /// What STARTUP asked for.
    compression: Option<Compression>,
    client: ClientState,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Connected,
    LoggingIn,
    Ready,
    /// The byte stream can no longer be trusted.
    Over,
}

impl<'a> Conversation<'a> {
    pub(super) fn new(shared: &'a Shared) -> Self {
        Self {
            output: Encoder::default(),
            schema_events: None,
            shared,
            decoder: Decoder::new(LARGEST_REQUEST),
            stage: Stage::Connected,
            compression: None,
            client: ClientState::new(Version::V5),
        }
    }

    /// Answers the first request in `input`, and says whether there may be more.
    pub(super) fn answer_next(&mut self, input: &mut BytesMut) -> bool {
        match self.decoder.decode(input) {
            Ok(None) => return false,
            Ok(Some(envelope)) => self.answer(&envelope),
            Err(error) => self.answer_bad_frame(error),
        }
        !self.is_over()
    }

    /// Whether to hang up once the output is sent.
    pub(super) fn is_over(&self) -> bool {
        self.stage == Stage::Over
    }

    pub(super) fn announce(&mut self, event: Event) {
        self.send(EVENT_STREAM, &Response::Event(event));
    }

    fn answer(&mut self, envelope: &Envelope) {
        let Header { version, stream, .. } = envelope.header;
        let is_starting = self.stage == Stage::Connected;
        if is_starting {
            self.client.version = version;
        }
        let response = catch_unwind(AssertUnwindSafe(|| self.respond(envelope)))
            .unwrap_or_else(|_| Err(ServerError::new(ErrorKind::Server, "The node has a bug: see its standard error")))
            .unwrap_or_else(Response::Error);

        // The answer to STARTUP is compressed already below v5, but on v5 it is the last outside a segment.
        let has_started = is_starting && self.stage != Stage::Connected;
        if has_started && version < Version::V5 {
            self.start_framing();
        }
        self.send(stream, &response);
        if has_started && version >= Version::V5 {
            self.start_framing();
        }
    }

    fn answer_bad_frame(&mut self, error: FrameError) {
        let (version, stream, refusal) = match error {
            FrameError::TooLarge { header, length, limit } => {
                let message = format!("Request is too big: length {length} exceeds maximum allowed length {limit}.");
                (header.version, header.stream, ServerError::new(ErrorKind::Invalid, message))
            }
            FrameError::UnsupportedVersion { version, stream } => {
                // Drivers look for these words, and then try a lower version.
                let known = VERSIONS.join(", ");
                let message =
                    format!("Invalid or unsupported protocol version ({version}); supported versions are ({known})");
                (if version < Version::V3 as u8 { Version::V3 } else { Version::V5 }, stream, violation(message))
            }
            FrameError::BadHeader { version, stream, .. } => (version, stream, violation(error)),
            FrameError::Checksum | FrameError::Decompression => (self.client.version, 0, violation(error)),
        };
        if self.stage == Stage::Connected {
            self.client.version = version;
        }
        self.send(stream, &Response::Error(refusal));
        if !matches!(error, FrameError::TooLarge { .. }) {
            self.stage = Stage::Over;
        }
    }

    fn send(&mut self, stream: StreamId, response: &Response) {
        response.encode(self.client.version, stream, &self.client.warnings, &mut self.output);
        self.client.warnings.clear();
    }

    fn start_framing(&mut self) {
        self.decoder.start(self.client.version, self.compression);
        self.output.start(self.client.version, self.compression);
    }

    fn respond(&mut self, envelope: &Envelope) -> Result<Response, ServerError> {
        self.check_expected(envelope.header)?;
        let node = &self.shared.node;
        let result = match Request::decode(envelope).map_err(violation)? {
            Request::Options => return Ok(supported()),
            Request::Startup(options) => return self.start(&options),
            Request::AuthResponse(token) => return self.log_in(token.unwrap_or_default()),
            Request::Register(events) => {
                if events.contains(&EventType::Schema) {
                    self.schema_events.get_or_insert_with(|| self.shared.events.subscribe());
                }
                return Ok(Response::Ready);
            }
            _ if envelope.header.flags & flags::TRACING != 0 => {
                return Err(crate::error::unsupported("tracing"));
            }
            Request::Query { cql, parameters } => node.query(&mut self.client, cql, &parameters),
            Request::Prepare { cql, keyspace } => node.prepare(&mut self.client, cql, keyspace),
            Request::Execute { id, result_metadata_id, parameters } => {
                node.execute(&mut self.client, id, result_metadata_id, &parameters)
            }
            Request::Batch(batch) => node.batch(&mut self.client, &batch),
        }
        .map_err(|error| crate::error::for_version(error, self.client.version))?;
        if let QueryResult::SchemaChange(change) = &result {
            // This fails only when nobody has registered.
            _ = self.shared.events.send(Event::Schema((**change).clone()));
        }
        Ok(Response::Result(result))
    }

    fn check_expected(&self, Header { version, opcode, .. }: Header) -> Result<(), ServerError> {
        if version != self.client.version {
            let (got, earlier) = (version as u8, self.client.version as u8);
            return Err(violation(format!(
                "Invalid message version. Got {got}/v{got} but previous messages on this connection had version \
                 {earlier}/v{earlier}"
            )));
        }
        let expectation = match (self.stage, opcode) {
            (Stage::Connected, Opcode::Startup | Opcode::Options) | (Stage::LoggingIn, Opcode::AuthResponse) => {
                return Ok(());
            }
            (Stage::Connected, _) => "expecting STARTUP or OPTIONS",
            (Stage::LoggingIn, _) => "expecting SASL_RESPONSE",
            (_, Opcode::Startup | Opcode::AuthResponse) => "the connection is already initialized",
            _ => return Ok(()),
        };
        Err(violation(format!("Unexpected message {}, {expectation}", format!("{opcode:?}").to_uppercase())))
    }

    fn start(&mut self, options: &[(&str, &str)]) -> Result<Response, ServerError> {
        let option =
            |wanted: &str| options.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| *value);
        let cql = option("CQL_VERSION").ok_or_else(|| violation("Missing value CQL_VERSION in STARTUP message"))?;
        if cql.split_once('.').and_then(|(major, _)| major.parse::<u32>().ok()).is_none_or(|major| major < 3) {
            return Err(violation(format!(
                "CQL version {cql} is not supported by the binary protocol (supported version are >= 3.0.0)"
            )));
        }
        self.compression = option("COMPRESSION")
            .map(str::to_lowercase)
            .map(|name| name.parse().map_err(|_| violation(format!("Unknown compression algorithm: {name}"))))
            .transpose()?;
        if self.compression == Some(Compression::Snappy) && self.client.version >= Version::V5 {
            return Err(violation("Snappy compression is not supported in protocol V5"));
        }
        if self.shared.users.is_empty() {
            self.stage = Stage::Ready;
            Ok(Response::Ready)
        } else {
            self.stage = Stage::LoggingIn;
            Ok(Response::Authenticate(AUTHENTICATOR.to_owned()))
        }
    }

    /// The token is SASL PLAIN's: an identity that is ignored, the name and the password, with NUL between them.
    fn log_in(&mut self, token: &[u8]) -> Result<Response, ServerError> {
        let refusal = |message: String| ServerError::new(ErrorKind::BadCredentials, message);
        let [_, name @ [_, ..], password @ [_, ..]] = token.splitn(4, |byte| *byte == 0).collect::<Vec<_>>()[..] else {
            return Err(refusal(
                "Credential format error: username or password is empty or contains NUL(\\0) character".into(),
            ));
        };
        if !self.shared.users.iter().any(|user| user.name.as_bytes() == name && user.password.as_bytes() == password) {
            let name = String::from_utf8_lossy(name);
            return Err(refusal(format!("Provided username {name} and/or password are incorrect")));
        }
        self.stage = Stage::Ready;
        Ok(Response::AuthSuccess(None))
    }
}

fn supported() -> Response {
    let option =
        |name: &str, values: &[&str]| (name.to_owned(), values.iter().map(|&value| value.to_owned()).collect());
    Response::Supported(vec![
        option("PROTOCOL_VERSIONS", &VERSIONS),
        option("COMPRESSION", &[Compression::Snappy.name(), Compression::Lz4.name()]),
        option("CQL_VERSION", &[CQL_VERSION]),
    ])
}

fn violation(message: impl ToString) -> ServerError {
    ServerError::new(ErrorKind::Protocol, message.to_string())
}

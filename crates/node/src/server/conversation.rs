//! What the server says to one client: the handshake, the login, and an answer to each request.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use bytes::BytesMut;
use cassandra_protocol::Version;
use cassandra_protocol::frame::{
    Compression, Decoder, EVENT_STREAM, Encoder, Envelope, FrameError, Header, Opcode, StreamId, flags,
};
use cassandra_protocol::request::Request;
use cassandra_protocol::response::{ErrorKind, EventType, Response, ServerError};
use itertools::Itertools;
use tokio::sync::broadcast;
use tokio::time::Instant;

use super::Shared;
use super::kit::{Ending, Reaction};
use crate::cluster::Announcement;
use crate::system::CQL_VERSION;
use crate::{ClientState, Node};

/// Cassandra's default `native_transport_max_frame_size`.
const LARGEST_REQUEST: usize = 16 << 20;

/// A client may send requests without reading their answers until this much waits for it.
const MOST_UNSENT: usize = 64 << 20;

/// As many answers as there are stream ids.
const MOST_HELD: usize = 1 << 15;

const VERSIONS: [&str; 3] = ["3/v3", "4/v4", "5/v5"];
const AUTHENTICATOR: &str = "org.apache.cassandra.auth.PasswordAuthenticator";

pub(super) struct Conversation<'a> {
    pub(super) output: Encoder,
    /// Present once the client has registered for any.
    pub(super) events: Option<broadcast::Receiver<Announcement>>,
    /// How much later than it could the node answers.
    pub(super) slowness: Duration,
    wanted_events: Vec<EventType>,
    /// By when each is due, and then by stream.
    held: BTreeMap<(Instant, StreamId), Reply>,
    shared: &'a Shared,
    node: &'a Node,
    connection: u64,
    decoder: Decoder,
    stage: Stage,
    /// What STARTUP asked for.
    compression: Option<Compression>,
    client: ClientState,
}

enum Reply {
    /// With its warnings.
    Response(Response, Vec<String>),
    HangUp,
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
    pub(super) fn new(shared: &'a Shared, node: &'a Node, connection: u64) -> Self {
        Self {
            output: Encoder::default(),
            events: None,
            slowness: Duration::ZERO,
            wanted_events: Vec::new(),
            held: BTreeMap::new(),
            shared,
            node,
            connection,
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

    /// Whether to take more requests before some answers have gone out.
    pub(super) fn has_room(&self) -> bool {
        self.output.len() < MOST_UNSENT && self.held.len() < MOST_HELD
    }

    pub(super) fn announce(&mut self, Announcement { by, event }: Announcement) {
        if by.is_none_or(|node| node == self.node.id) && self.wanted_events.contains(&event.event_type()) {
            self.send(EVENT_STREAM, &Response::Event(event.into()));
        }
    }

    /// When the first of the answers that are held back is due.
    pub(super) fn next_due(&self) -> Option<Instant> {
        self.held.first_key_value().map(|((due, _), _)| *due)
    }

    pub(super) fn release_due(&mut self) {
        while !self.is_over()
            && let Some(first) = self.held.first_entry().filter(|first| first.key().0 <= Instant::now())
        {
            let ((_, stream), reply) = first.remove_entry();
            self.reply(stream, reply);
        }
    }

    fn reply(&mut self, stream: StreamId, reply: Reply) {
        match reply {
            Reply::Response(response, warnings) => {
                response.encode(self.client.version, stream, &warnings, &mut self.output)
            }
            Reply::HangUp => self.stage = Stage::Over,
        }
    }

    fn answer(&mut self, envelope: &Envelope) {
        let Header { version, stream, .. } = envelope.header;
        let is_starting = self.stage == Stage::Connected;
        if is_starting {
            self.client.version = version;
        }
        let mut reaction = Reaction::default();
        let response = catch_unwind(AssertUnwindSafe(|| self.respond(envelope, &mut reaction)))
            .unwrap_or_else(|_| Err(ServerError::new(ErrorKind::Server, "The node has a bug: see its standard error")))
            .unwrap_or_else(|error| Response::Error(crate::error::for_version(error, self.client.version)));

        if is_starting {
            return self.answer_while_starting(stream, &response);
        }

        let delay = std::mem::take(&mut self.client.waited) + self.slowness + reaction.delay();
        let warnings = std::mem::take(&mut self.client.warnings);
        let reply = match reaction.ending {
            Ending::Answer | Ending::Error(_) => Reply::Response(response, warnings),
            Ending::HangUp => Reply::HangUp,
            Ending::Silence => return,
        };
        if delay.is_zero() {
            self.reply(stream, reply);
        } else {
            self.held.insert((Instant::now() + delay, stream), reply);
        }
    }

    /// The answer to STARTUP is compressed already below v5, but on v5 it is the last outside a segment.
    fn answer_while_starting(&mut self, stream: StreamId, response: &Response) {
        let (has_started, version) = (self.stage != Stage::Connected, self.client.version);
        if has_started && version < Version::V5 {
            self.start_framing();
        }
        self.send(stream, response);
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
        response.encode(self.client.version, stream, &[], &mut self.output);
    }

    fn start_framing(&mut self) {
        self.decoder.start(self.client.version, self.compression);
        self.output.start(self.client.version, self.compression);
    }

    /// Sets `reaction` if a test's rule matches the request.
    fn respond(&mut self, envelope: &Envelope, reaction: &mut Reaction) -> Result<Response, ServerError> {
        self.check_expected(envelope.header)?;
        let request = Request::decode(envelope).map_err(violation)?;
        let Some(observer) = &self.shared.observer else { return self.carry_out(&request, envelope.header) };
        let consistency;
        (*reaction, consistency) = observer.observe(self.node, self.connection, &self.client, &request);
        let outcome = if reaction.applies { self.carry_out(&request, envelope.header) } else { Ok(Response::Ready) };
        match (outcome, &reaction.ending) {
            (Ok(_), Ending::Error(error)) => Err(error.raise(consistency, &request, self.node)),
            // A request that failed was not applied, so no rule may pretend that it was.
            (Err(error), _) => {
                reaction.ending = Ending::Answer;
                Err(error)
            }
            (outcome, _) => outcome,
        }
    }

    fn carry_out(&mut self, request: &Request<'_>, header: Header) -> Result<Response, ServerError> {
        let node = self.node;
        let result = match request {
            Request::Options => return Ok(supported()),
            Request::Startup(options) => return self.start(options),
            Request::AuthResponse(token) => return self.log_in(token.unwrap_or_default()),
            Request::Register(events) => {
                self.wanted_events = self.wanted_events.iter().chain(events).copied().unique().collect();
                self.events.get_or_insert_with(|| node.cluster.subscribe());
                return Ok(Response::Ready);
            }
            _ if header.flags & flags::TRACING != 0 => return Err(crate::error::unsupported("tracing")),
            Request::Query { cql, parameters } => node.query(&mut self.client, cql, parameters),
            Request::Prepare { cql, keyspace } => node.prepare(&mut self.client, cql, *keyspace),
            Request::Execute { id, result_metadata_id, parameters } => {
                node.execute(&mut self.client, id, result_metadata_id, parameters)
            }
            Request::Batch(batch) => node.batch(&mut self.client, batch),
        };
        result.map(Response::Result)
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

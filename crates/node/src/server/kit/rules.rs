//! What a test wants done with the next requests of some kind.

use std::time::Duration;

use cassandra_protocol::Consistency;
use cassandra_protocol::request::{BatchStatement, Request};
use cassandra_protocol::response::{Acknowledgements, ErrorKind, Failures, ServerError, WriteType};
use serde::{Deserialize, Deserializer, de};

use super::observer::{Filter, Received};
use crate::Node;

#[derive(Deserialize)]
pub(super) struct Rule {
    pub filter: Filter,
    /// How many matching requests to let pass first.
    after: u64,
    /// How many to react to; all if absent.
    times: Option<u64>,
    reaction: Reaction,
}

#[derive(Clone, Deserialize)]
pub(in crate::server) struct Reaction {
    /// Whether the request is carried out.
    pub applies: bool,
    delay_millis: u32,
    pub ending: Ending,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::server) enum Ending {
    Answer,
    Error(Box<ScriptedError>),
    HangUp,
    Silence,
}

/// An error by its code in the protocol. Each kind takes the fields that it has.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::server) struct ScriptedError {
    code: i32,
    /// With `$consistency` for the name of the level.
    message: String,
    /// By default the request's.
    #[serde(deserialize_with = "consistency")]
    consistency: Option<Consistency>,
    /// Also the replicas that are alive.
    received: i32,
    required: i32,
    failures: u8,
    data_present: bool,
    #[serde(deserialize_with = "write_type")]
    write_type: Option<WriteType>,
    keyspace: String,
    /// A table's or a function's.
    name: String,
    argument_types: Vec<String>,
}

fn consistency<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Consistency>, D::Error> {
    Option::<u16>::deserialize(from)?.map(Consistency::try_from).transpose().map_err(de::Error::custom)
}

fn write_type<'de, D: Deserializer<'de>>(from: D) -> Result<Option<WriteType>, D::Error> {
    String::deserialize(from)?.parse().map(Some).map_err(de::Error::custom)
}

impl Rule {
    pub(super) fn react(&mut self, request: &Received) -> Option<Reaction> {
        if self.times == Some(0) || !self.filter.accepts(request) {
            return None;
        }
        if self.after > 0 {
            self.after -= 1;
            return None;
        }
        self.times = self.times.map(|times| times - 1);
        Some(self.reaction.clone())
    }
}

impl Default for Reaction {
    fn default() -> Self {
        Reaction { applies: true, delay_millis: 0, ending: Ending::Answer }
    }
}

impl Reaction {
    pub(in crate::server) fn delay(&self) -> Duration {
        Duration::from_millis(self.delay_millis.into())
    }
}

impl ScriptedError {
    pub(in crate::server) fn raise(&self, asked: Consistency, request: &Request<'_>, node: &Node) -> ServerError {
        use ErrorKind::*;
        let Self { code, message, received, required, data_present, keyspace, name, argument_types, .. } = self.clone();
        let consistency = self.consistency.unwrap_or(asked);
        let message = message.replace("$consistency", &consistency.to_string());
        let replicas = Acknowledgements { consistency, received, required };
        let failures =
            Failures { count: self.failures.into(), reasons: vec![(node.address().ip(), 0); self.failures.into()] };
        let write_type = self.write_type.unwrap_or(WriteType::Simple);
        let with_fields = [
            Unavailable { consistency, required, alive: received },
            WriteTimeout { replicas, write_type, contentions: 0 },
            ReadTimeout { replicas, data_present },
            ReadFailure { replicas, failures: failures.clone(), data_present },
            WriteFailure { replicas, failures, write_type },
            CasWriteUnknown { replicas },
            FunctionFailure { keyspace: keyspace.clone(), function: name.clone(), argument_types },
            AlreadyExists { keyspace, table: name },
            Unprepared { id: first_prepared_id(request).unwrap_or_default().to_vec() },
        ];
        // On the wire, the others are only their code.
        ServerError::new(with_fields.into_iter().find(|kind| kind.code() == code).unwrap_or(Other(code)), message)
    }
}

fn first_prepared_id<'a>(request: &Request<'a>) -> Option<&'a [u8]> {
    match request {
        Request::Execute { id, .. } => Some(id),
        Request::Batch(batch) => batch.entries.iter().find_map(|entry| match entry.statement {
            BatchStatement::Prepared(id) => Some(id),
            BatchStatement::Cql(_) => None,
        }),
        _ => None,
    }
}

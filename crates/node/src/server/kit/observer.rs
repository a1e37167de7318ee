//! Records the statements that nodes receive, and matches them against a test's rules.

use std::sync::Arc;
use std::time::SystemTime;

use cassandra_protocol::Consistency;
use cassandra_protocol::request::{BatchStatement, Request};
use itertools::Itertools;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::rules::{Reaction, Rule};
use crate::cluster::NodeId;
use crate::{ClientState, Node};

/// The record stops at this weight, of which a request has its text and [`OVERHEAD`].
const CAPACITY: usize = 256 << 20;
const OVERHEAD: usize = 128;

#[derive(Default)]
pub(in crate::server) struct Observer(pub(super) Mutex<Observations>);

#[derive(Default)]
pub(super) struct Observations {
    pub rules: Vec<Rule>,
    record: Vec<Received>,
    weight: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Kind {
    Query,
    Prepare,
    Execute,
    Batch,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Received {
    node: NodeId,
    connection: u64,
    kind: Kind,
    statement: Arc<str>,
    consistency: Option<u16>,
    serial_consistency: Option<u16>,
    timestamp: Option<i64>,
    keyspace: Option<String>,
    page_size: Option<i32>,
    /// In seconds since 1970, by the system's clock.
    time: f64,
}

/// Picks requests.
#[derive(Deserialize)]
pub(super) struct Filter {
    pub nodes: Vec<NodeId>,
    /// A part of the statement, in any case.
    text: String,
    /// By default, all but PREPARE.
    kind: Option<Kind>,
    /// Whether to include USE and reads of system tables.
    internal: bool,
}

impl Filter {
    pub(super) fn accepts(&self, request: &Received) -> bool {
        self.nodes.contains(&request.node)
            && self.kind.map_or(request.kind != Kind::Prepare, |kind| kind == request.kind)
            && (self.text.is_empty() || request.statement.to_lowercase().contains(&self.text.to_lowercase()))
            && (self.internal || !is_internal(&request.statement))
    }
}

/// Whether it is what drivers send of their own accord: USE, or a read of a system table.
fn is_internal(statement: &str) -> bool {
    let mut words = statement.split_ascii_whitespace();
    let first = words.next().unwrap_or_default();
    let table = || words.skip_while(|word| !word.eq_ignore_ascii_case("from")).nth(1)?.split_once('.');
    let is_system = |(keyspace, _)| ["system", "system_schema", "system_virtual_schema"].contains(&keyspace);
    first.eq_ignore_ascii_case("use") || (first.eq_ignore_ascii_case("select") && table().is_some_and(is_system))
}

impl Observer {
    /// Records a request, and returns what to do with it and its consistency level.
    pub(in crate::server) fn observe(
        &self,
        node: &Node,
        connection: u64,
        client: &ClientState,
        request: &Request<'_>,
    ) -> (Reaction, Consistency) {
        let mut is_unprepared = false;
        let mut text_of = |id| {
            let text = node.prepared_text(id);
            is_unprepared |= text.is_none();
            text.unwrap_or_default()
        };
        let (kind, statement, parameters) = match request {
            Request::Query { cql, parameters } => (Kind::Query, Arc::from(*cql), Some(parameters)),
            Request::Prepare { cql, .. } => (Kind::Prepare, Arc::from(*cql), None),
            Request::Execute { id, parameters, .. } => (Kind::Execute, text_of(id), Some(parameters)),
            Request::Batch(batch) => {
                let mut texts = batch.entries.iter().map(|entry| match entry.statement {
                    BatchStatement::Cql(cql) => Arc::from(cql),
                    BatchStatement::Prepared(id) => text_of(id),
                });
                (Kind::Batch, texts.join("; ").into(), Some(&batch.parameters))
            }
            _ => return (Reaction::default(), Consistency::One),
        };
        let received = Received {
            node: node.id,
            connection,
            kind,
            statement,
            consistency: parameters.map(|given| given.consistency as u16),
            serial_consistency: parameters.and_then(|given| Some(given.serial_consistency? as u16)),
            timestamp: parameters.and_then(|given| given.timestamp),
            keyspace: parameters.and_then(|given| given.keyspace).or(client.keyspace.as_deref()).map(String::from),
            page_size: parameters.and_then(|given| given.page_size),
            time: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64(),
        };
        let consistency = parameters.map_or(Consistency::One, |given| given.consistency);
        // The driver will prepare it and send it again, and only that counts.
        if is_unprepared {
            return (Reaction::default(), consistency);
        }
        let mut observations = self.0.lock();
        let reaction = observations.rules.iter_mut().find_map(|rule| rule.react(&received)).unwrap_or_default();
        if observations.weight < CAPACITY {
            observations.weight += received.statement.len() + OVERHEAD;
            observations.record.push(received);
        }
        (reaction, consistency)
    }
}

impl Observations {
    pub(super) fn received<'a>(&'a self, filter: &'a Filter) -> Result<impl Iterator<Item = &'a Received>, String> {
        if self.weight >= CAPACITY {
            return Err(format!("The record of requests is full at {} MiB: clear it more often", CAPACITY >> 20));
        }
        Ok(self.record.iter().filter(|request| filter.accepts(request)))
    }

    pub(super) fn clear_received(&mut self, nodes: &[NodeId]) {
        self.record.retain(|request| !nodes.contains(&request.node));
        // What was left out cannot be made up for, unless nothing at all is kept.
        if self.weight < CAPACITY || self.record.is_empty() {
            self.weight = self.record.iter().map(|request| request.statement.len() + OVERHEAD).sum();
        }
    }
}

mod arguments;
mod literal;
mod transcript;

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use cassandra_protocol::request::{Parameters, Request, ValueList};
use cassandra_protocol::response::{Prepared, QueryResult, Response, SchemaChange, SchemaTarget, ServerError};
use cassandra_protocol::{Consistency, Version};

use self::literal::{printable, show};
use self::transcript::heading;
pub use self::transcript::{Difference, Transcript};
use crate::Connection;

const INDEX_BUILD: Duration = Duration::from_secs(60);

/// Within one millisecond, Cassandra orders the list elements of plain and conditional writes by two separate counters,
/// and may shuffle them.
const BETWEEN_WRITES: Duration = Duration::from_millis(1);

/// A result with more pages than this is taken to be going in circles.
const MOST_PAGES: usize = 1000;

/// A connection that works in a fresh keyspace, and tells what statements do in lines of text.
pub struct Session {
    server: SocketAddr,
    connection: Connection,
    created_keyspaces: BTreeSet<String>,
    last_write: Instant,
}

/// A statement and how to send it.
#[derive(Clone, Debug)]
pub struct Statement {
    pub cql: String,
    /// With these, the statement is prepared and then executed.
    pub arguments: Option<Vec<serde_json::Value>>,
    pub prepare_only: bool,
    pub consistency: Consistency,
    pub page_size: Option<i32>,
    pub paging_state: Option<Vec<u8>>,
    pub timestamp: Option<i64>,
    pub now_in_seconds: Option<i32>,
}

impl Statement {
    /// Sent as drivers send it by default.
    pub fn new(cql: impl Into<String>) -> Self {
        Self {
            cql: cql.into(),
            arguments: None,
            prepare_only: false,
            consistency: Consistency::LocalOne,
            page_size: Some(5000),
            paging_state: None,
            timestamp: None,
            now_in_seconds: None,
        }
    }

    pub(crate) fn is_select(&self) -> bool {
        self.cql.starts_with("SELECT")
    }
}

impl Session {
    /// Creates `keyspace`, in place of any of that name, and uses it.
    pub fn open(server: SocketAddr, keyspace: &str) -> Result<Self> {
        let mut connection = Connection::open(server, Version::V5)?;
        connection.query(&format!("DROP KEYSPACE IF EXISTS {keyspace}"))?;
        let replication = "{'class': 'SimpleStrategy', 'replication_factor': 1}";
        connection.query(&format!("CREATE KEYSPACE {keyspace} WITH replication = {replication}"))?;
        connection.query(&format!("USE {keyspace}"))?;
        Ok(Self { server, connection, created_keyspaces: [keyspace.to_owned()].into(), last_write: Instant::now() })
    }

    /// Goes on with a new connection, which has no keyspace.
    pub fn reconnect(&mut self, version: Version) -> Result<()> {
        self.connection = Connection::open(self.server, version)?;
        Ok(())
    }

    /// Drops the keyspaces that this session created.
    pub fn close(mut self) -> Result<()> {
        for keyspace in &self.created_keyspaces {
            self.connection.query(&format!("DROP KEYSPACE IF EXISTS \"{keyspace}\""))?;
        }
        Ok(())
    }

    /// Runs a statement through all its pages. A refusal is part of the transcript, not an error.
    pub fn run(&mut self, statement: &Statement) -> Result<Transcript> {
        if !statement.is_select() {
            std::thread::sleep(BETWEEN_WRITES.saturating_sub(self.last_write.elapsed()));
        }
        let mut transcript = Transcript::default();
        let outcome = self.attempt(statement, &mut transcript);
        if !statement.is_select() {
            self.last_write = Instant::now();
        }
        match outcome.map_err(anyhow::Error::downcast::<ServerError>) {
            Ok(()) => {}
            Err(Ok(error)) => transcript.refusal(&error),
            Err(Err(error)) => return Err(error.context(printable(&statement.cql))),
        }
        Ok(transcript)
    }

    /// Cassandra builds an index in the background, and fails the reads that need it meanwhile.
    fn await_indexes(&mut self, keyspace: &str) -> Result<()> {
        let defined = format!("SELECT index_name FROM system_schema.indexes WHERE keyspace_name = '{keyspace}'");
        let built = format!("SELECT index_name FROM system.\"IndexInfo\" WHERE table_name = '{keyspace}'");
        let mut names = |cql: &str| match self.connection.query(cql) {
            Ok(QueryResult::Rows(rows)) => {
                Some(rows.iter().flatten().flatten().map(Vec::from).collect::<BTreeSet<_>>())
            }
            _ => None,
        };
        let (defined, deadline) = (names(&defined).unwrap_or_default(), Instant::now() + INDEX_BUILD);
        // A server without that table has nothing to wait for.
        while names(&built).is_some_and(|built| !built.is_superset(&defined)) {
            ensure!(Instant::now() < deadline, "an index in {keyspace} is never built");
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }

    fn attempt(&mut self, statement: &Statement, transcript: &mut Transcript) -> Result<()> {
        let cql = statement.cql.as_str();
        let mut prepared = None;
        let mut values = ValueList::default();
        if statement.prepare_only || statement.arguments.is_some() {
            // Its warnings are left out: Cassandra gives them only for a text that it has not seen before.
            let reply = self.connection.call(&Request::Prepare { cql, keyspace: None })?;
            let QueryResult::Prepared(answer) = reply.into_result()? else { bail!("PREPARE did not prepare") };
            transcript.prepared(&answer, statement.prepare_only);
            let Some(arguments) = &statement.arguments else { return Ok(()) };
            values = arguments::encode(&answer.markers, arguments)?;
            prepared = Some(answer);
        }

        let mut paging_state = statement.paging_state.clone();
        for page in 0..MOST_PAGES {
            let parameters = Parameters {
                consistency: statement.consistency,
                values: values.values(),
                page_size: statement.page_size,
                paging_state: paging_state.as_deref(),
                timestamp: statement.timestamp,
                now_in_seconds: statement.now_in_seconds,
                ..Parameters::default()
            };
            let reply = self.connection.call(&match prepared.as_deref() {
                Some(Prepared { id, result_metadata_id, .. }) => {
                    Request::Execute { id, result_metadata_id, parameters }
                }
                None => Request::Query { cql, parameters },
            })?;
            if page == 0 && matches!(reply.response, Response::Result(_)) {
                reply.warnings.iter().for_each(|warning| transcript.message("warning", warning));
            }
            match reply.into_result()? {
                QueryResult::Rows(rows) => {
                    let columns = rows.metadata.columns.as_deref().context("rows came without their columns")?;
                    transcript.push(&if page == 0 { heading(columns) } else { Transcript::NEXT_PAGE.to_owned() });
                    for row in rows.iter() {
                        let cells: Vec<_> =
                            columns.iter().zip(row).map(|(column, cell)| show(&column.ty, cell)).collect();
                        transcript.push(&cells.join(" | "));
                    }
                    paging_state = rows.metadata.paging_state.map(Vec::from);
                    if paging_state.is_some() {
                        continue;
                    }
                }
                QueryResult::SchemaChange(change) => self.note_schema_change(&change, transcript)?,
                QueryResult::SetKeyspace(keyspace) => transcript.push(&format!("using {keyspace}")),
                other => {
                    ensure!(other == QueryResult::Void, "a statement was answered with {other:?}");
                    transcript.push("ok");
                }
            }
            return Ok(());
        }
        transcript.push("(the pages do not end)");
        Ok(())
    }

    fn note_schema_change(&mut self, change: &SchemaChange, transcript: &mut Transcript) -> Result<()> {
        let SchemaChange { change, keyspace, target } = change;
        let verb = change.name().to_lowercase();
        if verb == "created" && *target == SchemaTarget::Keyspace {
            self.created_keyspaces.insert(keyspace.clone());
        }
        transcript.push(&match target {
            SchemaTarget::Keyspace => format!("{verb} keyspace {keyspace}"),
            SchemaTarget::Table(name) => format!("{verb} table {keyspace}.{name}"),
            SchemaTarget::Type(name) => format!("{verb} type {keyspace}.{name}"),
            SchemaTarget::Function(name, _) => format!("{verb} function {keyspace}.{name}"),
            SchemaTarget::Aggregate(name, _) => format!("{verb} aggregate {keyspace}.{name}"),
        });
        self.await_indexes(keyspace)
    }
}

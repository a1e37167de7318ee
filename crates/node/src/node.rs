//! The node as its server sees it: requests in, results out.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use bytes::Bytes;
use cassandra_protocol::request::{self, BatchStatement, Parameters, Values};
use cassandra_protocol::response::QueryResult;
use cassandra_protocol::{Token, Version, wire};
use itertools::Itertools;
use parking_lot::{RwLock, RwLockUpgradableReadGuard};

use crate::clock::Clock;
use crate::coordinator::Coordinator;
use crate::cql::ast::{BatchKind, Ddl};
use crate::cql::{self, Position, SyntaxError};
use crate::ddl::{self, Surroundings};
use crate::describe;
use crate::error::{ErrorKind, Result, ServerError, bail, ensure, refusal};
use crate::expression::Scope;
use crate::prepared::{PreparedStatement, PreparedStatements};
use crate::schema::Schema;
use crate::statement::{Action, Batch, BatchItem, Plan, Request};
use crate::system::{self, LocalNode};

#[derive(Clone, Debug)]
pub struct Config {
    /// Where clients reach the node, which is what `system.local` tells them.
    pub address: SocketAddr,
    pub cluster_name: String,
    pub datacenter: String,
    pub rack: String,
    pub clock: Clock,
}

impl Default for Config {
    fn default() -> Self {
        Config {
            address: (Ipv4Addr::LOCALHOST, 9042).into(),
            cluster_name: "Test Cluster".into(),
            datacenter: "datacenter1".into(),
            rack: "rack1".into(),
            clock: Clock::default(),
        }
    }
}

/// What the node knows of one connection.
#[derive(Clone, Debug)]
pub struct ClientState {
    pub version: Version,
    /// Set by USE.
    pub keyspace: Option<String>,
    /// Those of the last request, which the caller takes and sends with its answer.
    pub warnings: Vec<String>,
    was_warned_of_use: bool,
}

impl ClientState {
    pub fn new(version: Version) -> ClientState {
        ClientState { version, keyspace: None, warnings: Vec::new(), was_warned_of_use: false }
    }
}

/// The statement at which a script stopped.
#[derive(Debug, thiserror::Error)]
#[error("{}:{}: {error}", position.line, position.column)]
pub struct ScriptError {
    pub position: Position,
    pub error: ServerError,
}

/// A node, which any number of threads may use. Clones are the same node.
#[derive(Clone, Debug)]
pub struct Node(Arc<State>);

#[derive(Debug)]
struct State {
    local: LocalNode,
    schema: RwLock<Arc<Schema>>,
    coordinator: Coordinator,
    prepared: PreparedStatements,
}

impl Node {
    pub fn new(config: Config) -> Node {
        Node(Arc::new(State {
            coordinator: Coordinator::new(&config.datacenter),
            local: LocalNode::new(config),
            schema: RwLock::new(system::initial_schema().into()),
            prepared: PreparedStatements::default(),
        }))
    }

    pub fn config(&self) -> &Config {
        &self.0.local.config
    }

    pub fn tokens(&self) -> &[Token] {
        &self.0.local.tokens
    }

    pub fn schema(&self) -> Arc<Schema> {
        self.0.schema.read().clone()
    }

    pub fn query(&self, client: &mut ClientState, cql: &str, parameters: &Parameters<'_>) -> Result<QueryResult> {
        let schema = self.schema();
        let plan = self.plan(cql, &schema, parameters.keyspace.or(client.keyspace.as_deref()))?;
        let values = bind(&plan, parameters.values, client.version);
        ensure!(values.len() == plan.markers.len(), "Invalid amount of bind variables");
        let mut result = self.run(&plan, &values, &schema, client, parameters)?;
        if let (QueryResult::Rows(rows), true) = (&mut result, parameters.skip_metadata) {
            rows.metadata.columns = None;
        }
        Ok(result)
    }

    /// `keyspace` is the one that a v5 request may name.
    pub fn prepare(&self, client: &mut ClientState, cql: &str, keyspace: Option<&str>) -> Result<QueryResult> {
        let keyspace = keyspace.or(client.keyspace.as_deref());
        let plan = self.plan(cql, &self.schema(), keyspace)?;
        let leans_on_use = plan.is_unqualified && !matches!(plan.action, Action::Ddl { .. });
        let (prepared, is_new) = self.0.prepared.insert(cql, keyspace, plan);
        if let Some(keyspace) = keyspace.filter(|_| leans_on_use && is_new && !client.was_warned_of_use) {
            client.warnings.push(format!(
                "`USE <keyspace>` with prepared statements is considered to be an anti-pattern due to ambiguity in non-qualified \
                 table names. Please consider removing instances of `Session#setKeyspace(<keyspace>)`, `Session#execute(\"USE \
                 <keyspace>\")` and `cluster.newSession(<keyspace>)` from your code, and always use fully qualified table names \
                 (e.g. <keyspace>.<table>). Keyspace used: {keyspace}, statement keyspace: {keyspace}, statement id: {}",
                hex::encode(&prepared.id)
            ));
            client.was_warned_of_use = true;
        }
        Ok(QueryResult::Prepared(prepared.into()))
    }

    pub fn execute(
        &self,
        client: &mut ClientState,
        id: &[u8],
        result_metadata_id: &[u8],
        parameters: &Parameters<'_>,
    ) -> Result<QueryResult> {
        let schema = self.schema();
        let statement = self.0.prepared.get(id, &schema)?;
        let PreparedStatement { plan, metadata_id, .. } = &*statement;
        let values = bind(plan, parameters.values, client.version);
        let (markers, given) = (plan.markers.len(), values.len());
        ensure!(markers == given, "there were {markers} markers(?) in CQL but {given} bound variables");
        let mut result = self.run(plan, &values, &schema, client, parameters)?;
        // Only a SELECT's columns were announced; those of a conditional write differ from call to call.
        if let (QueryResult::Rows(rows), Some(_)) = (&mut result, plan.result_columns()) {
            if client.version >= Version::V5 && result_metadata_id != metadata_id {
                rows.metadata.new_metadata_id = Some(Bytes::copy_from_slice(metadata_id));
            } else if parameters.skip_metadata {
                rows.metadata.columns = None;
            }
        }
        Ok(result)
    }

    pub fn batch(&self, client: &mut ClientState, batch: &request::Batch<'_>) -> Result<QueryResult> {
        enum Source {
            Text(Plan),
            Prepared(Arc<PreparedStatement>),
        }
        let schema = self.schema();
        let keyspace = batch.parameters.keyspace.or(client.keyspace.as_deref());
        let source = |entry: &request::BatchEntry<'_>| match entry.statement {
            BatchStatement::Cql(cql) => self.plan(cql, &schema, keyspace).map(Source::Text),
            BatchStatement::Prepared(id) => self.0.prepared.get(id, &schema).map(Source::Prepared),
        };
        let sources: Vec<_> = batch.entries.iter().map(source).try_collect()?;
        let mut bound = Vec::new();
        for (source, entry) in sources.iter().zip(&batch.entries) {
            let plan = match source {
                Source::Text(plan) => plan,
                Source::Prepared(statement) => &statement.plan,
            };
            let (markers, given) = (plan.markers.len(), entry.values.len());
            ensure!(markers == given, "There were {markers} markers(?) in CQL but {given} bound variables");
            let Action::Write(write) = &plan.action else {
                bail!("Invalid statement in batch: only UPDATE, INSERT and DELETE statements are allowed.")
            };
            bound.push((&**write, bind(plan, entry.values, client.version)));
        }
        let kind = match batch.kind {
            request::BatchKind::Logged => BatchKind::Logged,
            request::BatchKind::Unlogged => BatchKind::Unlogged,
            request::BatchKind::Counter => BatchKind::Counter,
        };
        Batch::check(kind, false, bound.iter().map(|(write, _)| *write))?;
        let items = bound.iter().map(|(write, values)| BatchItem { write, values }).collect_vec();
        let mut request = self.request(&[], &schema, &mut client.warnings, &batch.parameters)?;
        Batch { kind: Some(kind), timestamp: None, items: &items }.run(&mut request)
    }

    /// Runs the statements of a `.cql` file in turn, up to the first that fails.
    pub fn run_script(&self, script: &str) -> std::result::Result<(), ScriptError> {
        let at = |offset, error| ScriptError { position: Position::of(script, offset), error };
        // The message's own line and column count from the start of the statement, and would mislead.
        let syntax = |start, error: SyntaxError| at(start + error.offset, refusal!(Syntax: "{}", error.reason()));
        let mut client = ClientState::new(Version::V5);
        for statement in cql::split_statements(script).map_err(|error| syntax(0, error))? {
            let parsed = cql::parse(statement.text).map_err(|error| syntax(statement.offset, error))?;
            let schema = self.schema();
            let plan = Plan::new(parsed, &schema, client.keyspace.as_deref(), &self.config().clock);
            let run = |plan: Plan| {
                ensure!(plan.markers.is_empty(), "A script cannot have bind markers");
                self.run(&plan, &[], &schema, &mut client, &Parameters::default())
            };
            plan.and_then(run).map_err(|error| at(statement.offset, error))?;
        }
        Ok(())
    }

    fn plan(&self, cql: &str, schema: &Schema, keyspace: Option<&str>) -> Result<Plan> {
        let parsed = cql::parse(cql).map_err(|error| ServerError::new(ErrorKind::Syntax, error.message))?;
        Plan::new(parsed, schema, keyspace, &self.config().clock)
    }

    fn request<'a>(
        &'a self,
        values: &'a [wire::Value<'a>],
        schema: &'a Schema,
        warnings: &'a mut Vec<String>,
        parameters: &'a Parameters<'a>,
    ) -> Result<Request<'a>> {
        ensure!(parameters.page_size != Some(0), Protocol: "The page size cannot be 0");
        let (least, most) = (i64::MIN, i64::MAX);
        ensure!(
            parameters.timestamp != Some(least),
            Protocol: "Out of bound timestamp, must be in [{}, {most}] (got {least})",
            least + 1
        );
        let State { local, coordinator, .. } = &*self.0;
        let clock = &local.config.clock;
        let now = parameters.now_in_seconds.map_or_else(|| clock.millis() / 1000, i64::from);
        let scope = Scope { values, clock, now, row: None, aggregates: &[] };
        Ok(Request { schema, coordinator, local, parameters, scope, warnings })
    }

    fn run(
        &self,
        plan: &Plan,
        values: &[wire::Value<'_>],
        schema: &Schema,
        client: &mut ClientState,
        parameters: &Parameters<'_>,
    ) -> Result<QueryResult> {
        let request = &mut self.request(values, schema, &mut client.warnings, parameters)?;
        match &plan.action {
            Action::Select(select) => select.run(request).map(QueryResult::Rows),
            Action::Write(write) => {
                Batch { kind: None, timestamp: None, items: &[BatchItem { write, values }] }.run(request)
            }
            Action::Batch { kind, timestamp, writes } => {
                let items = writes.iter().map(|write| BatchItem { write, values }).collect_vec();
                Batch { kind: Some(*kind), timestamp: timestamp.as_ref(), items: &items }.run(request)
            }
            Action::Use(keyspace) => {
                ensure!(schema.keyspace(keyspace).is_some(), "Keyspace '{keyspace}' does not exist");
                client.keyspace = Some(keyspace.clone());
                Ok(QueryResult::SetKeyspace(keyspace.clone()))
            }
            Action::Truncate { keyspace, table } => {
                let (keyspace, table) = schema.existing_table(keyspace, table)?;
                ddl::ensure_modifiable(keyspace)?;
                self.0.coordinator.replica.truncate(table.id).map(|()| QueryResult::Void)
            }
            Action::Ddl { keyspace, ddl } => self.change_schema(keyspace, ddl, request.warnings),
            Action::Describe(target) => {
                // As in Cassandra, the keyspace of a v5 request does not count here.
                let keyspace = client.keyspace.as_deref();
                describe::run(target, schema, &self.0.local, keyspace, parameters).map(QueryResult::Rows)
            }
        }
    }

    /// Changes take turns. Readers go on with the old schema until the stores are ready for the new one.
    fn change_schema(&self, keyspace: &str, ddl: &Ddl, warnings: &mut Vec<String>) -> Result<QueryResult> {
        let current = self.0.schema.upgradable_read();
        let mut next = Schema::clone(&current);
        let Config { datacenter, clock, .. } = self.config();
        let mut surroundings =
            Surroundings { datacenters: &[(datacenter, 1)], timestamp: clock.unique_micros(), warnings };
        let Some(change) = ddl::apply(&mut next, keyspace, ddl, &mut surroundings)? else {
            return Ok(QueryResult::Void);
        };
        self.0.coordinator.replica.migrate(current.keyspace(keyspace), next.keyspace(keyspace))?;
        next.version = uuid::Uuid::new_v4();
        *RwLockUpgradableReadGuard::upgrade(current) = next.into();
        Ok(QueryResult::SchemaChange(change.into()))
    }
}

/// A request's values in the order of the markers. Too few come back if a named marker has none.
fn bind<'a>(plan: &Plan, values: Values<'a>, version: Version) -> Vec<wire::Value<'a>> {
    let mut bound = if values.is_named() {
        let by_name: foldhash::HashMap<_, _> = values.entries().collect();
        plan.markers.iter().filter_map(|marker| by_name.get(&Some(&*marker.name)).copied()).collect_vec()
    } else {
        values.iter().collect()
    };
    // Before v4, every negative length means null.
    for value in bound.iter_mut().filter(|value| version < Version::V4 && **value == wire::Value::Unset) {
        *value = wire::Value::Null;
    }
    bound
}

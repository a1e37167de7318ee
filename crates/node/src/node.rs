//! The node as its server sees it: requests in, results out.

use std::cell::Cell;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use cassandra_protocol::request::{self, BatchStatement, Parameters, Values};
use cassandra_protocol::response::QueryResult;
use cassandra_protocol::{Version, wire};
use itertools::Itertools;

use crate::clock::Clock;
use crate::cluster::{Cluster, Config, NodeId};
use crate::coordinator::Coordinator;
use crate::cql;
use crate::error::{ErrorKind, Result, ServerError, bail, ensure};
use crate::statement::{Action, Batch, BatchItem, Plan, PreparedStatement, Request};

/// What the node knows of one connection.
#[derive(Clone, Debug)]
pub struct ClientState {
    pub version: Version,
    /// Set by USE.
    pub keyspace: Option<String>,
    /// Those of the last request, which the caller takes and sends with its answer.
    pub warnings: Vec<String>,
    /// How long the last request waited for replicas, which is how long the caller holds its answer back.
    pub waited: Duration,
    was_warned_of_use: bool,
}

impl ClientState {
    pub fn new(version: Version) -> ClientState {
        ClientState { version, keyspace: None, warnings: Vec::new(), waited: Duration::ZERO, was_warned_of_use: false }
    }
}

/// A node, which any number of threads may use. Clones are the same node.
#[derive(Clone, Debug)]
pub struct Node {
    pub(crate) cluster: Arc<Cluster>,
    pub(crate) id: NodeId,
}

impl Node {
    /// Makes a cluster, and returns its first node.
    pub fn new(config: Config) -> Node {
        Node { cluster: Cluster::new(config, None).into(), id: 0 }
    }

    /// All nodes of this one's cluster.
    pub fn all(&self) -> Vec<Node> {
        self.cluster.topology().nodes().map(|member| Node { cluster: self.cluster.clone(), id: member.id }).collect()
    }

    pub fn address(&self) -> SocketAddr {
        self.cluster.topology().members[self.id].address
    }

    pub fn clock(&self) -> &Clock {
        &self.cluster.clock
    }

    pub(crate) fn prepared_text(&self, id: &[u8]) -> Option<Arc<str>> {
        self.cluster.topology().members[self.id].prepared.text(id)
    }

    pub fn query(&self, client: &mut ClientState, cql: &str, parameters: &Parameters<'_>) -> Result<QueryResult> {
        self.coordinate(client, parameters, |node, client| {
            let plan = plan_of(node, cql, parameters.keyspace.or(client.keyspace.as_deref()))?;
            let values = bind(&plan, parameters.values, client.version);
            ensure!(values.len() == plan.markers.len(), "Invalid amount of bind variables");
            let mut result = plan.run(node, &values, client, parameters)?;
            if let (QueryResult::Rows(rows), true) = (&mut result, parameters.skip_metadata) {
                rows.metadata.columns = None;
            }
            Ok(result)
        })
    }

    /// `keyspace` is the one that a v5 request may name.
    pub fn prepare(&self, client: &mut ClientState, cql: &str, keyspace: Option<&str>) -> Result<QueryResult> {
        self.coordinate(client, &Parameters::default(), |node, client| {
            let keyspace = keyspace.or(client.keyspace.as_deref());
            let plan = plan_of(node, cql, keyspace)?;
            let leans_on_use = plan.is_unqualified && !matches!(plan.action, Action::Ddl { .. });
            let (prepared, is_new) = node.local.prepared.insert(cql, keyspace, plan);
            if let Some(keyspace) = keyspace.filter(|_| leans_on_use && is_new && !client.was_warned_of_use) {
                client.warnings.push(use_warning(keyspace, &prepared.id));
                client.was_warned_of_use = true;
            }
            Ok(QueryResult::Prepared(prepared.into()))
        })
    }

    pub fn execute(
        &self,
        client: &mut ClientState,
        id: &[u8],
        result_metadata_id: &[u8],
        parameters: &Parameters<'_>,
    ) -> Result<QueryResult> {
        self.coordinate(client, parameters, |node, client| {
            let statement = node.local.prepared.get(id, node.schema)?;
            let PreparedStatement { plan, metadata_id, .. } = &*statement;
            let values = bind(plan, parameters.values, client.version);
            let (markers, given) = (plan.markers.len(), values.len());
            ensure!(markers == given, "there were {markers} markers(?) in CQL but {given} bound variables");
            let mut result = plan.run(node, &values, client, parameters)?;
            // Only a SELECT's columns were announced; those of a conditional write differ from call to call.
            if let (QueryResult::Rows(rows), Some(_)) = (&mut result, plan.result_columns()) {
                if client.version >= Version::V5 && result_metadata_id != metadata_id {
                    rows.metadata.new_metadata_id = Some(Bytes::copy_from_slice(metadata_id));
                } else if parameters.skip_metadata {
                    rows.metadata.columns = None;
                }
            }
            Ok(result)
        })
    }

    pub fn batch(&self, client: &mut ClientState, batch: &request::Batch<'_>) -> Result<QueryResult> {
        self.coordinate(client, &batch.parameters, |node, client| {
            enum Source {
                Text(Plan),
                Prepared(Arc<PreparedStatement>),
            }
            let keyspace = batch.parameters.keyspace.or(client.keyspace.as_deref());
            let source = |entry: &request::BatchEntry<'_>| match entry.statement {
                BatchStatement::Cql(cql) => plan_of(node, cql, keyspace).map(Source::Text),
                BatchStatement::Prepared(id) => node.local.prepared.get(id, node.schema).map(Source::Prepared),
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
            Batch::check(batch.kind, false, bound.iter().map(|(write, _)| *write))?;
            let items = bound.iter().map(|(write, values)| BatchItem { write, values }).collect_vec();
            let mut request = Request::new(node, &[], &mut client.warnings, &batch.parameters)?;
            Batch { kind: Some(batch.kind), timestamp: None, items: &items }.run(&mut request)
        })
    }

    pub(crate) fn coordinate(
        &self,
        client: &mut ClientState,
        parameters: &Parameters<'_>,
        request: impl FnOnce(Coordinator<'_>, &mut ClientState) -> Result<QueryResult>,
    ) -> Result<QueryResult> {
        let (cluster, waited) = (&*self.cluster, &Cell::default());
        let topology = &*cluster.topology();
        let (schema, local) = (&*cluster.schema(), &topology.members[self.id]);
        let result = request(
            Coordinator { cluster, topology, schema, local, consistency: parameters.consistency, waited },
            client,
        );
        client.waited = waited.get();
        result
    }
}

fn plan_of(node: Coordinator<'_>, cql: &str, keyspace: Option<&str>) -> Result<Plan> {
    let parsed = cql::parse(cql).map_err(|error| ServerError::new(ErrorKind::Syntax, error.message))?;
    Plan::new(parsed, node.schema, keyspace, &node.cluster.clock)
}

fn use_warning(keyspace: &str, statement_id: &[u8]) -> String {
    format!(
        "`USE <keyspace>` with prepared statements is considered to be an anti-pattern due to ambiguity in non-qualified \
         table names. Please consider removing instances of `Session#setKeyspace(<keyspace>)`, `Session#execute(\"USE \
         <keyspace>\")` and `cluster.newSession(<keyspace>)` from your code, and always use fully qualified table names \
         (e.g. <keyspace>.<table>). Keyspace used: {keyspace}, statement keyspace: {keyspace}, statement id: {}",
        hex::encode(statement_id)
    )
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

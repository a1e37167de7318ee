//! Gets a request onto a connection, or makes it wait for one.

use cassandra_protocol::Version;
use cassandra_protocol::frame::MAX_BODY;
use cassandra_protocol::request::{Batch, BatchEntry, BatchStatement, Parameters, Request as Message};
use cassandra_protocol::response::Columns;
use cassandra_protocol::wire::Value;

use super::{Cluster, ConnectionId, Engine, RequestId};
use crate::cluster::{Choice, NodeId};
use crate::policy::{Distance, Locality, Timestamp};
use crate::{Error, Execution, Kind, Returned, Statement, Work};

impl Engine {
    /// Advances one branch of a request that is not in flight.
    #[inline]
    pub(super) fn dispatch(&mut self, id: RequestId) {
        let Some(request) = self.requests.get(id) else { return };
        let cluster_id = request.cluster;
        let cluster = &mut self.clusters[cluster_id];
        if request.deadline <= self.now {
            self.expire(id);
        } else if !cluster.is_discovered() {
            cluster.parked.push(id);
            if cluster.parked.len() == 1 {
                self.urge_control(cluster_id);
            }
        } else if self.ensure_prepared(id) {
            self.route(id, None);
        }
    }

    /// Sends a request whose statements are all bound: to `again` if that node is still connected, else to the best
    /// that it has not tried.
    pub(super) fn route(&mut self, id: RequestId, again: Option<NodeId>) {
        let request = &mut self.requests[id];
        let size = request.execution.work.size();
        if size > MAX_BODY {
            return self.finish(id, Err(Error::TooLarge(size)));
        }
        let (cluster_id, keyspace) = (request.cluster, request.pool().clone());
        let cluster = &self.clusters[cluster_id];
        let balancing = &cluster.config.balancing;
        if balancing.token_aware && cluster.topology.nodes.len() > 1 && request.plan.partition.is_none() {
            request.plan.partition = request.execution.options.partition.clone().or_else(|| {
                request.execution.work.statements().iter().find_map(|statement| match statement {
                    Statement::Bound { prepared, values } => {
                        prepared.partition(values.values()).map(|(keyspace, token)| (keyspace.clone(), token))
                    }
                    Statement::Text { .. } | Statement::Unbound { .. } => None,
                })
            });
        }
        let consistency = request.execution.options.consistency;
        let mut choice = Choice::default();
        request.plan.choose(&cluster.topology, balancing, &keyspace, consistency, self.now, &mut choice);
        let is_connecting = matches!(request.execution.work, Work::Connect);

        if let Some(due) = choice.due {
            self.probe(cluster_id, due, &keyspace);
            // A probe that fails on the spot can end this request, and with it the cluster.
            if !self.requests.contains_key(id) {
                return;
            }
        }
        let is_expected = choice.wanted.is_some() || choice.is_opening;
        let connection = (again.and_then(|node| self.borrow_connection(cluster_id, node, &keyspace)))
            .or_else(|| self.borrow_connection(cluster_id, choice.ready?, &keyspace))
            .or_else(|| self.borrow_connection(cluster_id, choice.last_resort.filter(|_| !is_expected)?, &keyspace));
        match connection {
            Some(_) if is_connecting => self.finish(id, Ok(Returned::Nothing.into())),
            Some(connection) => {
                choice.wanted.inspect(|wanted| self.open(cluster_id, *wanted, &keyspace));
                self.send(id, connection);
            }
            None => self.park(id, &choice),
        }
    }

    /// Has a request wait for a connection that is worth opening, or fails it if there is none.
    #[cold]
    fn park(&mut self, id: RequestId, choice: &Choice) {
        let request = &mut self.requests[id];
        let (cluster_id, keyspace) = (request.cluster, request.pool().clone());
        let cluster = &mut self.clusters[cluster_id];
        // The control connection's node is known to be reachable, which discovered addresses need not be.
        let proven = cluster.topology.control_node.filter(|id| {
            let node = &cluster.topology.nodes[*id];
            let is_open_to_it = request.plan.pinned.is_none() && !request.plan.tried.contains(id);
            is_open_to_it && node.down.is_none() && node.distance <= Distance::Local
        });
        let best = match request.execution.work {
            // Many processes connect at once, so each opens no more than it must.
            Work::Connect if proven.is_some() => None,
            _ => choice.wanted.or(choice.last_resort.filter(|_| !choice.is_opening)),
        };
        if proven.is_some() || best.is_some() || choice.is_opening {
            cluster.parked.push(id);
            return proven.into_iter().chain(best).for_each(|node| self.open(cluster_id, node, &keyspace));
        }
        let may_rediscover = request.plan.pinned.is_none() && request.times_sent == 0 && !request.has_rediscovered;
        if may_rediscover && !cluster.has_control_connection {
            // The nodes may all have moved, which only resolving the contact points again can show.
            request.has_rediscovered = true;
            cluster.parked.push(id);
            return self.urge_control(cluster_id);
        }
        let error = no_host(cluster);
        if request.times_sent == 0 {
            self.urge_control(cluster_id);
        }
        self.end_branch(id, error);
    }

    #[inline]
    fn send(&mut self, id: RequestId, connection_id: ConnectionId) {
        let request = &mut self.requests[id];
        let connection = &mut self.connections[connection_id];
        let execution = &*request.execution;
        let version = connection.transport.version();
        if version == Version::V3
            && let Some(feature) = missing_from_v3(execution)
        {
            return self.finish(id, Err(Error::NeedsVersion4(feature)));
        }
        let (message, skipped_columns) = message(execution, version);
        let extras = execution.options.extras.as_deref();
        let Some(slot) = connection.queue(&message, extras, Some(id), skipped_columns, self.now) else {
            return self.finish(id, Err(Error::StreamsExhausted));
        };
        request.attempts.push((connection_id, slot));
        request.times_sent += 1;
        request.last_node = Some(connection.address);
        if !request.plan.tried.contains(&connection.node) {
            request.plan.tried.push(connection.node);
        }
        self.clusters[request.cluster].topology.nodes[connection.node].latency.note_request(self.now);
        if let Some(speculation) = execution.options.speculation
            && request.speculations < speculation.limit
            && request.dispatch_at.is_none()
            && request.plan.pinned.is_none()
            && request.kind != Kind::Definition
            && request.is_idempotent()
        {
            request.speculations += 1;
            self.dispatch_later(id, self.now + speculation.delay);
        }
        self.schedule_flush(connection_id);
    }
}

/// The message for an execution, and the result columns that it tells the server to leave out.
#[inline]
fn message(execution: &Execution, version: Version) -> (Message<'_>, Option<Columns>) {
    let options = &execution.options;
    let batch_parameters = Parameters {
        consistency: options.consistency,
        serial_consistency: options.serial_consistency,
        timestamp: if let Timestamp::Given(micros) = options.timestamp { Some(micros) } else { None },
        ..Parameters::default()
    };
    let parameters = |values| Parameters {
        values,
        page_size: options.page_size,
        paging_state: options.paging_state.as_deref(),
        ..batch_parameters
    };
    let message = match &execution.work {
        Work::Statement(Statement::Bound { prepared, values }) => {
            // Only v5 says when the columns have changed.
            let described = &prepared.described;
            let skipped =
                prepared.columns().filter(|_| version >= Version::V5 && !described.result_metadata_id.is_empty());
            let parameters = Parameters { skip_metadata: skipped.is_some(), ..parameters(values.values()) };
            let message =
                Message::Execute { id: &described.id, result_metadata_id: &described.result_metadata_id, parameters };
            return (message, skipped.cloned());
        }
        Work::Statement(statement) => {
            Message::Query { cql: statement.cql().text(), parameters: parameters(statement.values()) }
        }
        Work::Batch(kind, statements) => Message::Batch(Batch {
            kind: *kind,
            entries: statements.iter().map(entry).collect(),
            parameters: batch_parameters,
        }),
        Work::Prepare(cql) => Message::Prepare { cql: cql.text(), keyspace: None },
        Work::Connect => Message::Options,
    };
    (message, None)
}

fn entry(statement: &Statement) -> BatchEntry<'_> {
    let values = statement.values();
    match statement {
        Statement::Bound { prepared, .. } => {
            BatchEntry { statement: BatchStatement::Prepared(&prepared.described.id), values }
        }
        _ => BatchEntry { statement: BatchStatement::Cql(statement.cql().text()), values },
    }
}

/// Version 3 would take an unset value for null, and delete the cell.
fn missing_from_v3(execution: &Execution) -> Option<&'static str> {
    let mut values = execution.work.statements().iter().flat_map(|statement| statement.values().iter());
    if values.any(|value| value == Value::Unset) {
        return Some("unset values: bind every marker");
    }
    execution.options.extras.as_ref().filter(|extras| !extras.custom_payload.is_empty()).map(|_| "custom payloads")
}

fn no_host(cluster: &Cluster) -> Error {
    let nodes = || cluster.topology.nodes.values();
    let failures: Vec<_> =
        nodes().filter(|node| node.distance != Distance::Ignored).filter_map(|node| node.failure()).collect();
    if !failures.is_empty() {
        return Error::NoHost(failures);
    }
    let mut datacenters: Vec<_> = nodes().map(|node| format!("\"{}\"", node.location.datacenter)).collect();
    datacenters.sort_unstable();
    datacenters.dedup();
    Error::NoPermittedHost(match &cluster.config.balancing.locality {
        Locality::Datacenter { name: Some(name), .. } if nodes().all(|node| node.location.datacenter != *name) => {
            format!("no node is in the local datacenter \"{name}\"; the cluster has {}", datacenters.join(", "))
        }
        _ => "the allow and deny lists and the local datacenter leave no node to use".to_owned(),
    })
}

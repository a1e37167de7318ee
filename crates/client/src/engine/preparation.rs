//! Prepares the statements that requests need, with one PREPARE for all that wait for the same one.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use cassandra_protocol::response;
use foldhash::HashMap;

use super::requests::Consumer;
use super::{ClusterId, Engine, RequestId};
use crate::cluster::NodeId;
use crate::policy::Timestamp;
use crate::{Cql, Error, Execution, Keyspace, Options, Outcome, Prepared, Reply, Returned, Statement, Work};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct PreparationKey {
    cql: Cql,
    keyspace: Keyspace,
    /// The node that has forgotten the statement, or none if any node will do.
    node: Option<NodeId>,
}

/// A cluster's PREPAREs in flight.
#[derive(Default)]
pub(super) struct Preparations(HashMap<PreparationKey, Preparation>);

#[derive(Default)]
struct Preparation {
    waiters: Vec<Waiter>,
    /// The keyspaces whose schema has changed meanwhile, where none stands for all.
    changed: Vec<Option<Box<str>>>,
}

struct Waiter {
    /// Shared by the statements of a batch: the last to be prepared lets the request go on.
    request: Arc<RequestId>,
    statement: usize,
}

impl Preparations {
    pub(super) fn note_change(&mut self, keyspace: Option<&str>) {
        self.0.values_mut().for_each(|preparation| preparation.changed.push(keyspace.map(Into::into)));
    }

    pub(super) fn are_awaited_by(&self, request: RequestId) -> bool {
        self.0.values().flat_map(|preparation| &preparation.waiters).any(|waiter| *waiter.request == request)
    }
}

impl Engine {
    /// Says whether a request can be sent as it is. If not, it goes on by itself once its statements are prepared.
    #[inline]
    pub(super) fn ensure_prepared(&mut self, id: RequestId) -> bool {
        let request = &self.requests[id];
        let is_ready = |statement: &Statement| match statement {
            Statement::Text { .. } => true,
            Statement::Bound { prepared, .. } => prepared.is_current_on(request.cluster),
            Statement::Unbound { .. } => false,
        };
        let is_ready = match &request.execution.work {
            Work::Prepare(_) => !request.is_for_caller(),
            work => work.statements().iter().all(is_ready),
        };
        if !is_ready {
            self.prepare(id, None);
        }
        is_ready
    }

    /// Prepares a request's statements, all of them on `forgetful` if that node has lost one, and then routes it.
    #[cold]
    pub(super) fn prepare(&mut self, id: RequestId, forgetful: Option<NodeId>) {
        let request = &self.requests[id];
        let (cluster_id, options) = (request.cluster, request.execution.options.clone());
        let options = Options {
            timeout: request.deadline.saturating_duration_since(self.now),
            timestamp: Timestamp::Server,
            idempotent: None,
            extras: None,
            ..options
        };
        let key = |cql: &Cql, keyspace: &Keyspace| PreparationKey {
            cql: cql.clone(),
            keyspace: keyspace.clone(),
            node: forgetful,
        };
        let key_of = |(index, statement): (usize, &Statement)| match statement {
            Statement::Text { .. } => None,
            Statement::Bound { prepared, .. } if forgetful.is_none() && prepared.is_current_on(cluster_id) => None,
            Statement::Bound { prepared, .. } => Some((index, key(prepared.cql(), prepared.keyspace()))),
            Statement::Unbound { cql, keyspace, .. } => Some((index, key(cql, keyspace))),
        };
        let needed: Vec<_> = match &request.execution.work {
            Work::Prepare(cql) => vec![(0, key(cql, &request.execution.keyspace))],
            work => work.statements().iter().enumerate().filter_map(key_of).collect(),
        };

        let shared = Arc::new(id);
        for (statement, key) in needed {
            if !self.requests.contains_key(id) {
                return;
            }
            let cluster = &mut self.clusters[cluster_id];
            let cached = forgetful.is_none().then(|| cluster.statements.get(key.cql.text().as_bytes(), &key.keyspace));
            if let Some(prepared) = cached.flatten().cloned() {
                self.adopt(id, statement, prepared);
                continue;
            }
            let waiter = Waiter { request: shared.clone(), statement };
            match cluster.preparations.0.entry(key.clone()) {
                Entry::Occupied(preparation) => preparation.into_mut().waiters.push(waiter),
                Entry::Vacant(vacant) => {
                    vacant.insert(Preparation { waiters: vec![waiter], changed: Vec::new() });
                    let (work, keyspace) = (Work::Prepare(key.cql.clone()), key.keyspace.clone());
                    let execution = Box::new(Execution { work, keyspace, options: options.clone() });
                    let consumer = Consumer::Preparation(key.into());
                    let prepare = self.insert_request(cluster_id, execution, consumer, self.now, forgetful);
                    self.dispatch(prepare);
                }
            }
        }
        self.resume(shared, forgetful);
    }

    /// Caches a server's answer to the PREPARE that is request `id`.
    pub(super) fn describe(&mut self, id: RequestId, described: response::Prepared) -> Option<Arc<Prepared>> {
        let request = &self.requests[id];
        let Work::Prepare(cql) = &request.execution.work else { return None };
        let key = PreparationKey {
            cql: cql.clone(),
            keyspace: request.execution.keyspace.clone(),
            node: request.plan.pinned,
        };
        let cluster = &mut self.clusters[request.cluster];
        let changed = &cluster.preparations.0.get(&key)?.changed;
        let has_changed =
            |keyspace: &str| changed.iter().any(|name| name.as_deref().is_none_or(|name| name == keyspace));
        Some(cluster.statements.insert(key.cql, key.keyspace, described, has_changed))
    }

    pub(super) fn preparation_ended(&mut self, cluster: ClusterId, key: &PreparationKey, outcome: Outcome) {
        let Some(preparation) = self.clusters[cluster].preparations.0.remove(key) else { return };
        for Waiter { request, statement } in preparation.waiters {
            let id = *request;
            match &outcome {
                // The schema changed while the answer was on its way, so it is asked for again.
                Ok(Reply { returned: Returned::Prepared(prepared), .. }) if !prepared.is_current_on(cluster) => {}
                Ok(Reply { returned: Returned::Prepared(prepared), .. }) => self.adopt(id, statement, prepared.clone()),
                // The PREPARE had the deadline of its first waiter; the others start over with what is left of theirs.
                Err(error @ Error::Timeout { .. }) => {
                    match self.requests.get(id).map(|waiting| (waiting.deadline, waiting.execution.options.timeout)) {
                        Some((deadline, after)) if deadline <= self.now => {
                            self.finish(id, Err(timed_out(error, after)))
                        }
                        _ => drop(Arc::into_inner(request).map(|id| self.dispatch(id))),
                    }
                    continue;
                }
                // Another node can run the statement.
                Err(error)
                    if key.node.is_some() && (error.is_transient() || matches!(error, Error::NoPermittedHost(_))) => {}
                Err(error) => self.finish(id, Err(error.clone())),
                Ok(_) => unreachable!("only a prepared statement is accepted as the answer to PREPARE"),
            }
            self.resume(request, key.node.filter(|_| outcome.is_ok()));
        }
    }

    fn adopt(&mut self, id: RequestId, statement: usize, prepared: Arc<Prepared>) {
        let Some(request) = self.requests.get_mut(id) else { return };
        match request.execution.work.statements_mut().get_mut(statement).map(|statement| statement.adopt(&prepared)) {
            Some(Ok(())) => {}
            Some(Err(error)) => self.finish(id, Err(error)),
            // The caller asked for no more than this.
            None => self.finish(id, Ok(Returned::Prepared(prepared).into())),
        }
    }

    fn resume(&mut self, request: Arc<RequestId>, node: Option<NodeId>) {
        let Some(id) = Arc::into_inner(request) else { return };
        if self.requests.contains_key(id) && self.ensure_prepared(id) {
            self.route(id, node);
        }
    }
}

fn timed_out(of_prepare: &Error, after: std::time::Duration) -> Error {
    match of_prepare.clone() {
        Error::Timeout { waiting_for, node, .. } => Error::Timeout { after, waiting_for, node, outcome_unknown: false },
        other => other,
    }
}

//! A request's beginning, timers and end.

use std::net::SocketAddr;
use std::time::Instant;

use smallvec::SmallVec;
use tokio::sync::oneshot;

use super::preparation::PreparationKey;
use super::{ClusterId, ConnectionId, Engine, InboxId, RequestId};
use crate::cluster::{NodeId, Plan};
use crate::pending::Signal;
use crate::{Error, Execution, Keyspace, Kind, Outcome, Reply, Report, Returned, Work, log_unseen, spare};

pub(super) struct Request {
    pub(super) cluster: ClusterId,
    pub(super) execution: Box<Execution>,
    consumer: Consumer,
    pub(super) kind: Kind,
    size: usize,
    pub(super) started: Instant,
    pub(super) deadline: Instant,
    /// When to dispatch it: once more if it speculates, or for the first time if it is held back.
    pub(super) dispatch_at: Option<Instant>,
    pub(super) plan: Plan,
    /// How many dispatches are alive, each in flight or waiting. Only speculation makes it more than one.
    pub(super) branches: u16,
    pub(super) speculations: u16,
    /// The streams that an answer is awaited on.
    pub(super) attempts: SmallVec<[(ConnectionId, usize); 1]>,
    pub(super) times_sent: u32,
    pub(super) last_node: Option<SocketAddr>,
    pub(super) has_retried: bool,
    pub(super) repreparations: u8,
    /// It has waited for the control connection to look for the nodes again.
    pub(super) has_rediscovered: bool,
    /// Why no connection can be had in its keyspace. It then runs in none.
    pub(super) keyspace_refusal: Option<Box<str>>,
    /// What to report if no other node does better.
    pub(super) last_error: Option<Box<Error>>,
    /// The answer to DDL, while the nodes come to agree on the schema.
    pub(super) held_reply: Option<Box<Reply>>,
}

pub(crate) enum Consumer {
    Caller(oneshot::Sender<Outcome>),
    /// A caller's too, with its tag for the request.
    Inbox(InboxId, usize),
    /// One of the client's own tasks.
    Task(oneshot::Sender<Outcome>),
    /// The requests that wait for this PREPARE.
    Preparation(Box<PreparationKey>),
}

impl Consumer {
    fn is_caller(&self) -> bool {
        matches!(self, Self::Caller(_) | Self::Inbox(..))
    }
}

impl Request {
    /// The keyspace of the connections that serve it.
    #[inline]
    pub(super) fn pool(&self) -> &Keyspace {
        if self.keyspace_refusal.is_some() { &None } else { &self.execution.keyspace }
    }

    pub(super) fn is_idempotent(&self) -> bool {
        self.execution.options.idempotent.unwrap_or(!self.is_write())
    }

    pub(super) fn is_write(&self) -> bool {
        self.kind.is_write()
    }

    pub(super) fn is_for_caller(&self) -> bool {
        self.consumer.is_caller()
    }

    fn next_timer(&self) -> Instant {
        self.dispatch_at.map_or(self.deadline, |at| at.min(self.deadline))
    }
}

impl Engine {
    /// Takes a caller's request. It is sent no earlier than `not_before`.
    #[inline]
    pub(crate) fn submit(
        &mut self,
        cluster: ClusterId,
        execution: Box<Execution>,
        (started, now): (Instant, Instant),
        not_before: Option<Instant>,
        consumer: Consumer,
    ) {
        self.now = now;
        if self.clusters.get(cluster).is_none_or(|cluster| cluster.closing.is_some()) {
            return self.hand_to(consumer, cluster, Err(Error::Closed), execution.work.kind().is_write());
        }
        let id = self.insert_request(cluster, execution, consumer, started, None);
        match not_before {
            Some(at) => {
                self.requests[id].branches = 0;
                self.dispatch_later(id, at);
            }
            None => self.dispatch(id),
        }
    }

    /// Sends one of the client's own queries to one node.
    pub(super) fn ask(
        &mut self,
        cluster: ClusterId,
        node: NodeId,
        query: Box<Execution>,
    ) -> oneshot::Receiver<Outcome> {
        let (done, outcome) = oneshot::channel();
        if self.clusters.contains_key(cluster) {
            let id = self.insert_request(cluster, query, Consumer::Task(done), self.now, Some(node));
            self.dispatch(id);
        }
        outcome
    }

    #[inline]
    pub(super) fn insert_request(
        &mut self,
        id: ClusterId,
        execution: Box<Execution>,
        consumer: Consumer,
        started: Instant,
        pinned: Option<NodeId>,
    ) -> RequestId {
        let cluster = &mut self.clusters[id];
        let (kind, size) = (execution.work.kind(), execution.work.size());
        cluster.load.requests += 1;
        cluster.load.bytes += size;
        cluster.rotation = cluster.rotation.wrapping_add(usize::from(consumer.is_caller()));
        let request = Request {
            cluster: id,
            consumer,
            kind,
            size,
            started,
            deadline: started + execution.options.timeout,
            execution,
            dispatch_at: None,
            plan: Plan { rotation: cluster.rotation, pinned, ..Plan::default() },
            branches: 1,
            speculations: 0,
            attempts: SmallVec::new(),
            times_sent: 0,
            last_node: None,
            has_retried: false,
            repreparations: 0,
            has_rediscovered: false,
            keyspace_refusal: None,
            last_error: None,
            held_reply: None,
        };
        self.writes += usize::from(request.is_write());
        self.note_timer(request.deadline);
        self.requests.insert(request)
    }

    pub(super) fn dispatch_later(&mut self, id: RequestId, at: Instant) {
        self.requests[id].dispatch_at = Some(at);
        self.note_timer(at);
    }

    #[inline]
    fn note_timer(&mut self, due: Instant) {
        self.next_timer = Some(self.next_timer.map_or(due, |next| next.min(due)));
    }

    /// Scans all requests, which are few: a sorted structure would cost every request more than this costs the rare
    /// one that is late.
    pub(super) fn run_request_timers(&mut self) {
        let due = self.requests.iter().filter(|(_, request)| request.next_timer() <= self.now);
        let mut due: Vec<_> = due.map(|(id, request)| (request.started, id)).collect();
        due.sort_unstable();
        for (_, id) in due {
            let Some(request) = self.requests.get_mut(id) else { continue };
            if request.deadline <= self.now {
                self.expire(id);
            } else if request.dispatch_at.take().is_some() {
                request.branches += 1;
                self.dispatch(id);
            }
        }
        self.next_timer = self.requests.values().map(Request::next_timer).min();
    }

    pub(super) fn expire(&mut self, id: RequestId) {
        let request = &mut self.requests[id];
        if let Some(reply) = request.held_reply.take() {
            return self.finish(id, Ok(*reply));
        }
        let cluster = &mut self.clusters[request.cluster];
        let node = request.last_node.filter(|_| !request.attempts.is_empty());
        let waiting_for = match node {
            Some(node) => format!("waiting for an answer from {node}"),
            None if cluster.parked.contains(&id) => format!("waiting for a connection to {}", cluster.describe_nodes()),
            None if cluster.preparations.are_awaited_by(id) => {
                format!("waiting for the statement to be prepared by {}", cluster.describe_nodes())
            }
            None => "before it could be sent".to_owned(),
        };
        if request.is_for_caller() {
            let counters = &mut cluster.metrics.counters;
            *if node.is_some() { &mut counters.request_timeouts } else { &mut counters.unsent_timeouts } += 1;
        }
        let after = request.execution.options.timeout;
        let outcome_unknown = request.is_write() && node.is_some()
            || request.last_error.as_ref().is_some_and(|last| last.is_outcome_unknown());
        self.finish(id, Err(Error::Timeout { after, waiting_for, node, outcome_unknown }));
    }

    /// Ends one branch of a request. If it was the last, the request fails with the last error that a node gave.
    pub(super) fn end_branch(&mut self, id: RequestId, otherwise: Error) {
        let request = &mut self.requests[id];
        request.branches -= 1;
        if request.branches == 0 {
            let error = request.last_error.take().map_or(otherwise, |error| *error);
            self.finish(id, Err(error));
        }
    }

    pub(super) fn finish(&mut self, id: RequestId, mut outcome: Outcome) {
        let Some(request) = self.requests.remove(id) else { return };
        request.attempts.iter().for_each(|(connection, slot)| self.orphan(*connection, *slot));
        let is_write = request.is_write();
        self.writes -= usize::from(is_write);
        if self.requests.is_empty() {
            self.next_timer = None;
        }
        if request.is_for_caller() {
            self.budget.admit(&mut outcome);
            self.account_for(&request, &outcome);
        }
        let Request { cluster, mut execution, consumer, size, .. } = request;
        if let Ok(Reply { returned: Returned::Rows { rows, next }, .. }) = &mut outcome
            && let Some(state) = &rows.metadata.paging_state
        {
            execution.options.paging_state = Some(state.clone());
            *next = Some(execution);
        } else {
            spare::keep(execution);
        }
        self.hand_to(consumer, cluster, outcome, is_write);
        if !self.write_waits.is_empty() {
            self.end_write_waits();
        }
        // Last, so that the cluster outlives all of the above.
        let load = &mut self.clusters[cluster].load;
        load.requests -= 1;
        load.bytes -= size;
        if load.requests == 0 {
            self.remove_if_closed(cluster);
        }
    }

    #[inline(always)]
    fn hand_to(&mut self, consumer: Consumer, cluster: ClusterId, outcome: Outcome, is_write: bool) {
        match consumer {
            Consumer::Caller(done) => drop(done.send(outcome).map_err(|unseen| log_unseen(&unseen, is_write))),
            Consumer::Inbox(inbox, tag) => match self.inboxes.get_mut(inbox) {
                Some(tray) => tray.add(tag, outcome, is_write),
                None => log_unseen(&outcome, is_write),
            },
            Consumer::Task(done) => drop(done.send(outcome)),
            Consumer::Preparation(key) => self.preparation_ended(cluster, &key, outcome),
        }
    }

    /// Drops `done` once the writes that these clusters have under way now have ended.
    pub(crate) fn await_writes(&mut self, clusters: &[ClusterId], done: Signal) {
        let writes =
            self.requests.iter().filter(|(_, request)| request.is_write() && clusters.contains(&request.cluster));
        self.write_waits.push((writes.map(|(id, _)| id).collect(), done));
        self.end_write_waits();
    }

    fn end_write_waits(&mut self) {
        self.write_waits.retain_mut(|(writes, _)| {
            while writes.pop_if(|id| !self.requests.contains_key(*id)).is_some() {}
            !writes.is_empty()
        });
    }

    #[inline]
    fn account_for(&mut self, request: &Request, outcome: &Outcome) {
        let Execution { work, keyspace, options } = &*request.execution;
        if matches!(work, Work::Connect | Work::Prepare(_)) {
            return;
        }
        let duration = self.now.saturating_duration_since(request.started);
        if outcome.is_ok() {
            self.clusters[request.cluster].metrics.record(duration);
        }
        if let Some(observer) = options.observer {
            self.reports.push(Report {
                observer,
                statements: work.statements().iter().map(|statement| statement.cql().clone()).collect(),
                keyspace: keyspace.clone(),
                node: outcome.as_ref().map_or_else(Error::node, |reply| reply.coordinator).or(request.last_node),
                attempts: request.times_sent,
                duration,
                error: outcome.as_ref().err().cloned(),
            });
        }
    }
}

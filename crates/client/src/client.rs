//! The caller's handle on a cluster.

use std::sync::Arc;
use std::thread;
use std::time::Instant;

use cassandra_protocol::Token;
use cassandra_protocol::request::ValueList;
use parking_lot::MutexGuard;
use tokio::sync::oneshot;

use crate::engine::{ClusterId, Consumer, Engine, Room};
use crate::metrics::Metrics;
use crate::pending::Signal;
use crate::policy::{Clock, Timestamp, conditional_delay};
use crate::schema::Snapshots;
use crate::{
    Config, Cql, Execution, Inbox, Keyspace, Kind, Pending, Prepared, Reactor, Statement, Work, quote_identifier,
};

/// A handle on a cluster's connections. It must not be used once its reactor [`Reactor::is_inherited`].
pub struct Client {
    reactor: Reactor,
    config: Arc<Config>,
    cluster: ClusterId,
    clock: Clock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// The connections are shared with all clients of an equal [`Config`], and outlive them.
    Persistent,
    /// The connections close with the client.
    Private,
}

/// What the caller does after submitting a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    /// It waits for the outcome.
    Blocking,
    /// It goes on with other things, after [`Reactor::hand_over`].
    Background,
}

impl Client {
    /// Connects only when the first request needs it.
    pub fn new(reactor: &Reactor, config: &Arc<Config>, lifetime: Lifetime) -> Self {
        let cluster = reactor.engine().acquire(config, lifetime);
        Self { cluster, reactor: reactor.clone(), config: config.clone(), clock: Clock::default() }
    }

    #[inline]
    pub fn reactor(&self) -> &Reactor {
        &self.reactor
    }

    #[inline]
    pub fn config(&self) -> &Arc<Config> {
        &self.config
    }

    /// Whether a [`Work::Connect`] would have nothing to do.
    #[inline]
    pub fn is_connected(&self, keyspace: &Keyspace) -> bool {
        self.reactor.engine().cluster(self.cluster).is_some_and(|cluster| {
            let live = cluster.topology.nodes.values().filter(|node| node.down.is_none());
            live.filter_map(|node| node.pool(keyspace)).any(|pool| !pool.connections.is_empty())
        })
    }

    /// Whether a statement's marker types still hold on this cluster.
    #[inline]
    pub fn is_current(&self, prepared: &Prepared) -> bool {
        prepared.is_current_on(self.cluster)
    }

    /// The statement with this text, if its current types are known.
    #[inline]
    pub fn cached(&self, text: &[u8], keyspace: &Keyspace) -> Option<Arc<Prepared>> {
        self.reactor.engine().cluster(self.cluster)?.statements.get(text, keyspace).cloned()
    }

    /// Whether a request can be started without waiting.
    pub fn has_room(&self) -> bool {
        self.reactor.engine().has_room(self.cluster, Room::ForOne)
    }

    /// Starts a request whose deadline counts from `started`, which is to come from [`Reactor::catch_up`].
    ///
    /// When too much is under way already, `wait_for_room` is to run the reactor until the condition that it is given
    /// holds or the time that it is given has come.
    #[inline]
    pub fn submit<E>(
        &self,
        execution: Box<Execution>,
        started: Instant,
        urgency: Urgency,
        wait_for_room: impl FnOnce(&mut dyn FnMut() -> bool, Instant) -> Result<(), E>,
    ) -> Result<Pending, E> {
        let is_write = execution.work.kind().is_write();
        let (done, outcome) = oneshot::channel();
        drop(self.start(execution, started, urgency, Consumer::Caller(done), wait_for_room)?);
        Ok(Pending { outcome, is_write })
    }

    /// As [`Self::submit`], for a request in the background whose outcome goes to an inbox of this client's reactor.
    /// It returns the inbox's [`Inbox::count`].
    #[inline]
    pub fn submit_to<E>(
        &self,
        (inbox, tag): (&Inbox, usize),
        execution: Box<Execution>,
        started: Instant,
        wait_for_room: impl FnOnce(&mut dyn FnMut() -> bool, Instant) -> Result<(), E>,
    ) -> Result<usize, E> {
        let engine =
            self.start(execution, started, Urgency::Background, Consumer::Inbox(inbox.id, tag), wait_for_room)?;
        Ok(inbox.count_in(&engine))
    }

    #[inline(always)]
    fn start<E>(
        &self,
        mut execution: Box<Execution>,
        started: Instant,
        urgency: Urgency,
        consumer: Consumer,
        wait_for_room: impl FnOnce(&mut dyn FnMut() -> bool, Instant) -> Result<(), E>,
    ) -> Result<MutexGuard<'_, Engine>, E> {
        let kind = execution.work.kind();
        let mut not_before = None;
        let mut now = started;
        match kind {
            // Taken now, so that writes keep the order of their calls however they are delayed or retried.
            Kind::Write if execution.options.timestamp == Timestamp::Monotonic => {
                execution.options.timestamp = Timestamp::Given(self.clock.next_timestamp(started));
            }
            Kind::Conditional => match (conditional_delay(), urgency) {
                // The runtime's timers would round this up to whole milliseconds.
                (Some(delay), Urgency::Blocking) => thread::sleep(delay),
                (delay, _) => not_before = delay.map(|delay| Instant::now() + delay),
            },
            Kind::Use => point_at_used_keyspace(&mut execution),
            Kind::Write | Kind::Select | Kind::Definition => {}
        }
        let mut engine = self.reactor.engine();
        if !engine.has_room(self.cluster, Room::ForOne) {
            engine.note_full(self.cluster);
            drop(engine);
            let mut has_room = || self.reactor.engine().has_room(self.cluster, Room::ForMany);
            wait_for_room(&mut has_room, started + execution.options.timeout)?;
            now = Instant::now();
            engine = self.reactor.engine();
        }
        engine.submit(self.cluster, execution, (started, now), not_before, consumer);
        Ok(engine)
    }

    /// Has the clients refuse further requests, and closes their connections once those under way have ended.
    pub fn close_all<'a>(reactor: &Reactor, clients: impl Iterator<Item = &'a Self>) -> Pending {
        let (done, outcome) = oneshot::channel();
        let closed = Arc::new(Signal(Some(done)));
        clients.for_each(|client| reactor.engine().close(client.cluster, Some(closed.clone())));
        Pending { outcome, is_write: false }
    }

    /// Ends once the writes that the clients' clusters have under way have.
    pub fn await_writes<'a>(reactor: &Reactor, clients: impl Iterator<Item = &'a Self>) -> Pending {
        let (done, outcome) = oneshot::channel();
        let clusters: Vec<_> = clients.map(|client| client.cluster).collect();
        reactor.engine().await_writes(&clusters, Signal(Some(done)));
        Pending { outcome, is_write: false }
    }

    /// None once closed.
    pub fn metrics(&self) -> Option<Metrics> {
        self.reactor.engine().metrics(self.cluster)
    }

    /// Gives `visit` a number that rises whenever the schema may have changed, and the snapshots. None once closed.
    pub(crate) fn with_snapshots<T>(&self, visit: impl FnOnce(u64, &mut Snapshots) -> T) -> Option<T> {
        let mut engine = self.reactor.engine();
        engine.cluster(self.cluster).map(|cluster| visit(cluster.schema_generation, &mut cluster.snapshots))
    }

    /// The ends of the ring's token ranges, in order. Empty if the partitioner is not Murmur3.
    pub fn tokens(&self) -> Vec<Token> {
        let mut engine = self.reactor.engine();
        engine.cluster(self.cluster).map(|cluster| cluster.topology.ring().tokens().collect()).unwrap_or_default()
    }

    /// The addresses of the nodes that hold a token of a keyspace, in ring order.
    pub fn replicas(&self, keyspace: &str, token: Token) -> Vec<std::net::SocketAddr> {
        let mut engine = self.reactor.engine();
        let Some(cluster) = engine.cluster(self.cluster) else { return Vec::new() };
        let topology = &cluster.topology;
        topology.replicas(keyspace, token).iter().map(|node| topology.nodes[*node].endpoint.address).collect()
    }
}

/// A connection's keyspace never changes, so a `USE` runs on one that is in its keyspace already.
fn point_at_used_keyspace(execution: &mut Execution) {
    if let Work::Statement(statement) = &mut execution.work
        && let Some(keyspace) = statement.cql().used_keyspace()
    {
        let cql = Cql::new(&format!("USE {}", quote_identifier(&keyspace)));
        *statement = Statement::Text { cql, values: ValueList::default() };
        execution.keyspace = Some(keyspace);
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if !self.reactor.is_inherited() {
            self.reactor.engine().release(self.cluster);
        }
    }
}

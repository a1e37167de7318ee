//! The state of all clusters, connections and requests of one reactor, and the steps that advance it.
//!
//! A request is an entry in a table, not a task: it is advanced by whoever submits it, reads its answer or notices its
//! deadline. Only what is rare and has many steps runs as a task and reaches the engine through a [`Link`]: handshakes,
//! the control connection and schema agreement.

mod agreement;
mod answers;
mod clusters;
mod connections;
mod control;
mod dispatch;
mod load;
mod memory;
mod pools;
mod preparation;
mod requests;
mod wakeups;

use std::sync::{Arc, Weak};
use std::task::Waker;
use std::time::{Duration, Instant};

pub(crate) use clusters::Cluster;
use connections::Connection;
pub use load::MAX_REQUESTS;
pub(crate) use load::Room;
use memory::Budget;
pub use memory::Unclaimed;
use parking_lot::Mutex;
pub(crate) use requests::Consumer;
use requests::Request;
use slotmap::SlotMap;
use wakeups::Wakeups;

use crate::Report;
use crate::pending::{Signal, Tray};

slotmap::new_key_type! {
    pub(crate) struct ClusterId;
    pub(crate) struct ConnectionId;
    pub(crate) struct RequestId;
    pub(crate) struct InboxId;
}

/// How often heartbeats, idle pools and rates are looked after.
pub(crate) const HOUSEKEEPING_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Engine {
    clusters: SlotMap<ClusterId, Cluster>,
    connections: SlotMap<ConnectionId, Connection>,
    requests: SlotMap<RequestId, Request>,
    /// The connections with requests queued that no write has been tried for.
    unflushed: Vec<ConnectionId>,
    wakeups: Arc<Wakeups>,
    /// Kept between polls for its capacity.
    woken: Vec<ConnectionId>,
    /// The time of the step in progress, read once for all that it does.
    now: Instant,
    /// The last span in which nobody looked at the sockets.
    absence: (Instant, Instant),
    /// No request's timer is due before this.
    next_timer: Option<Instant>,
    next_housekeeping: Instant,
    /// The requests under way that may change data.
    writes: usize,
    /// Callers that wait for some of those to end.
    write_waits: Vec<(Vec<RequestId>, Signal)>,
    pub(crate) inboxes: SlotMap<InboxId, Tray>,
    pub(crate) budget: Budget,
    pub(crate) reports: Vec<Report>,
    /// Each other reference to it is a task in [`Link::urgently`].
    errands: Arc<()>,
    this: Weak<Mutex<Engine>>,
    runtime: tokio::runtime::Handle,
}

/// A task's access to the engine.
#[derive(Clone)]
pub(crate) struct Link(Arc<Mutex<Engine>>);

impl Link {
    pub(crate) fn with<R>(&self, step: impl FnOnce(&mut Engine) -> R) -> R {
        let mut engine = self.0.lock();
        engine.now = Instant::now();
        // The step may queue a request or set a timer, which the next poll acts on.
        engine.wakeups.wake_driver();
        step(&mut engine)
    }

    /// Runs work of several round trips, each of which would otherwise wait for the next housekeeping.
    pub(crate) async fn urgently<T>(&self, work: impl Future<Output = T>) -> T {
        let _errand = self.with(|engine| engine.errands.clone());
        work.await
    }
}

impl Engine {
    pub(crate) fn new(runtime: tokio::runtime::Handle) -> Arc<Mutex<Self>> {
        let now = Instant::now();
        Arc::new_cyclic(|this| {
            Mutex::new(Self {
                clusters: SlotMap::default(),
                connections: SlotMap::default(),
                requests: SlotMap::default(),
                unflushed: Vec::new(),
                wakeups: Arc::default(),
                woken: Vec::new(),
                now,
                absence: (now, now),
                next_timer: None,
                next_housekeeping: now + HOUSEKEEPING_INTERVAL,
                writes: 0,
                write_waits: Vec::new(),
                inboxes: SlotMap::default(),
                budget: Budget::default(),
                reports: Vec::new(),
                errands: Arc::default(),
                this: this.clone(),
                runtime,
            })
        })
    }

    fn link(&self) -> Link {
        Link(self.this.upgrade().expect("the engine is only reached through its own Arc"))
    }

    /// Reads what has arrived and writes what is queued. `driver` is woken when there is more to do.
    pub(crate) fn poll(&mut self, driver: &Waker, now: Instant) {
        self.now = now;
        let mut woken = std::mem::take(&mut self.woken);
        self.wakeups.take(&mut woken, driver);
        for id in woken.drain(..) {
            self.receive(id);
            self.flush(id);
        }
        self.woken = woken;
        while let Some(id) = self.unflushed.pop() {
            self.flush(id);
        }
    }

    /// Acts on the timers that are due. To be called only after the sockets have been polled, so that a request whose
    /// answer came while the process stood still does not time out.
    pub(crate) fn run_timers(&mut self) {
        if self.next_timer.is_some_and(|due| due <= self.now) {
            self.run_request_timers();
        }
        if self.next_housekeeping <= self.now {
            self.next_housekeeping = self.now + HOUSEKEEPING_INTERVAL;
            self.send_heartbeats();
            self.close_idle_pools();
            self.clusters.values_mut().for_each(|cluster| cluster.metrics.update_rates(self.now));
        }
    }

    /// Has the thread that waits on the sockets poll again.
    pub(crate) fn wake_driver(&self) {
        self.wakeups.wake_driver();
    }

    pub(crate) fn next_timer(&self) -> Instant {
        self.next_timer.map_or(self.next_housekeeping, |due| due.min(self.next_housekeeping))
    }

    pub(crate) fn note_absence(&mut self, from: Instant, until: Instant) {
        self.absence = (from, until);
    }

    /// Whether something is under way that should not wait for the next housekeeping.
    pub(crate) fn is_busy(&self) -> bool {
        !self.requests.is_empty()
            || Arc::strong_count(&self.errands) > 1
            || self.clusters.values().any(|cluster| cluster.openings > 0)
    }

    pub(crate) fn has_writes(&self) -> bool {
        // The count alone could be left wrong by a panic, and its caller waits without a deadline of its own.
        self.writes > 0 && self.requests.values().any(Request::is_write)
    }
}

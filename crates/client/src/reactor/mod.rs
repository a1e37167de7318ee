//! Drives the engine: on the caller's thread while it waits, and on a background thread while it is away.
//!
//! Handing each request to another thread would cost more than all else that the client does, so there is one
//! current-thread runtime behind a lock, and whoever holds the lock does the I/O.

mod background;
mod driver;
mod process;
mod watch;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use background::Background;
use driver::Driver;
use parking_lot::{Mutex, MutexGuard};
pub use process::{Fork, forks};
pub(crate) use process::{random_fraction, spawn_without_signals};

pub use watch::Watch;

use crate::Report;
use crate::engine::Engine;

/// After a pause this long, what has arrived meanwhile is read before anything is sent.
const STALE_AFTER: Duration = Duration::from_micros(500);

/// All the connections of one thread. Cloning gives another handle to the same.
#[derive(Clone)]
pub struct Reactor(Arc<Shared>);

struct Shared {
    /// None once shut down. Taken before `engine`, never after.
    driver: Mutex<Option<Driver>>,
    engine: Arc<Mutex<Engine>>,
    background: Background,
    created: Instant,
    /// When the sockets were last polled, in nanoseconds since `created`.
    polled_at: AtomicU64,
    /// A copy of the engine's, which spares each request the lock.
    memory_limit: AtomicUsize,
    forks: u32,
}

/// What is kept for reuse by persistent clients.
#[derive(Clone, Copy, Debug, Default)]
pub struct Census {
    pub clusters: usize,
    /// Over all clusters, the keyspaces that have a connection.
    pub keyspaces: usize,
    pub statements: usize,
}

impl Reactor {
    pub fn new() -> io::Result<Self> {
        let driver = Driver::new()?;
        let shared = Arc::new(Shared {
            engine: Engine::new(driver.handle()),
            driver: Mutex::new(Some(driver)),
            background: Background::default(),
            created: Instant::now(),
            polled_at: AtomicU64::new(0),
            memory_limit: AtomicUsize::new(usize::MAX),
            forks: process::forks(),
        });
        Background::start(&shared)?;
        Ok(Self(shared))
    }

    /// Whether this process is a fork of the one that made the reactor.
    ///
    /// Its sockets and epoll instance are then shared with the parent and its locks may be held for ever, so nothing
    /// of it may be used. Nor is it ever dropped, since the background thread's reference is never given up.
    #[inline]
    pub fn is_inherited(&self) -> bool {
        self.0.forks != process::forks()
    }

    /// Returns the time, having first read the sockets if they have been left alone for a while. That way a request
    /// is not sent on a connection that the server has closed, or encoded for types that an event has outdated.
    #[inline]
    pub fn catch_up(&self) -> Instant {
        let now = Instant::now();
        if now < self.0.after_poll(STALE_AFTER) || self.0.background.is_standing_by() {
            return now;
        }
        self.turn();
        Instant::now()
    }

    /// Does all that can be done without waiting.
    pub fn turn(&self) {
        if let Some(driver) = &mut *self.0.take_driver() {
            driver.turn(&self.0);
        }
    }

    /// Does the I/O until `is_done` or until `limit`, and says which. It may also return false earlier.
    ///
    /// `is_done` runs under the reactor's lock, so it must not call back into anything that could use the reactor.
    pub fn run_until(&self, limit: Instant, mut is_done: impl FnMut() -> bool) -> bool {
        match &mut *self.0.take_driver() {
            Some(driver) => driver.run_until(&self.0, limit, is_done),
            None => is_done(),
        }
    }

    /// Whether any request that may change data is still under way.
    pub fn has_writes(&self) -> bool {
        self.engine().has_writes()
    }

    /// The reports on the observed requests that have ended since the last call.
    pub fn take_reports(&self) -> Vec<Report> {
        std::mem::take(&mut self.engine().reports)
    }

    /// Acts as if every [`crate::Client`] had been dropped. None may be used afterwards.
    pub fn release_clients(&self) {
        self.engine().release_all();
    }

    /// Has results that would take more memory than this, alone or with others that are still [`crate::Unclaimed`],
    /// fail with [`crate::Error::OutOfMemory`].
    #[inline]
    pub fn limit_memory(&self, bytes: usize) {
        if self.0.memory_limit.load(Relaxed) != bytes {
            self.0.memory_limit.store(bytes, Relaxed);
            self.engine().budget.set_limit(bytes);
        }
    }

    pub fn census(&self) -> Census {
        self.engine().census()
    }

    /// Stops the background thread and closes every connection.
    pub fn shut_down(&self) {
        self.0.background.stop(&self.0);
        // Handles that were never dropped must not keep the sockets open.
        self.engine().drop_connections();
        drop(self.0.driver.lock().take());
    }

    #[inline]
    pub(crate) fn engine(&self) -> MutexGuard<'_, Engine> {
        self.0.engine.lock()
    }

    /// Has the background thread look after the requests under way, as the caller will not.
    #[inline]
    pub fn hand_over(&self) {
        self.0.background.hurry();
        if self.0.background.is_standing_by() {
            self.engine().wake_driver();
        }
    }
}

impl Shared {
    /// For the owner, to whom the background thread gives way at once.
    #[inline]
    fn take_driver(&self) -> MutexGuard<'_, Option<Driver>> {
        self.driver.try_lock().unwrap_or_else(|| self.background.displace(self))
    }

    #[inline]
    fn polled_at(&self) -> Instant {
        self.after_poll(Duration::ZERO)
    }

    #[inline]
    fn after_poll(&self, time: Duration) -> Instant {
        self.created + Duration::from_nanos(self.polled_at.load(Relaxed) + time.as_nanos() as u64)
    }

    fn set_polled_at(&self, time: Instant) {
        self.polled_at.store(time.saturating_duration_since(self.created).as_nanos() as u64, Relaxed);
    }
}

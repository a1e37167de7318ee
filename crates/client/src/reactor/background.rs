//! The thread that drives the reactor while its owner is away. It waits with the lock held only while an event
//! loop is watching a request, and then gives way as soon as the owner asks.

use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle, Thread};
use std::time::{Duration, Instant};

use parking_lot::{ArcMutexGuard, Mutex, MutexGuard, RawMutex};

use super::{Driver, STALE_AFTER, Shared, spawn_without_signals};
use crate::engine::HOUSEKEEPING_INTERVAL;

/// The pause between turns while requests are under way.
const SHORT_PAUSE: Duration = STALE_AFTER;

/// The pause grows to this while the owner does the work itself.
const LONG_PAUSE: Duration = Duration::from_millis(2);

/// Waking the thread costs the owner a system call, so it stays alert for this many pauses after the last request.
const LINGER: u32 = 8;

#[derive(Default)]
pub(super) struct Background {
    thread: OnceLock<Thread>,
    handle: Mutex<Option<JoinHandle<()>>>,
    /// Held by the thread whenever it is awake.
    work: Arc<Mutex<()>>,
    is_alert: AtomicBool,
    is_stopping: AtomicBool,
    /// How many requests an event loop is waiting for.
    pub(super) watches: Arc<AtomicUsize>,
    /// A watch has begun, so the thread is to take over without a pause.
    is_called: AtomicBool,
    /// It holds the driver, and waits on the sockets.
    is_standing_by: AtomicBool,
    /// The owner is waiting for the driver.
    is_displaced: AtomicBool,
}

impl Background {
    pub(super) fn start(shared: &Arc<Shared>) -> io::Result<()> {
        let owned = shared.clone();
        let handle = spawn_without_signals("cassandra-io", move || {
            // The requests that a panic has not spoilt still need their answers and deadlines.
            while panic::catch_unwind(AssertUnwindSafe(|| run(&owned))).is_err() {
                tracing::error!("internal error on the background thread");
            }
        })?;
        shared.background.thread.get_or_init(|| handle.thread().clone());
        *shared.background.handle.lock() = Some(handle);
        Ok(())
    }

    #[inline]
    pub(super) fn hurry(&self) {
        if !self.is_alert.load(SeqCst) && !self.is_alert.swap(true, SeqCst) {
            self.thread.get().inspect(|thread| thread.unpark());
        }
    }

    pub(super) fn call(&self) {
        self.is_alert.store(true, SeqCst);
        if !self.is_called.swap(true, SeqCst) {
            self.thread.get().inspect(|thread| thread.unpark());
        }
    }

    #[inline]
    pub(super) fn is_standing_by(&self) -> bool {
        self.is_standing_by.load(SeqCst)
    }

    #[cold]
    pub(super) fn displace<'a>(&self, shared: &'a Shared) -> MutexGuard<'a, Option<Driver>> {
        self.interrupt(shared, || shared.driver.lock())
    }

    /// Waits for the thread to finish its turn, and keeps it from taking another.
    pub(super) fn pause(&self, shared: &Shared) -> ArcMutexGuard<RawMutex, ()> {
        self.interrupt(shared, || self.work.lock_arc())
    }

    fn interrupt<G>(&self, shared: &Shared, lock: impl FnOnce() -> G) -> G {
        self.is_displaced.store(true, SeqCst);
        shared.engine.lock().wake_driver();
        let guard = lock();
        self.is_displaced.store(false, SeqCst);
        guard
    }

    /// Takes one turn, or as many as there are while requests are watched.
    fn drive(&self, driver: &mut Driver, shared: &Shared) {
        let is_over =
            || self.watches.load(SeqCst) == 0 || self.is_displaced.load(SeqCst) || self.is_stopping.load(SeqCst);
        driver.turn(shared);
        if !is_over() {
            self.is_standing_by.store(true, SeqCst);
            while !driver.run_until(shared, Instant::now() + HOUSEKEEPING_INTERVAL, is_over) {}
            self.is_standing_by.store(false, SeqCst);
        }
    }

    pub(super) fn stop(&self, shared: &Shared) {
        self.is_stopping.store(true, SeqCst);
        shared.engine.lock().wake_driver();
        if let Some(handle) = self.handle.lock().take() {
            handle.thread().unpark();
            let _ = handle.join();
        }
    }
}

fn run(shared: &Shared) {
    let background = &shared.background;
    let mut pause = SHORT_PAUSE;
    let mut quiet = 0;
    while !background.is_stopping.load(SeqCst) {
        if !background.is_alert.load(SeqCst) {
            thread::park_timeout(HOUSEKEEPING_INTERVAL);
            (pause, quiet) = (SHORT_PAUSE, 0);
        }
        if background.is_alert.load(SeqCst) && !background.is_called.load(SeqCst) {
            thread::park_timeout(pause);
        }
        let Some(_awake) = background.work.try_lock() else {
            thread::sleep(SHORT_PAUSE);
            continue;
        };
        let took_turn = (background.is_called.swap(false, SeqCst) || shared.polled_at().elapsed() >= STALE_AFTER)
            && shared
                .driver
                .try_lock()
                .is_some_and(|mut driver| driver.as_mut().map(|driver| background.drive(driver, shared)).is_some());
        pause = if took_turn { SHORT_PAUSE } else { (pause * 2).min(LONG_PAUSE) };

        // The flag falls under the engine's lock, so a request submitted after the check finds it down and wakes us.
        let engine = shared.engine.lock();
        if engine.is_busy() && (took_turn || background.is_alert.load(SeqCst)) {
            quiet = 0;
            background.is_alert.store(true, SeqCst);
        } else if quiet < LINGER {
            quiet += 1;
        } else {
            background.is_alert.store(false, SeqCst);
        }
    }
}

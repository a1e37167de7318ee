//! The thread that drives the reactor while its owner is away. It never waits while it holds the lock.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle, Thread};
use std::time::Duration;

use parking_lot::Mutex;

use super::{STALE_AFTER, Shared, spawn_without_signals};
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
    is_alert: AtomicBool,
    is_stopping: AtomicBool,
}

impl Background {
    pub(super) fn start(shared: &Arc<Shared>) -> io::Result<()> {
        let owned = shared.clone();
        let handle = spawn_without_signals("cassandra-io", move || run(&owned))?;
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

    pub(super) fn stop(&self) {
        self.is_stopping.store(true, SeqCst);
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
        if background.is_alert.load(SeqCst) {
            thread::park_timeout(pause);
        }
        let took_turn = shared.polled_at().elapsed() >= STALE_AFTER
            && shared
                .driver
                .try_lock()
                .is_some_and(|mut driver| driver.as_mut().map(|driver| driver.turn(shared)).is_some());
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

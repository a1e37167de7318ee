//! What the client must mind of the process that it is a guest in: forks and signals.

use std::io;
use std::os::fd::RawFd;
use std::sync::MutexGuard;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread::{Builder, JoinHandle};

use nix::sys::signal::{SigSet, SigmaskHow};
use tracing::dispatcher::{self, Dispatch};

use super::Reactor;
use crate::connection::open_sockets;

static FORKS: AtomicU32 = AtomicU32::new(0);

/// Holds the client still while the process forks, so that the child inherits nothing half done. The parent drops it.
pub struct Fork {
    sockets: MutexGuard<'static, Vec<RawFd>>,
    turns: Option<parking_lot::ArcMutexGuard<parking_lot::RawMutex, ()>>,
}

impl Fork {
    /// `reactor` is that of the forking thread, the only one whose values the child can reach.
    pub fn prepare(reactor: Option<&Reactor>) -> Self {
        let turns = reactor.map(|reactor| reactor.0.background.pause(&reactor.0));
        Self { sockets: open_sockets(), turns }
    }

    /// Closes the parent's sockets, and marks its reactors as inherited. It is async-signal-safe.
    pub fn finish_in_child(mut self) {
        FORKS.fetch_add(1, Relaxed);
        self.sockets.drain(..).for_each(|socket| _ = nix::unistd::close(socket));
        // The thread that it keeps out does not exist here.
        std::mem::forget(self.turns.take());
    }
}

/// How many forks lie between this process and the one that loaded the client.
#[inline]
pub fn forks() -> u32 {
    FORKS.load(Relaxed)
}

/// Starts a thread that no signal is delivered to, so that the host's handlers and timeouts reach its own thread.
/// It logs to where this thread does.
pub(crate) fn spawn_without_signals(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    let log = dispatcher::get_default(Dispatch::clone);
    let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK)?;
    let thread = Builder::new().name(name.to_owned()).spawn(move || dispatcher::with_default(&log, work));
    mask.thread_set_mask()?;
    thread
}

/// From 0 to 1. It comes from the system, as a generator's state would be the same in all forks of a process.
pub(crate) fn random_fraction() -> f64 {
    f64::from(getrandom::u32().unwrap_or_default()) / f64::from(u32::MAX)
}

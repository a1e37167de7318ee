//! What the client must mind of the process that it is a guest in: forks and signals.

use std::io;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread::{Builder, JoinHandle};

use nix::sys::signal::{SigSet, SigmaskHow};

static FORKS: AtomicU32 = AtomicU32::new(0);

/// To be called in the child after every fork. It is async-signal-safe.
pub fn note_fork() {
    FORKS.fetch_add(1, Relaxed);
}

#[inline]
pub(super) fn forks() -> u32 {
    FORKS.load(Relaxed)
}

/// Starts a thread that no signal is delivered to, so that the host's handlers and timeouts reach its own thread.
pub(crate) fn spawn_without_signals(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK)?;
    let thread = Builder::new().name(name.to_owned()).spawn(work);
    mask.thread_set_mask()?;
    thread
}

/// From 0 to 1. It comes from the system, as a generator's state would be the same in all forks of a process.
pub(crate) fn random_fraction() -> f64 {
    f64::from(getrandom::u32().unwrap_or_default()) / f64::from(u32::MAX)
}

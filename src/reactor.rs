//! This thread's reactor, and waiting on it without making PHP deaf.

use std::cell::{Cell, RefCell};
use std::sync::Once;
use std::time::{Duration, Instant};

use cassandra_client::{Census, Error as Failure, Fork, Reactor};

use crate::exception::Exception;
use crate::zend::{self, Result};

/// The runtime swallows `EINTR`, so a wait stops this often to see whether a signal has come.
const INTERRUPT_CHECK: Duration = Duration::from_millis(50);

thread_local! {
    static REACTOR: Current = const { Current(RefCell::new(None)) };
}

struct Current(RefCell<Option<Reactor>>);

impl Current {
    fn close(&self) {
        self.0.take().filter(|reactor| !reactor.is_inherited()).inspect(Reactor::shut_down);
    }
}

/// Threads come and go in a thread-safe PHP.
impl Drop for Current {
    fn drop(&mut self) {
        self.close();
    }
}

pub(crate) fn watch_for_forks() {
    thread_local! {
        static FORK: Cell<Option<Fork>> = const { Cell::new(None) };
    }
    extern "C" fn before() {
        let _ = FORK.try_with(|fork| fork.set(Some(Fork::prepare(existing().as_ref()))));
    }
    extern "C" fn in_parent() {
        let _ = FORK.try_with(Cell::take);
    }
    extern "C" fn in_child() {
        let _ = FORK.try_with(|fork| fork.take().map(Fork::finish_in_child));
    }
    // A server may start the module again, and a second `before` would wait for the first.
    static WATCHING: Once = Once::new();
    WATCHING.call_once(|| zend::on_fork(before, in_parent, in_child));
}

fn existing() -> Option<Reactor> {
    REACTOR.try_with(|current| current.0.borrow().clone()).ok().flatten().filter(|reactor| !reactor.is_inherited())
}

/// Starts the reactor on first use, which under php-fpm is in the worker, and again in a forked child.
pub(crate) fn current() -> Result<Reactor> {
    if let Some(reactor) = existing() {
        return Ok(reactor);
    }
    let reactor =
        Reactor::new().map_err(|error| Exception::Runtime.error(format!("Cannot start the driver: {error}")))?;
    REACTOR.with(|current| current.0.replace(Some(reactor.clone())));
    Ok(reactor)
}

/// Does the I/O until `is_done` or until `limit`, and says which. `is_done` must not touch PHP.
///
/// Signal handlers run meanwhile. If one of them forks, the child stops waiting.
#[inline]
pub(crate) fn wait(reactor: &Reactor, limit: Option<Instant>, mut is_done: impl FnMut() -> bool) -> Result<bool> {
    let mut now = Instant::now();
    while !reactor.is_inherited() {
        let next_check = now + INTERRUPT_CHECK;
        if reactor.run_until(limit.map_or(next_check, |limit| limit.min(next_check)), &mut is_done) {
            return Ok(true);
        }
        // Whatever happens next, the request carries on.
        reactor.hand_over();
        now = Instant::now();
        if limit.is_some_and(|limit| limit <= now) {
            break;
        }
        zend::handle_interrupts()?;
    }
    Ok(false)
}

/// Readies the reactor for a request, and gives the way to wait if there is no room for it.
#[inline]
pub(crate) fn admission(reactor: &Reactor) -> impl FnOnce(&mut dyn FnMut() -> bool, Instant) -> Result<()> {
    reactor.limit_memory(zend::memory_limit());
    |has_room, deadline| {
        wait(reactor, Some(deadline), has_room)?;
        if reactor.is_inherited() { Err((&Failure::Forked).into()) } else { Ok(()) }
    }
}

/// Waits for the writes that are under way, each within its deadline: php-fpm may kill an idle worker without notice.
pub(crate) fn finish_writes() {
    let Some(reactor) = existing() else { return };
    while reactor.has_writes() {
        reactor.run_until(Instant::now() + INTERRUPT_CHECK, || !reactor.has_writes());
    }
}

/// Session handlers and output callbacks can still write after the request has ended for us.
pub(crate) fn after_request() {
    finish_writes();
    existing().inspect(Reactor::release_clients);
    if zend::is_preloading() {
        shut_down();
    }
}

pub(crate) fn shut_down() {
    let _ = REACTOR.try_with(Current::close);
}

pub(crate) fn census() -> Census {
    existing().map(|reactor| reactor.census()).unwrap_or_default()
}

//! Tells an event loop that a request has ended.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::Wake;

use parking_lot::Mutex;

use super::Reactor;

/// The waker of one request. Until it is woken or dropped, the background thread waits on the sockets without pause.
pub struct Watch(Mutex<Option<Awaiting>>);

struct Awaiting {
    listeners: Vec<Box<dyn FnOnce() + Send>>,
    watches: Arc<AtomicUsize>,
}

impl Watch {
    pub(crate) fn new(reactor: &Reactor) -> Arc<Self> {
        let background = &reactor.0.background;
        let watches = background.watches.clone();
        watches.fetch_add(1, SeqCst);
        background.call();
        Arc::new(Self(Mutex::new(Some(Awaiting { listeners: Vec::new(), watches }))))
    }

    /// Runs `listener` when the request ends, or now if it has. It may run on any thread, under the engine's lock.
    pub fn listen(&self, listener: impl FnOnce() + Send + 'static) {
        match &mut *self.0.lock() {
            Some(awaiting) => awaiting.listeners.push(Box::new(listener)),
            None => listener(),
        }
    }
}

impl Wake for Watch {
    fn wake(self: Arc<Self>) {
        if let Some(mut awaiting) = self.0.lock().take() {
            awaiting.listeners.drain(..).for_each(|listener| listener());
        }
    }
}

impl Drop for Awaiting {
    fn drop(&mut self) {
        self.watches.fetch_sub(1, SeqCst);
    }
}

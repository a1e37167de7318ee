//! Streams that turn readable when futures end: one for a future, or `Async\Reactor`'s one for all of them.
//!
//! Each is one end of a socket pair, which is closed on `exec`. The thread that ends a request acts on the other.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::rc::Rc;
use std::sync::Arc;

use cassandra_client::{Reactor, Watch};
use parking_lot::Mutex;

use super::future::Future;
use super::many_futures::{FutureObject, our_future};
use crate::exception::Exception;
use crate::zend::{self, Array, ClassBuilder, Error, Owned, Plain, Result, Zval};
use crate::{reactor, setting};

/// What a future has once an event loop waits for it.
#[derive(Default)]
pub(super) struct Watched {
    pub(super) watch: OnceCell<Arc<Watch>>,
    stream: RefCell<Zval>,
}

fn no_stream(error: io::Error) -> Error {
    Exception::Runtime.error(format!("Cannot make a stream to wait on: {error}"))
}

/// The stream in `slot`, or a new one if there is none or the program has closed it.
fn stream_in(slot: &RefCell<Zval>, open: impl FnOnce() -> io::Result<UnixStream>) -> Result<Zval> {
    if !slot.borrow().is_open_resource() {
        drop(slot.replace(Zval::stream(open().map_err(no_stream)?.into())));
    }
    Ok(slot.borrow().clone())
}

impl Future {
    pub(super) fn stream(&self) -> Result<Zval> {
        stream_in(&self.watched().stream, || {
            let (readable, writable) = UnixStream::pair()?;
            // Closing it would not be enough once a forked child has a copy.
            self.on_end(move || drop(writable.shutdown(Shutdown::Write)));
            Ok(readable)
        })
    }
}

/// The tickets of the futures that have ended. The socket holds a byte exactly while there are any.
struct Ended {
    tickets: Mutex<VecDeque<u64>>,
    readable: UnixStream,
    writable: UnixStream,
}

impl Ended {
    fn new() -> io::Result<Self> {
        let (readable, writable) = UnixStream::pair()?;
        writable.set_nonblocking(true)?;
        Ok(Self { tickets: Mutex::default(), readable, writable })
    }

    fn push(&self, ticket: u64) {
        let mut tickets = self.tickets.lock();
        if tickets.is_empty() {
            let _ = (&self.writable).write(b"!");
        }
        tickets.push_back(ticket);
    }

    fn pop(&self) -> Option<u64> {
        let mut tickets = self.tickets.lock();
        let ticket = tickets.pop_front()?;
        // The program may have read the byte itself, and have made the stream block.
        if tickets.is_empty() && self.readable.set_nonblocking(true).is_ok() {
            let _ = (&self.readable).read(&mut [0]);
        }
        Some(ticket)
    }
}

/// The futures that were added to `Async\Reactor` in this request.
#[derive(Default)]
struct Registry {
    /// By ticket, each with its callback or null.
    futures: RefCell<HashMap<u64, (FutureObject, Zval)>>,
    next_ticket: Cell<u64>,
    /// With the reactor of the process that made it.
    ended: RefCell<Option<(Reactor, Arc<Ended>)>>,
    stream: RefCell<Zval>,
}

impl Registry {
    fn get() -> Rc<Self> {
        zend::request_local()
    }

    /// A forked child gets sockets of its own, and finds that the futures which it inherited have ended.
    fn ended(&self) -> Result<Arc<Ended>> {
        if let Some((_, ended)) = self.ended.borrow().as_ref().filter(|(reactor, _)| !reactor.is_inherited()) {
            return Ok(ended.clone());
        }
        let ended = Arc::new(Ended::new().map_err(no_stream)?);
        self.futures.borrow().keys().for_each(|ticket| ended.push(*ticket));
        // The parent's thread may have been in the middle of changing the old queue.
        std::mem::forget(self.ended.replace(Some((reactor::current()?, ended.clone()))));
        drop(self.stream.take());
        Ok(ended)
    }

    fn add(&self, future: FutureObject, callback: Zval) -> Result<()> {
        let (ended, ticket) = (self.ended()?, self.next_ticket.replace(self.next_ticket.get() + 1));
        future.on_end(move || ended.push(ticket));
        self.futures.borrow_mut().insert(ticket, (future, callback));
        Ok(())
    }

    /// Takes only what has ended so far, so that callbacks which add futures cannot keep the loop from its other work.
    fn poll(&self, most: usize) -> Result<Owned<Array>> {
        let count = self.ended()?.tickets.lock().len().min(most);
        let mut without_callback = Vec::new();
        for _ in 0..count {
            let entry = self.ended()?.pop().and_then(|ticket| self.futures.borrow_mut().remove(&ticket));
            match entry {
                Some((future, callback)) if callback.is_null() => without_callback.push(future),
                Some((future, callback)) => {
                    if let Err(thrown) = callback.invoke(&[future.into()]) {
                        // They cannot be returned now, so the next call is to find them.
                        without_callback.into_iter().try_for_each(|future| self.add(future, Zval::NULL))?;
                        return Err(thrown);
                    }
                }
                None => break,
            }
        }
        Ok(Array::list(without_callback))
    }
}

pub(super) fn register() {
    ClassBuilder::<Plain>::final_class("Cassandra\\Async\\Reactor")
        .private_constructor()
        .static_method("resource()", |_| {
            let registry = Registry::get();
            let ended = registry.ended()?;
            stream_in(&registry.stream, || ended.readable.try_clone())
        })
        .static_method("add(future, onComplete = null)", |args| {
            if args.optional(1).is_some_and(|callback| !callback.is_callable()) {
                return Err(args.type_error(1, "?callable"));
            }
            Registry::get().add(our_future(args.get(0))?, args.get(1).clone())
        })
        .static_method("poll(max = null)", |args| {
            Registry::get().poll(setting::count(args, 0, "max", usize::MAX, i64::MAX as usize)?)
        })
        .static_method("pending()", |_| Ok(Registry::get().futures.borrow().len()))
        .register();
}

//! The five future classes, which differ only in what they give.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cassandra_client::{Client, Error as Failure, Outcome, Pending, Prepared, Reply, Returned, log_unseen};

use super::event_loop::Watched;
use super::statements::PreparedStatement;
use super::{Session, observer};
use crate::rows::{Format, Page, Rows};
use crate::zend::{self, ClassBuilder, Obj, Owned, Result, Zval};
use crate::{failure, reactor, setting};

const INTERFACE: &str = "Cassandra\\Future";

pub(crate) struct Future {
    yields: Yields,
    state: RefCell<State>,
    session: Owned<Obj<Session>>,
    format: Format,
    watched: OnceCell<Box<Watched>>,
}
zend::class!(Future = "Cassandra\\FutureRows");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Yields {
    Rows,
    PreparedStatement,
    Session,
    Close,
    /// Null.
    Value,
}

impl Yields {
    const ALL: [Self; 5] = [Self::Rows, Self::PreparedStatement, Self::Session, Self::Close, Self::Value];

    fn class(self) -> &'static str {
        match self {
            Self::Rows => "Cassandra\\FutureRows",
            Self::PreparedStatement => "Cassandra\\FuturePreparedStatement",
            Self::Session => "Cassandra\\FutureSession",
            Self::Close => "Cassandra\\FutureClose",
            Self::Value => "Cassandra\\FutureValue",
        }
    }
}

enum State {
    Waiting(Rc<Client>, Pending),
    Page(Rc<Page>),
    Prepared(Arc<Prepared>),
    Done,
    Failed(Box<Failed>),
}

struct Failed {
    failure: Failure,
    /// It is a write's, and has not been thrown.
    is_unseen_write: Cell<bool>,
}

impl Failed {
    fn seen(&self) -> &Failure {
        self.is_unseen_write.set(false);
        &self.failure
    }
}

impl Drop for Failed {
    fn drop(&mut self) {
        if self.is_unseen_write.get() {
            log_unseen(&Err(self.failure.clone()), true);
        }
    }
}

impl Future {
    #[inline]
    pub(super) fn new(session: &Obj<Session>, yields: Yields, client: Rc<Client>, pending: Pending) -> Self {
        Self::in_state(session, yields, State::Waiting(client, pending))
    }

    #[inline]
    fn in_state(session: &Obj<Session>, yields: Yields, state: State) -> Self {
        Self {
            yields,
            state: state.into(),
            session: session.share(),
            format: Format::default(),
            watched: OnceCell::new(),
        }
    }

    #[inline]
    pub(crate) fn in_format(mut self, format: Format) -> Self {
        self.format = format;
        self
    }

    pub(super) fn ready(session: &Obj<Session>, yields: Yields, outcome: Outcome) -> Self {
        let future = Self::in_state(session, yields, State::Done);
        future.state.replace(future.settle(outcome, None, false));
        future
    }

    /// For a statement that cannot be sent.
    pub(super) fn refused(session: &Obj<Session>, failure: Failure, is_write: bool) -> Self {
        Self::in_state(
            session,
            Yields::Rows,
            State::Failed(Failed { failure, is_unseen_write: is_write.into() }.into()),
        )
    }

    /// A `FutureValue` of null.
    pub(crate) fn nothing(session: &Obj<Session>) -> Self {
        Self::ready(session, Yields::Value, Ok(Returned::Nothing.into()))
    }

    /// Has the request carry on while nobody waits for it.
    #[inline]
    pub(super) fn hand_over(&self) {
        if let State::Waiting(client, _) = &*self.state.borrow() {
            client.reactor().hand_over();
        }
    }

    /// Hands the future to a program, which may never wait for it.
    #[inline]
    pub(crate) fn into_background(self) -> Owned<Obj<Self>> {
        self.hand_over();
        match self.yields {
            Yields::Rows => Obj::new(self),
            other => Obj::new_as(other.class(), self),
        }
    }

    #[inline]
    pub(crate) fn get(&self, timeout: Option<Duration>) -> Result<Zval> {
        self.wait(timeout)?;
        self.value()
    }

    /// Takes the outcome if it has come, and says whether it has. It does not touch PHP.
    #[inline]
    fn collect(&self) -> bool {
        let mut state = self.state.borrow_mut();
        let State::Waiting(client, pending) = &mut *state else { return true };
        let Some(outcome) = pending.take().or_else(|| client.reactor().is_inherited().then_some(Err(Failure::Forked)))
        else {
            return false;
        };
        *state = self.settle(outcome, Some(client), pending.is_write() && !client.reactor().is_inherited());
        true
    }

    #[inline]
    fn settle(&self, outcome: Outcome, client: Option<&Rc<Client>>, is_write: bool) -> State {
        match (outcome, self.yields) {
            (Err(failure), _) => State::Failed(Failed { failure, is_unseen_write: is_write.into() }.into()),
            (Ok(Reply { returned: Returned::Prepared(prepared), .. }), _) => State::Prepared(prepared),
            (Ok(reply), Yields::Rows) => State::Page(self.session.page_of(reply, client.map(|client| client.config()))),
            (Ok(_), _) => State::Done,
        }
    }

    #[inline]
    pub(super) fn wait(&self, timeout: Option<Duration>) -> Result<()> {
        self.wait_from(None, timeout)
    }

    /// The timeout counts from `started`, or else from now.
    #[inline]
    pub(super) fn wait_from(&self, started: Option<Instant>, timeout: Option<Duration>) -> Result<()> {
        if !self.collect() {
            self.block(started, timeout)?;
        }
        observer::report_if_observed(&self.session)
    }

    fn block(&self, started: Option<Instant>, timeout: Option<Duration>) -> Result<()> {
        let (client, may_write) = match &*self.state.borrow() {
            State::Waiting(client, pending) => (client.clone(), pending.is_write()),
            _ => return Ok(()),
        };
        // A signal handler may have collected the outcome.
        let is_done = || !matches!(&*self.state.borrow(), State::Waiting(_, pending) if !pending.is_ready());
        reactor::wait(
            client.reactor(),
            timeout.map(|timeout| started.unwrap_or_else(Instant::now) + timeout),
            is_done,
        )?;
        if self.collect() { Ok(()) } else { Err(failure::wait_ended(timeout.unwrap_or_default(), may_write)) }
    }

    pub(super) fn has_outdated_types(&self) -> bool {
        matches!(&*self.state.borrow(), State::Failed(failed) if matches!(failed.seen(), Failure::TypesChanged))
    }

    /// The page, once the future has been waited for.
    pub(crate) fn page(&self) -> Result<Option<Rc<Page>>> {
        match &*self.state.borrow() {
            State::Page(page) => Ok(Some(page.clone())),
            State::Failed(failed) => {
                if let Failure::OutOfMemory(size) = failed.failure {
                    zend::require_memory(size);
                }
                Err(failed.seen().into())
            }
            _ => Ok(None),
        }
    }

    #[inline]
    pub(super) fn value(&self) -> Result<Zval> {
        if let Some(page) = self.page()? {
            return Ok(Rows::of(page, self.format, &self.session).into());
        }
        Ok(match &*self.state.borrow() {
            State::Prepared(prepared) => PreparedStatement(prepared.clone().into()).into(),
            _ if self.yields == Yields::Session => self.session.clone().into(),
            _ => Zval::NULL,
        })
    }
}

/// For those who wait for many futures, or in an event loop.
impl Future {
    /// Whether `get()` would not wait. It can be asked under the reactor's lock.
    #[inline]
    pub(super) fn has_ended(&self) -> bool {
        match &*self.state.borrow() {
            State::Waiting(client, pending) => pending.is_ready() || client.reactor().is_inherited(),
            _ => true,
        }
    }

    #[inline]
    pub(crate) fn has_failed(&self) -> bool {
        self.collect() && matches!(&*self.state.borrow(), State::Failed(_))
    }

    pub(crate) fn may_succeed_again(&self) -> bool {
        matches!(&*self.state.borrow(), State::Failed(failed) if failed.failure.is_transient())
    }

    pub(super) fn may_still_write(&self) -> bool {
        !self.has_ended() && matches!(&*self.state.borrow(), State::Waiting(_, pending) if pending.is_write())
    }

    fn is_ready(&self) -> bool {
        if !self.has_ended()
            && let State::Waiting(client, _) = &*self.state.borrow()
        {
            client.reactor().catch_up();
        }
        self.collect()
    }

    pub(super) fn watched(&self) -> &Watched {
        self.watched.get_or_init(Box::default)
    }

    /// Runs `listener` once the future has ended, on any thread.
    pub(super) fn on_end(&self, listener: impl FnOnce() + Send + 'static) {
        self.collect();
        match &mut *self.state.borrow_mut() {
            State::Waiting(client, pending) => {
                self.watched().watch.get_or_init(|| pending.watch(client.reactor())).listen(listener);
            }
            _ => listener(),
        }
    }
}

pub(super) fn register() {
    ClassBuilder::interface(INTERFACE).abstract_methods(&["get(timeout = null)"]).register();
    // The last to be registered is the class that `Obj::new` makes.
    for yields in Yields::ALL.into_iter().rev() {
        ClassBuilder::<Future>::named(yields.class())
            .implements(INTERFACE)
            .traced(|this, tracer| tracer.owned(&this.session))
            .method("get(timeout = null)", |this, args| {
                // The DataStax driver looks at the timeout only when it has to wait.
                this.get(if this.collect() { None } else { setting::timeout(args.get(0))? })
            })
            .method("isReady()", |this, _| Ok(this.is_ready()))
            .method("getResource()", |this, _| this.stream())
            .register();
    }
}

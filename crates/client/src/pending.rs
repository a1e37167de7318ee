//! The caller's handles on requests under way.

use std::collections::VecDeque;
use std::mem;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use tokio::sync::oneshot::{self, error::TryRecvError};

use crate::engine::{Engine, InboxId};
use crate::{Error, Outcome, Reactor, Returned, Watch};

/// A request under way. Dropping this does not cancel it.
pub struct Pending {
    pub(crate) outcome: oneshot::Receiver<Outcome>,
    pub(crate) is_write: bool,
}

impl Pending {
    /// Whether the request may change data.
    pub fn is_write(&self) -> bool {
        self.is_write
    }

    #[inline]
    pub fn is_ready(&self) -> bool {
        !self.outcome.is_empty() || self.outcome.is_terminated()
    }

    /// Something to listen on for the outcome. A request has one at most, and none once its outcome is taken.
    pub fn watch(&mut self, reactor: &Reactor) -> Arc<Watch> {
        let watch = Watch::new(reactor);
        let waker = Waker::from(watch.clone());
        if let Poll::Ready(outcome) = Pin::new(&mut self.outcome).poll(&mut Context::from_waker(&waker)) {
            // Polling has taken the outcome, which is to be there for `take`.
            let (done, again) = oneshot::channel();
            drop(done.send(outcome.unwrap_or(Err(Error::Closed))));
            self.outcome = again;
            waker.wake();
        }
        watch
    }

    /// The outcome, once, if it has come.
    #[inline]
    pub fn take(&mut self) -> Option<Outcome> {
        match self.outcome.try_recv() {
            Ok(outcome) => Some(outcome),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Closed) => Some(Err(Error::Closed)),
        }
    }
}

impl Drop for Pending {
    #[inline]
    fn drop(&mut self) {
        if !self.outcome.is_terminated() {
            self.outcome.close();
            if let Ok(outcome) = self.outcome.try_recv() {
                log_unseen(&outcome, self.is_write);
            }
        }
    }
}

/// Gathers the outcomes of many requests in the order of their ending. It costs each far less than a [`Pending`].
///
/// Dropping this does not cancel them. It must not be used once its reactor [`Reactor::is_inherited`].
pub struct Inbox {
    reactor: Reactor,
    pub(crate) id: InboxId,
}

/// What an [`Inbox`] holds of one request.
pub struct Ended {
    pub tag: usize,
    /// None for a success, unless the inbox keeps replies.
    pub outcome: Option<Box<Outcome>>,
    pub(crate) is_write: bool,
}

/// The engine's side of an [`Inbox`].
pub(crate) struct Tray {
    ended: VecDeque<Ended>,
    keeps_replies: bool,
}

impl Tray {
    #[inline]
    pub(crate) fn add(&mut self, tag: usize, outcome: Outcome, is_write: bool) {
        let outcome = (self.keeps_replies || outcome.is_err()).then(|| outcome.into());
        self.ended.push_back(Ended { tag, outcome, is_write });
    }

    pub(crate) fn abandon(self) {
        self.ended.iter().for_each(Ended::log_unseen);
    }
}

impl Inbox {
    pub fn new(reactor: &Reactor, keeps_replies: bool) -> Self {
        let id = reactor.engine().inboxes.insert(Tray { ended: VecDeque::new(), keeps_replies });
        Self { id, reactor: reactor.clone() }
    }

    #[inline]
    pub fn reactor(&self) -> &Reactor {
        &self.reactor
    }

    /// How many outcomes there are to take.
    pub fn count(&self) -> usize {
        self.count_in(&self.reactor.engine())
    }

    #[inline]
    pub(crate) fn count_in(&self, engine: &Engine) -> usize {
        engine.inboxes.get(self.id).map_or(0, |tray| tray.ended.len())
    }

    /// Exchanges them for an empty queue.
    pub fn take(&self, empty: &mut VecDeque<Ended>) {
        if let Some(tray) = self.reactor.engine().inboxes.get_mut(self.id) {
            mem::swap(&mut tray.ended, empty);
        }
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        if !self.reactor.is_inherited() {
            let tray = self.reactor.engine().inboxes.remove(self.id);
            tray.into_iter().for_each(Tray::abandon);
        }
    }
}

impl Ended {
    pub fn log_unseen(&self) {
        self.outcome.iter().for_each(|outcome| log_unseen(outcome, self.is_write));
    }
}

/// Tells a caller, by being dropped, that what it waits for is over: clusters have closed, or writes have ended.
pub(crate) struct Signal(pub(crate) Option<oneshot::Sender<Outcome>>);

impl Drop for Signal {
    fn drop(&mut self) {
        if let Some(done) = self.0.take() {
            let _ = done.send(Ok(Returned::Nothing.into()));
        }
    }
}

/// A write that failed with nobody looking would otherwise be lost without a trace.
pub fn log_unseen(outcome: &Outcome, is_write: bool) {
    match outcome {
        Err(error) if is_write => tracing::error!("a write that nobody waited for failed: {}", error.summary()),
        Err(error) => tracing::debug!("a request that nobody waited for failed: {}", error.summary()),
        Ok(_) => {}
    }
}

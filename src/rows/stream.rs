//! `RowStream`: one pass over all pages of a result, or of the many results of a scan.
//!
//! It holds the page that is being read, and the next page of each result under way.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use cassandra_client::{Config, Execution};

use super::{Format, Page};
use crate::exception::Exception;
use crate::session::{Future, Session};
use crate::zend::{self, ClassBuilder, Cursor, Iterable, Obj, Owned, Recent, Result, Zval};

pub(crate) struct RowStream {
    session: Owned<Obj<Session>>,
    settings: Settings,
    /// With the number of rows before it.
    page: RefCell<Option<(usize, Rc<Page>)>>,
    /// The number of rows up to the end of that page.
    end: Cell<usize>,
    reached: Cell<usize>,
    cursor: Cursor,
    /// The pages that are to be asked for, each with the number of times that it has failed.
    wanted: RefCell<VecDeque<(Box<Execution>, u32)>>,
    fetching: RefCell<Vec<Fetch>>,
    is_advancing: Cell<bool>,
}
zend::class!(RowStream = "Cassandra\\RowStream");

pub(crate) struct Settings {
    pub(crate) config: Arc<Config>,
    pub(crate) format: Format,
    /// How many pages are fetched at once.
    pub(crate) concurrency: usize,
    /// How often a page is asked for again after trouble with a node.
    pub(crate) retries: u32,
    /// How long to wait for a page.
    pub(crate) timeout: Option<Duration>,
}

struct Fetch {
    future: Owned<Obj<Future>>,
    /// To ask again with. It has the same paging state, so no row is lost or repeated.
    execution: Box<Execution>,
    failures: u32,
}

impl RowStream {
    /// The rows of `first`, and then of all pages of `executions`, which it starts to fetch.
    pub(crate) fn start(
        session: &Obj<Session>,
        settings: Settings,
        first: Option<Rc<Page>>,
        executions: impl Iterator<Item = Box<Execution>>,
    ) -> Result<Owned<Obj<Self>>> {
        let (page, end, reached, cursor, fetching, is_advancing) = Default::default();
        let wanted = RefCell::new(executions.map(|execution| (execution, 0)).collect());
        let session = session.share();
        let stream = Obj::new(Self { session, settings, page, end, reached, cursor, wanted, fetching, is_advancing });
        first.into_iter().for_each(|page| stream.turn_to(page));
        stream.fetch_ahead()?;
        Ok(stream)
    }

    #[inline(always)]
    fn row(&self, position: usize, recent: Option<&Recent>) -> Result<Zval> {
        // Building a row can run a constructor, which can read on.
        let Some((start, page)) = self.page.borrow().clone() else { return Ok(Zval::NULL) };
        page.row(position - start, &self.settings.format, recent)
    }

    fn turn_to(&self, page: Rc<Page>) {
        if let Some((_, next)) = page.next() {
            self.wanted.borrow_mut().push_front((next.clone().into(), 0));
        }
        let start = self.end.replace(self.end.get() + page.len());
        drop(self.page.replace(Some((start, page.clone()))));
        page.count_against_memory_limit();
    }

    fn fetch_ahead(&self) -> Result<()> {
        while self.fetching.borrow().len() < self.settings.concurrency {
            // It stays in the queue until it is under way, so that an exception loses no page.
            let Some((execution, failures)) = self.wanted.borrow().front().cloned() else { break };
            let future = Session::resume(&self.session, &self.settings.config, execution.clone())?.into_background();
            self.wanted.borrow_mut().pop_front();
            self.fetching.borrow_mut().push(Fetch { future, execution, failures });
        }
        Ok(())
    }

    /// Turns pages until one has the row at `position`, or none is left.
    fn advance(&self, position: usize) -> Result<()> {
        loop {
            self.fetch_ahead()?;
            if position < self.end.get() {
                return Ok(());
            }
            drop(self.page.take());
            let futures: Vec<_> = self.fetching.borrow().iter().map(|fetch| fetch.future.clone()).collect();
            if futures.is_empty() {
                return Ok(());
            }
            let first = Future::wait_for_first(&futures, self.settings.timeout)?;
            let Fetch { future, execution, failures } = self.fetching.borrow_mut().remove(first);
            if future.has_failed() {
                let will_retry = failures < self.settings.retries && future.may_succeed_again();
                self.wanted.borrow_mut().push_front((execution, if will_retry { failures + 1 } else { 0 }));
                if will_retry {
                    continue;
                }
            }
            future.page()?.into_iter().for_each(|page| self.turn_to(page));
            zend::handle_interrupts()?;
        }
    }

    #[cold]
    fn reach_another_page(&self, position: usize) -> Result<()> {
        if position < self.reached.get() {
            return Err(Exception::Logic.error("A RowStream can be read only once: run the query again"));
        }
        if self.is_advancing.replace(true) {
            return Err(Exception::Logic.error("A RowStream cannot be read while it waits for a page"));
        }
        self.reached.set(position);
        let advanced = self.advance(position);
        self.is_advancing.set(false);
        advanced
    }
}

impl Iterable for RowStream {
    fn cursor(&self) -> &Cursor {
        &self.cursor
    }

    #[inline]
    fn reach(&self, position: usize) -> Result<()> {
        if !(self.reached.get()..self.end.get()).contains(&position) {
            return self.reach_another_page(position);
        }
        self.reached.set(position);
        Ok(())
    }

    #[inline]
    fn seek(&self, from: usize) -> Option<usize> {
        (from < self.end.get()).then_some(from)
    }

    fn value_at(&self, position: usize) -> Result<Zval> {
        self.row(position, None)
    }

    #[inline(always)]
    fn value_in_loop(&self, position: usize, recent: &Recent) -> Result<Zval> {
        self.row(position, Some(recent))
    }
}

pub(super) fn register() {
    ClassBuilder::<RowStream>::new()
        .private_constructor()
        .iterable()
        .traced(|this, tracer| {
            tracer.owned(&this.session);
            this.fetching.borrow().iter().for_each(|fetch| tracer.owned(&fetch.future));
        })
        .register();
}

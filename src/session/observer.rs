//! Calls the program's observer for each finished request.
//!
//! A request can end on the background thread, so its report waits until PHP next calls into an observed session.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};

use cassandra_client::Report;

use super::Session;
use crate::reactor;
use crate::zend::{self, Array, ClassBuilder, Error, Owned, Result, Zval};

struct RequestReport(Owned<Array>);
zend::class!(RequestReport = "Cassandra\\RequestReport");

#[derive(Default)]
struct Observers {
    /// For each tag of a request under way, whom to tell.
    expected: RefCell<HashMap<u32, Zval>>,
    undelivered: RefCell<VecDeque<Report>>,
    /// An observer that runs queries is told of them after it has returned.
    is_reporting: Cell<bool>,
}

thread_local! {
    /// Not reset between PHP requests, so that a late report never reaches the next one's observer.
    static NEXT_TAG: Cell<u32> = const { Cell::new(0) };
}

/// The tag for a request that `observer` is to hear of.
pub(super) fn expect(observer: &Zval) -> u32 {
    let tag = NEXT_TAG.replace(NEXT_TAG.get().wrapping_add(1));
    let replaced = zend::request_local::<Observers>().expected.borrow_mut().insert(tag, observer.clone());
    drop(replaced);
    tag
}

#[inline]
pub(super) fn report_if_observed(session: &Session) -> Result<()> {
    if session.cluster.observer.is_some() { report() } else { Ok(()) }
}

/// At the end of a PHP request, reports on the writes that nobody waited for.
pub(crate) fn report_last_requests() {
    if !zend::request_local::<Observers>().expected.borrow().is_empty() {
        // With no caller left, the engine has reported an observer's exception as uncaught.
        let _ = report();
    }
}

fn report() -> Result<()> {
    let observers = zend::request_local::<Observers>();
    if observers.is_reporting.get() {
        return Ok(());
    }
    let reports = reactor::current()?.take_reports();
    observers.undelivered.borrow_mut().extend(reports);
    observers.is_reporting.set(true);
    // A fatal error in an observer unwinds, and shutdown functions run after it.
    let _reporting = scopeguard::guard((), |()| observers.is_reporting.set(false));
    std::iter::from_fn(|| observers.undelivered.borrow_mut().pop_front()).try_for_each(|report| {
        let observer = observers.expected.borrow_mut().remove(&report.observer);
        observer.map_or(Ok(()), |observer| observer.invoke(&[describe(report).into()]).map(drop))
    })
}

fn describe(report: Report) -> RequestReport {
    let statements: Vec<_> = report.statements.iter().map(|cql| cql.text()).collect();
    RequestReport(Array::of([
        ("statement", statements.join("; ").into()),
        ("keyspace", report.keyspace.as_deref().into()),
        ("node", report.node.map(|node| node.to_string()).into()),
        ("attempts", report.attempts.into()),
        ("seconds", report.duration.as_secs_f64().into()),
        ("error", report.error.map(|failure| Error::from(&failure).into_object()).into()),
    ]))
}

pub(super) fn register() {
    ClassBuilder::<RequestReport>::new()
        .private_constructor()
        .properties(|this| Ok(this.0.clone()))
        .traced(|this, tracer| tracer.owned(&this.0))
        .register();
}

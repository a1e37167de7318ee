//! `executeMany`: one statement over many lists of arguments, with a bounded number under way.

use std::collections::VecDeque;
use std::mem;
use std::rc::Rc;
use std::time::Instant;

use cassandra_client::{Client, Ended, Error as Failure, Execution, Inbox, MAX_REQUESTS, Urgency, Work, spare};
use slab::Slab;

use super::call::{Call, Refusal};
use super::statements::Single;
use super::{Session, observer};
use crate::exception::{Exception, describe, invalid_argument};
use crate::rows::Rows;
use crate::zend::{self, Args, Array, ArrayBuilder, ClassBuilder, Error, Plain, Result, Zval};
use crate::{reactor, setting};

/// The private property of `BulkException` that its getters read.
const OUTCOME: &str = "bulkOutcome";

struct Bulk<'a> {
    call: &'a Call<'a>,
    concurrency: usize,
    on_progress: Option<&'a Zval>,
    on_failure: Option<&'a Zval>,
    on_result: Option<&'a Zval>,
    /// The input keys of the requests under way, by their tags.
    running: Slab<Zval>,
    inbox: Inbox,
    /// Taken from the inbox, and not yet accounted for.
    ended: VecDeque<Ended>,
    succeeded: usize,
    failed: usize,
    /// How many had ended when progress was last reported.
    reported: usize,
    /// The keys and exceptions that no callback took. The first stops the input, so they are few.
    failures: Vec<(Zval, Zval)>,
    /// The requests among those, until they are thrown.
    unthrown: Vec<Ended>,
}

impl<'a> Bulk<'a> {
    fn new(call: &'a Call<'a>, args: Args<'a>) -> Result<Self> {
        let callback = |index| match args.optional(index) {
            Some(callback) if !callback.is_callable() => Err(args.type_error(index, "?callable")),
            callback => Ok(callback),
        };
        let concurrency = setting::count(args, 3, "concurrency", 256, MAX_REQUESTS)?;
        let (on_progress, on_failure, on_result) = (callback(4)?, callback(5)?, callback(6)?);
        Ok(Self {
            call,
            concurrency,
            on_progress,
            on_failure,
            on_result,
            running: Slab::new(),
            inbox: Inbox::new(call.client.reactor(), on_result.is_some()),
            ended: VecDeque::new(),
            succeeded: 0,
            failed: 0,
            reported: 0,
            failures: Vec::new(),
            unthrown: Vec::new(),
        })
    }

    fn run(mut self, statement: Single<'_>, inputs: &Zval) -> Result<usize> {
        let keyspace = self.call.keyspace_of(statement);
        inputs.for_each(|key, arguments| {
            let started = self.client()?.reactor().catch_up();
            let ready = match arguments.as_array() {
                Some(arguments) => self.call.statement(statement, Some(arguments), &keyspace),
                None => {
                    Err(invalid_argument("Each list of arguments", "an array", &(&*arguments.type_name()).into())
                        .into())
                }
            };
            let has_news = match ready {
                Ok(ready) => {
                    let mut execution = spare::boxed(
                        #[inline(always)]
                        || Execution {
                            work: Work::Statement(ready),
                            keyspace: keyspace.clone(),
                            options: self.call.options(),
                        },
                    );
                    // Nobody could wait again for a request that outlasts the timeout, so here that is its deadline.
                    execution.options.timeout = self.call.timeout.unwrap_or(execution.options.timeout);
                    self.send(key, execution, started)? > 0
                }
                Err(Refusal::Php(error)) => self.fail(key, error).map(|()| true)?,
                Err(Refusal::Late(failure)) => self.fail(key, failure.into()).map(|()| true)?,
            };
            if self.running.len() == self.concurrency {
                // Waiting for more than one place lets the requests that follow share their writes.
                self.wait_for(self.concurrency.div_ceil(4))?;
            } else if has_news {
                self.settle()?;
            }
            Ok(self.failures.is_empty())
        })?;
        while !self.running.is_empty() {
            self.wait_for(self.running.len().div_ceil(4))?;
        }
        self.report_progress(1)?;
        if self.failures.is_empty() { Ok(self.succeeded) } else { Err(self.exception()) }
    }

    /// The program's code runs between requests, and may have closed the session or forked.
    #[inline(always)]
    fn client(&mut self) -> Result<Rc<Client>> {
        if self.inbox.reactor().is_inherited() {
            self.settle()?;
        }
        self.call.session.client(&self.call.route.config)
    }

    /// Says how many requests have ended meanwhile.
    #[inline(always)]
    fn send(&mut self, key: Zval, mut execution: Box<Execution>, started: Instant) -> Result<usize> {
        let client = self.client()?;
        execution.options.observer = self.call.session.observation();
        let place = (&self.inbox, self.running.vacant_key());
        let ended = client.submit_to(place, execution, started, reactor::admission(client.reactor()))?;
        self.running.insert(key);
        client.reactor().hand_over();
        Ok(ended)
    }

    fn wait_for(&mut self, count: usize) -> Result<()> {
        reactor::wait(self.inbox.reactor(), None, || self.inbox.count() >= count)?;
        self.settle()
    }

    /// Accounts for the requests that have ended. In a forked child, all the parent's have.
    fn settle(&mut self) -> Result<()> {
        if !self.inbox.reactor().is_inherited() {
            self.inbox.take(&mut self.ended);
        }
        while let Some(ended) = self.ended.pop_front() {
            self.account_for(ended)?;
        }
        observer::report_if_observed(self.call.session)?;
        self.report_progress(self.concurrency)?;
        // An array of arguments runs no PHP code, which would otherwise notice signals and the time limit.
        zend::handle_interrupts()?;
        while self.inbox.reactor().is_inherited() {
            self.inbox = Inbox::new(&reactor::current()?, self.on_result.is_some());
            for (_, key) in mem::take(&mut self.running) {
                self.fail(key, (&Failure::Forked).into())?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn account_for(&mut self, ended: Ended) -> Result<()> {
        let key = self.running.remove(ended.tag);
        if let Some(Err(failure)) = ended.outcome.as_deref() {
            let error = failure.into();
            self.unthrown.extend(self.on_failure.is_none().then_some(ended));
            return self.fail(key, error);
        }
        if let (Some(Ok(reply)), Some(callback)) = (ended.outcome.map(|outcome| *outcome), self.on_result) {
            let session = self.call.session;
            let page = session.page_of(reply, Some(&self.call.route.config));
            callback.invoke(&[key, Rows::of(page, self.call.format(), session).into()])?;
        }
        self.succeeded += 1;
        Ok(())
    }

    /// What the program's own code has thrown is passed on.
    fn fail(&mut self, key: Zval, error: Error) -> Result<()> {
        let exception = error.into_object().ok_or_else(Error::pending)?;
        self.failed += 1;
        match self.on_failure {
            Some(callback) => drop(callback.invoke(&[key, exception])?),
            None => self.failures.push((key, exception)),
        }
        Ok(())
    }

    fn report_progress(&mut self, step: usize) -> Result<()> {
        let ended = self.succeeded + self.failed;
        if let Some(callback) = self.on_progress.filter(|_| ended - self.reported >= step) {
            self.reported = ended;
            callback.invoke(&[self.succeeded.into(), self.failed.into()])?;
        }
        Ok(())
    }

    #[cold]
    fn exception(&mut self) -> Error {
        self.unthrown.clear();
        let (key, first) = self.failures[0].clone();
        let read = |name| Zval::from(first.as_object().map(|first| first.property("Exception", name)));
        let message = format!(
            "{} of {} executions failed, the first at key {}: {}",
            self.failed,
            self.succeeded + self.failed,
            describe(&key),
            read("message").as_string().map(zend::Str::to_string_lossy).unwrap_or_default(),
        );
        let failures = self.failures.drain(..).map(|(key, error)| Array::of([("key", key), ("error", error)]));
        let outcome = Array::of([("failures", Array::list(failures).into()), ("succeeded", self.succeeded.into())]);
        (Exception::Bulk.error(message))
            .with_property("Exception", "code", read("code"))
            .with_property("Exception", "previous", first.clone())
            .with_property(Exception::Bulk.class(), OUTCOME, outcome)
    }
}

/// An exception from the program's code can leave outcomes that nobody has seen.
impl Drop for Bulk<'_> {
    fn drop(&mut self) {
        self.unthrown.iter().chain(&self.ended).for_each(Ended::log_unseen);
    }
}

fn execute_many(call: &Call<'_>, args: Args<'_>) -> Result<usize> {
    let expected = "a string, a Cassandra\\SimpleStatement or a Cassandra\\PreparedStatement";
    let statement = Single::of(args.get(0)).ok_or_else(|| invalid_argument("statement", expected, args.get(0)))?;
    if !args.get(1).is_iterable() {
        return Err(args.type_error(1, "iterable"));
    }
    if call.given.arguments.is_some() {
        return Err(Exception::InvalidArgument.error("executeMany() takes its arguments from $argumentLists only"));
    }
    let bulk = Bulk::new(call, args)?;
    // A mistake in the statement is then thrown once, and not for each input.
    let cql = match statement {
        Single::Text(text) => Some(super::statements::cql(text)?),
        Single::Simple(cql) => Some(cql.clone()),
        Single::Prepared(_) => None,
    };
    let (keyspace, started) = (call.session.keyspace(), call.client.reactor().catch_up());
    if let Some(cql) = cql.filter(|_| call.session.cluster.behaviour.auto_prepare)
        && call.cached(cql.text().as_bytes(), &keyspace)?.is_none()
    {
        call.submit(Work::Prepare(cql), keyspace, started, Urgency::Blocking)?.get(call.timeout)?;
    }
    bulk.run(statement, args.get(1))
}

pub(super) fn methods(class: ClassBuilder<Session>) -> ClassBuilder<Session> {
    const SIGNATURE: &str = "executeMany(statement, argumentLists, options = null, concurrency = 256, \
        onProgress = null, onFailure = null, onResult = null)";
    class.method(SIGNATURE, |this, args| Call::with_options(this, args.get(2), None, |call| execute_many(call, args)))
}

pub(crate) fn add_bulk_getters(class: ClassBuilder<Plain>) -> ClassBuilder<Plain> {
    fn part(exception: &zend::Object, name: &str) -> Option<Zval> {
        exception.property(Exception::Bulk.class(), OUTCOME).as_array()?.get(name).map(Zval::from)
    }
    class
        .private_property(OUTCOME)
        .method("getFailures()", |this, _| Ok(part(this, "failures").unwrap_or(ArrayBuilder::with_capacity(0).into())))
        .method("getSucceeded()", |this, _| Ok(part(this, "succeeded").unwrap_or(0.into())))
}

//! `executeMany`: one statement over many lists of arguments, with a bounded number under way.

use std::time::Instant;

use cassandra_client::{Execution, Urgency, Work};

use super::call::{Call, Refusal};
use super::future::{Future, Yields};
use super::statements::Single;
use super::{Session, observer};
use crate::exception::{Exception, describe, invalid_argument};
use crate::zend::{self, Args, Array, ArrayBuilder, ClassBuilder, Error, Plain, Result, Zval};
use crate::{reactor, setting};

/// As many as a cluster takes at once.
const MAX_CONCURRENCY: usize = 2048;

/// The private property of `BulkException` that its getters read.
const OUTCOME: &str = "bulkOutcome";

struct Bulk<'a> {
    call: &'a Call<'a>,
    concurrency: usize,
    on_progress: Option<&'a Zval>,
    on_failure: Option<&'a Zval>,
    on_result: Option<&'a Zval>,
    /// With their input keys, oldest first.
    running: Vec<(Zval, Future)>,
    succeeded: usize,
    failed: usize,
    /// How many had ended when progress was last reported.
    reported: usize,
    /// The keys and exceptions that no callback took. The first stops the input, so they are few.
    failures: Vec<(Zval, Zval)>,
}

impl Call<'_> {
    /// The program's code runs between requests, and may have closed the session or forked.
    fn catch_up(&self) -> Result<Instant> {
        Ok(self.session.client(&self.route.config)?.reactor().catch_up())
    }

    #[inline]
    fn send(&self, execution: Box<Execution>, started: Instant) -> Result<Future> {
        let client = self.session.client(&self.route.config)?;
        let future = Session::submit(self.session, client, execution, Yields::Rows, started, Urgency::Background)?;
        future.hand_over();
        Ok(future.in_format(self.format()))
    }
}

impl<'a> Bulk<'a> {
    fn new(call: &'a Call<'a>, args: Args<'a>) -> Result<Self> {
        let callback = |index| match args.optional(index) {
            Some(callback) if !callback.is_callable() => Err(args.type_error(index, "?callable")),
            callback => Ok(callback),
        };
        Ok(Self {
            call,
            concurrency: setting::count(args, 3, "concurrency", 256, MAX_CONCURRENCY)?,
            on_progress: callback(4)?,
            on_failure: callback(5)?,
            on_result: callback(6)?,
            running: Vec::new(),
            succeeded: 0,
            failed: 0,
            reported: 0,
            failures: Vec::new(),
        })
    }

    fn run(mut self, statement: Single<'_>, inputs: &Zval) -> Result<usize> {
        let keyspace = self.call.keyspace_of(statement);
        let mut options = self.call.options();
        // Nobody could wait again for a request that outlasts the timeout, so here that is its deadline.
        options.timeout = self.call.timeout.unwrap_or(options.timeout);
        inputs.for_each(|key, arguments| {
            let started = self.call.catch_up()?;
            let ready = match arguments.as_array() {
                Some(arguments) => self.call.statement(statement, Some(arguments), &keyspace),
                None => {
                    Err(invalid_argument("Each list of arguments", "an array", &(&*arguments.type_name()).into())
                        .into())
                }
            };
            match ready {
                Ok(ready) => {
                    let (work, keyspace, options) = (Work::Statement(ready), keyspace.clone(), options.clone());
                    self.running.push((key, self.call.send(Execution { work, keyspace, options }.into(), started)?));
                }
                Err(Refusal::Php(error)) => self.fail(key, error)?,
                Err(Refusal::Late(failure)) => self.fail(key, failure.into())?,
            }
            if self.running.len() == self.concurrency {
                // Waiting for more than one place lets the requests that follow share their writes.
                self.wait_for(self.concurrency.div_ceil(4))?;
            } else if self.running.first().is_none_or(|(_, oldest)| oldest.has_ended()) {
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

    fn wait_for(&mut self, count: usize) -> Result<()> {
        let have_ended = || self.running.iter().filter(|(_, future)| future.has_ended()).nth(count - 1).is_some();
        reactor::wait(&reactor::current()?, None, have_ended)?;
        self.settle()
    }

    /// Accounts for the requests that have ended.
    fn settle(&mut self) -> Result<()> {
        let mut running = std::mem::take(&mut self.running);
        for (key, future) in running.extract_if(.., |(_, future)| future.has_ended()) {
            match self.on_result {
                Some(callback) if !future.has_failed() => drop(callback.invoke(&[key, future.value()?])?),
                _ => {
                    if let Err(error) = future.check() {
                        self.fail(key, error)?;
                        continue;
                    }
                }
            }
            self.succeeded += 1;
        }
        self.running = running;
        observer::report_if_observed(self.call.session)?;
        self.report_progress(self.concurrency)?;
        // An array of arguments runs no PHP code, which would otherwise notice signals and the time limit.
        zend::handle_interrupts()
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
    fn exception(self) -> Error {
        let (key, first) = self.failures[0].clone();
        let read = |name| Zval::from(first.as_object().map(|first| first.property("Exception", name)));
        let message = format!(
            "{} of {} executions failed, the first at key {}: {}",
            self.failed,
            self.succeeded + self.failed,
            describe(&key),
            read("message").as_string().map(zend::Str::to_string_lossy).unwrap_or_default(),
        );
        let failures = self.failures.into_iter().map(|(key, error)| Array::of([("key", key), ("error", error)]));
        let outcome = Array::of([("failures", Array::list(failures).into()), ("succeeded", self.succeeded.into())]);
        (Exception::Bulk.error(message))
            .with_property("Exception", "code", read("code"))
            .with_property("Exception", "previous", first.clone())
            .with_property(Exception::Bulk.class(), OUTCOME, outcome)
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
    let (keyspace, started) = (call.session.keyspace(), call.catch_up()?);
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

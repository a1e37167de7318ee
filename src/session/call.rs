//! One call of `execute` or `prepare`, from its PHP arguments to a future.

use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cassandra_client::{
    Client, Cql, Execution, Keyspace, Kind, Options, Prepared, Returned, Statement, Urgency, Work, spare,
};
use cassandra_protocol::request::ValueList;

use super::Session;
use super::binding::{self, BindFailure};
use super::future::{Future, Yields};
use super::options::Given;
use super::statements::{self, BatchStatement, PreparedStatement, Single};
use crate::cluster::{Route, profile_name};
use crate::codec::Mode;
use crate::exception::{Exception, code, invalid_argument};
use crate::failure::INVALID_QUERY;
use crate::reactor;
use crate::rows::Format;
use crate::zend::{Args, Array, Obj, Result, Zval};

pub(super) struct Call<'a> {
    pub(super) session: &'a Obj<Session>,
    pub(super) client: Rc<Client>,
    pub(super) route: &'a Route,
    pub(super) given: &'a Given,
    /// How long a blocking call waits.
    pub(super) timeout: Option<Duration>,
}

/// Why a statement could not be made ready to send.
pub(super) enum Refusal {
    /// To be thrown at once.
    Php(crate::zend::Error),
    /// To come from the future, as it would have if the markers' types had not been known yet.
    Late(BindFailure),
}

impl From<crate::zend::Error> for Refusal {
    fn from(error: crate::zend::Error) -> Self {
        Self::Php(error)
    }
}

impl From<BindFailure> for Refusal {
    fn from(failure: BindFailure) -> Self {
        if failure.code == INVALID_QUERY { Self::Late(failure) } else { Self::Php(failure.into()) }
    }
}

impl Call<'_> {
    /// Reads the options and the profile, which follow the statement among `args`.
    #[inline]
    pub(super) fn with<R>(
        session: &Obj<Session>,
        args: Args<'_>,
        run: impl FnOnce(&Call<'_>) -> Result<R>,
    ) -> Result<R> {
        Self::with_options(session, args.get(1), args.optional(2), run)
    }

    #[inline]
    pub(super) fn with_options<R>(
        session: &Obj<Session>,
        options: &Zval,
        profile: Option<&Zval>,
        run: impl FnOnce(&Call<'_>) -> Result<R>,
    ) -> Result<R> {
        let mut defaults = Given::default();
        let given = defaults.or_of(options)?;
        let named = profile.map(profile_name).transpose()?;
        let route = session.cluster.route(named.as_deref().or(given.profile.as_deref()))?;
        let timeout = given.timeout.unwrap_or(session.cluster.behaviour.default_timeout);
        run(&Call { session, client: session.client(&route.config)?, route, given, timeout })
    }

    pub(super) fn execute(&self, statement: &Zval) -> Result<Zval> {
        let started = self.client.reactor().catch_up();
        self.wait_for_room(started)?;
        let mut future = self.start(statement, started, Urgency::Blocking)?;
        future.wait_from(Some(started), self.timeout)?;
        // Nothing has run, and the arguments are still here to be encoded for the new types.
        if future.has_outdated_types() {
            future = self.start(statement, started, Urgency::Blocking)?;
            future.wait_from(Some(started), self.timeout)?;
        }
        future.value()
    }

    #[inline]
    pub(super) fn execute_async(&self, statement: &Zval) -> Result<Future> {
        self.start(statement, self.client.reactor().catch_up(), Urgency::Background)
    }

    /// Submitting would wait for room until the request's deadline, which can be later than the call's timeout.
    #[inline]
    fn wait_for_room(&self, started: Instant) -> Result<()> {
        let Some(timeout) = self.timeout.filter(|_| !self.client.has_room()) else { return Ok(()) };
        if reactor::wait(self.client.reactor(), Some(started + timeout), || self.client.has_room())? {
            return Ok(());
        }
        let message = format!("The statement was not sent within {timeout:?}, since too many requests are under way");
        Err(Exception::Timeout.error(message))
    }

    /// A statement that is cached costs no system call. Whether its types still hold is seen when it is run.
    pub(super) fn prepare(&self, args: Args<'_>) -> Result<Future> {
        let (text, keyspace) = (statements::cql_argument(args)?, self.session.keyspace());
        match self.client.cached(text.bytes(), &keyspace) {
            Some(prepared) => {
                Ok(Future::ready(self.session, Yields::PreparedStatement, Ok(Returned::Prepared(prepared).into())))
            }
            None => {
                let started = self.client.reactor().catch_up();
                self.submit(Work::Prepare(statements::cql(text)?), keyspace, started, Urgency::Blocking)
            }
        }
    }

    #[inline]
    fn start(&self, statement: &Zval, started: Instant, urgency: Urgency) -> Result<Future> {
        let (work, keyspace) = match self.work(statement) {
            Ok(ready) => ready,
            Err(Refusal::Php(error)) => return Err(error),
            Err(Refusal::Late(failure)) => {
                return Ok(Future::refused(self.session, failure.into(), !is_select(statement)));
            }
        };
        let is_use = matches!(&work, Work::Statement(statement) if statement.cql().kind() == Kind::Use);
        let future = self.submit(work, keyspace, started, urgency)?;
        if is_use && urgency == Urgency::Background {
            // The statements after it must find the session in its new keyspace.
            future.wait(None)?;
        }
        Ok(future)
    }

    #[inline(always)]
    pub(super) fn submit(&self, work: Work, keyspace: Keyspace, started: Instant, urgency: Urgency) -> Result<Future> {
        let yields = if matches!(work, Work::Prepare(_)) { Yields::PreparedStatement } else { Yields::Rows };
        let execution = spare::boxed(|| Execution { work, keyspace, options: self.options() });
        // Encoding can run PHP code, which can close the session or fork.
        Session::submit(self.session, self.session.client(&self.route.config)?, execution, yields, started, urgency)
            .map(|future| future.in_format(self.format()))
    }

    #[inline(always)]
    pub(super) fn options(&self) -> Options {
        self.given.over(&self.route.options, self.timeout)
    }

    #[inline]
    pub(super) fn format(&self) -> Format {
        Format { form: self.given.form.unwrap_or(self.session.cluster.behaviour.form), class: self.given.row_class }
    }

    #[inline]
    pub(super) fn keyspace_of(&self, statement: Single<'_>) -> Keyspace {
        match statement {
            Single::Prepared(prepared) => prepared.0.borrow().keyspace().clone(),
            Single::Text(_) | Single::Simple(_) => self.session.keyspace(),
        }
    }

    /// What to run, and in which keyspace.
    #[inline]
    fn work(&self, statement: &Zval) -> Result<(Work, Keyspace), Refusal> {
        if let Some(single) = Single::of(statement) {
            if self.given.has_unnamed && self.given.arguments.is_none() && single.has_markers() {
                return Err(Refusal::Late(binding::misplaced()));
            }
            let keyspace = self.keyspace_of(single);
            return Ok((
                Work::Statement(self.statement(single, self.given.arguments.as_deref(), &keyspace)?),
                keyspace,
            ));
        }
        let expected = "a string or an instance of Cassandra\\SimpleStatement, Cassandra\\PreparedStatement or Cassandra\\BatchStatement";
        let batch =
            statement.downcast::<BatchStatement>().ok_or_else(|| invalid_argument("statement", expected, statement))?;
        let keyspace = self.session.keyspace();
        let mut statements = Vec::new();
        for (statement, arguments) in batch.entries() {
            let single = Single::of(&statement).expect("add() takes only single statements");
            let statement = self.statement(single, arguments.as_deref(), &keyspace)?;
            if matches!(&statement, Statement::Text { values, .. } if values.values().is_named()) {
                let message = "Without automatic preparation, a CQL string in a batch cannot have named arguments";
                return Err(Exception::InvalidArgument.error(message).with_code(code::BAD_PARAMETERS).into());
            }
            statements.push(statement);
        }
        Ok((Work::Batch(batch.kind, statements), keyspace))
    }

    #[inline(always)]
    pub(super) fn statement(
        &self,
        single: Single<'_>,
        arguments: Option<&Array>,
        keyspace: &Keyspace,
    ) -> Result<Statement, Refusal> {
        match single {
            Single::Prepared(statement) => self.prepared(statement, arguments),
            Single::Text(text) => self.text(text.bytes(), || statements::cql(text), arguments, keyspace),
            Single::Simple(cql) => self.text(cql.text().as_bytes(), || Ok(cql.clone()), arguments, keyspace),
        }
    }

    fn text(
        &self,
        text: &[u8],
        cql: impl FnOnce() -> Result<Cql>,
        arguments: Option<&Array>,
        keyspace: &Keyspace,
    ) -> Result<Statement, Refusal> {
        let Some(arguments) = arguments.filter(|arguments| !arguments.is_empty()) else {
            return Ok(Statement::Text { cql: cql()?, values: ValueList::default() });
        };
        let is_named = binding::check_keys(arguments)?;
        if !self.session.cluster.behaviour.auto_prepare {
            return Ok(Statement::Text { cql: cql()?, values: binding::infer(arguments, is_named)? });
        }
        match self.cached(text, keyspace)? {
            Some(prepared) => bound(prepared, Some(arguments), Mode::Query),
            None => {
                let (binder, size) = binding::defer(Some(arguments), Mode::Query)?;
                Ok(Statement::Unbound { cql: cql()?, keyspace: keyspace.clone(), binder, size })
            }
        }
    }

    #[inline(always)]
    fn prepared(&self, statement: &PreparedStatement, arguments: Option<&Array>) -> Result<Statement, Refusal> {
        let known = statement.0.borrow().clone();
        if self.client.is_current(&known) {
            return bound(known, arguments, Mode::Prepared);
        }
        self.outdated(statement, &known, arguments)
    }

    /// A statement whose types may have changed since it was prepared.
    #[cold]
    fn outdated(
        &self,
        statement: &PreparedStatement,
        old: &Prepared,
        arguments: Option<&Array>,
    ) -> Result<Statement, Refusal> {
        let (cql, keyspace) = (old.cql().clone(), old.keyspace().clone());
        let fresh = match self.cached(cql.text().as_bytes(), &keyspace)? {
            Some(fresh) => fresh,
            None => {
                let (binder, size) = binding::defer(arguments, Mode::Prepared)?;
                if binder(old).is_ok() {
                    return Ok(Statement::Unbound { cql, keyspace, binder, size });
                }
                // A prepared statement's binding errors are thrown by the call itself, so this one must be certain.
                let future = self.submit(Work::Prepare(cql), keyspace, Instant::now(), Urgency::Blocking)?;
                let fresh = future.get(self.timeout)?;
                fresh.downcast::<PreparedStatement>().expect("preparing gives a statement").0.borrow().clone()
            }
        };
        statement.0.replace(fresh.clone());
        bound(fresh, arguments, Mode::Prepared)
    }

    pub(super) fn cached(&self, text: &[u8], keyspace: &Keyspace) -> Result<Option<Arc<Prepared>>> {
        // The encoding of a batch's earlier entry may have forked.
        Ok(self.session.client(&self.route.config)?.cached(text, keyspace))
    }
}

#[inline(always)]
fn bound(prepared: Arc<Prepared>, arguments: Option<&Array>, mode: Mode) -> Result<Statement, Refusal> {
    let values = binding::bind(&prepared, arguments, mode)??;
    Ok(Statement::Bound { prepared, values })
}

#[cold]
fn is_select(statement: &Zval) -> bool {
    match Single::of(statement) {
        Some(Single::Text(text)) => statements::cql(text).is_ok_and(|cql| cql.kind() == Kind::Select),
        Some(Single::Simple(cql)) => cql.kind() == Kind::Select,
        Some(Single::Prepared(prepared)) => prepared.0.borrow().cql().kind() == Kind::Select,
        None => false,
    }
}

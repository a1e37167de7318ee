//! `DefaultSession`: a cheap handle with a keyspace of its own, on connections that may be shared.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cassandra_client::schema::Detail;
use cassandra_client::{
    Client, Config, Error as Failure, Execution, Keyspace, Lifetime, Options, Pending, Reply, Returned, Urgency, Work,
};
use smallvec::SmallVec;

use super::call::Call;
use super::future::{Future, Yields};
use super::{bulk, metrics, observer, scan};
use crate::cluster::Cluster;
use crate::exception::{Exception, code};
use crate::rows::Page;
use crate::schema::DefaultSchema;
use crate::zend::{self, ClassBuilder, Obj, Owned, Result};
use crate::{reactor, setting};

const INTERFACE: &str = "Cassandra\\Session";

pub(crate) struct Session {
    pub(crate) cluster: Owned<Obj<Cluster>>,
    /// One for the cluster's own configuration, and one for each profile in use that balances differently.
    clients: RefCell<SmallVec<[Rc<Client>; 1]>>,
    keyspace: RefCell<Keyspace>,
    is_closed: Cell<bool>,
    /// The result of the last write, which the next from the same node can share.
    empty_page: RefCell<Option<Rc<Page>>>,
}
zend::class!(Session = "Cassandra\\DefaultSession");

impl Session {
    pub(crate) fn connect(cluster: &Obj<Cluster>, keyspace: Keyspace) -> Result<Future> {
        let config = &cluster.main.config;
        let session = Obj::new(Self {
            cluster: cluster.share(),
            clients: RefCell::default(),
            keyspace: keyspace.clone().into(),
            is_closed: false.into(),
            empty_page: RefCell::default(),
        });
        let client = session.client(config)?;
        if client.is_connected(&keyspace) {
            return Ok(Future::ready(&session, Yields::Session, Ok(Returned::Nothing.into())));
        }
        // Each step has the connect timeout; this only bounds a long run of nodes that all take it.
        let timeout = config.connect_timeout * 3 + Duration::from_secs(config.contact_points.len() as u64);
        let options = Options { timeout, ..cluster.main.options.clone() };
        let execution = Box::new(Execution { work: Work::Connect, keyspace, options });
        Self::submit(&session, client, execution, Yields::Session, Instant::now(), Urgency::Blocking)
    }

    pub(super) fn keyspace(&self) -> Keyspace {
        self.keyspace.borrow().clone()
    }

    /// The tag under which the observer, if there is one, expects to hear of a request.
    #[inline]
    pub(super) fn observation(&self) -> Option<u32> {
        self.cluster.observer.as_ref().map(observer::expect)
    }

    /// Takes a reply, which came on the connections for `config`.
    #[inline]
    pub(super) fn page_of(&self, reply: Reply, config: Option<&Arc<Config>>) -> Rc<Page> {
        match (&reply.returned, &reply.extras) {
            (Returned::Nothing, None) => {
                let mut known = self.empty_page.borrow_mut();
                known.take_if(|page| page.coordinator != reply.coordinator);
                return known.get_or_insert_with(|| Page::new(reply, config)).clone();
            }
            (Returned::Keyspace(keyspace), _) => drop(self.keyspace.replace(Some(keyspace.clone()))),
            _ => {}
        }
        Page::new(reply, config)
    }

    /// In a forked child this is a new client, which connects when it is first used.
    #[inline(always)]
    pub(crate) fn client(&self, config: &Arc<Config>) -> Result<Rc<Client>> {
        let is_usable = |client: &&Rc<Client>| Arc::ptr_eq(client.config(), config) && !client.reactor().is_inherited();
        let known = self.clients.borrow().iter().find(is_usable).cloned();
        known.map_or_else(|| self.new_client(config), Ok)
    }

    /// A closed session has none.
    #[inline(never)]
    fn new_client(&self, config: &Arc<Config>) -> Result<Rc<Client>> {
        if self.is_closed.get() {
            return Err((&Failure::Closed).into());
        }
        let client = Rc::new(Client::new(&reactor::current()?, config, self.cluster.behaviour.lifetime));
        let mut clients = self.clients.borrow_mut();
        clients.retain(|client| !client.reactor().is_inherited());
        clients.push(client.clone());
        Ok(client)
    }

    #[inline(always)]
    pub(super) fn submit(
        this: &Obj<Self>,
        client: Rc<Client>,
        mut execution: Box<Execution>,
        yields: Yields,
        started: Instant,
        urgency: Urgency,
    ) -> Result<Future> {
        execution.options.observer = if yields == Yields::Rows { this.observation() } else { None };
        let pending = start(&client, execution, started, urgency)?;
        Ok(Future::new(this, yields, client, pending))
    }

    /// Asks for a result's next page, on the connections that gave the last.
    pub(crate) fn resume(this: &Obj<Self>, config: &Arc<Config>, execution: Box<Execution>) -> Result<Future> {
        let client = this.client(config)?;
        let started = client.reactor().catch_up();
        Self::submit(this, client, execution, Yields::Rows, started, Urgency::Background)
    }

    fn schema(&self) -> Result<DefaultSchema> {
        let main = &self.cluster.main;
        let client = self.client(&main.config)?;
        let reactor = client.reactor();
        let detail = if self.cluster.behaviour.schema_metadata { Detail::Everything } else { Detail::Keyspaces };
        let run = |execution| -> Result<_> {
            let mut pending = start(&client, execution, Instant::now(), Urgency::Blocking)?;
            reactor::wait(reactor, None, || pending.is_ready())?;
            Ok(pending.take().filter(|_| !reactor.is_inherited()).unwrap_or(Err(Failure::Forked)))
        };
        client.schema(detail, main.options.timeout, run)?.map(DefaultSchema).map_err(|failure| (&failure).into())
    }

    /// The connections of a persistent session belong to the process, so it only waits for the writes on them.
    fn close(this: &Obj<Self>) -> Result<Future> {
        if this.cluster.behaviour.lifetime == Lifetime::Persistent {
            let main = this.client(&this.cluster.main.config)?;
            let pending = Client::await_writes(main.reactor(), this.clients.borrow().iter().map(|client| &**client));
            return Ok(Future::new(this, Yields::Value, main, pending));
        }
        if this.is_closed.get() {
            return Err(Exception::Runtime.error("The session is already closed").with_code(code::ALREADY_CLOSED));
        }
        let main = this.client(&this.cluster.main.config)?;
        this.is_closed.set(true);
        let clients = this.clients.take();
        let pending = Client::close_all(main.reactor(), clients.iter().map(|client| &**client));
        Ok(Future::new(this, Yields::Close, main, pending))
    }
}

#[inline]
fn start(client: &Client, execution: Box<Execution>, started: Instant, urgency: Urgency) -> Result<Pending> {
    client.submit(execution, started, urgency, reactor::admission(client.reactor()))
}

pub(super) fn register() {
    ClassBuilder::interface(INTERFACE)
        .abstract_methods(&[
            "execute(statement, options = null)",
            "executeAsync(statement, options = null)",
            "prepare(cql, options = null)",
            "prepareAsync(cql, options = null)",
            "close(timeout = null)",
            "closeAsync()",
            "metrics()",
            "schema()",
        ])
        .register();
    ClassBuilder::<Session>::new()
        .implements(INTERFACE)
        .traced(|this, tracer| tracer.owned(&this.cluster))
        .method("execute(statement, options = null, profile = null)", |this, args| {
            Call::with(this, args, |call| call.execute(args.get(0)))
        })
        .method("executeAsync(statement, options = null, profile = null)", |this, args| {
            Call::with(this, args, |call| call.execute_async(args.get(0)).map(Future::into_background))
        })
        .method("prepare(cql, options = null)", |this, args| {
            Call::with(this, args, |call| call.prepare(args)?.get(call.timeout))
        })
        .method("prepareAsync(cql, options = null)", |this, args| {
            Call::with(this, args, |call| call.prepare(args).map(Future::into_background))
        })
        .with(bulk::methods)
        .with(scan::methods)
        .method("close(timeout = null)", |this, args| {
            let timeout = setting::timeout(args.get(0))?;
            Session::close(this)?.get(timeout)
        })
        .method("closeAsync()", |this, _| Session::close(this).map(Future::into_background))
        .method("metrics()", |this, _| {
            let client = this.client(&this.cluster.main.config)?;
            Ok(metrics::to_php(&client.metrics().unwrap_or_default()))
        })
        .method("schema()", |this, _| this.schema())
        .register();
}

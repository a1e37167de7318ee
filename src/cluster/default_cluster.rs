//! `DefaultCluster`: settings that no longer change, from which sessions are opened.

use std::sync::Arc;
use std::time::Duration;

use cassandra_client::{Config, Keyspace, Lifetime, Options, keyspace_from_identifier};

use crate::codec::Form;
use crate::exception::{Exception, excerpt, invalid_argument};
use crate::session::{Future, Session};
use crate::setting;
use crate::zend::{self, Args, ClassBuilder, Obj, Owned, Result, Str, Zval};

const INTERFACE: &str = "Cassandra\\Cluster";

pub(crate) struct Cluster {
    pub(crate) main: Route,
    pub(super) profiles: Vec<(Owned<Str>, Route)>,
    /// From the URL, for a `connect()` that names none.
    pub(super) keyspace: Keyspace,
    pub(crate) behaviour: Behaviour,
    pub(crate) observer: Option<Zval>,
}
zend::class!(Cluster = "Cassandra\\DefaultCluster");

/// The connections that a request uses, and the options that it starts from.
#[derive(Clone)]
pub(crate) struct Route {
    pub(crate) config: Arc<Config>,
    pub(crate) options: Options,
}

/// The settings that the extension acts on itself.
#[derive(Clone, Copy)]
pub(crate) struct Behaviour {
    pub(crate) lifetime: Lifetime,
    /// The default of the `timeout` option.
    pub(crate) default_timeout: Option<Duration>,
    pub(crate) auto_prepare: bool,
    pub(crate) schema_metadata: bool,
    pub(crate) form: Form,
}

impl Default for Behaviour {
    fn default() -> Self {
        Self {
            lifetime: Lifetime::Persistent,
            default_timeout: None,
            auto_prepare: true,
            schema_metadata: true,
            form: Form::Objects,
        }
    }
}

impl Cluster {
    #[inline(always)]
    pub(crate) fn route(&self, profile: Option<&Str>) -> Result<&Route> {
        profile.map_or(Ok(&self.main), |name| self.profile(name))
    }

    fn profile(&self, name: &Str) -> Result<&Route> {
        let found = self.profiles.iter().find(|(known, _)| known.bytes() == name.bytes());
        found.map(|(_, route)| route).ok_or_else(|| {
            let known: Vec<_> =
                self.profiles.iter().map(|(known, _)| format!("'{}'", excerpt(known.bytes()))).collect();
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            let name = excerpt(name.bytes());
            Exception::InvalidArgument.error(format!("There is no execution profile '{name}'; the cluster has {known}"))
        })
    }
}

fn connect(cluster: &Obj<Cluster>, args: Args<'_>) -> Result<Future> {
    if args.optional(0).is_none() {
        return Session::connect(cluster, cluster.keyspace.clone());
    }
    let identifier = args.string(0)?;
    let identifier = identifier.to_str().ok_or_else(|| invalid_argument("keyspace", "a name in UTF-8", args.get(0)))?;
    Session::connect(cluster, keyspace_from_identifier(identifier))
}

pub(super) fn register() {
    ClassBuilder::interface(INTERFACE)
        .abstract_methods(&["connect(keyspace = null)", "connectAsync(keyspace = null)"])
        .register();
    ClassBuilder::<Cluster>::new()
        .implements(INTERFACE)
        .traced(|this, tracer| this.observer.iter().for_each(|observer| tracer.value(observer)))
        .method("connect(keyspace = null, timeout = null)", |this, args| {
            let timeout = setting::timeout(args.get(1))?;
            connect(this, args)?.get(timeout)
        })
        .method("connectAsync(keyspace = null)", |this, args| Ok(connect(this, args)?.into_background()))
        .register();
}

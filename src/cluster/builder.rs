//! `Cluster\Builder`.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

use cassandra_client::config::{ContactPoint, Credentials};
use cassandra_client::policy::Reconnection;
use cassandra_client::{Config, Keyspace, Lifetime, Options};
use cassandra_protocol::Version;
use cassandra_protocol::frame::Compression;

use super::arguments::{self, number_in, seconds, seconds_or_off};
use super::default_cluster::{Behaviour, Cluster, Route};
use super::policies::timestamp_generator;
use super::profile::{Choices, Chooser, Profile, choose, profile_name, shared_methods};
use crate::codec::Form;
use crate::exception::{Exception, code, invalid_argument};
use crate::zend::{self, Args, Array, ClassBuilder, Obj, Owned, Result, Str, Zval};
use crate::{setting, ssl};

#[derive(Clone, Default)]
pub(crate) struct Builder {
    pub(super) choices: RefCell<Choices>,
    pub(super) draft: RefCell<Draft>,
    observer: RefCell<Option<Zval>>,
}
zend::class!(Builder = "Cassandra\\Cluster\\Builder");

/// The settings that a profile cannot change. The PHP values among them hold no others.
#[derive(Clone, Default)]
pub(super) struct Draft {
    pub(super) config: SharedConfig,
    pub(super) options: Options,
    pub(super) behaviour: Behaviour,
    /// As given, since only `build()` refuses a version that we do not speak.
    pub(super) protocol_version: Option<i64>,
    pub(super) io_threads: Option<u16>,
    pub(super) timestamp_generator: Zval,
    pub(super) keyspace: Keyspace,
    pub(super) ssl_options: Zval,
    profiles: Vec<(Owned<Str>, Choices)>,
}

/// Copied only if it is changed after a cluster has taken it, since every web request builds one.
#[derive(Clone, Default)]
pub(super) struct SharedConfig(Arc<Config>);

impl Deref for SharedConfig {
    type Target = Config;

    fn deref(&self) -> &Config {
        &self.0
    }
}

impl DerefMut for SharedConfig {
    fn deref_mut(&mut self) -> &mut Config {
        Arc::make_mut(&mut self.0)
    }
}

impl Chooser for Builder {
    fn choices(&self) -> &RefCell<Choices> {
        &self.choices
    }
}

impl Builder {
    /// The settings for the requests that name no profile.
    #[inline]
    pub(super) fn settled(&self) -> Route {
        let draft = self.draft.borrow();
        let mut route = Route { config: draft.config.0.clone(), options: draft.options.clone() };
        self.choices.borrow().apply(&mut route);
        route
    }

    fn build(&self) -> Result<Cluster> {
        let mut main = self.settled();
        let draft = self.draft.borrow();
        if let Some(version) = draft.protocol_version {
            let refusal = |message| Exception::InvalidArgument.error(message).with_code(code::BAD_PARAMETERS);
            let known = u8::try_from(version).ok().and_then(|version| version.try_into().ok());
            let config = Arc::make_mut(&mut main.config);
            config.protocol_version =
                known.ok_or_else(|| refusal(format!("Protocol version {version} is not supported: use 3, 4 or 5")))?;
            if (config.protocol_version, config.compression) == (Version::V5, Some(Compression::Snappy)) {
                return Err(refusal("Protocol version 5 has no Snappy compression: use lz4, or version 4".to_owned()));
            }
        }
        let profile = |(name, choices): &(Owned<Str>, Choices)| {
            let mut route = main.clone();
            choices.apply(&mut route);
            (name.clone(), route)
        };
        let profiles = draft.profiles.iter().map(profile).collect();
        Ok(Cluster {
            main,
            profiles,
            keyspace: draft.keyspace.clone(),
            behaviour: draft.behaviour,
            observer: self.observer.borrow().clone(),
        })
    }
}

/// Stores a value, which has been read already because that can run PHP code, and returns `$this`.
fn set<V>(this: &Obj<Builder>, value: V, store: impl FnOnce(&mut Draft, V)) -> Result<Owned<Obj<Builder>>> {
    store(&mut this.draft.borrow_mut(), value);
    Ok(this.share())
}

fn switch(this: &Obj<Builder>, args: Args<'_>, flag: fn(&mut Draft) -> &mut bool) -> Result<Owned<Obj<Builder>>> {
    set(this, args.bool_or(0, true)?, |draft, enabled| *flag(draft) = enabled)
}

pub(super) fn register() {
    ClassBuilder::<Builder>::new()
        .created_with(Builder::default)
        .cloneable()
        .properties(super::dump::properties)
        .traced(|this, tracer| this.observer.borrow().iter().for_each(|observer| tracer.value(observer)))
        .with(shared_methods)
        .with(discovery_methods)
        .with(connection_methods)
        .with(request_methods)
        .method("withUrl(#url)", |this, args| super::url::configure(this, args.get(0)).map(|()| this.share()))
        .method("build()", |this, _| this.build())
        .register();
}

fn discovery_methods(class: ClassBuilder<Builder>) -> ClassBuilder<Builder> {
    class
        .method("withContactPoints(host, ...more)", |this, args| {
            let hosts = Some(arguments::hosts(args, "host")?).filter(|hosts| !hosts.is_empty());
            let hosts =
                hosts.ok_or_else(|| invalid_argument("host", "a string ip address or hostname", args.get(0)))?;
            set(this, hosts, |draft, hosts| draft.config.contact_points = hosts.into())
        })
        .method("withPort(port)", |this, args| {
            set(this, number_in(args, 0, "port", 1..=u16::MAX)?, |draft, port| draft.config.port = port)
        })
        .method("withRandomizedContactPoints(enabled = true)", |this, args| {
            switch(this, args, |draft| &mut draft.config.randomize_contact_points)
        })
        .method("withContactPointsOnly(enabled = true)", |this, args| {
            switch(this, args, |draft| &mut draft.config.contact_points_only)
        })
        .method("withAddressTranslation(addresses)", |this, args| {
            set(this, translations(args.array(0)?)?, |draft, pairs| draft.config.address_translations = pairs)
        })
        .method("withHostnameResolution(enabled = true)", |this, args| {
            switch(this, args, |draft| &mut draft.config.hostname_resolution)
        })
        .method("withSchemaMetadata(enabled = true)", |this, args| {
            switch(this, args, |draft| &mut draft.behaviour.schema_metadata)
        })
}

fn translations(addresses: &Array) -> Result<Vec<(ContactPoint, ContactPoint)>> {
    let pair = |advertised: Zval, reachable: &Zval| {
        let from = Some(arguments::host("An advertised address", &advertised)?).filter(|from| from.ip().is_some());
        let from = from.ok_or_else(|| invalid_argument("An advertised address", "an ip address", &advertised))?;
        Ok((from, arguments::host("A translated address", reachable)?))
    };
    addresses.iter().map(|(advertised, reachable)| pair(advertised.into(), &reachable)).collect()
}

fn connection_methods(class: ClassBuilder<Builder>) -> ClassBuilder<Builder> {
    class
        .method("withCredentials(#username, #password)", |this, args| {
            let bytes =
                |index| args.optional(index).map(|_| args.string(index).map(|text| text.bytes().to_vec())).transpose();
            let credentials = match (bytes(0)?, bytes(1)?) {
                (None, None) => None,
                (username, password) => {
                    Some(Credentials { username: username.unwrap_or_default(), password: password.unwrap_or_default() })
                }
            };
            set(this, credentials, |draft, credentials| draft.config.credentials = credentials)
        })
        .method("withSSL(options)", |this, args| {
            let options = args.get(0).downcast::<ssl::Options>();
            let options = options.ok_or_else(|| args.type_error(0, "Cassandra\\SSLOptions"))?;
            set(this, options.0.clone(), |draft, tls| {
                (draft.config.tls, draft.ssl_options) = (Some(tls), args.get(0).clone());
            })
        })
        .method("withPersistentSessions(enabled = true)", |this, args| {
            let lifetime = if args.bool_or(0, true)? { Lifetime::Persistent } else { Lifetime::Private };
            set(this, lifetime, |draft, lifetime| draft.behaviour.lifetime = lifetime)
        })
        .method("withProtocolVersion(version)", |this, args| {
            let version = Some(args.long(0)?).filter(|version| *version >= 1);
            let version = version.ok_or_else(|| invalid_argument("version", "3, 4 or 5", args.get(0)))?;
            set(this, version, |draft, version| draft.protocol_version = Some(version))
        })
        .method("withCompression(algorithm = 'lz4')", |this, args| {
            let algorithm = match args.all() {
                [] => Some(Compression::Lz4),
                [name, ..] if name.is_null() => None,
                [name, ..] => {
                    let algorithm = name.as_str().and_then(|name| name.trim().parse().ok());
                    Some(algorithm.ok_or_else(|| invalid_argument("algorithm", "'lz4', 'snappy' or null", name))?)
                }
            };
            set(this, algorithm, |draft, algorithm| draft.config.compression = algorithm)
        })
        .method("withApplicationName(name)", |this, args| {
            set(this, arguments::text(args, 0, "name")?, |draft, name| draft.config.application_name = Some(name))
        })
        .method("withApplicationVersion(version)", |this, args| {
            let version = arguments::text(args, 0, "version")?;
            set(this, version, |draft, version| draft.config.application_version = Some(version))
        })
        .method("withConnectTimeout(timeout)", |this, args| {
            set(this, arguments::time_limit(args)?, |draft, timeout| draft.config.connect_timeout = timeout)
        })
        .method("withIOThreads(count)", |this, args| {
            set(this, number_in(args, 0, "count", 1..=128)?, |draft, count| draft.io_threads = Some(count))
        })
        .method("withConnectionsPerHost(core, max = null)", |this, args| {
            let core = number_in(args, 0, "core", 1..=128)?;
            let max = args.optional(1).map_or(Ok(core), |_| number_in(args, 1, "max", core..=128))?;
            set(this, max, |Draft { config, .. }, max| (config.core_connections, config.max_connections) = (core, max))
        })
        .method("withReconnectInterval(interval)", |this, args| {
            let interval = seconds(args, 0, "interval")?;
            reconnect(this, interval, interval)
        })
        .method("withExponentialReconnect(baseInterval, maxInterval)", |this, args| {
            match (seconds(args, 0, "baseInterval")?, seconds(args, 1, "maxInterval")?) {
                (base, max) if max < base => Err(invalid_argument("maxInterval", "at least baseInterval", args.get(1))),
                (base, max) => reconnect(this, base, max),
            }
        })
        .method("withTCPNodelay(enabled = true)", |this, args| {
            switch(this, args, |draft| &mut draft.config.tcp_nodelay)
        })
        .method("withTCPKeepalive(delay)", |this, args| {
            set(this, seconds_or_off(args, 0, "delay")?, |draft, delay| draft.config.tcp_keepalive = delay)
        })
        .method("withConnectionHeartbeatInterval(interval)", |this, args| {
            let interval = seconds_or_off(args, 0, "interval")?;
            set(this, interval, |draft, interval| draft.config.heartbeat_interval = interval)
        })
}

fn reconnect(this: &Obj<Builder>, base: Duration, max: Duration) -> Result<Owned<Obj<Builder>>> {
    set(this, Reconnection { base, max }, |draft, policy| draft.config.reconnection = policy)
}

fn request_methods(class: ClassBuilder<Builder>) -> ClassBuilder<Builder> {
    class
        .method("withDefaultConsistency(consistency)", |this, args| {
            choose(this, setting::consistency(&args.long(0)?.into())?, |choices| &mut choices.consistency)
        })
        .method("withDefaultPageSize(pageSize)", |this, args| {
            let refusal = || invalid_argument("pageSize", "a positive integer or null", args.get(0));
            let size = args.optional(0).map(|_| setting::page_size(args.long(0)?).ok_or_else(refusal)).transpose()?;
            set(this, size, |draft, size| draft.options.page_size = size)
        })
        .method("withDefaultTimeout(timeout)", |this, args| {
            set(this, seconds_or_off(args, 0, "timeout")?, |draft, timeout| draft.behaviour.default_timeout = timeout)
        })
        .method("withTimestampGenerator(generator)", |this, args| {
            set(this, timestamp_generator(args.get(0))?, |draft, timestamp| {
                (draft.options.timestamp, draft.timestamp_generator) = (timestamp, args.get(0).clone());
            })
        })
        .method("withAutoPrepare(enabled = true)", |this, args| {
            switch(this, args, |draft| &mut draft.behaviour.auto_prepare)
        })
        .method("withPlainValues(enabled = true)", |this, args| {
            set(this, Form::plain_if(args.bool_or(0, true)?), |draft, form| draft.behaviour.form = form)
        })
        .method("withExecutionProfile(name, profile)", |this, args| {
            let name = profile_name(args.get(0))?;
            let profile = args.get(1).downcast::<Profile>();
            let profile = profile.ok_or_else(|| args.type_error(1, "Cassandra\\ExecutionProfile"))?;
            set(this, profile.0.borrow().clone(), |draft, choices| {
                draft.profiles.retain(|(known, _)| known.bytes() != name.bytes());
                draft.profiles.push((name, choices));
            })
        })
        .method("withRequestObserver(observer)", |this, args| {
            if args.optional(0).is_some_and(|observer| !observer.is_callable()) {
                return Err(args.type_error(0, "?callable"));
            }
            let replaced = this.observer.replace(args.optional(0).cloned());
            drop(replaced);
            Ok(this.share())
        })
}

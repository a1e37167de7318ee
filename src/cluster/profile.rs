//! `ExecutionProfile`: the settings that can differ from one request to the next. The builder has a set of its own, and
//! the same methods for it.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use cassandra_client::Config;
use cassandra_client::config::ContactPoint;
use cassandra_client::policy::{Locality, RetryPolicy, Speculation};
use cassandra_protocol::Consistency;

use super::Route;
use super::arguments::{self, number_in};
use super::policies::retry_policy;
use crate::exception::invalid_argument;
use crate::setting;
use crate::zend::{self, Class, ClassBuilder, Obj, Owned, Result, Str, Zval};

/// What has been set. The rest is left as it is.
#[derive(Clone, Default)]
pub(super) struct Choices {
    pub(super) consistency: Option<Consistency>,
    serial_consistency: Option<Consistency>,
    request_timeout: Option<Duration>,
    /// With the object that stands for it, which holds nothing and so cannot be part of a cycle.
    pub(super) retry: Option<(RetryPolicy, Zval)>,
    speculation: Option<Option<Speculation>>,
    pub(super) balancing: BalancingChoices,
}

/// Those that take connections of their own.
#[derive(Clone, Default, PartialEq)]
pub(super) struct BalancingChoices {
    pub(super) locality: Option<Locality>,
    token_aware: Option<bool>,
    latency_aware: Option<bool>,
    allowed_hosts: Option<Vec<ContactPoint>>,
    denied_hosts: Option<Vec<ContactPoint>>,
    allowed_datacenters: Option<Vec<String>>,
    denied_datacenters: Option<Vec<String>>,
}

impl Choices {
    /// The route keeps its connections unless it is to balance differently.
    #[inline]
    pub(super) fn apply(&self, Route { config, options }: &mut Route) {
        set(&mut options.consistency, &self.consistency);
        set(&mut options.serial_consistency, &self.serial_consistency.map(Some));
        set(&mut options.timeout, &self.request_timeout);
        set(&mut options.retry, &self.retry.as_ref().map(|(policy, _)| *policy));
        set(&mut options.speculation, &self.speculation);
        if self.balancing != BalancingChoices::default() {
            self.balancing.apply(config);
        }
    }
}

impl BalancingChoices {
    #[inline(never)]
    fn apply(&self, config: &mut Arc<Config>) {
        let mut balancing = config.balancing.clone();
        set(&mut balancing.locality, &self.locality);
        set(&mut balancing.token_aware, &self.token_aware);
        set(&mut balancing.latency_aware, &self.latency_aware);
        set(&mut balancing.hosts.allowed, &self.allowed_hosts);
        set(&mut balancing.hosts.denied, &self.denied_hosts);
        set(&mut balancing.datacenters.allowed, &self.allowed_datacenters);
        set(&mut balancing.datacenters.denied, &self.denied_datacenters);
        if balancing != config.balancing {
            Arc::make_mut(config).balancing = balancing;
        }
    }
}

fn set<T: Clone>(target: &mut T, choice: &Option<T>) {
    choice.iter().for_each(|choice| target.clone_from(choice));
}

/// A class whose methods make [`Choices`].
pub(super) trait Chooser: Class {
    fn choices(&self) -> &RefCell<Choices>;
}

#[derive(Clone, Default)]
pub(super) struct Profile(pub(super) RefCell<Choices>);
zend::class!(Profile = "Cassandra\\ExecutionProfile");

impl Chooser for Profile {
    fn choices(&self) -> &RefCell<Choices> {
        &self.0
    }
}

/// Sets one choice, whose value has been read already because that can run PHP code, and returns `$this`.
pub(super) fn choose<T: Chooser, V>(
    this: &Obj<T>,
    value: V,
    field: fn(&mut Choices) -> &mut Option<V>,
) -> Result<Owned<Obj<T>>> {
    *field(&mut this.choices().borrow_mut()) = Some(value);
    Ok(this.share())
}

/// A string, the value of a string-backed enum case, or the name of any other case.
pub(crate) fn profile_name(value: &Zval) -> Result<Owned<Str>> {
    let case = value.as_object().filter(|object| object.is_instance_of("UnitEnum"));
    let of_case = |property| case.and_then(|case| case.property("UnitEnum", property).as_string().map(Str::share));
    let name = value.as_string().map(Str::share).or_else(|| of_case("value")).or_else(|| of_case("name"));
    name.ok_or_else(|| invalid_argument("An execution profile's name", "a string or an enum case", value))
}

pub(super) fn shared_methods<T: Chooser>(class: ClassBuilder<T>) -> ClassBuilder<T> {
    const DATACENTER_AWARE: &str = "withDatacenterAwareRoundRobinLoadBalancingPolicy(localDatacenter, \
        hostPerRemoteDatacenter, useRemoteDatacenterForLocalConsistencies)";
    let named = |name: String| Some(name).filter(|name| !name.is_empty());
    class
        .method("withSerialConsistency(consistency)", |this, args| {
            choose(this, setting::serial_consistency(&args.long(0)?.into())?, |choices| &mut choices.serial_consistency)
        })
        .method("withRequestTimeout(timeout)", |this, args| {
            choose(this, arguments::time_limit(args)?, |choices| &mut choices.request_timeout)
        })
        .method("withRetryPolicy(policy)", |this, args| {
            choose(this, (retry_policy("policy", args.get(0))?, args.get(0).clone()), |choices| &mut choices.retry)
        })
        .method("withConstantSpeculativeExecutionPolicy(delay, maxSpeculativeExecutions = 2)", |this, args| {
            let delay = arguments::seconds(args, 0, "delay")?;
            let limit = args.optional(1).map_or(Ok(2), |_| number_in(args, 1, "maxSpeculativeExecutions", 1..=128))?;
            choose(this, Some(Speculation { delay, limit }), |choices| &mut choices.speculation)
        })
        .method("withNoSpeculativeExecutionPolicy()", |this, _| choose(this, None, |choices| &mut choices.speculation))
        .method("withRoundRobinLoadBalancingPolicy()", |this, _| {
            choose(this, Locality::RoundRobin, |choices| &mut choices.balancing.locality)
        })
        .method(DATACENTER_AWARE, move |this, args| {
            let remote_nodes = usize::try_from(args.long(1)?)
                .map_err(|_| invalid_argument("hostPerRemoteDatacenter", "a positive integer or 0", args.get(1)))?;
            let name = named(arguments::text(args, 0, "localDatacenter")?);
            let remote_for_local_levels = args.bool_or(2, false)?;
            let locality = Locality::Datacenter { name, rack: None, remote_nodes, remote_for_local_levels };
            choose(this, locality, |choices| &mut choices.balancing.locality)
        })
        .method("withRackAwareLoadBalancingPolicy(localDatacenter = '', localRack = '')", move |this, args| {
            let name = named(arguments::text(args, 0, "localDatacenter")?);
            let rack = Some(arguments::text(args, 1, "localRack")?);
            let locality = Locality::Datacenter { name, rack, remote_nodes: 0, remote_for_local_levels: false };
            choose(this, locality, |choices| &mut choices.balancing.locality)
        })
        .method("withTokenAwareRouting(enabled = true)", |this, args| {
            choose(this, args.bool_or(0, true)?, |choices| &mut choices.balancing.token_aware)
        })
        .method("withLatencyAwareRouting(enabled = true)", |this, args| {
            choose(this, args.bool_or(0, true)?, |choices| &mut choices.balancing.latency_aware)
        })
        .method("withWhiteListHosts(hosts, ...more)", |this, args| {
            choose(this, arguments::hosts(args, "hosts")?, |choices| &mut choices.balancing.allowed_hosts)
        })
        .method("withBlackListHosts(hosts, ...more)", |this, args| {
            choose(this, arguments::hosts(args, "hosts")?, |choices| &mut choices.balancing.denied_hosts)
        })
        .method("withWhiteListDCs(dcs, ...more)", |this, args| {
            choose(this, arguments::list(args, "dcs", "a string")?, |choices| {
                &mut choices.balancing.allowed_datacenters
            })
        })
        .method("withBlackListDCs(dcs, ...more)", |this, args| {
            choose(this, arguments::list(args, "dcs", "a string")?, |choices| &mut choices.balancing.denied_datacenters)
        })
}

pub(super) fn register() {
    ClassBuilder::<Profile>::new()
        .created_with(Profile::default)
        .cloneable()
        .method("withConsistency(consistency)", |this, args| {
            choose(this, setting::consistency(&args.long(0)?.into())?, |choices| &mut choices.consistency)
        })
        .with(shared_methods)
        .register();
}

//! What a dumped builder shows: the DataStax driver's properties, in its order, without the password.

use std::time::Duration;

use cassandra_client::Lifetime;
use cassandra_client::policy::Locality;

use super::{Builder, Route};
use crate::setting::FOREVER;
use crate::zend::{Array, Owned, Result, Zval};

pub(super) fn properties(builder: &Builder) -> Result<Owned<Array>> {
    let Route { config, options } = builder.settled();
    let (draft, choices) = (builder.draft.borrow().clone(), builder.choices.borrow().clone());
    let (policy, datacenter, remote_nodes, remote_for_local_levels) = match choices.balancing.locality {
        None => (0, None, None, None),
        Some(Locality::RoundRobin) => (1, None, None, None),
        Some(Locality::Datacenter { name, remote_nodes, remote_for_local_levels, .. }) => {
            (2, name, Some(remote_nodes), Some(remote_for_local_levels))
        }
    };
    let limit = |time: Duration| Zval::from(if time == FOREVER { 0.0 } else { time.as_secs_f64() });
    let balancing = &config.balancing;
    Ok(Array::of([
        ("contactPoints", joined(&config.contact_points)),
        ("loadBalancingPolicy", policy.into()),
        ("localDatacenter", datacenter.into()),
        ("hostPerRemoteDatacenter", remote_nodes.into()),
        ("useRemoteDatacenterForLocalConsistencies", remote_for_local_levels.into()),
        ("useTokenAwareRouting", balancing.token_aware.into()),
        ("username", config.credentials.as_ref().map(|credentials| credentials.username.as_slice()).into()),
        ("password", config.credentials.as_ref().map(|_| "********").into()),
        ("connectTimeout", limit(config.connect_timeout)),
        ("requestTimeout", limit(options.timeout)),
        ("sslOptions", draft.ssl_options),
        ("defaultConsistency", (options.consistency as u16).into()),
        ("defaultPageSize", options.page_size.into()),
        ("defaultTimeout", draft.behaviour.default_timeout.map(limit).into()),
        ("usePersistentSessions", (draft.behaviour.lifetime == Lifetime::Persistent).into()),
        ("protocolVersion", draft.protocol_version.unwrap_or(config.protocol_version as i64).into()),
        ("ioThreads", draft.io_threads.unwrap_or(1).into()),
        ("coreConnectionPerHost", config.core_connections.into()),
        ("maxConnectionsPerHost", config.max_connections.into()),
        ("reconnectInterval", limit(config.reconnection.base)),
        ("latencyAwareRouting", balancing.latency_aware.into()),
        ("tcpNodelay", config.tcp_nodelay.into()),
        ("tcpKeepalive", config.tcp_keepalive.map(limit).into()),
        ("retryPolicy", choices.retry.map(|(_, object)| object).into()),
        ("timestampGenerator", draft.timestamp_generator),
        ("schemaMetadata", draft.behaviour.schema_metadata.into()),
        ("blacklist_hosts", joined(&balancing.hosts.denied)),
        ("whitelist_hosts", joined(&balancing.hosts.allowed)),
        ("blacklist_dcs", joined(&balancing.datacenters.denied)),
        ("whitelist_dcs", joined(&balancing.datacenters.allowed)),
        ("hostnameResolution", config.hostname_resolution.into()),
        ("randomizedContactPoints", config.randomize_contact_points.into()),
        (
            "connectionHeartbeatInterval",
            config.heartbeat_interval.map_or(0, |time| time.as_secs_f64().ceil() as i64).into(),
        ),
    ]))
}

/// A comma list, or null for an empty one.
fn joined(entries: &[impl ToString]) -> Zval {
    (!entries.is_empty()).then(|| entries.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")).into()
}

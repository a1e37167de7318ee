use std::net::SocketAddr;

use cassandra_protocol::ring::Location;

use crate::config::ContactPoint;

/// How nodes are ranked for a request. The filters say which may be used at all, and locality ranks those. Within the
/// local datacenter replicas come first, and latency reorders only nodes that all else ranks alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Balancing {
    pub locality: Locality,
    pub token_aware: bool,
    pub latency_aware: bool,
    pub hosts: Filter<ContactPoint>,
    pub datacenters: Filter<String>,
}

impl Default for Balancing {
    fn default() -> Self {
        Self {
            locality: Locality::Datacenter { name: None, rack: None, remote_nodes: 0, remote_for_local_levels: false },
            token_aware: true,
            latency_aware: true,
            hosts: Filter { allowed: Vec::new(), denied: Vec::new() },
            datacenters: Filter { allowed: Vec::new(), denied: Vec::new() },
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Locality {
    /// All nodes are alike.
    RoundRobin,
    Datacenter {
        /// Unless given, that of the first listed contact point that answers.
        name: Option<String>,
        /// The rack to prefer. An empty name stands for that contact point's.
        rack: Option<String>,
        /// How many nodes of each other datacenter to fall back on.
        remote_nodes: usize,
        /// Whether to fall back for the LOCAL_ consistency levels too.
        remote_for_local_levels: bool,
    },
}

/// With no allowed entries, all that is not denied is allowed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Filter<T> {
    pub allowed: Vec<T>,
    pub denied: Vec<T>,
}

impl<T> Filter<T> {
    pub(crate) fn permits(&self, matches: impl Fn(&T) -> bool) -> bool {
        (self.allowed.is_empty() || self.allowed.iter().any(&matches)) && !self.denied.iter().any(&matches)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Distance {
    Rack,
    Local,
    Remote,
    /// Never sent a request.
    Ignored,
}

impl Balancing {
    /// Whether the order of the contact points decides what is local.
    pub(crate) fn infers_locality(&self) -> bool {
        matches!(&self.locality, Locality::Datacenter { name, rack, .. } if name.is_none() || rack.as_deref() == Some(""))
    }

    /// `is_listed` says whether an entry of the host lists means this node, and `home` is where the first contact
    /// point that answered is.
    pub(crate) fn distance(
        &self,
        location: &Location,
        is_listed: impl Fn(&ContactPoint) -> bool,
        home: &Location,
    ) -> Distance {
        if !self.hosts.permits(is_listed) || !self.datacenters.permits(|name| *name == location.datacenter) {
            return Distance::Ignored;
        }
        let Locality::Datacenter { name, rack, remote_nodes, .. } = &self.locality else { return Distance::Local };
        let rack = rack.as_ref().map(|rack| if rack.is_empty() { &home.rack } else { rack });
        if location.datacenter != *name.as_ref().unwrap_or(&home.datacenter) {
            if *remote_nodes > 0 { Distance::Remote } else { Distance::Ignored }
        } else if rack == Some(&location.rack) {
            Distance::Rack
        } else {
            Distance::Local
        }
    }

    /// Whether the host lists rule out even a control connection to `address`.
    pub(crate) fn denies(&self, address: SocketAddr) -> bool {
        self.hosts.denied.iter().any(|entry| entry.covers(address))
    }
}

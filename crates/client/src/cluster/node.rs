use std::net::SocketAddr;
use std::time::Instant;

use cassandra_protocol::ring::Location;
use smallvec::SmallVec;

use super::system::HostId;
use crate::connection::Endpoint;
use crate::engine::ConnectionId;
use crate::policy::{Distance, Latency, Reconnection};
use crate::{ConnectionError, Keyspace, NodeFailure};

slotmap::new_key_type! {
    /// A node that changes its address gets a new one.
    pub(crate) struct NodeId;
}

pub(crate) struct Node {
    pub(crate) host_id: Option<HostId>,
    pub(crate) endpoint: Endpoint,
    pub(crate) advertised: Option<SocketAddr>,
    pub(crate) location: Location,
    pub(crate) distance: Distance,
    pub(crate) pools: Vec<Pool>,
    pub(crate) down: Option<Down>,
    /// When an attempt to connect last failed.
    pub(crate) failed_at: Option<Instant>,
    pub(crate) latency: Latency,
}

/// A node's connections in one keyspace.
pub(crate) struct Pool {
    pub(crate) keyspace: Keyspace,
    pub(crate) connections: SmallVec<[ConnectionId; 2]>,
    pub(crate) is_opening: bool,
    pub(crate) used_at: Instant,
}

pub(crate) struct Down {
    pub(crate) cause: ConnectionError,
    failures: u32,
    /// Until then the node is tried only by a request that has no other.
    pub(crate) retry_at: Instant,
}

impl Node {
    #[inline]
    pub(crate) fn pool(&self, keyspace: &Keyspace) -> Option<&Pool> {
        self.pools.iter().find(|pool| pool.keyspace == *keyspace)
    }

    /// Adds the pool if it is not there.
    #[inline]
    pub(crate) fn pool_mut(&mut self, keyspace: &Keyspace, now: Instant) -> &mut Pool {
        let index = self.pools.iter().position(|pool| pool.keyspace == *keyspace).unwrap_or_else(|| {
            let connections = SmallVec::new();
            self.pools.push(Pool { keyspace: keyspace.clone(), connections, is_opening: false, used_at: now });
            self.pools.len() - 1
        });
        &mut self.pools[index]
    }

    pub(crate) fn mark_down(&mut self, cause: ConnectionError, policy: &Reconnection, now: Instant) {
        if self.down.is_none() {
            tracing::warn!("{} is down: {cause}", self.endpoint);
        }
        let failures = self.down.as_ref().map_or(0, |down| down.failures).saturating_add(1);
        self.down = Some(Down { cause, failures, retry_at: now + policy.delay(failures) });
    }

    #[inline]
    pub(crate) fn mark_up(&mut self) {
        if self.down.take().is_some() {
            tracing::info!("{} is up", self.endpoint);
            self.failed_at = None;
        }
    }

    pub(crate) fn failure(&self) -> Option<NodeFailure> {
        self.down.as_ref().map(|down| NodeFailure { node: self.endpoint.to_string(), cause: down.cause.clone() })
    }
}

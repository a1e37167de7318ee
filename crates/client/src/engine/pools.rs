//! Opens a node's connections when they are wanted, and closes those that no longer are.

use std::mem;
use std::time::{Duration, Instant};

use super::{ClusterId, ConnectionId, Engine};
use crate::cluster::control::MIN_PAUSE;
use crate::cluster::{NodeId, Pool};
use crate::connection::{self, Transport};
use crate::policy::jittered;
use crate::{ConnectionError, Error, Keyspace, Kind, Work};

/// A pool grows beyond its core size when its least busy connection has this many requests.
const BUSY_CONNECTION: usize = 1024;

/// Each keyspace takes a pool, so a process that visits ever more of them closes those that it used longest ago.
const MAX_POOLS_PER_NODE: usize = 32;

/// A pool is closed when others have been in use for this long since its last request.
const IDLE_POOL: Duration = Duration::from_secs(600);

impl Engine {
    /// The least busy connection of a pool, which grows if it should.
    #[inline]
    pub(super) fn borrow_connection(
        &mut self,
        id: ClusterId,
        node: NodeId,
        keyspace: &Keyspace,
    ) -> Option<ConnectionId> {
        let cluster = &mut self.clusters[id];
        let pool = cluster.topology.nodes.get_mut(node)?.pool_mut(keyspace, self.now);
        pool.used_at = self.now;
        let loads = pool.connections.iter().map(|id| (self.connections[*id].in_flight(), *id));
        let (load, connection) = loads.min_by_key(|(load, _)| *load)?;
        let size =
            if load < BUSY_CONNECTION { cluster.config.core_connections } else { cluster.config.max_connections };
        if pool.connections.len() < size {
            self.open(id, node, keyspace);
        }
        Some(connection)
    }

    /// Starts to add a connection to a pool, unless one is on its way.
    pub(super) fn open(&mut self, id: ClusterId, node_id: NodeId, keyspace: &Keyspace) {
        let link = self.link();
        let cluster = &mut self.clusters[id];
        let node = &mut cluster.topology.nodes[node_id];
        if mem::replace(&mut node.pool_mut(keyspace, self.now).is_opening, true) {
            return;
        }
        cluster.openings += 1;
        let not_before = node.failed_at.map(|failed| failed + jittered(MIN_PAUSE));
        let (config, endpoint, version) = (cluster.config.clone(), node.endpoint.clone(), cluster.version);
        let keyspace = keyspace.clone();
        self.runtime.spawn(async move {
            if let Some(not_before) = not_before {
                tokio::time::sleep_until(not_before.into()).await;
            }
            let opening = connection::open(&config, &endpoint, version, keyspace.as_deref());
            let result = connection::within(config.connect_timeout, opening).await;
            link.with(|engine| engine.opened(id, node_id, &keyspace, result));
        });
    }

    /// Finds out whether a node that is down has come back.
    pub(super) fn probe(&mut self, id: ClusterId, node_id: NodeId, keyspace: &Keyspace) {
        let cluster = &mut self.clusters[id];
        let node = &mut cluster.topology.nodes[node_id];
        if let Some(down) = &mut node.down {
            down.retry_at = self.now + cluster.config.reconnection.delay(1);
        }
        match node.pool(keyspace).and_then(|pool| pool.connections.first().copied()) {
            Some(connection) => self.send_heartbeat(connection),
            None => self.open(id, node_id, keyspace),
        }
    }

    fn opened(&mut self, id: ClusterId, node: NodeId, keyspace: &Keyspace, result: Result<Transport, ConnectionError>) {
        let Some(cluster) = self.clusters.get_mut(id) else { return };
        cluster.openings -= 1;
        if let Some(known) = cluster.topology.nodes.get_mut(node) {
            known.pool_mut(keyspace, self.now).is_opening = false;
            match result {
                Ok(transport) => self.add_connection(id, node, keyspace, transport),
                Err(cause) => self.opening_failed(id, node, keyspace, cause),
            }
        }
        self.unpark(id);
    }

    fn add_connection(&mut self, id: ClusterId, node_id: NodeId, keyspace: &Keyspace, transport: Transport) {
        let connection = self.insert_connection(id, node_id, transport);
        let cluster = &mut self.clusters[id];
        let node = &mut cluster.topology.nodes[node_id];
        tracing::debug!("connected to {}", node.endpoint);
        node.mark_up();
        let pool = node.pool_mut(keyspace, self.now);
        pool.connections.push(connection);
        pool.used_at = self.now;
        if pool.connections.len() < cluster.config.core_connections {
            self.open(id, node_id, keyspace);
        }
        let pools = &self.clusters[id].topology.nodes[node_id].pools;
        // Requests are waiting for this pool, and for those that are opening.
        let is_spare = |pool: &&Pool| !pool.is_opening && pool.keyspace != *keyspace;
        if pools.len() > MAX_POOLS_PER_NODE
            && let Some(oldest) = pools.iter().filter(is_spare).min_by_key(|pool| pool.used_at)
        {
            let oldest = oldest.keyspace.clone();
            self.close_pools(id, |pool| pool.keyspace == oldest);
        }
    }

    fn opening_failed(&mut self, id: ClusterId, node_id: NodeId, keyspace: &Keyspace, cause: ConnectionError) {
        let cluster = &mut self.clusters[id];
        let node = &mut cluster.topology.nodes[node_id];
        node.pools.retain(|pool| pool.is_opening || !pool.connections.is_empty());
        let is_waiting = |id: &&_| self.requests.get(**id).is_some_and(|request| request.pool() == keyspace);
        let waiting: Vec<_> = cluster.parked.iter().filter(is_waiting).copied().collect();
        let ConnectionError::KeyspaceRefused(error) = cause else {
            cluster.metrics.counters.connection_timeouts += u64::from(matches!(cause, ConnectionError::Silent(_)));
            node.failed_at = Some(self.now);
            node.mark_down(cause, &cluster.config.reconnection, self.now);
            return waiting.into_iter().for_each(|request| self.requests[request].plan.tried.push(node_id));
        };
        if waiting.is_empty() {
            // The node lags behind in its schema, and is not to be asked again for every request.
            node.failed_at = Some(self.now);
        }
        let node = node.endpoint.address;
        for id in waiting {
            let Some(request) = self.requests.get_mut(id) else { continue };
            match request.execution.work {
                Work::Connect => self.finish(id, Err(Error::Keyspace(error.clone()))),
                _ if request.kind == Kind::Use => {
                    self.finish(id, Err(Error::Server { error: error.clone(), node, outcome_unknown: false }));
                }
                // It may be the statement that creates the keyspace again.
                _ => request.keyspace_refusal = Some(error.message.as_str().into()),
            }
        }
    }

    /// Lets the waiting requests see whether they can go on.
    pub(super) fn unpark(&mut self, id: ClusterId) {
        let parked = self.clusters.get_mut(id).map(|cluster| mem::take(&mut cluster.parked));
        parked.into_iter().flatten().for_each(|request| self.dispatch(request));
    }

    pub(super) fn close_pools(&mut self, id: ClusterId, select: impl Fn(&Pool) -> bool) {
        let nodes = self.clusters[id].topology.nodes.values_mut();
        let closed = nodes.flat_map(|node| node.pools.extract_if(.., |pool| !pool.is_opening && select(pool)));
        let connections: Vec<_> = closed.flat_map(|pool| pool.connections).collect();
        connections.into_iter().for_each(|connection| self.retire(connection));
    }

    pub(super) fn close_idle_pools(&mut self) {
        let ids: Vec<_> = self.clusters.keys().collect();
        for id in ids {
            let pools = self.clusters[id].topology.nodes.values().flat_map(|node| &node.pools);
            let Some(last_use) = pools.map(|pool| pool.used_at).max() else { continue };
            // Measured from the last use of any pool, so that a process that is idle altogether keeps them all.
            let is_idle = |used_at: Instant| last_use.duration_since(used_at) > IDLE_POOL;
            self.close_pools(id, |pool| is_idle(pool.used_at));
        }
    }
}

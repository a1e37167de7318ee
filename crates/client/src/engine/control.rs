//! What a cluster makes of the news from its control connection: nodes, keyspaces and schema changes.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use cassandra_protocol::response::{Change, Event, SchemaChange, SchemaTarget, StatusChange};
use tokio::sync::Notify;

use super::{ClusterId, Engine};
use crate::cluster::control::Control;
use crate::cluster::{Discovered, Keyspaces};
use crate::connection::Endpoint;
use crate::policy::{Distance, jittered};
use crate::reactor::random_fraction;
use crate::{ConnectionError, Error, NodeFailure};

/// Every client hears at once that a node is back, so each waits up to this long before it connects.
const WELCOME_DELAY: Duration = Duration::from_millis(500);

impl Engine {
    /// Starts the control connection, or has it check itself or try again now.
    pub(super) fn urge_control(&mut self, id: ClusterId) {
        let link = self.link();
        let cluster = &mut self.clusters[id];
        match &cluster.control {
            Some((_, urge)) => urge.notify_one(),
            None => {
                let urge = Arc::new(Notify::new());
                let control = Control { link, cluster: id, config: cluster.config.clone(), urge: urge.clone() };
                cluster.control = Some((self.runtime.spawn(control.run()).abort_handle(), urge));
            }
        }
    }

    /// The known nodes in the order for the control connection to try: live before dead, near before far.
    pub(crate) fn control_candidates(&self, id: ClusterId) -> Vec<Endpoint> {
        let nodes = self.clusters.get(id).into_iter().flat_map(|cluster| cluster.topology.nodes.values());
        let mut nodes: Vec<_> = nodes.filter(|node| node.distance != Distance::Ignored).collect();
        nodes.sort_by_cached_key(|node| (node.down.is_some(), node.distance, random_fraction().to_bits()));
        nodes.into_iter().map(|node| node.endpoint.clone()).collect()
    }

    pub(crate) fn control_connected(&mut self, id: ClusterId, discovered: Discovered) {
        let Some(cluster) = self.clusters.get_mut(id) else { return };
        cluster.has_control_connection = true;
        cluster.forget_schema();
        self.update_topology(id, discovered);
    }

    pub(crate) fn control_lost(&mut self, id: ClusterId) {
        let Some(cluster) = self.clusters.get_mut(id) else { return };
        cluster.has_control_connection = false;
        cluster.forget_schema();
    }

    /// No candidate could be reached. Says whether to keep trying, which is not worth it if none ever was.
    pub(crate) fn control_failed(&mut self, id: ClusterId, failures: Vec<NodeFailure>) -> bool {
        let Some(cluster) = self.clusters.get_mut(id) else { return false };
        let timeouts = failures.iter().filter(|failure| matches!(failure.cause, ConnectionError::Silent(_)));
        cluster.metrics.counters.connection_timeouts += timeouts.count() as u64;
        if cluster.is_discovered() {
            tracing::warn!("no control connection: {}", Error::NoHost(failures));
            self.unpark(id);
            return true;
        }
        cluster.control = None;
        for request in mem::take(&mut cluster.parked) {
            self.finish(request, Err(Error::NoHost(failures.clone())));
        }
        false
    }

    pub(crate) fn update_topology(&mut self, id: ClusterId, discovered: Discovered) {
        let Some(cluster) = self.clusters.get_mut(id) else { return };
        if discovered.skipped > mem::replace(&mut cluster.skipped_peers, discovered.skipped) {
            let count = discovered.skipped;
            tracing::warn!(
                "skipped {count} rows of the peers table that repeat a node or lack its address, id or tokens"
            );
        }
        (cluster.version, cluster.peers_table) = (discovered.version, discovered.peers_table);
        let gone = cluster.topology.update(discovered.members, &cluster.config.balancing);
        cluster.topology.set_keyspaces(discovered.keyspaces);
        if let Some(reached) = cluster.topology.control_node {
            cluster.topology.nodes[reached].mark_up();
        }
        for node in gone {
            tracing::info!("{} is no longer part of the cluster", node.endpoint);
            node.pools.into_iter().flat_map(|pool| pool.connections).for_each(|connection| self.retire(connection));
        }
        self.unpark(id);
    }

    pub(crate) fn update_keyspaces(&mut self, id: ClusterId, keyspaces: Keyspaces) {
        if let Some(cluster) = self.clusters.get_mut(id) {
            cluster.topology.set_keyspaces(keyspaces);
        }
    }

    /// Says whether the event is about a node that we know.
    pub(crate) fn handle_event(&mut self, id: ClusterId, event: &Event) -> bool {
        let Some(cluster) = self.clusters.get_mut(id) else { return false };
        let (change, address) = match event {
            Event::Status(change, address) => (change, *address),
            Event::Topology(..) => return false,
            Event::Schema(change) => {
                self.note_schema_change(id, change);
                return false;
            }
        };
        let Some(node) = cluster.topology.nodes.values_mut().find(|node| node.advertised == Some(address)) else {
            return false;
        };
        match (change, &mut node.down) {
            (StatusChange::Up, Some(down)) => down.retry_at = down.retry_at.min(self.now + jittered(WELCOME_DELAY)),
            (StatusChange::Down, None) => {
                node.mark_down(ConnectionError::ReportedDown, &cluster.config.reconnection, self.now);
            }
            _ => {}
        }
        true
    }

    pub(super) fn note_schema_change(&mut self, id: ClusterId, change: &SchemaChange) {
        let cluster = &mut self.clusters[id];
        cluster.schema_generation += 1;
        cluster.statements.forget_keyspace(&change.keyspace);
        cluster.preparations.note_change(Some(&change.keyspace));
        if (change.change, &change.target) == (Change::Dropped, &SchemaTarget::Keyspace) {
            // So that connecting to it fails again.
            self.close_pools(id, |pool| pool.keyspace.as_deref() == Some(&change.keyspace));
        }
    }
}

//! A cluster's life: shared or private, connected, told of changes by its control connection, and closed.

use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cassandra_protocol::Version;
use cassandra_protocol::response::{Change, Event, SchemaChange, SchemaTarget, StatusChange};
use tokio::sync::{Notify, oneshot};
use tokio::task::AbortHandle;

use super::preparation::Preparations;
use super::{ClusterId, Engine, RequestId};
use crate::cluster::control::Control;
use crate::cluster::{Discovered, Keyspaces, Node, PeersTable, Topology};
use crate::config::ContactPoint;
use crate::connection::Endpoint;
use crate::metrics::{Metrics, Recorder};
use crate::policy::{Distance, jittered};
use crate::prepared::StatementCache;
use crate::reactor::{Census, random_fraction};
use crate::schema::Snapshots;
use crate::{Config, ConnectionError, Error, Lifetime, NodeFailure, Outcome, Returned};

/// How many persistent clusters that nothing refers to stay connected.
const MAX_IDLE_CLUSTERS: usize = 16;

/// Every client hears at once that a node is back, so each waits up to this long before it connects.
const WELCOME_DELAY: Duration = Duration::from_millis(500);

pub(crate) struct Cluster {
    pub(super) config: Arc<Config>,
    lifetime: Lifetime,
    /// How many [`crate::Client`]s refer to it, and when one last did.
    clients: usize,
    used_at: Instant,
    /// Once there, it takes no more requests, and these are dropped when the last has ended.
    pub(super) closing: Option<Vec<Arc<Closed>>>,
    control: Option<(AbortHandle, Arc<Notify>)>,
    pub(super) has_control_connection: bool,
    pub(crate) topology: Topology,
    pub(super) version: Version,
    pub(super) peers_table: PeersTable,
    skipped_peers: usize,
    /// Rises whenever the schema may have changed.
    pub(crate) schema_generation: u64,
    pub(crate) snapshots: Snapshots,
    pub(crate) statements: StatementCache,
    pub(super) preparations: Preparations,
    /// The requests that wait for any connection to open or fail.
    pub(super) parked: Vec<RequestId>,
    pub(super) openings: usize,
    pub(super) rotation: usize,
    /// The requests under way, and their bytes.
    pub(super) load: (usize, usize),
    pub(super) metrics: Recorder,
}

impl Cluster {
    /// Whether the topology has been read.
    pub(super) fn is_discovered(&self) -> bool {
        !self.topology.nodes.is_empty()
    }

    /// The nodes that a request may be waiting for, for an error message.
    pub(super) fn describe_nodes(&self) -> String {
        const NAMED: usize = 5;
        let usable = self.topology.nodes.values().filter(|node| node.distance != Distance::Ignored);
        let describe = |node: &Node| match &node.down {
            Some(down) => format!("{} ({})", node.endpoint, down.cause),
            None => node.endpoint.to_string(),
        };
        let contact_points = self.config.contact_points.iter().filter(|_| !self.is_discovered());
        let with_port =
            |point: &ContactPoint| ContactPoint { port: point.port.or(Some(self.config.port)), ..point.clone() };
        let names: Vec<_> =
            usable.map(describe).chain(contact_points.map(|point| with_port(point).to_string())).collect();
        match names.split_at_checked(NAMED) {
            Some((named, [_, ..])) => format!("{} or {} more", named.join(", "), names.len() - NAMED),
            _ => names.join(", "),
        }
    }

    fn is_idle(&self) -> bool {
        self.clients == 0 && self.closing.is_none()
    }

    /// For when changes may have gone unheard.
    fn forget_schema(&mut self) {
        self.schema_generation += 1;
        self.statements.forget_all();
        self.preparations.note_change(None);
    }
}

impl Engine {
    pub(crate) fn cluster(&mut self, id: ClusterId) -> Option<&mut Cluster> {
        self.clusters.get_mut(id)
    }

    /// Finds or adds a cluster, without connecting it.
    pub(crate) fn acquire(&mut self, config: &Arc<Config>, lifetime: Lifetime) -> ClusterId {
        let now = Instant::now();
        let is_shared = |cluster: &Cluster| {
            (lifetime, cluster.lifetime) == (Lifetime::Persistent, Lifetime::Persistent)
                && cluster.closing.is_none()
                && cluster.config == *config
        };
        if let Some((id, cluster)) = self.clusters.iter_mut().find(|(_, cluster)| is_shared(cluster)) {
            cluster.clients += 1;
            return id;
        }
        self.clusters.insert_with_key(|id| Cluster {
            config: config.clone(),
            lifetime,
            clients: 1,
            used_at: now,
            closing: None,
            control: None,
            has_control_connection: false,
            topology: Topology::default(),
            version: config.protocol_version,
            peers_table: PeersTable::default(),
            skipped_peers: 0,
            schema_generation: 0,
            snapshots: Default::default(),
            statements: StatementCache::new(id),
            preparations: Preparations::default(),
            parked: Vec::new(),
            openings: 0,
            rotation: (random_fraction() * 1e6) as usize,
            load: (0, 0),
            metrics: Recorder::new(now),
        })
    }

    pub(crate) fn release(&mut self, id: ClusterId) {
        let Some(cluster) = self.clusters.get_mut(id) else { return };
        cluster.clients = cluster.clients.saturating_sub(1);
        cluster.used_at = Instant::now();
        if cluster.clients > 0 {
            return;
        }
        if cluster.lifetime == Lifetime::Private || !cluster.is_discovered() {
            return self.close(id, None);
        }
        let idle = self.clusters.iter().filter(|(_, cluster)| cluster.is_idle());
        if self.clusters.len() > MAX_IDLE_CLUSTERS
            && idle.clone().count() > MAX_IDLE_CLUSTERS
            && let Some((oldest, _)) = idle.min_by_key(|(_, cluster)| cluster.used_at)
        {
            self.close(oldest, None);
        }
    }

    /// Releases the clusters of clients that were never dropped, as after a fatal error.
    pub(crate) fn release_all(&mut self) {
        while let Some((id, _)) = self.clusters.iter().find(|(_, cluster)| cluster.clients > 0) {
            self.release(id);
        }
        self.inboxes.drain().flat_map(|(_, unseen)| unseen).for_each(|ended| ended.log_unseen());
        self.reports.clear();
        self.budget.forgive();
    }

    /// Closes a cluster once its requests have ended.
    pub(crate) fn close(&mut self, id: ClusterId, done: Option<Arc<Closed>>) {
        if let Some(cluster) = self.clusters.get_mut(id) {
            cluster.closing.get_or_insert_default().extend(done);
        }
        self.remove_if_closed(id);
    }

    pub(super) fn remove_if_closed(&mut self, id: ClusterId) {
        if self.clusters.get(id).is_some_and(|cluster| cluster.closing.is_some() && cluster.load.0 == 0)
            && let Some(cluster) = self.clusters.remove(id)
        {
            cluster.control.iter().for_each(|(task, _)| task.abort());
            self.connections.retain(|_, connection| connection.cluster != id);
        }
    }

    pub(crate) fn metrics(&self, id: ClusterId) -> Option<Metrics> {
        let cluster = self.clusters.get(id)?;
        let connections = self.connections.values().filter(|connection| connection.cluster == id);
        let available = connections.clone().filter(|connection| !connection.is_retired).count();
        Some(cluster.metrics.snapshot(connections.count(), available))
    }

    pub(crate) fn census(&self) -> Census {
        let mut census = Census::default();
        for cluster in self.clusters.values().filter(|cluster| cluster.lifetime == Lifetime::Persistent) {
            let pools = cluster.topology.nodes.values().flat_map(|node| &node.pools);
            let open = pools.filter(|pool| !pool.connections.is_empty()).map(|pool| &pool.keyspace);
            census.clusters += 1;
            census.keyspaces += open.collect::<foldhash::HashSet<_>>().len();
            census.statements += cluster.statements.len();
        }
        census
    }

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

/// Tells a caller, by being dropped, that the clusters which held it are closed.
pub(crate) struct Closed(pub(crate) Option<oneshot::Sender<Outcome>>);

impl Drop for Closed {
    fn drop(&mut self) {
        if let Some(done) = self.0.take() {
            let _ = done.send(Ok(Returned::Nothing.into()));
        }
    }
}

//! A cluster's life: shared or private, in use or idle, and closed.

use std::sync::Arc;
use std::time::Instant;

use cassandra_protocol::Version;
use tokio::sync::Notify;
use tokio::task::AbortHandle;

use super::load::Load;
use super::preparation::Preparations;
use super::{ClusterId, Engine, RequestId};
use crate::cluster::{Node, PeersTable, Topology};
use crate::config::ContactPoint;
use crate::metrics::{Metrics, Recorder};
use crate::pending::Signal;
use crate::policy::Distance;
use crate::prepared::StatementCache;
use crate::reactor::{Census, random_fraction};
use crate::schema::Snapshots;
use crate::{Config, Lifetime};

/// How many persistent clusters that nothing refers to stay connected.
const MAX_IDLE_CLUSTERS: usize = 16;

pub(crate) struct Cluster {
    pub(super) config: Arc<Config>,
    lifetime: Lifetime,
    /// How many [`crate::Client`]s refer to it, and when one last did.
    clients: usize,
    used_at: Instant,
    /// Once there, it takes no more requests, and these are dropped when the last has ended.
    pub(super) closing: Option<Vec<Arc<Signal>>>,
    pub(super) control: Option<(AbortHandle, Arc<Notify>)>,
    pub(super) has_control_connection: bool,
    pub(crate) topology: Topology,
    pub(super) version: Version,
    pub(super) peers_table: PeersTable,
    pub(super) skipped_peers: usize,
    /// Rises whenever the schema may have changed.
    pub(crate) schema_generation: u64,
    pub(crate) snapshots: Snapshots,
    pub(crate) statements: StatementCache,
    pub(super) preparations: Preparations,
    /// The requests that wait for any connection to open or fail.
    pub(super) parked: Vec<RequestId>,
    pub(super) openings: usize,
    pub(super) rotation: usize,
    pub(super) load: Load,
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
    pub(super) fn forget_schema(&mut self) {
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
        let is_shared = |cluster: &Cluster| {
            (lifetime, cluster.lifetime) == (Lifetime::Persistent, Lifetime::Persistent)
                && cluster.closing.is_none()
                && cluster.config == *config
        };
        if let Some((id, cluster)) = self.clusters.iter_mut().find(|(_, cluster)| is_shared(cluster)) {
            cluster.clients += 1;
            return id;
        }
        let now = Instant::now();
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
            load: Load::default(),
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
        self.inboxes.drain().for_each(|(_, tray)| tray.abandon());
        self.reports.clear();
        self.budget.forgive();
    }

    /// Closes a cluster once its requests have ended.
    pub(crate) fn close(&mut self, id: ClusterId, done: Option<Arc<Signal>>) {
        if let Some(cluster) = self.clusters.get_mut(id) {
            cluster.closing.get_or_insert_default().extend(done);
        }
        self.remove_if_closed(id);
    }

    pub(super) fn remove_if_closed(&mut self, id: ClusterId) {
        if self.clusters.get(id).is_some_and(|cluster| cluster.closing.is_some() && cluster.load.requests == 0)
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
}

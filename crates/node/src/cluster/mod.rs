//! What the nodes of one process share.
//!
//! There is no gossip: all nodes have one schema and one clock, and learn of a failure the moment it happens. A request
//! holds the topology's read lock while it runs, so it sees one ring and one state of the network throughout. Where
//! both are needed, that lock is taken before the schema's.

mod checkpoint;
mod directory;
mod hints;
mod layout;
mod membership;
mod repair;
mod topology;

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use cassandra_protocol::response::{Event, QueryResult};
use parking_lot::{Mutex, MutexGuard, RwLock, RwLockReadGuard};
use tokio::sync::broadcast;

pub(crate) use self::checkpoint::Checkpoint;
pub(crate) use self::hints::Hint;
pub use self::layout::{NodeSpec, parse_location, parse_topology};
pub(crate) use self::repair::{Versions, repair};
pub(crate) use self::topology::{Condition, Member, NodeId, Placement, Topology};
use crate::clock::Clock;
use crate::cql::ast::Ddl;
use crate::ddl::{self, Surroundings};
use crate::error::Result;
use crate::schema::Schema;
use crate::storage::{DataDirectory, PartitionKey};
use crate::system;

const PARTITION_LOCKS: usize = 64;

/// A client that falls this many events behind is disconnected, upon which a driver reads everything afresh.
const EVENT_QUEUE: usize = 4096;

#[derive(Clone, Debug)]
pub struct Config {
    /// At least one.
    pub nodes: Vec<NodeSpec>,
    pub cluster_name: String,
    pub clock: Clock,
    /// How long a coordinator waits for replicas. By default, as long as Cassandra does for each kind of request.
    pub timeout: Option<Duration>,
    /// For how long hints are made for a node that is down. Zero turns hints off.
    pub hint_window: Duration,
}

impl Default for Config {
    fn default() -> Self {
        Config {
            nodes: vec![NodeSpec::at((Ipv4Addr::LOCALHOST, 9042).into())],
            cluster_name: "Test Cluster".into(),
            clock: Clock::default(),
            timeout: None,
            hint_window: Duration::from_secs(3 * 60 * 60),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Cluster {
    pub name: String,
    pub clock: Clock,
    pub timeout: Option<Duration>,
    pub hint_window: Duration,
    directory: Option<DataDirectory>,
    topology: RwLock<Topology>,
    schema: RwLock<Arc<Schema>>,
    schema_change: Mutex<()>,
    /// Shared among partitions by token.
    partition_locks: [Mutex<()>; PARTITION_LOCKS],
    events: broadcast::Sender<Announcement>,
}

/// An event, for the clients of one node or of all.
#[derive(Clone, Debug)]
pub(crate) struct Announcement {
    pub by: Option<NodeId>,
    pub event: Event,
}

impl Cluster {
    pub(crate) fn new(
        Config { nodes, cluster_name, clock, timeout, hint_window }: Config,
        directory: Option<&DataDirectory>,
    ) -> Cluster {
        let count = nodes.len();
        let member = |(id, mut spec): (NodeId, NodeSpec)| {
            if spec.tokens.is_empty() {
                spec.tokens = layout::founding_tokens(id, count);
            }
            Member::new(id, spec, directory, clock.millis())
        };
        Cluster {
            topology: Topology::new(nodes.into_iter().enumerate().map(member).collect()).into(),
            schema: RwLock::new(system::initial_schema().into()),
            schema_change: Mutex::new(()),
            directory: directory.cloned(),
            partition_locks: [const { Mutex::new(()) }; PARTITION_LOCKS],
            events: broadcast::Sender::new(EVENT_QUEUE),
            name: cluster_name,
            clock,
            timeout,
            hint_window,
        }
    }

    /// No thread may hold two of these.
    pub(crate) fn topology(&self) -> RwLockReadGuard<'_, Topology> {
        self.topology.read()
    }

    pub(crate) fn schema(&self) -> Arc<Schema> {
        self.schema.read().clone()
    }

    /// Keeps other conditional writes and counter updates off a partition. No thread may hold two of these.
    pub(crate) fn lock(&self, key: &PartitionKey) -> MutexGuard<'_, ()> {
        self.partition_locks[key.token.0 as usize % PARTITION_LOCKS].lock()
    }

    pub(crate) fn subscribe(&self) -> broadcast::Receiver<Announcement> {
        self.events.subscribe()
    }

    fn announce(&self, by: Option<NodeId>, event: Event) {
        // This fails only when nobody has registered.
        _ = self.events.send(Announcement { by, event });
    }

    /// Changes take turns. Readers go on with the old schema until the stores are ready for the new one.
    pub(crate) fn change_schema(
        &self,
        topology: &Topology,
        keyspace: &str,
        ddl: &Ddl,
        warnings: &mut Vec<String>,
    ) -> Result<QueryResult> {
        let _turn = self.schema_change.lock();
        let current = self.schema();
        let mut next = Schema::clone(&current);
        let mut surroundings =
            Surroundings { datacenters: &topology.datacenters(), timestamp: self.clock.unique_micros(), warnings };
        let Some(change) = ddl::apply(&mut next, keyspace, ddl, &mut surroundings)? else {
            return Ok(QueryResult::Void);
        };
        self.save_keyspace(keyspace, &next)?;
        for member in &topology.members {
            member.replica.migrate(current.keyspace(keyspace), next.keyspace(keyspace))?;
        }
        next.version = uuid::Uuid::new_v4();
        *self.schema.write() = next.into();
        self.announce(None, Event::Schema(change.clone()));
        Ok(QueryResult::SchemaChange(change.into()))
    }
}

//! The nodes, the ring that they form, and the network between them.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use cassandra_protocol::Token;
use cassandra_protocol::ring::{Location, Replication, Ring};
use itertools::Itertools;
use parking_lot::RwLock;
use uuid::Uuid;

use super::NodeSpec;
use super::hints::Hints;
use crate::statement::PreparedStatements;
use crate::storage::{DataDirectory, Replica};

/// More replication settings than a schema is likely to have at once.
const CACHED_PLACEMENTS: usize = 64;

/// A node's place in [`Topology::members`], which it keeps for good.
pub(crate) type NodeId = usize;

/// For each range of the ring, the nodes that hold it.
pub(crate) type Placement = Arc<[Vec<NodeId>]>;

#[derive(Debug)]
pub(crate) struct Topology {
    /// With those that have left.
    pub members: Vec<Member>,
    pub ring: Ring,
    placements: RwLock<Vec<(Replication, Placement)>>,
}

/// One node, and all that is its own.
#[derive(Debug)]
pub(crate) struct Member {
    pub id: NodeId,
    pub address: SocketAddr,
    pub location: Location,
    /// None once it has left.
    pub tokens: Vec<Token>,
    pub host_id: Uuid,
    /// In milliseconds.
    pub started_at: i64,
    pub condition: Condition,
    /// The peers that it takes to be down, and since when in milliseconds.
    pub lost: BTreeMap<NodeId, i64>,
    pub replica: Replica,
    pub hints: Hints,
    pub prepared: PreparedStatements,
}

/// What is wrong with a node. By default, nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Condition {
    pub is_stopped: bool,
    /// It answers nobody, yet its peers take it to be up.
    pub is_paused: bool,
    pub is_cut_off_from_clients: bool,
    /// Only nodes on the same side of the network's partitions reach each other.
    pub side: u32,
    /// Added to each of its answers.
    pub delay: Duration,
}

impl Condition {
    pub(crate) fn is_silent_to_clients(&self) -> bool {
        self.is_stopped || self.is_paused || self.is_cut_off_from_clients
    }
}

impl Member {
    pub(super) fn new(
        id: NodeId,
        NodeSpec { address, location, tokens }: NodeSpec,
        directory: Option<&DataDirectory>,
        now: i64,
    ) -> Member {
        // The same layout gives the same ids, so a cluster that is started again is known again.
        let half = |part: &str| Token::of(format!("{part} {id} {tokens:?}").as_bytes()).0 as u64;
        let bytes = Uuid::from_u64_pair(half("high"), half("low")).into_bytes();
        Member {
            id,
            address,
            location,
            host_id: uuid::Builder::from_random_bytes(bytes).into_uuid(),
            replica: Replica::new(directory, tokens[0]),
            tokens,
            started_at: now,
            condition: Condition::default(),
            lost: BTreeMap::new(),
            hints: Hints::new(directory),
            prepared: PreparedStatements::default(),
        }
    }

    pub(crate) fn has_left(&self) -> bool {
        self.tokens.is_empty()
    }

    /// Whether this node's failure detector has another as up.
    pub(crate) fn sees(&self, other: &Member) -> bool {
        !other.condition.is_stopped && other.condition.side == self.condition.side
    }

    /// How long another node takes to answer this one's message, if the message arrives at all.
    pub(crate) fn round_trip(&self, other: &Member) -> Option<Duration> {
        let delay = if other.id == self.id { Duration::ZERO } else { other.condition.delay };
        (self.sees(other) && !other.condition.is_paused).then_some(delay)
    }
}

impl Topology {
    pub(super) fn new(members: Vec<Member>) -> Topology {
        let mut topology = Topology { members, ring: Ring::default(), placements: RwLock::default() };
        topology.rebuild_ring();
        topology
    }

    /// Follows a change of the members' tokens.
    pub(super) fn rebuild_ring(&mut self) {
        self.ring = Ring::new(self.members.iter().map(|member| (&member.location, &*member.tokens)));
        self.placements.get_mut().clear();
    }

    /// The nodes of the ring, up or down.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = &Member> + Clone {
        self.members.iter().filter(|member| !member.has_left())
    }

    /// Each datacenter with its number of nodes, by name.
    pub(crate) fn datacenters(&self) -> Vec<(&str, usize)> {
        self.nodes().map(|member| &*member.location.datacenter).counts().into_iter().sorted().collect()
    }

    pub(crate) fn placement(&self, strategy: &Replication) -> Placement {
        if let Some((_, placement)) = self.placements.read().iter().find(|(known, _)| known == strategy) {
            return placement.clone();
        }
        let placement: Placement =
            (0..self.ring.range_count()).map(|range| self.ring.replicas(range, strategy)).collect();
        let mut cache = self.placements.write();
        cache.truncate(CACHED_PLACEMENTS);
        cache.insert(0, (strategy.clone(), placement.clone()));
        placement
    }

    pub(crate) fn replicas<'a>(
        &'a self,
        placement: &Placement,
        token: Token,
    ) -> impl Iterator<Item = &'a Member> + Clone {
        placement[self.ring.range_of(token)].iter().map(|id| &self.members[*id])
    }
}

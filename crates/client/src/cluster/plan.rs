//! Chooses a request's next node.

use std::sync::Arc;
use std::time::Instant;

use cassandra_protocol::{Consistency, Token};
use smallvec::SmallVec;

use super::{NodeId, Topology};
use crate::Keyspace;
use crate::policy::{Balancing, Distance, Locality};

/// What is particular to one request's way through the nodes.
#[derive(Default)]
pub(crate) struct Plan {
    /// Where to start among nodes that rank alike.
    pub(crate) rotation: usize,
    pub(crate) partition: Option<(Arc<str>, Token)>,
    /// The only node that will do.
    pub(crate) pinned: Option<NodeId>,
    pub(crate) tried: SmallVec<[NodeId; 2]>,
}

/// The best untried node of each sort, down to the first that can be sent to.
#[derive(Default)]
pub(crate) struct Choice {
    /// Has an open connection.
    pub(crate) ready: Option<NodeId>,
    /// Believed to be up, with no connection open or opening.
    pub(crate) wanted: Option<NodeId>,
    /// Whether a connection is opening to a node that is believed to be up.
    pub(crate) is_opening: bool,
    /// Down, and left alone for long enough.
    pub(crate) due: Option<NodeId>,
    /// Down.
    pub(crate) last_resort: Option<NodeId>,
}

impl Plan {
    pub(crate) fn choose(
        &self,
        topology: &Topology,
        balancing: &Balancing,
        keyspace: &Keyspace,
        consistency: Consistency,
        now: Instant,
        choice: &mut Choice,
    ) {
        let mut search = Search { plan: self, topology, balancing, keyspace, now, choice };
        if let Some(pinned) = self.pinned {
            search.among(topology.nodes.contains_key(pinned).then_some(pinned).as_slice());
            return;
        }
        let replicas = self.partition.as_ref().map_or(&[][..], |(keyspace, token)| topology.replicas(keyspace, *token));
        let replicas_at = |distance| -> SmallVec<[NodeId; 8]> {
            replicas.iter().copied().filter(|id| topology.nodes[*id].distance == distance).collect()
        };
        let near = [Distance::Rack, Distance::Local];
        let found = !replicas.is_empty() && near.iter().any(|distance| search.among(&replicas_at(*distance)))
            || near.iter().any(|distance| search.among(topology.at(*distance)));
        // A local node that only lacks a connection is worth waiting for.
        if !found && search.choice.wanted.is_none() && !search.choice.is_opening {
            search.among(&remote_nodes(topology, balancing, consistency));
        }
    }
}

struct Search<'a> {
    plan: &'a Plan,
    topology: &'a Topology,
    balancing: &'a Balancing,
    keyspace: &'a Keyspace,
    now: Instant,
    choice: &'a mut Choice,
}

impl Search<'_> {
    /// Looks through nodes that rank alike, slow ones last, and says whether one is ready.
    #[inline(always)]
    fn among(&mut self, equals: &[NodeId]) -> bool {
        match equals {
            [] => false,
            [only] => self.consider(*only),
            _ => self.in_rotation(equals),
        }
    }

    fn in_rotation(&mut self, equals: &[NodeId]) -> bool {
        let (before, after) = equals.split_at(self.plan.rotation % equals.len());
        let (nodes, now) = (&self.topology.nodes, self.now);
        let averages =
            equals.iter().filter(|id| nodes[**id].down.is_none()).filter_map(|id| nodes[*id].latency.average());
        let best = self.balancing.latency_aware.then(|| averages.reduce(f32::min)).flatten();
        let is_slow = |id: &&NodeId| best.is_some_and(|best| nodes[**id].latency.is_avoided(best, now));
        let rotated = after.iter().chain(before);
        rotated.clone().filter(|id| !is_slow(id)).chain(rotated.filter(is_slow)).any(|id| self.consider(*id))
    }

    fn consider(&mut self, id: NodeId) -> bool {
        if self.plan.tried.contains(&id) {
            return false;
        }
        let node = &self.topology.nodes[id];
        let pool = node.pool(self.keyspace);
        let choice = &mut *self.choice;
        match &node.down {
            Some(down) => {
                choice.last_resort.get_or_insert(id);
                if down.retry_at <= self.now {
                    choice.due.get_or_insert(id);
                }
            }
            None if pool.is_some_and(|pool| !pool.connections.is_empty()) => choice.ready = Some(id),
            None if pool.is_some_and(|pool| pool.is_opening) => choice.is_opening = true,
            None => _ = choice.wanted.get_or_insert(id),
        }
        choice.ready.is_some()
    }
}

/// The configured number of live nodes from each other datacenter, and the dead ones that stand before them.
fn remote_nodes(topology: &Topology, balancing: &Balancing, consistency: Consistency) -> Vec<NodeId> {
    let Locality::Datacenter { remote_nodes, remote_for_local_levels, .. } = balancing.locality else {
        return Vec::new();
    };
    if consistency.is_local() && !remote_for_local_levels {
        return Vec::new();
    }
    let mut live = foldhash::HashMap::<&str, usize>::default();
    let within_quota = |id: &NodeId| {
        let node = &topology.nodes[*id];
        let live = live.entry(&node.location.datacenter).or_default();
        let is_within = *live < remote_nodes;
        *live += usize::from(node.down.is_none());
        is_within
    };
    topology.at(Distance::Remote).iter().copied().filter(within_quota).collect()
}

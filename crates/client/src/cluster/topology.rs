use std::cell::OnceCell;
use std::sync::Arc;

use cassandra_protocol::Token;
use cassandra_protocol::ring::{Location, Replication, Ring};
use foldhash::HashMap;
use slotmap::SlotMap;

use super::discovery::Member;
use super::{Keyspaces, Node, NodeId};
use crate::policy::{Balancing, Distance, Latency};

/// A cluster's nodes, and which of them hold what.
#[derive(Default)]
pub(crate) struct Topology {
    pub(crate) nodes: SlotMap<NodeId, Node>,
    /// The node that the control connection last reached.
    pub(crate) control_node: Option<NodeId>,
    /// Where the first contact point that answered is.
    home: Option<Location>,
    /// The nodes at each distance but [`Distance::Ignored`].
    by_distance: [Vec<NodeId>; 3],
    ring: Ring,
    ring_nodes: Vec<NodeId>,
    /// Keyspaces with equal replication share one placement.
    keyspaces: HashMap<Arc<str>, usize>,
    placements: Vec<Placement>,
}

struct Placement {
    replication: Replication,
    /// The replicas of each token range. Most processes touch few keyspaces and few ranges, so both levels are lazy.
    ranges: OnceCell<Box<[Replicas]>>,
}

type Replicas = OnceCell<Box<[NodeId]>>;

impl Topology {
    /// Takes over a new list of members, and returns the nodes that are gone.
    pub(crate) fn update(&mut self, members: Vec<Member>, balancing: &Balancing) -> Vec<Node> {
        let permitted = |member: &&Member| {
            balancing.hosts.permits(|entry| member.listed_as.contains(entry))
                && balancing.datacenters.permits(|name| *name == member.row.location.datacenter)
        };
        let first = members.iter().find(permitted).map(|member| member.row.location.clone());
        self.home = self.home.take().or(first);
        let home = self.home.clone().unwrap_or_default();

        self.ring = Ring::new(members.iter().map(|member| (&member.row.location, member.row.tokens.as_slice())));
        self.ring_nodes.clear();
        self.by_distance.iter_mut().for_each(Vec::clear);
        for (position, member) in members.into_iter().enumerate() {
            let distance = balancing.distance(&member.row.location, |entry| member.listed_as.contains(entry), &home);
            let id = self.find_or_add(&member, position == 0);
            let node = &mut self.nodes[id];
            node.distance = if member.is_reachable { distance } else { Distance::Ignored };
            node.location = member.row.location;
            self.ring_nodes.push(id);
            if let Some(equals) = self.by_distance.get_mut(node.distance as usize) {
                equals.push(id);
            }
        }
        // The first few stand in for the local ones, and must stay the same when the control connection moves.
        self.by_distance[Distance::Remote as usize].sort_unstable();
        self.control_node = self.ring_nodes.first().copied();
        self.placements.iter_mut().for_each(|placement| drop(placement.ranges.take()));

        let gone: Vec<_> = self.nodes.keys().filter(|id| !self.ring_nodes.contains(id)).collect();
        gone.into_iter().filter_map(|id| self.nodes.remove(id)).collect()
    }

    fn find_or_add(&mut self, member: &Member, was_reached: bool) -> NodeId {
        // A node that was reached by a contact point keeps that address for as long as it advertises the same one.
        let is_same = |node: &Node| {
            node.host_id == member.row.host_id
                && (node.endpoint.address == member.endpoint.address
                    || !was_reached
                        && node.advertised == member.row.advertised
                        && node.down.is_none()
                        && node.distance != Distance::Ignored)
        };
        let known = self.nodes.iter().find(|(_, node)| is_same(node)).map(|(id, _)| id);
        known.unwrap_or_else(|| {
            self.nodes.insert(Node {
                host_id: member.row.host_id,
                endpoint: member.endpoint.clone(),
                advertised: member.row.advertised,
                location: Location::default(),
                distance: Distance::Ignored,
                pools: Vec::new(),
                down: None,
                failed_at: None,
                latency: Latency::default(),
            })
        })
    }

    pub(crate) fn set_keyspaces(&mut self, keyspaces: Keyspaces) {
        self.keyspaces.clear();
        self.placements.clear();
        let mut shared = HashMap::default();
        for (name, replication) in keyspaces {
            let index = *shared.entry(replication).or_insert_with_key(|replication| {
                self.placements.push(Placement { replication: replication.clone(), ranges: OnceCell::new() });
                self.placements.len() - 1
            });
            self.keyspaces.insert(name, index);
        }
    }

    pub(crate) fn at(&self, distance: Distance) -> &[NodeId] {
        self.by_distance.get(distance as usize).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn ring(&self) -> &Ring {
        &self.ring
    }

    /// Empty if the keyspace or the partitioner is not known.
    pub(crate) fn replicas(&self, keyspace: &str, token: Token) -> &[NodeId] {
        let Some(placement) = self.keyspaces.get(keyspace).map(|index| &self.placements[*index]) else { return &[] };
        let ranges = placement.ranges.get_or_init(|| vec![OnceCell::new(); self.ring.range_count()].into());
        let range = self.ring.range_of(token);
        let place = || self.ring.replicas(range, &placement.replication).iter().map(|n| self.ring_nodes[*n]).collect();
        ranges.get(range).map_or(&[], |replicas| replicas.get_or_init(place))
    }
}

#[cfg(test)]
mod tests {
    use std::net::SocketAddr;

    use super::super::system::NodeRow;
    use super::*;
    use crate::policy::Locality;

    fn member(number: u8) -> Member {
        let address = SocketAddr::from(([127, 0, 0, number], 9042));
        let location = Location { datacenter: "east".into(), rack: "a".into() };
        let row = NodeRow {
            host_id: Some([number; 16]),
            advertised: Some(address),
            location,
            tokens: Vec::new(),
            has_tokens: true,
        };
        Member { row, endpoint: address.into(), listed_as: Vec::new(), is_reachable: true }
    }

    #[test]
    fn remote_nodes_keep_their_order_whichever_node_lists_them() {
        let locality = Locality::Datacenter {
            name: Some("west".into()),
            rack: None,
            remote_nodes: 2,
            remote_for_local_levels: true,
        };
        let (mut topology, balancing) = (Topology::default(), Balancing { locality, ..Balancing::default() });
        topology.update([1, 2, 3].map(member).into(), &balancing);
        let before = topology.at(Distance::Remote).to_vec();

        topology.update([3, 1, 2].map(member).into(), &balancing);

        assert_eq!((topology.at(Distance::Remote), before.len()), (&before[..], 3));
    }
}

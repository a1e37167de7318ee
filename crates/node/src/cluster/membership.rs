//! Nodes fail and recover, join and leave. Each change waits for the requests that are running, and is then
//! complete before the next begins.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use cassandra_protocol::Token;
use cassandra_protocol::response::{Event, StatusChange, TopologyChange};
use itertools::Itertools;

use super::{Cluster, Condition, Member, NodeId, NodeSpec, Topology, hints, layout};
use crate::error::{Result, bail, ensure};
use crate::schema::Schema;
use crate::storage::Mutation;

impl Cluster {
    /// Changes the condition of some nodes. The others notice at once: they tell their clients, and hand over hints.
    pub(crate) fn change_condition(&self, nodes: &[NodeId], change: impl Fn(&mut Condition)) -> Result<()> {
        let mut topology = self.topology.write();
        let now = self.clock.millis();
        for id in nodes {
            let member = &mut topology.members[*id];
            let was_stopped = member.condition.is_stopped;
            change(&mut member.condition);
            if was_stopped && !member.condition.is_stopped {
                member.started_at = now;
                member.prepared.clear();
            }
        }
        for observer in topology.nodes().map(|member| member.id).collect_vec() {
            let own = &topology.members[observer];
            let mut lost = BTreeMap::new();
            for peer in topology.nodes().filter(|peer| peer.id != observer && !own.condition.is_stopped) {
                let (since, is_up) = (own.lost.get(&peer.id), own.sees(peer));
                if since.is_some() == is_up {
                    let status = if is_up { StatusChange::Up } else { StatusChange::Down };
                    self.announce(Some(observer), Event::Status(status, peer.address));
                }
                lost.extend((!is_up).then(|| (peer.id, since.copied().unwrap_or(now))));
            }
            topology.members[observer].lost = lost;
        }
        hints::deliver(&topology, &self.schema(), now / 1000)
    }

    /// Gives a stopped node another address, which makes it one node gone and, with [`Cluster::announce_joined`], one new.
    pub(crate) fn readdress(&self, node: NodeId, address: SocketAddr) {
        let old = std::mem::replace(&mut self.topology.write().members[node].address, address);
        self.announce(None, Event::Topology(TopologyChange::Removed, old));
    }

    /// Adds a node, which takes over its ranges with their data.
    pub(crate) fn join(&self, spec: NodeSpec) -> Result<NodeId> {
        let mut topology = self.topology.write();
        ensure_healthy(&topology)?;
        let (id, schema) = (topology.members.len(), self.schema());
        // Nodes are numbered afresh when a data directory is opened, so this number's tokens may be taken.
        let is_free = |tokens: &Vec<Token>| topology.nodes().all(|member| member.tokens != *tokens);
        let tokens = (id..).map(layout::joining_tokens).find(is_free).unwrap_or_default();
        let member = Member::new(id, NodeSpec { tokens, ..spec }, self.directory.as_ref(), self.clock.millis());
        for keyspace in schema.user_keyspaces() {
            member.replica.migrate(None, Some(keyspace))?;
        }
        move_data(self, &mut topology, &schema, |members| members.push(member))?;
        Ok(id)
    }

    /// For a new node or address, once it accepts clients.
    pub(crate) fn announce_joined(&self, node: NodeId) {
        let address = self.topology().members[node].address;
        self.announce(None, Event::Topology(TopologyChange::New, address));
        self.announce(None, Event::Status(StatusChange::Up, address));
    }

    /// Takes a node out of the ring, once it has handed its data on.
    pub(crate) fn leave(&self, node: NodeId) -> Result<()> {
        let mut topology = self.topology.write();
        ensure_healthy(&topology)?;
        ensure!(topology.nodes().count() > 1, "The last node cannot leave");
        move_data(self, &mut topology, &self.schema(), |members| {
            members[node].tokens.clear();
            members[node].condition.is_stopped = true;
        })?;
        self.announce(None, Event::Topology(TopologyChange::Removed, topology.members[node].address));
        Ok(())
    }
}

/// A range must come from the very replica that gives it up, or a quorum could lose a write. It follows, too, that
/// no hint is waiting when ranges move.
fn ensure_healthy(topology: &Topology) -> Result<()> {
    let mut pairs = itertools::iproduct!(topology.nodes(), topology.nodes());
    if let Some((from, to)) = pairs.find(|(from, to)| from.round_trip(to).is_none()) {
        bail!("Data cannot move while {} does not answer {}", to.address, from.address);
    }
    Ok(())
}

/// Changes the ring, sends each partition to its new replicas, and removes it from those that no longer hold it.
fn move_data(
    cluster: &Cluster,
    topology: &mut Topology,
    schema: &Schema,
    change: impl FnOnce(&mut Vec<Member>),
) -> Result<()> {
    let old_ring = topology.ring.clone();
    let old_placements = schema.user_keyspaces().map(|keyspace| topology.placement(&keyspace.strategy)).collect_vec();
    change(&mut topology.members);
    topology.rebuild_ring();
    for (keyspace, old_placement) in schema.user_keyspaces().zip(old_placements) {
        let new_placement = topology.placement(&keyspace.strategy);
        let before = |token: Token| &old_placement[old_ring.range_of(token)];
        let after = |token: Token| &new_placement[topology.ring.range_of(token)];
        for (table, source) in itertools::iproduct!(keyspace.tables.values(), &topology.members) {
            for (key, update) in source.replica.partitions(table.id)? {
                let (old, new) = (before(key.token), after(key.token));
                for target in new.iter().filter(|id| old.contains(&source.id) && !old.contains(id)) {
                    let mutation = Mutation { table: table.id, key: key.clone(), update: update.clone() };
                    topology.members[*target].replica.apply(mutation)?;
                }
            }
        }
    }
    // Only now that the data is where the new ring looks for it may a restart find that ring, and the old copies go.
    cluster.save_ring(topology)?;
    for ((keyspace, table), member) in itertools::iproduct!(schema.user_tables().collect_vec(), &topology.members) {
        let placement = topology.placement(&keyspace.strategy);
        member.replica.retain(table.id, |key| placement[topology.ring.range_of(key.token)].contains(&member.id))?;
    }
    Ok(())
}

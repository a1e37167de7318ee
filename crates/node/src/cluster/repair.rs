//! Makes replicas agree, by the same merge that applies a write.

use std::collections::BTreeSet;

use cassandra_protocol::ring::Replication;
use itertools::Itertools;
use uuid::Uuid;

use super::{Member, Topology};
use crate::error::{Result, bail};
use crate::storage::{Mutation, Partition, PartitionKey, Slice};

/// What several replicas hold of some slices of a partition.
pub(crate) struct Versions<'a> {
    pub merged: Mutation,
    /// The replicas that lack some of it.
    pub stale: Vec<&'a Member>,
}

impl<'a> Versions<'a> {
    pub(crate) fn of(replicas: &[&'a Member], table: Uuid, key: &PartitionKey, slices: &[Slice]) -> Result<Self> {
        let version = |member: &&Member| member.replica.partition(table, key, slices);
        let versions = replicas.iter().map(version).collect::<Result<Vec<Partition>>>()?;
        let mut update = Partition::default();
        versions.iter().for_each(|version| update.merge(version.clone()));
        // Equal range deletions can be cut into different steps, so equality alone would find too many stale.
        let is_stale = |version: &Partition| {
            let mut mended = version.clone();
            mended.merge(update.clone());
            mended != *version
        };
        let stale = replicas.iter().zip(&versions).filter(|(_, version)| is_stale(version));
        let stale = stale.map(|(member, _)| *member).collect();
        Ok(Versions { merged: Mutation { table, key: key.clone(), update }, stale })
    }

    pub(crate) fn mend(&self) -> Result<()> {
        self.stale.iter().try_for_each(|member| member.replica.apply(self.merged.clone()))
    }
}

/// Anti-entropy repair of a table's ranges that `node` holds. Returns how many partitions were out of sync.
pub(crate) fn repair(topology: &Topology, node: &Member, strategy: &Replication, table: Uuid) -> Result<usize> {
    let placement = topology.placement(strategy);
    let neighbours = placement.iter().filter(|replicas| replicas.contains(&node.id)).flatten().unique();
    let mut keys = BTreeSet::new();
    for neighbour in neighbours.map(|id| &topology.members[*id]) {
        if node.round_trip(neighbour).is_none() {
            bail!("Endpoint not alive: /{}", neighbour.address);
        }
        keys.extend(neighbour.replica.partitions(table)?.into_iter().map(|(key, _)| key));
    }
    let mut out_of_sync = 0;
    for key in keys {
        let replicas = topology.replicas(&placement, key.token).collect_vec();
        if replicas.iter().any(|replica| replica.id == node.id) {
            let versions = Versions::of(&replicas, table, &key, &[Slice::all()])?;
            versions.mend()?;
            out_of_sync += usize::from(!versions.stale.is_empty());
        }
    }
    Ok(out_of_sync)
}

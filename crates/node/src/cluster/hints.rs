//! Hinted handoff: a coordinator keeps the writes that a replica missed, and hands them over when it is back.

use std::collections::BTreeMap;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::{NodeId, Topology};
use crate::error::Result;
use crate::schema::Schema;
use crate::storage::Mutation;

/// The hints that one node holds for others.
#[derive(Debug, Default)]
pub(crate) struct Hints(Mutex<BTreeMap<NodeId, Vec<Hint>>>);

#[derive(Clone, Debug)]
pub(crate) struct Hint {
    pub mutation: Mutation,
    /// When it was made, in seconds.
    pub at: i64,
}

impl Hints {
    pub(crate) fn store(&self, target: NodeId, hint: Hint) -> Result<()> {
        self.0.lock().entry(target).or_default().push(hint);
        Ok(())
    }

    /// Shows `deliver` the hints for a node, and forgets them once it has taken them all.
    pub(crate) fn hand_over(&self, target: NodeId, deliver: impl FnMut(&Hint) -> Result<()>) -> Result<()> {
        let mut hints = self.0.lock();
        hints.get(&target).into_iter().flatten().try_for_each(deliver)?;
        hints.remove(&target);
        Ok(())
    }

    pub(crate) fn retain(&self, keep: impl Fn(&Hint) -> bool) -> Result<()> {
        self.0.lock().values_mut().for_each(|hints| hints.retain(&keep));
        Ok(())
    }

    pub(crate) fn count(&self) -> usize {
        self.0.lock().values().map(Vec::len).sum()
    }
}

/// Delivers every hint whose holder reaches its target. `now` is in seconds.
pub(super) fn deliver(topology: &Topology, schema: &Schema, now: i64) -> Result<()> {
    let tables: HashMap<_, _> = schema.user_tables().map(|(_, table)| (table.id, table)).collect();
    let holders = topology.nodes().filter(|holder| !holder.condition.is_stopped && !holder.condition.is_paused);
    for (holder, target) in itertools::iproduct!(holders, topology.nodes()) {
        if holder.round_trip(target).is_none() {
            continue;
        }
        holder.hints.hand_over(target.id, |Hint { mutation, at }| match tables.get(&mutation.table) {
            // An older one could bring back what a tombstone, since purged, had deleted.
            Some(table) if now < at + i64::from(table.int_option("gc_grace_seconds")) => {
                target.replica.apply(mutation.clone())
            }
            _ => Ok(()),
        })?;
    }
    Ok(())
}

//! Hinted handoff: a coordinator keeps the writes that a replica missed, and hands them over when it is back.

use std::collections::BTreeMap;

use foldhash::HashMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{Member, NodeId, Topology};
use crate::error::Result;
use crate::schema::Schema;
use crate::storage::{DataDirectory, Mutation};

/// The hints that one node holds for others.
#[derive(Debug)]
pub(crate) struct Hints {
    /// Each with its number in the data directory.
    queues: Mutex<BTreeMap<NodeId, Vec<(u64, Hint)>>>,
    directory: Option<DataDirectory>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Hint {
    pub mutation: Mutation,
    /// When it was made, in seconds.
    pub at: i64,
}

impl Hints {
    pub(super) fn new(directory: Option<&DataDirectory>) -> Hints {
        Hints { queues: Mutex::default(), directory: directory.cloned() }
    }

    pub(crate) fn store(&self, target: &Member, hint: Hint) -> Result<()> {
        let saved = self.directory.as_ref().map(|directory| directory.save_hint(&(target.tokens[0].0, &hint)));
        let number = saved.transpose()?.unwrap_or_default();
        self.queues.lock().entry(target.id).or_default().push((number, hint));
        Ok(())
    }

    /// Shows `deliver` the hints for a node, and forgets them once it has taken them all.
    pub(crate) fn hand_over(&self, target: NodeId, mut deliver: impl FnMut(&Hint) -> Result<()>) -> Result<()> {
        let mut queues = self.queues.lock();
        queues.get(&target).into_iter().flatten().try_for_each(|(_, hint)| deliver(hint))?;
        self.forget(queues.remove(&target).into_iter().flatten())
    }

    pub(crate) fn retain(&self, keep: impl Fn(&Hint) -> bool) -> Result<()> {
        self.queues.lock().values_mut().try_for_each(|queue| self.forget(queue.extract_if(.., |(_, hint)| !keep(hint))))
    }

    fn forget(&self, mut hints: impl Iterator<Item = (u64, Hint)>) -> Result<()> {
        hints.try_for_each(|(number, _)| self.directory.iter().try_for_each(|directory| directory.remove_hint(number)))
    }

    pub(crate) fn count(&self) -> usize {
        self.queues.lock().values().map(Vec::len).sum()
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

/// All nodes are up at a start, so the hints in a data directory are handed over at once, and by any of them.
pub(super) fn recover(directory: &DataDirectory, topology: &Topology, schema: &Schema, now: i64) -> Result<()> {
    let holder = &topology.members[0].hints;
    for (number, (token, hint)) in directory.hints::<(i64, Hint)>()? {
        match topology.nodes().find(|member| member.tokens[0].0 == token) {
            Some(target) => holder.queues.lock().entry(target.id).or_default().push((number, hint)),
            None => directory.remove_hint(number)?,
        }
    }
    deliver(topology, schema, now)
}

//! Writes: to every replica that can be reached, with hints for the rest.

use std::collections::BTreeMap;

use cassandra_protocol::Consistency;
use cassandra_protocol::response::WriteType;
use cassandra_protocol::ring::Replication;
use itertools::Itertools;

use super::Coordinator;
use super::quota::Quota;
use super::read::fetch_row;
use crate::cluster::{Hint, Member};
use crate::error::Result;
use crate::schema::{ColumnId, Table};
use crate::storage::{Cell, Clustering, Mutation, Row};
use crate::value;

/// A change to a counter, which becomes a cell only once the counter's value is known.
#[derive(Debug)]
pub(crate) struct Increment {
    /// Absent for a static column.
    pub row: Option<Clustering>,
    pub column: ColumnId,
    pub by: i64,
    pub timestamp: i64,
}

impl Coordinator<'_> {
    /// A write that times out stays on the replicas that it reached.
    pub(crate) fn write(
        &self,
        table: &Table,
        mut mutation: Mutation,
        increments: Vec<Increment>,
        write_type: WriteType,
    ) -> Result<()> {
        if increments.is_empty() && self.suffices_alone(table) {
            return self.local.replica.apply(mutation);
        }
        let (quota, placement) = self.route(table)?;
        let replicas = self.topology.replicas(&placement, mutation.key.token);
        quota.ensure_available(replicas.clone())?;
        let reached = replicas.clone().filter(|replica| self.local.round_trip(replica).is_some());
        let count = reached.clone().count();

        // A counter is updated by one of its replicas, or not at all.
        if increments.is_empty() || count > 0 {
            let _lock = (!increments.is_empty()).then(|| self.cluster.lock(&mutation.key));
            add_counts(table, &mut mutation, increments, replicas.clone())?;
            let mut is_hinted = false;
            for missed in replicas.clone().filter(|replica| self.local.round_trip(replica).is_none()) {
                is_hinted |= self.hint(missed, &mutation)?;
            }
            for (replica, mutation) in reached.zip(std::iter::repeat_n(mutation, count)) {
                replica.replica.apply(mutation)?;
            }
            if is_hinted && self.consistency == Consistency::Any {
                return Ok(());
            }
        }
        self.await_write(quota, replicas, write_type)
    }

    /// Waits as Cassandra does for the batch log, which goes to a peer in the datacenter if any is up. No log is kept:
    /// a coordinator here cannot fail between two writes of a request.
    pub(crate) fn log_batch(&self) -> Result<()> {
        let own = self.local;
        let is_peer = |member: &&Member| {
            member.id != own.id && member.location.datacenter == own.location.datacenter && own.sees(member)
        };
        let peers = self.topology.nodes().filter(is_peer).collect_vec();
        let quota = Quota { consistency: Consistency::One, strategy: &Replication::Simple(1), coordinator: own };
        if peers.is_empty() { Ok(()) } else { self.await_write(quota, peers.into_iter(), WriteType::BatchLog) }
    }

    /// Keeps a write for a replica, unless that has been down for longer than the hint window.
    fn hint(&self, target: &Member, mutation: &Mutation) -> Result<bool> {
        let now = self.cluster.clock.millis();
        let down_for = self.local.lost.get(&target.id).map_or(0, |since| (now - since).max(0));
        let is_wanted = (down_for as u128) < self.cluster.hint_window.as_millis();
        if is_wanted {
            self.local.hints.store(target, Hint { mutation: mutation.clone(), at: now / 1000 })?;
        }
        Ok(is_wanted)
    }
}

/// Turns increments into cells. Cassandra loses no increment because each replica counts in a shard of its own. Here a
/// counter is one cell, and none is lost because its latest value is taken from all replicas, reachable or not.
fn add_counts<'m>(
    table: &Table,
    mutation: &mut Mutation,
    increments: Vec<Increment>,
    replicas: impl Iterator<Item = &'m Member> + Clone,
) -> Result<()> {
    for (increment, by) in summed(increments) {
        let mut latest = Row::default();
        for member in replicas.clone() {
            let holder =
                fetch_row(|command| member.replica.read(command), table, &mutation.key, increment.row.as_ref())?;
            holder
                .iter()
                .filter_map(|row| row.cell(increment.column))
                .for_each(|cell| latest.put(increment.column, cell.clone()));
        }
        let (count, timestamp) = match latest.cell(increment.column) {
            // A counter that was deleted stays deleted.
            Some(Cell { value: None, .. }) => continue,
            Some(Cell { value: Some(count), timestamp, .. }) => (value::integer(count), timestamp.saturating_add(1)),
            None => (0, i64::MIN),
        };
        let value = Some(value::bigint(count.wrapping_add(by)));
        let mut row = Row::new(increment.row.as_ref().map_or(&[], |row| &row.values));
        row.put(increment.column, Cell { timestamp: timestamp.max(increment.timestamp), value, ttl: 0, at: 0 });
        match increment.row {
            Some(clustering) => mutation.update.merge_row(clustering.key, row),
            None => mutation.update.merge_statics(row),
        }
    }
    Ok(())
}

/// One increment for each counter, with the total to add to it.
fn summed(increments: Vec<Increment>) -> impl Iterator<Item = (Increment, i64)> {
    let mut totals = BTreeMap::new();
    for increment in increments {
        let (counter, by) = ((increment.row.as_ref().map(|row| row.key.clone()), increment.column), increment.by);
        let (_, total) = totals.entry(counter).or_insert((increment, 0_i64));
        *total = total.wrapping_add(by);
    }
    totals.into_values()
}

//! Carries reads and writes to the replicas that a consistency level asks for. The ring has one node.

use cassandra_protocol::Consistency;
use cassandra_protocol::ring::Replication;
use parking_lot::{Mutex, MutexGuard};

use crate::error::{ErrorKind, Result, ServerError};
use crate::replica::Replica;
use crate::schema::{ColumnId, Keyspace};
use crate::storage::{Cell, Chunk, Clustering, Entry, Mutation, PartitionKey, Position, ReadCommand, Row, Slice};
use crate::value;

/// The most rows that a replica is asked for at a time, which bounds how long it keeps writers waiting.
const MAX_CHUNK: usize = 4096;

const LOCKS: usize = 64;

#[derive(Debug)]
pub(crate) struct Coordinator {
    pub replica: Replica,
    datacenter: String,
    /// Shared among partitions by token.
    locks: [Mutex<()>; LOCKS],
}

/// A change to a counter, which becomes a cell only once the counter's value is known.
#[derive(Debug)]
pub(crate) struct Increment {
    /// Absent for a static column.
    pub row: Option<Clustering>,
    pub column: ColumnId,
    pub by: i64,
    pub timestamp: i64,
}

/// What a reader wants after the row that it was just given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Next {
    Row,
    Partition,
    Nothing,
}

impl Coordinator {
    pub(crate) fn new(datacenter: &str) -> Coordinator {
        Coordinator {
            replica: Replica::default(),
            datacenter: datacenter.to_owned(),
            locks: [const { Mutex::new(()) }; LOCKS],
        }
    }

    /// Refuses a request for which too few replicas are up.
    pub(crate) fn ensure_available(&self, keyspace: &Keyspace, consistency: Consistency) -> Result<()> {
        use Consistency::*;
        let factor = match &keyspace.strategy {
            Replication::Simple(factor) => *factor,
            Replication::NetworkTopology(factors) => factors.get(&self.datacenter).copied().unwrap_or(0),
            Replication::Other => return Ok(()),
        } as i32;
        let (consistency, required) = match consistency {
            Any => return Ok(()),
            One | LocalOne => (consistency, 1),
            Two => (Two, 2),
            Three => (Three, 3),
            All => (All, factor),
            Quorum | LocalQuorum | EachQuorum => (consistency, factor / 2 + 1),
            Serial => (Quorum, factor / 2 + 1),
            LocalSerial => (LocalQuorum, factor / 2 + 1),
        };
        let alive = factor.min(1);
        if alive >= required {
            return Ok(());
        }
        let mut message = format!("Cannot achieve consistency level {consistency}");
        if consistency == EachQuorum && matches!(keyspace.strategy, Replication::NetworkTopology(_)) {
            message = format!("{message} in DC {}", self.datacenter);
        }
        Err(ServerError::new(ErrorKind::Unavailable { consistency, required, alive }, message))
    }

    /// Keeps other conditional writes and counter updates off a partition. Nobody may hold two of these.
    pub(crate) fn lock(&self, key: &PartitionKey) -> MutexGuard<'_, ()> {
        self.locks[key.token.0 as usize % LOCKS].lock()
    }

    pub(crate) fn read(&self, command: &ReadCommand) -> Result<Chunk> {
        self.replica.read(command)
    }

    /// A partition's static columns and one of its rows, live or not.
    pub(crate) fn read_row(&self, table: uuid::Uuid, key: &PartitionKey, row: Option<&Clustering>) -> Result<Entry> {
        let slices = row.iter().map(|row| Slice::starting_with(&row.key)).collect();
        let fragment = self.read(&ReadCommand::of_partition(table, key, slices))?.fragments.pop();
        let (statics, row) = fragment.map_or((None, None), |mut fragment| (fragment.statics, fragment.rows.pop()));
        Ok(Entry { key: key.clone(), statics, row })
    }

    pub(crate) fn write(&self, mut mutation: Mutation, increments: Vec<Increment>) -> Result<()> {
        let _lock = (!increments.is_empty()).then(|| self.lock(&mutation.key));
        for (increment, by) in summed(increments) {
            let current = self.read_row(mutation.table, &mutation.key, increment.row.as_ref())?;
            let holder = if increment.row.is_some() { current.row.map(|(_, row)| row) } else { current.statics };
            let (count, timestamp) = match holder.as_ref().and_then(|row| row.cell(increment.column)) {
                // A counter that was deleted stays deleted.
                Some(Cell { value: None, .. }) => continue,
                Some(Cell { value: Some(count), timestamp, .. }) => {
                    (value::integer(count), timestamp.saturating_add(1))
                }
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
        self.replica.apply(mutation)
    }
}

/// One increment for each counter, with the total to add to it.
fn summed(increments: Vec<Increment>) -> impl Iterator<Item = (Increment, i64)> {
    let mut totals = std::collections::BTreeMap::new();
    for increment in increments {
        let (counter, by) = ((increment.row.as_ref().map(|row| row.key.clone()), increment.column), increment.by);
        let (_, total) = totals.entry(counter).or_insert((increment, 0_i64));
        *total = total.wrapping_add(by);
    }
    totals.into_values()
}

/// Shows a reader the live rows of a command, fetching more for as long as it wants them. A partition with live
/// static columns and no live row is shown once, without a row. The command's limit is only the first chunk's size.
///
/// Tells whether the reader would take more.
pub(crate) fn scan(
    fetch: &dyn Fn(&ReadCommand) -> Result<Chunk>,
    mut command: ReadCommand,
    now: i64,
    reader: &mut dyn FnMut(Entry) -> Result<Next>,
) -> Result<bool> {
    let first_limit = command.limit.clamp(1, MAX_CHUNK);
    command.limit = first_limit;
    let mut last_with_rows = command.after.as_ref().map(|after| after.key.clone());
    loop {
        let Chunk { fragments, mut cut_at } = fetch(&command)?;
        command.limit = (command.limit * 2).min(MAX_CHUNK);
        for fragment in fragments {
            let is_cut = cut_at.as_ref().is_some_and(|cut| cut.key == fragment.key && cut.row.is_some());
            let entry = |row| Entry { key: fragment.key.clone(), statics: fragment.statics.clone(), row };
            let mut has_rows = last_with_rows.as_ref() == Some(&fragment.key);
            let mut next = Next::Row;
            for row in fragment.rows.into_iter().filter(|(_, row)| row.is_live(now)) {
                has_rows = true;
                next = reader(entry(Some(row)))?;
                if next != Next::Row {
                    break;
                }
            }
            if !has_rows && !is_cut && fragment.statics.as_ref().is_some_and(|statics| statics.is_live(now)) {
                next = reader(entry(None))?;
            }
            match next {
                Next::Nothing => return Ok(false),
                Next::Partition if is_cut => {
                    cut_at = Some(Position { key: fragment.key, row: None });
                    command.limit = first_limit;
                }
                _ => last_with_rows = has_rows.then_some(fragment.key),
            }
        }
        match cut_at {
            Some(position) => command.after = Some(position),
            None => return Ok(true),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell as Counter;

    use cassandra_protocol::Token;

    use super::*;
    use crate::storage::{Partition, Partitions, TableStore};

    /// How many rows leave the store for a page of ten that starts in the middle of it.
    fn rows_fetched(partitions: i32, rows: i32, reversed: bool, next: Next) -> usize {
        let mut store = TableStore::new(crate::system::initial_schema().table("system", "peers").unwrap().clone());
        let key = |number| PartitionKey::new(&[value::int(number)]);
        for (partition, position) in itertools::iproduct!(0..partitions, 0..rows) {
            let (mut row, mut update) = (Row::default(), Partition::default());
            row.mark(Cell { timestamp: 0, value: Some(value::int(0)), ttl: 0, at: 0 });
            update.merge_row(value::int(position), row);
            store.apply(key(partition), update);
        }
        let fetched = Counter::new(0);
        let fetch = |command: &ReadCommand| {
            let chunk = store.read(command);
            fetched.update(|count| count + chunk.fragments.iter().map(|fragment| fragment.rows.len()).sum::<usize>());
            Ok(chunk)
        };
        let command = ReadCommand {
            table: uuid::Uuid::nil(),
            partitions: Partitions::Range(Token::MIN..=Token(i64::MAX), None),
            slices: vec![Slice::all()],
            reversed,
            after: Some(Position { key: key(0), row: Some(value::int(rows / 2)) }),
            limit: if next == Next::Row { 10 } else { 1 },
        };
        let mut seen = 0;
        let mut reader = |_| {
            seen += 1;
            Ok(if seen < 10 { next } else { Next::Nothing })
        };
        assert!(!scan(&fetch, command, 0, &mut reader).unwrap());
        fetched.get()
    }

    #[test]
    fn a_page_fetches_few_rows_however_large_the_table_or_partition() {
        assert!(rows_fetched(10_000, 1, false, Next::Row) <= 30);
        assert!(rows_fetched(1, 10_000, false, Next::Row) <= 30);
        assert!(rows_fetched(1, 10_000, true, Next::Row) <= 30);
        assert!(rows_fetched(100, 100, false, Next::Partition) <= 30);
    }
}

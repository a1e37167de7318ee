//! Turns chunks of rows, live or not, into a stream of live ones.

use crate::error::Result;
use crate::storage::{Chunk, Entry, Position, ReadCommand};

/// The most rows that a replica is asked for at a time, which bounds how long it keeps writers waiting.
const MAX_CHUNK: usize = 4096;

/// What a reader wants after the row that it was just given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Next {
    Row,
    Partition,
    Nothing,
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
    use crate::storage::{Cell, Partition, PartitionKey, Partitions, Row, Slice, TableStore};
    use crate::value;

    /// How many rows leave the store for a page of ten that starts in the middle of it.
    fn rows_fetched(partitions: i32, rows: i32, reversed: bool, next: Next) -> usize {
        let mut store = TableStore::new(crate::system::initial_schema().table("system", "peers").unwrap().clone());
        let key = |number| PartitionKey::new(&[value::int(number)]);
        for (partition, position) in itertools::iproduct!(0..partitions, 0..rows) {
            let (mut row, mut update) = (Row::default(), Partition::default());
            row.mark(Cell { timestamp: 0, value: Some(value::int(0)), ttl: 0, at: 0 });
            update.merge_row(value::int(position), row);
            store.apply(key(partition), update).unwrap();
        }
        let fetched = Counter::new(0);
        let fetch = |command: &ReadCommand| {
            let chunk = store.read(command)?;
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

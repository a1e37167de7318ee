//! What a coordinator asks of a replica, and what it is given.

use std::ops::RangeInclusive;
use std::sync::Arc;

use cassandra_protocol::Token;
use uuid::Uuid;

use super::{Deletion, Partition, PartitionKey, Row, Slice};
use crate::value::sort_key::SortKey;

/// Asks for rows in the order of the ring and then of their clustering, whether they are live or not.
#[derive(Clone, Debug)]
pub(crate) struct ReadCommand {
    pub table: Uuid,
    pub partitions: Partitions,
    /// In order and without overlap.
    pub slices: Vec<Slice>,
    pub reversed: bool,
    pub after: Option<Position>,
    /// The most rows to return. A partition without any counts as one.
    pub limit: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Partitions {
    One(PartitionKey),
    /// With an index's name and a term, partitions that never held the term are left out.
    Range(RangeInclusive<Token>, Option<(String, SortKey)>),
}

/// How far a read has come.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Position {
    pub key: PartitionKey,
    /// The last row read, unless the partition is done.
    pub row: Option<SortKey>,
}

/// The answer to a [`ReadCommand`].
#[derive(Debug, Default, Hash)]
pub(crate) struct Chunk {
    pub fragments: Vec<Fragment>,
    /// Where the limit cut the answer off.
    pub cut_at: Option<Position>,
}

/// Some rows of one partition.
#[derive(Debug, Hash)]
pub(crate) struct Fragment {
    pub key: PartitionKey,
    /// The rows are already clear of what these hide. They are here so that a replica that lacks one is found out.
    pub deletion: Option<Deletion>,
    pub range_deletions: Vec<(Slice, Deletion)>,
    pub statics: Option<Arc<Row>>,
    pub rows: Vec<(SortKey, Arc<Row>)>,
}

impl ReadCommand {
    pub(crate) fn of_partition(table: Uuid, key: &PartitionKey, slices: Vec<Slice>) -> ReadCommand {
        ReadCommand { table, partitions: Partitions::One(key.clone()), slices, reversed: false, after: None, limit: 1 }
    }

    /// Takes rows from some partitions, which are in order, up to the limit.
    pub(super) fn answer<'a>(&self, partitions: impl Iterator<Item = (&'a PartitionKey, &'a Partition)>) -> Chunk {
        let mut chunk = Chunk::default();
        let mut room = self.limit;
        for (key, partition) in partitions {
            if room == 0 {
                chunk.cut_at = chunk.fragments.last().map(|last| Position { key: last.key.clone(), row: None });
                break;
            }
            let Some(after) = self.progress_in(key) else { continue };
            let mut all = partition.rows(&self.slices, self.reversed, after);
            let rows: Vec<_> = all.by_ref().take(room).map(|(position, row)| (position.clone(), row.clone())).collect();
            room -= rows.len().max(1);
            if all.next().is_some() {
                chunk.cut_at =
                    Some(Position { key: key.clone(), row: rows.last().map(|(position, _)| position.clone()) });
            }
            let last = chunk.cut_at.as_ref().and_then(|cut| cut.row.as_deref());
            chunk.fragments.push(Fragment {
                key: key.clone(),
                deletion: partition.deletion(),
                range_deletions: partition.range_deletions(self.slices_between(after, last)),
                statics: partition.statics().cloned(),
                rows,
            });
            if chunk.cut_at.is_some() {
                break;
            }
        }
        chunk
    }

    /// The last row read of a partition, if any was; nothing if the partition is done.
    pub(super) fn progress_in(&self, key: &PartitionKey) -> Option<Option<&[u8]>> {
        match self.after.as_ref().filter(|after| after.key == *key) {
            Some(after) => after.row.as_deref().map(Some),
            None => Some(None),
        }
    }

    /// As much of the slices as lies between two rows, which are in reading order. An absent one sets no limit.
    fn slices_between<'a>(&'a self, first: Option<&'a [u8]>, last: Option<&'a [u8]>) -> impl Iterator<Item = Slice> {
        let (low, high) = if self.reversed { (last, first) } else { (first, last) };
        self.slices.iter().filter_map(move |slice| {
            let start = low.map_or_else(|| slice.start.clone(), SortKey::from);
            let end = high.map_or_else(|| slice.end.clone(), |row| Slice::starting_with(&row.into()).end);
            slice.intersection(&Slice { start, end })
        })
    }
}

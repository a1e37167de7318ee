//! One node's part of a table, as records in a tree.
//!
//! A partition is a head, which holds its deletions and static columns if it has any, and a record for each row. Their
//! keys start with the partition's token, so the tree is in the order of the ring. A write loads the records that it
//! touches, merges itself into them as it would in memory, and stores them again. The newest version of a record is
//! therefore complete, and compaction can drop the older ones unseen.

use std::ops::Bound::{self, Excluded, Included};
use std::sync::Arc;

use cassandra_protocol::Token;
use fjall::{Keyspace as Tree, PersistMode};
use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};

use super::{DataDirectory, decode, encode, failure};
use crate::error::{Result, unsupported};
use crate::schema::{ColumnId, Table};
use crate::storage::partition::stretches;
use crate::storage::{Partition, PartitionKey, Row, Slice};
use crate::value::Value;
use crate::value::sort_key::{self, SortKey};

/// A partition key of this length or more stands in a record's key as its digest.
const LONG_KEY: usize = u8::MAX as usize;

/// The tree takes keys of up to 65,535 bytes, some of which the partition needs.
const MAX_ROW_KEY: usize = 65_000;

const HEAD: u8 = 0;
const ROW: u8 = 1;
const AFTER_ROWS: u8 = 2;

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    /// The partition key, if it is too long to be read from the record's key.
    pub long_key: Option<Value>,
    pub content: Content,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Content {
    /// A partition without its rows.
    Head(Partition),
    Row(Row),
}

pub(in crate::storage) struct DiskTable {
    directory: DataDirectory,
    tree: Tree,
    has_composite_key: bool,
    /// Cells of any other column belong to one that was dropped.
    columns: Vec<ColumnId>,
}

impl std::fmt::Debug for DiskTable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.tree.path().fmt(f)
    }
}

/// How the keys of a partition's records start.
struct Prefix(Vec<u8>);

impl Prefix {
    /// Partitions whose tokens collide come in an order of our own.
    fn of(key: &PartitionKey) -> Prefix {
        let mut prefix = Prefix::of_token(key.token).0;
        prefix.push(key.bytes.len().min(LONG_KEY) as u8);
        if key.bytes.len() < LONG_KEY {
            prefix.extend(&*key.bytes)
        } else {
            prefix.extend(Md5::digest(&key.bytes))
        }
        Prefix(prefix)
    }

    fn of_token(token: Token) -> Prefix {
        let mut prefix = Vec::with_capacity(32);
        sort_key::push_signed(&mut prefix, token.0);
        Prefix(prefix)
    }

    /// A bound is cut to just over the longest row key, which keeps its place among them.
    fn join(&self, kind: u8, row: &[u8]) -> Vec<u8> {
        [&self.0, &[kind][..], &row[..row.len().min(MAX_ROW_KEY + 1)]].concat()
    }
}

impl DiskTable {
    pub(super) fn new(directory: DataDirectory, tree: Tree, table: &Arc<Table>) -> DiskTable {
        let mut disk =
            DiskTable { directory, tree, has_composite_key: table.partition_key().len() > 1, columns: Vec::new() };
        disk.redefine(table);
        disk
    }

    /// The cells of dropped columns are hidden from now on, and go when their records are next written or compacted.
    pub(in crate::storage) fn redefine(&mut self, table: &Arc<Table>) {
        self.columns = table.columns.iter().map(|column| column.id).collect();
        self.directory.sweepers.set(self.tree.name(), Some(table.clone()));
    }

    /// The keys of the partitions in the order of the ring, from `first` if it is given and else from `token`.
    pub(in crate::storage) fn keys(
        &self,
        token: Token,
        first: Option<&PartitionKey>,
    ) -> impl Iterator<Item = Result<PartitionKey>> + use<'_> {
        let mut from = Some(first.map_or_else(|| Prefix::of_token(token), Prefix::of).0);
        std::iter::from_fn(move || {
            let key = self.key_of(self.tree.range(from.take()?..).next()?);
            from = key.as_ref().ok().map(|key| Prefix::of(key).join(AFTER_ROWS, &[]));
            Some(key)
        })
    }

    fn key_of(&self, record: fjall::Guard) -> Result<PartitionKey> {
        let (key, value) = record.into_inner().map_err(failure)?;
        let bytes = match key.get(8).map(|&length| usize::from(length)) {
            Some(LONG_KEY) => decode::<Record>(&value)?.long_key,
            length => length.and_then(|length| key.get(9..9 + length)).map(Value::from),
        };
        Ok(PartitionKey::from_bytes(
            bytes.ok_or_else(|| failure("a record has no partition key"))?,
            self.has_composite_key,
        ))
    }

    /// A partition with the first `limit` rows that it has in some slices, in reading order from just past `after`.
    pub(in crate::storage) fn load(
        &self,
        key: &PartitionKey,
        slices: &[Slice],
        reversed: bool,
        after: Option<&[u8]>,
        limit: usize,
    ) -> Result<Partition> {
        let prefix = Prefix::of(key);
        let mut partition = self.head(&prefix)?;
        let bound = |bound: Bound<&[u8]>| bound.map(|row| prefix.join(ROW, row));
        let ranges = stretches(slices, reversed, after).map(|(start, end)| (bound(start), bound(end)));
        let ranges =
            ranges.filter(|range| !matches!(range, (Included(start) | Excluded(start), Excluded(end)) if start >= end));
        let mut records = ranges.flat_map(|range| self.tree.range(range));
        for record in std::iter::from_fn(|| if reversed { records.next_back() } else { records.next() }).take(limit) {
            let (record_key, value) = record.into_inner().map_err(failure)?;
            partition.restore_row(record_key[prefix.0.len() + 1..].into(), self.row(&value)?);
        }
        Ok(partition)
    }

    fn head(&self, prefix: &Prefix) -> Result<Partition> {
        let Some(value) = self.tree.get(prefix.join(HEAD, &[])).map_err(failure)? else {
            return Ok(Partition::default());
        };
        let Content::Head(mut head) = decode::<Record>(&value)?.content else { return Err(failure("a head is a row")) };
        head.retain_columns(|id| self.columns.contains(&id));
        Ok(head)
    }

    fn row(&self, value: &[u8]) -> Result<Row> {
        let Content::Row(mut row) = decode::<Record>(value)?.content else { return Err(failure("a row is a head")) };
        row.retain_columns(|id| self.columns.contains(&id));
        Ok(row)
    }

    /// The caller keeps other writers off the table meanwhile.
    pub(in crate::storage) fn apply(&self, key: &PartitionKey, update: Partition) -> Result<()> {
        let prefix = Prefix::of(key);
        let mut stored = self.load(key, &update.deleted_slices(), false, None, usize::MAX)?;
        for position in update.row_keys() {
            if position.len() > MAX_ROW_KEY {
                return Err(unsupported(format_args!(
                    "clustering keys of more than {MAX_ROW_KEY} bytes in a data directory"
                )));
            }
            if let Some(value) = self.tree.get(prefix.join(ROW, position)).map_err(failure)? {
                stored.restore_row(position.clone(), self.row(&value)?);
            }
        }
        let before: Vec<SortKey> = stored.row_keys().cloned().collect();
        let changes_head = update.has_head();
        stored.merge(update);
        let rows = stored.take_rows();

        let long_key = (key.bytes.len() >= LONG_KEY).then(|| key.bytes.clone());
        let record = |content| encode(&Record { long_key: long_key.clone(), content });
        let mut batch = self.directory.database.batch();
        for gone in before.iter().filter(|position| !rows.contains_key(*position)) {
            batch.remove(&self.tree, prefix.join(ROW, gone));
        }
        for (position, row) in rows {
            batch.insert(&self.tree, prefix.join(ROW, &position), record(Content::Row(Arc::unwrap_or_clone(row)))?);
        }
        if changes_head {
            batch.insert(&self.tree, prefix.join(HEAD, &[]), record(Content::Head(stored))?);
        }
        batch.commit().map_err(failure)
    }

    /// Forgets a partition, without a tombstone.
    pub(in crate::storage) fn remove(&self, key: &PartitionKey) -> Result<()> {
        let mut batch = self.directory.database.batch();
        for record in self.tree.prefix(Prefix::of(key).0) {
            batch.remove(&self.tree, record.key().map_err(failure)?);
        }
        batch.commit().map_err(failure)
    }

    pub(in crate::storage) fn clear(&self) -> Result<()> {
        self.tree.clear().map_err(failure)
    }

    pub(in crate::storage) fn destroy(&self) -> Result<()> {
        self.directory.sweepers.set(self.tree.name(), None);
        self.directory.database.delete_keyspace(self.tree.clone()).map_err(failure)
    }

    /// Writes the memtable out as a sorted file.
    pub(in crate::storage) fn flush(&self) -> Result<()> {
        self.tree.rotate_memtable_and_wait().map_err(failure)?;
        self.directory.database.persist(PersistMode::SyncData).map_err(failure)
    }

    /// Merges all the table's files, which also sweeps every record.
    pub(in crate::storage) fn compact(&self) -> Result<()> {
        self.flush()?;
        self.directory.release_old_versions()?;
        self.tree.major_compact().map_err(failure)?;
        self.directory.release_old_versions()
    }
}

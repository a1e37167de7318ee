use std::collections::{BTreeMap, BTreeSet, btree_map};
use std::sync::Arc;

use cassandra_protocol::Token;
use itertools::Itertools;

use super::disk::{DataDirectory, DiskTable};
use super::{Chunk, Fragment, Horizon, Partition, PartitionKey, Partitions, Position, ReadCommand, Slice};
use crate::cql::ast::IndexedPart;
use crate::error::Result;
use crate::schema::{Column, Index, Table};
use crate::value::sort_key::SortKey;
use crate::value::{self, Value};

/// For each term, the partitions that have held it. Only compaction takes any out, since every row read is checked
/// anyway.
type Postings = BTreeMap<SortKey, BTreeSet<PartitionKey>>;

/// One table's partitions in the order of the ring.
#[derive(Debug)]
pub(crate) struct TableStore {
    table: Arc<Table>,
    medium: Medium,
    /// Always in memory, and built when a table on disk is opened.
    indexes: BTreeMap<String, Postings>,
}

#[derive(Debug)]
enum Medium {
    Memory(BTreeMap<PartitionKey, Partition>),
    Disk(DiskTable),
}

impl TableStore {
    pub(crate) fn new(table: Arc<Table>) -> TableStore {
        TableStore { table, medium: Medium::Memory(BTreeMap::new()), indexes: BTreeMap::new() }
    }

    pub(crate) fn open(table: Arc<Table>, directory: &DataDirectory, node: Token) -> Result<TableStore> {
        let mut store = TableStore { medium: Medium::Disk(directory.table(node, &table)?), ..TableStore::new(table) };
        store.build_indexes(&[])?;
        Ok(store)
    }

    /// Forgets dropped columns and indexes, and builds new indexes.
    pub(crate) fn redefine(&mut self, table: Arc<Table>) -> Result<()> {
        let old = std::mem::replace(&mut self.table, table.clone());
        let is_kept = |id| table.columns.iter().any(|column| column.id == id);
        match &mut self.medium {
            Medium::Memory(_) if old.columns.iter().all(|column| is_kept(column.id)) => {}
            Medium::Memory(partitions) => {
                partitions.values_mut().for_each(|partition| partition.retain_columns(is_kept))
            }
            Medium::Disk(disk) => disk.redefine(&table),
        }
        self.build_indexes(&old.indexes)
    }

    /// Leaves the table with postings for just its indexes, of which `built` have theirs already.
    fn build_indexes(&mut self, built: &[Index]) -> Result<()> {
        let TableStore { table, medium, indexes } = self;
        let (kept, new): (Vec<_>, Vec<_>) = table.indexes.iter().partition(|index| built.contains(index));
        indexes.retain(|name, _| kept.iter().any(|index| index.name == *name));
        if new.is_empty() {
            return Ok(());
        }
        medium.visit(|key, partition| new.iter().for_each(|index| post(indexes, table, index, key, partition)))
    }

    pub(crate) fn apply(&mut self, key: PartitionKey, update: Partition) -> Result<()> {
        self.table.indexes.iter().for_each(|index| post(&mut self.indexes, &self.table, index, &key, &update));
        match &mut self.medium {
            Medium::Memory(partitions) => match partitions.entry(key) {
                btree_map::Entry::Occupied(mut partition) => partition.get_mut().merge(update),
                btree_map::Entry::Vacant(place) => drop(place.insert(update)),
            },
            Medium::Disk(disk) => disk.apply(&key, update)?,
        }
        Ok(())
    }

    pub(crate) fn read(&self, command: &ReadCommand) -> Result<Chunk> {
        let (tokens, lookup) = match &command.partitions {
            Partitions::One(key) => return self.read_keys(command, std::iter::once(key)),
            Partitions::Range(tokens, lookup) => (tokens, lookup),
        };
        let resumed = command.after.as_ref().map(|after| &after.key).filter(|key| key.token >= *tokens.start());
        let first = resumed.cloned().unwrap_or_else(|| PartitionKey::first_of(*tokens.start()));
        let in_range = |key: &PartitionKey| key.token <= *tokens.end();
        match (lookup, &self.medium) {
            (Some((index, term)), _) => {
                let keys = self.indexes.get(index).and_then(|postings| postings.get(term));
                self.read_keys(
                    command,
                    keys.into_iter().flat_map(|keys| keys.range(&first..)).take_while(|key| in_range(key)),
                )
            }
            (None, Medium::Memory(partitions)) => {
                Ok(chunk(command, partitions.range(first..).take_while(|(key, _)| in_range(key))))
            }
            (None, Medium::Disk(disk)) => {
                let keys = disk.keys(first.token, resumed).take_while(|key| key.as_ref().map_or(true, in_range));
                read_disk(disk, command, keys)
            }
        }
    }

    fn read_keys<'a>(&self, command: &ReadCommand, keys: impl Iterator<Item = &'a PartitionKey>) -> Result<Chunk> {
        match &self.medium {
            Medium::Memory(partitions) => Ok(chunk(command, keys.filter_map(|key| partitions.get_key_value(key)))),
            Medium::Disk(disk) => read_disk(disk, command, keys.cloned().map(Ok)),
        }
    }

    pub(crate) fn partition(&self, key: &PartitionKey, slices: &[Slice]) -> Result<Partition> {
        Ok(match &self.medium {
            Medium::Memory(partitions) => partitions.get(key).map(|whole| whole.within(slices)).unwrap_or_default(),
            Medium::Disk(disk) => disk.load(key, slices, false, None, usize::MAX)?.within(slices),
        })
    }

    pub(crate) fn partitions(&self) -> Result<Vec<(PartitionKey, Partition)>> {
        let mut all = Vec::new();
        self.medium.visit(|key, partition| all.push((key.clone(), partition.clone())))?;
        Ok(all)
    }

    /// Forgets the other partitions, without tombstones.
    pub(crate) fn retain(&mut self, keep: impl Fn(&PartitionKey) -> bool) -> Result<()> {
        match &mut self.medium {
            Medium::Memory(partitions) => partitions.retain(|key, _| keep(key)),
            Medium::Disk(disk) => {
                disk.keys(Token::MIN, None).filter_ok(|key| !keep(key)).try_for_each(|key| disk.remove(&key?))?;
            }
        }
        Ok(())
    }

    pub(crate) fn truncate(&mut self) -> Result<()> {
        match &mut self.medium {
            Medium::Memory(partitions) => partitions.clear(),
            Medium::Disk(disk) => disk.clear()?,
        }
        self.indexes.clear();
        Ok(())
    }

    /// Removes the files of a table that was dropped.
    pub(crate) fn destroy(&self) -> Result<()> {
        if let Medium::Disk(disk) = &self.medium { disk.destroy() } else { Ok(()) }
    }

    pub(crate) fn flush(&self) -> Result<()> {
        if let Medium::Disk(disk) = &self.medium { disk.flush() } else { Ok(()) }
    }

    /// Drops what is overwritten, and what has been dead for longer than `gc_grace_seconds`.
    pub(crate) fn compact(&mut self, now: i64) -> Result<()> {
        match &mut self.medium {
            Medium::Memory(partitions) => {
                partitions.retain(|_, partition| partition.sweep(Horizon::of(&self.table, now)))
            }
            Medium::Disk(disk) => disk.compact()?,
        }
        self.build_indexes(&[])
    }
}

impl Medium {
    fn visit(&self, mut visitor: impl FnMut(&PartitionKey, &Partition)) -> Result<()> {
        match self {
            Medium::Memory(partitions) => partitions.iter().for_each(|(key, partition)| visitor(key, partition)),
            Medium::Disk(disk) => {
                for key in disk.keys(Token::MIN, None) {
                    let key = key?;
                    visitor(&key, &disk.load(&key, &[Slice::all()], false, None, usize::MAX)?);
                }
            }
        }
        Ok(())
    }
}

/// Loads one row more than the command asks for, which shows where its answer is cut off.
fn read_disk(
    disk: &DiskTable,
    command: &ReadCommand,
    keys: impl Iterator<Item = Result<PartitionKey>>,
) -> Result<Chunk> {
    let mut loaded = Vec::new();
    let mut room = command.limit.saturating_add(1);
    for key in keys {
        let key = key?;
        let Some(after) = command.progress_in(&key) else { continue };
        let partition = disk.load(&key, &command.slices, command.reversed, after, room)?;
        room -= partition.row_keys().count().max(1);
        loaded.push((key, partition));
        if room == 0 {
            break;
        }
    }
    Ok(chunk(command, loaded.iter().map(|(key, partition)| (key, partition))))
}

impl ReadCommand {
    /// The last row read of a partition, if any was; nothing if the partition is done.
    fn progress_in(&self, key: &PartitionKey) -> Option<Option<&[u8]>> {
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

fn chunk<'a>(command: &ReadCommand, partitions: impl Iterator<Item = (&'a PartitionKey, &'a Partition)>) -> Chunk {
    let mut chunk = Chunk::default();
    let mut room = command.limit;
    for (key, partition) in partitions {
        if room == 0 {
            chunk.cut_at = chunk.fragments.last().map(|last| Position { key: last.key.clone(), row: None });
            break;
        }
        let Some(after) = command.progress_in(key) else { continue };
        let mut all = partition.rows(&command.slices, command.reversed, after);
        let rows: Vec<_> = all.by_ref().take(room).map(|(position, row)| (position.clone(), row.clone())).collect();
        room -= rows.len().max(1);
        if all.next().is_some() {
            chunk.cut_at = Some(Position { key: key.clone(), row: rows.last().map(|(position, _)| position.clone()) });
        }
        let last = chunk.cut_at.as_ref().and_then(|cut| cut.row.as_deref());
        chunk.fragments.push(Fragment {
            key: key.clone(),
            deletion: partition.deletion(),
            range_deletions: partition.range_deletions(command.slices_between(after, last)),
            statics: partition.statics().cloned(),
            rows,
        });
        if chunk.cut_at.is_some() {
            break;
        }
    }
    chunk
}

fn post(
    indexes: &mut BTreeMap<String, Postings>,
    table: &Table,
    index: &Index,
    key: &PartitionKey,
    update: &Partition,
) {
    let column = table.indexed_column(index);
    if index.similarity(column).is_none() {
        let postings = indexes.entry(index.name.clone()).or_default();
        for (entry_key, value) in indexed_values(index, column, key, update) {
            postings.entry(index.term(column, entry_key.as_deref(), &value)).or_default().insert(key.clone());
        }
    }
}

/// What an index holds of a partition: values, each with its map key if the index is on entries.
pub(crate) fn indexed_values(
    index: &Index,
    column: &Column,
    key: &PartitionKey,
    partition: &Partition,
) -> Vec<(Option<Value>, Value)> {
    let mut values = Vec::new();
    for whole in partition.entries(key).filter_map(|entry| entry.value(column, 0)) {
        let members = value::members(&column.ty.cql, &whole);
        match index.part {
            Some(IndexedPart::Keys) => values.extend(members.map(|(key, _)| (None, key.into()))),
            Some(IndexedPart::Values) => values.extend(members.map(|(_, value)| (None, value.into()))),
            Some(IndexedPart::Entries) => values.extend(members.map(|(key, value)| (Some(key.into()), value.into()))),
            Some(IndexedPart::Full) | None => values.push((None, whole.clone())),
        }
    }
    values
}

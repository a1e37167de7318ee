use std::collections::{BTreeMap, btree_map};
use std::sync::Arc;

use cassandra_protocol::Token;
use itertools::Itertools;

use super::disk::{DataDirectory, DiskTable};
use super::index::Postings;
use super::{Chunk, Horizon, Partition, PartitionKey, Partitions, ReadCommand, Slice};
use crate::error::Result;
use crate::schema::{Index, Table};

/// One table's partitions in the order of the ring.
#[derive(Debug)]
pub(crate) struct TableStore {
    table: Arc<Table>,
    medium: Medium,
    /// Always in memory, and built when a table on disk is opened.
    postings: Postings,
}

#[derive(Debug)]
enum Medium {
    Memory(BTreeMap<PartitionKey, Partition>),
    Disk(DiskTable),
}

impl TableStore {
    pub(crate) fn new(table: Arc<Table>) -> TableStore {
        TableStore { table, medium: Medium::Memory(BTreeMap::new()), postings: Postings::default() }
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
        let TableStore { table, medium, postings } = self;
        let (kept, new): (Vec<_>, Vec<_>) = table.indexes.iter().partition(|index| built.contains(index));
        postings.keep_only(&kept);
        if new.is_empty() {
            return Ok(());
        }
        medium.visit(|key, partition| new.iter().for_each(|index| postings.add(table, index, key, partition)))
    }

    pub(crate) fn apply(&mut self, key: PartitionKey, update: Partition) -> Result<()> {
        self.table.indexes.iter().for_each(|index| self.postings.add(&self.table, index, &key, &update));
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
                self.read_keys(command, self.postings.find(index, term, first).take_while(|key| in_range(key)))
            }
            (None, Medium::Memory(partitions)) => {
                Ok(command.answer(partitions.range(first..).take_while(|(key, _)| in_range(key))))
            }
            (None, Medium::Disk(disk)) => {
                let keys = disk.keys(first.token, resumed).take_while(|key| key.as_ref().map_or(true, in_range));
                read_disk(disk, command, keys)
            }
        }
    }

    fn read_keys<'a>(&self, command: &ReadCommand, keys: impl Iterator<Item = &'a PartitionKey>) -> Result<Chunk> {
        match &self.medium {
            Medium::Memory(partitions) => Ok(command.answer(keys.filter_map(|key| partitions.get_key_value(key)))),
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
        self.postings = Postings::default();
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
    Ok(command.answer(loaded.iter().map(|(key, partition)| (key, partition))))
}

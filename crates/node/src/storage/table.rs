use std::collections::{BTreeMap, BTreeSet, btree_map};
use std::sync::Arc;

use super::{Chunk, Fragment, Partition, PartitionKey, Partitions, Position, ReadCommand};
use crate::cql::ast::IndexedPart;
use crate::schema::{Column, Index, Table};
use crate::value::sort_key::SortKey;
use crate::value::{self, Value};

/// For each term, the partitions that have held it. None is ever taken out, since every row read is checked anyway.
type Postings = BTreeMap<SortKey, BTreeSet<PartitionKey>>;

/// One table's partitions in the order of the ring, in memory.
#[derive(Debug)]
pub(crate) struct TableStore {
    table: Arc<Table>,
    partitions: BTreeMap<PartitionKey, Partition>,
    indexes: BTreeMap<String, Postings>,
}

impl TableStore {
    pub(crate) fn new(table: Arc<Table>) -> TableStore {
        TableStore { table, partitions: BTreeMap::new(), indexes: BTreeMap::new() }
    }

    /// Empties the store and returns what it held, which the caller may take its time to free.
    pub(crate) fn take(&mut self) -> TableStore {
        std::mem::replace(self, TableStore::new(self.table.clone()))
    }

    /// Forgets dropped columns and indexes, and builds new indexes.
    pub(crate) fn redefine(&mut self, table: Arc<Table>) {
        let old = std::mem::replace(&mut self.table, table.clone());
        let is_kept = |id| table.columns.iter().any(|column| column.id == id);
        if !old.columns.iter().all(|column| is_kept(column.id)) {
            self.partitions.values_mut().for_each(|partition| partition.retain_columns(is_kept));
        }
        self.indexes.retain(|name, _| table.indexes.iter().any(|index| index.name == *name));
        for index in table.indexes.iter().filter(|index| !old.indexes.contains(index)) {
            self.partitions.iter().for_each(|(key, partition)| post(&mut self.indexes, &table, index, key, partition));
        }
    }

    pub(crate) fn partitions(&self) -> &BTreeMap<PartitionKey, Partition> {
        &self.partitions
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&PartitionKey) -> bool) {
        self.partitions.retain(|key, _| keep(key));
    }

    pub(crate) fn apply(&mut self, key: PartitionKey, update: Partition) {
        self.table.indexes.iter().for_each(|index| post(&mut self.indexes, &self.table, index, &key, &update));
        match self.partitions.entry(key) {
            btree_map::Entry::Occupied(mut partition) => partition.get_mut().merge(update),
            btree_map::Entry::Vacant(place) => drop(place.insert(update)),
        }
    }

    pub(crate) fn read(&self, command: &ReadCommand) -> Chunk {
        let (tokens, lookup) = match &command.partitions {
            Partitions::One(key) => return chunk(command, self.partitions.get_key_value(key).into_iter()),
            Partitions::Range(tokens, lookup) => (tokens, lookup),
        };
        let first = PartitionKey::first_of(*tokens.start());
        let first = command.after.as_ref().map_or(&first, |after| (&after.key).max(&first));
        let in_range = |(key, _): &(&PartitionKey, &Partition)| key.token <= *tokens.end();
        let Some((index, term)) = lookup else {
            return chunk(command, self.partitions.range(first..).take_while(in_range));
        };
        let keys = self.indexes.get(index).and_then(|postings| postings.get(term));
        let keys = keys.into_iter().flat_map(|keys| keys.range(first..));
        chunk(command, keys.filter_map(|key| self.partitions.get_key_value(key)).take_while(in_range))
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
        let after = match command.after.as_ref().filter(|after| after.key == *key) {
            Some(Position { row: None, .. }) => continue,
            after => after.and_then(|after| after.row.as_deref()),
        };
        let mut all = partition.rows(&command.slices, command.reversed, after);
        let rows: Vec<_> = all.by_ref().take(room).map(|(position, row)| (position.clone(), row.clone())).collect();
        room -= rows.len().max(1);
        if all.next().is_some() {
            chunk.cut_at = Some(Position { key: key.clone(), row: rows.last().map(|(position, _)| position.clone()) });
        }
        chunk.fragments.push(Fragment { key: key.clone(), statics: partition.statics().cloned(), rows });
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

//! A table's secondary indexes. They only narrow down the partitions to read, since every row read is checked anyway.

use std::collections::{BTreeMap, BTreeSet};

use super::{Partition, PartitionKey};
use crate::cql::ast::IndexedPart;
use crate::schema::{Column, Index, Table};
use crate::value::sort_key::SortKey;
use crate::value::{self, Value};

/// For each index and term, the partitions that have held the term. Only compaction takes any out.
#[derive(Debug, Default)]
pub(super) struct Postings(BTreeMap<String, BTreeMap<SortKey, BTreeSet<PartitionKey>>>);

impl Postings {
    pub(super) fn add(&mut self, table: &Table, index: &Index, key: &PartitionKey, update: &Partition) {
        let column = table.indexed_column(index);
        if index.similarity(column).is_none() {
            let terms = self.0.entry(index.name.clone()).or_default();
            for (entry_key, value) in indexed_values(index, column, key, update) {
                terms.entry(index.term(column, entry_key.as_deref(), &value)).or_default().insert(key.clone());
            }
        }
    }

    /// In the order of the ring, from `first` on.
    pub(super) fn find(&self, index: &str, term: &SortKey, first: PartitionKey) -> impl Iterator<Item = &PartitionKey> {
        let keys = self.0.get(index).and_then(|terms| terms.get(term));
        keys.map(|keys| keys.range(first..)).into_iter().flatten()
    }

    pub(super) fn keep_only(&mut self, indexes: &[&Index]) {
        self.0.retain(|name, _| indexes.iter().any(|index| index.name == *name));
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

//! A row's cells by column: how writes merge into them, and how they are read as values.

use std::collections::BTreeMap;

use cassandra_protocol::CqlType;
use serde::{Deserialize, Serialize};

use super::{Cell, Deletion, Horizon};
use crate::schema::{Column, ColumnId};
use crate::value::sort_key::SortKey;
use crate::value::{self, Value};

/// An element of a collection or a field of a user type.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) struct Part {
    /// A set's element, a map's key, or a field's position. A list's elements have none.
    pub key: Value,
    pub cell: Cell,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
enum ColumnData {
    Whole(Cell),
    Parts { deletion: Option<Deletion>, parts: BTreeMap<SortKey, Part> },
}

impl ColumnData {
    fn merge(&mut self, other: ColumnData) {
        match (self, other) {
            (ColumnData::Whole(own), ColumnData::Whole(other)) => {
                if other.beats(own) {
                    *own = other;
                }
            }
            (ColumnData::Parts { deletion, parts }, ColumnData::Parts { deletion: other_deletion, parts: others }) => {
                if other_deletion > *deletion {
                    *deletion = other_deletion;
                    parts.retain(|_, part| part.cell.survives(other_deletion));
                }
                for (path, other) in others {
                    if other.cell.survives(*deletion) && parts.get(&path).is_none_or(|own| other.cell.beats(&own.cell))
                    {
                        parts.insert(path, other);
                    }
                }
            }
            _ => unreachable!("a column never changes between one cell and many"),
        }
    }

    /// Drops what a deletion hides, and tells whether anything is left.
    fn purge(&mut self, by: Deletion) -> bool {
        match self {
            ColumnData::Whole(cell) => cell.survives(Some(by)),
            ColumnData::Parts { deletion, parts } => {
                *deletion = deletion.filter(|own| *own > by);
                parts.retain(|_, part| part.cell.survives(Some(by)));
                deletion.is_some() || !parts.is_empty()
            }
        }
    }
}

/// A row, or a partition's static columns. It holds nothing that its own deletions hide.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) struct Row {
    pub clustering: Box<[Value]>,
    /// Written by INSERT, it keeps the row alive when all its columns are null.
    marker: Option<Cell>,
    deletion: Option<Deletion>,
    /// In the order of their ids.
    columns: Vec<(ColumnId, ColumnData)>,
}

impl Row {
    pub(crate) fn new(clustering: &[Value]) -> Row {
        Row { clustering: clustering.into(), ..Row::default() }
    }

    pub(crate) fn mark(&mut self, marker: Cell) {
        if marker.survives(self.deletion) && self.marker.as_ref().is_none_or(|own| marker.beats(own)) {
            self.marker = Some(marker);
        }
    }

    pub(crate) fn delete(&mut self, deletion: Deletion) {
        if Some(deletion) > self.deletion {
            self.purge(deletion);
            self.deletion = Some(deletion);
        }
    }

    pub(crate) fn put(&mut self, column: ColumnId, cell: Cell) {
        self.merge_column(column, ColumnData::Whole(cell));
    }

    pub(crate) fn put_parts(&mut self, column: ColumnId, parts: impl IntoIterator<Item = (SortKey, Value, Cell)>) {
        let parts: BTreeMap<_, _> = parts.into_iter().map(|(path, key, cell)| (path, Part { key, cell })).collect();
        if !parts.is_empty() {
            self.merge_column(column, ColumnData::Parts { deletion: None, parts });
        }
    }

    pub(crate) fn delete_parts(&mut self, column: ColumnId, deletion: Deletion) {
        self.merge_column(column, ColumnData::Parts { deletion: Some(deletion), parts: BTreeMap::new() });
    }

    pub(crate) fn merge(&mut self, other: Row) {
        other.deletion.into_iter().for_each(|deletion| self.delete(deletion));
        other.marker.into_iter().for_each(|marker| self.mark(marker));
        other.columns.into_iter().for_each(|(column, data)| self.merge_column(column, data));
    }

    fn merge_column(&mut self, column: ColumnId, mut data: ColumnData) {
        if self.deletion.is_none_or(|deletion| data.purge(deletion)) {
            match self.columns.binary_search_by_key(&column, |(id, _)| *id) {
                Ok(index) => self.columns[index].1.merge(data),
                Err(index) => {
                    self.columns.reserve_exact(1);
                    self.columns.insert(index, (column, data));
                }
            }
        }
    }

    /// Drops what a wider deletion hides, and tells whether anything is left.
    pub(super) fn purge(&mut self, by: Deletion) -> bool {
        self.marker.take_if(|marker| !marker.survives(Some(by)));
        self.deletion.take_if(|own| *own <= by);
        self.columns.retain_mut(|(_, data)| data.purge(by));
        !self.is_empty()
    }

    /// Drops what lies beyond the horizon, and tells whether anything is left.
    pub(super) fn sweep(&mut self, horizon: Horizon) -> bool {
        self.marker.take_if(|marker| !horizon.keeps_cell(marker));
        self.deletion.take_if(|deletion| !horizon.keeps(deletion));
        self.columns.retain_mut(|(_, data)| match data {
            ColumnData::Whole(cell) => horizon.keeps_cell(cell),
            ColumnData::Parts { deletion, parts } => {
                deletion.take_if(|deletion| !horizon.keeps(deletion));
                parts.retain(|_, part| horizon.keeps_cell(&part.cell));
                deletion.is_some() || !parts.is_empty()
            }
        });
        !self.is_empty()
    }

    pub(crate) fn retain_columns(&mut self, keep: impl Fn(ColumnId) -> bool) {
        self.columns.retain(|(id, _)| keep(*id));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.marker.is_none() && self.deletion.is_none() && self.columns.is_empty()
    }

    fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.columns.iter().flat_map(|(_, data)| match data {
            ColumnData::Whole(cell) => itertools::Either::Left(std::iter::once(cell)),
            ColumnData::Parts { parts, .. } => itertools::Either::Right(parts.values().map(|part| &part.cell)),
        })
    }

    pub(crate) fn is_live(&self, now: i64) -> bool {
        self.marker.iter().chain(self.cells()).any(|cell| cell.live_value(now).is_some())
    }

    /// Whether a read of only these columns misses the row. Cassandra passes over the other columns' cells where they
    /// are older than the row's last INSERT, and does so even once that INSERT has expired.
    pub(crate) fn is_hidden_from(&self, columns: &[ColumnId], now: i64) -> bool {
        let Some(expired) = self.marker.as_ref().filter(|marker| marker.live_value(now).is_none()) else {
            return false;
        };
        let mut seen = self.clone();
        seen.columns.retain_mut(|(id, data)| {
            columns.contains(id) || data.purge(Deletion { timestamp: expired.timestamp - 1, at: now })
        });
        !seen.is_live(now)
    }

    /// The tombstones and expired cells that a read must step over. Those beyond the horizon do not count.
    pub(crate) fn tombstones(&self, horizon: Horizon) -> usize {
        let now = horizon.now;
        let cells = self.cells().filter(|cell| cell.live_value(now).is_none() && horizon.keeps_cell(cell)).count();
        cells.max(usize::from(self.deletion.is_some_and(|deletion| horizon.keeps(&deletion)) && !self.is_live(now)))
    }

    fn data(&self, column: ColumnId) -> Option<&ColumnData> {
        self.columns.binary_search_by_key(&column, |(id, _)| *id).ok().map(|index| &self.columns[index].1)
    }

    /// The cell of a column that has only one, live or not.
    pub(crate) fn cell(&self, column: ColumnId) -> Option<&Cell> {
        if let ColumnData::Whole(cell) = self.data(column)? { Some(cell) } else { None }
    }

    /// The live parts of a column in order, each with its path and value.
    pub(crate) fn parts(&self, column: ColumnId, now: i64) -> impl Iterator<Item = (&SortKey, &Part, &Value)> {
        self.all_parts(column).filter_map(move |(path, part)| Some((path, part, part.cell.live_value(now)?)))
    }

    fn all_parts(&self, column: ColumnId) -> impl Iterator<Item = (&SortKey, &Part)> {
        let parts = if let Some(ColumnData::Parts { parts, .. }) = self.data(column) { Some(parts) } else { None };
        parts.into_iter().flatten()
    }

    /// The live cells of a user type's fields, by position.
    pub(crate) fn fields(&self, column: ColumnId, count: usize, now: i64) -> Vec<Option<&Cell>> {
        let mut fields = vec![None; count];
        for (_, part, _) in self.parts(column, now) {
            if let Some(field) = fields.get_mut(value::integer(&part.key) as usize) {
                *field = Some(&part.cell);
            }
        }
        fields
    }

    pub(crate) fn value(&self, column: &Column, now: i64) -> Option<Value> {
        if !column.ty.multi_cell {
            return self.cell(column.id)?.live_value(now).cloned();
        }
        let mut parts = self.parts(column.id, now).map(|(_, part, value)| (&part.key, value)).peekable();
        parts.peek()?;
        Some(match &column.ty.cql {
            CqlType::User(user) => {
                value::record(self.fields(column.id, user.fields.len(), now).iter().map(|cell| (*cell)?.value.as_ref()))
            }
            ty => collection(ty, parts),
        })
    }

    /// A collection of many cells, in which each that is dead has an empty value.
    pub(crate) fn collection_with_tombstones(&self, column: &Column, now: i64) -> Value {
        let empty = Value::default();
        let parts = self.all_parts(column.id).map(|(_, part)| (&part.key, part.cell.live_value(now).unwrap_or(&empty)));
        collection(&column.ty.cql, parts)
    }

    /// The size that Cassandra reckons with for its limits on batches.
    pub(super) fn weight(&self) -> usize {
        let keys = self.columns.iter().map(|(_, data)| match data {
            ColumnData::Whole(_) => 0,
            ColumnData::Parts { parts, .. } => 12 + parts.values().map(|part| part.key.len()).sum::<usize>(),
        });
        let marker = if self.marker.as_ref().is_some_and(|marker| marker.ttl > 0) { 20 } else { 8 };
        let cells = self.cells().map(|cell| 20 + cell.value.as_ref().map_or(0, |value| value.len()));
        marker + 12 + keys.chain(cells).chain(self.clustering.iter().map(|value| value.len())).sum::<usize>()
    }
}

fn collection<'a>(ty: &CqlType, parts: impl Iterator<Item = (&'a Value, &'a Value)>) -> Value {
    match ty {
        CqlType::Set(_) => value::list(parts.map(|(element, _)| element)),
        CqlType::Map(..) => value::ordered_map(parts),
        _ => value::list(parts.map(|(_, element)| element)),
    }
}

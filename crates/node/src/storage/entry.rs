use std::sync::Arc;

use super::{PartitionKey, Row};
use crate::schema::{Column, ColumnKind};
use crate::value::Value;
use crate::value::sort_key::SortKey;

/// A row as a statement sees it: with its partition's key and static columns.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: PartitionKey,
    pub statics: Option<Arc<Row>>,
    /// Absent where a partition has only static columns.
    pub row: Option<(SortKey, Arc<Row>)>,
}

impl Entry {
    /// The row that holds a column's cells.
    pub(crate) fn holder(&self, column: &Column) -> Option<&Row> {
        if column.is_static() { self.statics.as_deref() } else { self.row.as_ref().map(|(_, row)| &**row) }
    }

    pub(crate) fn value(&self, column: &Column, now: i64) -> Option<Value> {
        match column.kind {
            ColumnKind::PartitionKey => self.key.component(column.position),
            ColumnKind::Clustering => self.holder(column)?.clustering.get(column.position).cloned(),
            ColumnKind::Static | ColumnKind::Regular => self.holder(column)?.value(column, now),
        }
    }
}

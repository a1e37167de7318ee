use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::Arc;

use cassandra_protocol::CqlType;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{DataType, Index};
use crate::cql::quote_name;
use crate::error::{Result, refusal};

/// `Display` gives `keyspace.table`, quoted where CQL needs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Table {
    pub id: Uuid,
    pub keyspace: Arc<str>,
    pub name: Arc<str>,
    /// In the order of `SELECT *`: the primary key, then static and regular columns, each by name.
    pub columns: Vec<Arc<Column>>,
    pub dropped_columns: BTreeMap<String, DroppedColumn>,
    pub indexes: Vec<Index>,
    #[serde(deserialize_with = "super::stored::read_options")]
    pub options: TableOptions,
    pub is_counter: bool,
    pub compact_storage: bool,
}

/// What cells are stored under. It survives a rename.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct ColumnId(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Column {
    pub id: ColumnId,
    pub name: Arc<str>,
    pub ty: DataType,
    pub kind: ColumnKind,
    /// Its place in the partition key or among the clustering columns; otherwise 0.
    pub position: usize,
    pub descending: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum ColumnKind {
    PartitionKey,
    Clustering,
    Static,
    Regular,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct DroppedColumn {
    pub column: Arc<Column>,
    /// In microseconds. Writes from before it stay invisible if the column comes back.
    pub dropped_at: i64,
}

/// Every option by name, in the normal form in which Cassandra shows it.
pub(crate) type TableOptions = BTreeMap<&'static str, OptionValue>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum OptionValue {
    Boolean(bool),
    Int(i32),
    Double(f64),
    Text(String),
    Map(BTreeMap<String, String>),
}

impl Table {
    pub(crate) fn column(&self, name: &str) -> Option<&Arc<Column>> {
        self.columns.iter().find(|column| *column.name == *name)
    }

    pub(crate) fn existing_column(&self, name: &str) -> Result<&Arc<Column>> {
        self.column(name).ok_or_else(|| refusal!("Undefined column name {} in table {self}", quote_name(name)))
    }

    pub(crate) fn indexed_column(&self, index: &Index) -> &Arc<Column> {
        self.columns.iter().find(|column| column.id == index.column).expect("an indexed column cannot be dropped")
    }

    pub(crate) fn columns_of(&self, kind: ColumnKind) -> &[Arc<Column>] {
        let from = &self.columns[self.columns.partition_point(|column| column.kind < kind)..];
        &from[..from.partition_point(|column| column.kind == kind)]
    }

    pub(crate) fn partition_key(&self) -> &[Arc<Column>] {
        self.columns_of(ColumnKind::PartitionKey)
    }

    pub(crate) fn clustering(&self) -> &[Arc<Column>] {
        self.columns_of(ColumnKind::Clustering)
    }

    pub(crate) fn primary_key(&self) -> &[Arc<Column>] {
        &self.columns[..self.columns.partition_point(|column| column.is_primary_key())]
    }

    /// An id that no column has had, so that a new column never meets the cells of a dropped one.
    pub(crate) fn next_column_id(&self) -> ColumnId {
        let known = self.columns.iter().chain(self.dropped_columns.values().map(|dropped| &dropped.column));
        ColumnId(known.map(|column| column.id.0 + 1).max().unwrap_or(0))
    }

    pub(crate) fn sort_columns(&mut self) {
        self.columns.sort_by_key(|column| (column.kind, column.position, column.name.clone()));
    }

    pub(crate) fn int_option(&self, name: &str) -> i32 {
        if let Some(OptionValue::Int(number)) = self.options.get(name) { *number } else { 0 }
    }

    /// One of this table's result columns or bind markers.
    pub(crate) fn result_column(&self, name: Arc<str>, ty: CqlType) -> cassandra_protocol::response::Column {
        cassandra_protocol::response::Column { keyspace: self.keyspace.clone(), table: self.name.clone(), name, ty }
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", quote_name(&self.keyspace), quote_name(&self.name))
    }
}

impl Column {
    pub(crate) fn is_primary_key(&self) -> bool {
        self.kind <= ColumnKind::Clustering
    }

    pub(crate) fn is_static(&self) -> bool {
        self.kind == ColumnKind::Static
    }
}

impl Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl ColumnKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            ColumnKind::PartitionKey => "partition_key",
            ColumnKind::Clustering => "clustering",
            ColumnKind::Static => "static",
            ColumnKind::Regular => "regular",
        }
    }
}

//! What a snapshot of the schema holds. Names are as the server stores them, without quotes.

use std::collections::BTreeMap;
use std::sync::Arc;

use cassandra_protocol::CqlType;

use super::Record;
use super::type_name::UserTypes;

pub type ByName<T> = BTreeMap<String, Arc<T>>;

#[derive(Debug, Default, PartialEq)]
pub struct Schema {
    /// Counts the different snapshots that this client has taken, from 1.
    pub version: usize,
    pub keyspaces: ByName<Keyspace>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Keyspace {
    pub name: String,
    /// The strategy's `class` and its options. A virtual keyspace has none.
    pub replication: BTreeMap<String, String>,
    pub durable_writes: bool,
    pub tables: ByName<Table>,
    pub views: ByName<Table>,
    pub user_types: UserTypes,
    /// By signature.
    pub functions: ByName<Function>,
    /// By signature.
    pub aggregates: ByName<Aggregate>,
}

/// A table or a materialized view.
#[derive(Debug, PartialEq)]
pub struct Table {
    pub name: String,
    /// The partition key, the clustering key, then the other columns by name.
    pub columns: Vec<Arc<Column>>,
    pub indexes: ByName<Index>,
    /// For a view, the table that it shows.
    pub base_table: Option<String>,
    /// The row of `system_schema.tables` or `views`, whose columns differ between servers.
    pub options: Record,
}

#[derive(Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub ty: CqlType,
    pub is_frozen: bool,
    pub kind: ColumnKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    PartitionKey,
    Clustering { descending: bool },
    Static,
    Regular,
}

#[derive(Debug, PartialEq)]
pub struct Index {
    pub name: String,
    /// `KEYS`, `COMPOSITES` or `CUSTOM`.
    pub kind: String,
    /// With the `target`, and a custom index's `class_name`.
    pub options: BTreeMap<String, String>,
}

/// What tells a function or an aggregate from its overloads.
#[derive(Debug, PartialEq)]
pub struct Signature {
    pub name: String,
    pub argument_types: Vec<CqlType>,
    /// The name and the types as the server writes them, without spaces: `f(int,frozen<list<text>>)`.
    pub text: String,
}

#[derive(Debug, PartialEq)]
pub struct Function {
    pub signature: Signature,
    pub argument_names: Vec<String>,
    pub return_type: CqlType,
    pub language: String,
    pub body: String,
    pub is_called_on_null_input: bool,
}

#[derive(Debug, PartialEq)]
pub struct Aggregate {
    pub signature: Signature,
    /// Absent only if the function was dropped while the schema was being read.
    pub state_function: Option<Arc<Function>>,
    pub final_function: Option<Arc<Function>>,
    pub state_type: CqlType,
    pub return_type: CqlType,
    /// A CQL literal.
    pub initial_condition: Option<String>,
}

impl ColumnKind {
    pub const DESCENDING: Self = Self::Clustering { descending: true };
}

impl Keyspace {
    pub fn function(&self, name: &str, argument_types: &[CqlType]) -> Option<&Arc<Function>> {
        self.functions.values().find(|function| function.signature.is(name, argument_types))
    }

    pub fn aggregate(&self, name: &str, argument_types: &[CqlType]) -> Option<&Arc<Aggregate>> {
        self.aggregates.values().find(|aggregate| aggregate.signature.is(name, argument_types))
    }

    pub fn views_of<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = &'a Arc<Table>> {
        self.views.values().filter(|view| view.base_table.as_ref() == Some(&table.name))
    }
}

impl Table {
    pub fn partition_key(&self) -> impl Iterator<Item = &Arc<Column>> {
        self.columns.iter().take_while(|column| column.kind == ColumnKind::PartitionKey)
    }

    pub fn clustering_key(&self) -> impl Iterator<Item = &Arc<Column>> {
        self.columns.iter().filter(|column| matches!(column.kind, ColumnKind::Clustering { .. }))
    }
}

impl Signature {
    fn is(&self, name: &str, argument_types: &[CqlType]) -> bool {
        self.name == name && self.argument_types == argument_types
    }
}

//! CREATE, ALTER, DROP and DESCRIBE.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{QualifiedName, Type};

/// A change of the schema.
#[derive(Debug, Clone, PartialEq)]
pub struct Ddl {
    /// What is changed. A keyspace stands in both parts; a new index is named by its table.
    pub object: QualifiedName,
    /// `IF EXISTS` or `IF NOT EXISTS`, whichever the statement takes.
    pub lenient: bool,
    pub change: Change,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    CreateKeyspace(Properties),
    AlterKeyspace(Properties),
    DropKeyspace,
    CreateTable(CreateTable),
    AlterTable(AlterTable),
    DropTable,
    CreateType(Vec<(String, Type)>),
    AlterType(AlterType),
    DropType,
    CreateIndex(CreateIndex),
    DropIndex,
    /// Read only as far as the name, since the node has no such objects.
    CreateAbsent(AbsentObject),
    AlterOrDropAbsent(AbsentObject),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AbsentObject {
    MaterializedView,
    Function,
    Aggregate,
    Trigger,
}

pub type Properties = BTreeMap<String, Property>;

#[derive(Debug, Clone, PartialEq)]
pub enum Property {
    Text(String),
    Map(BTreeMap<String, String>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct ColumnDefinition {
    pub name: String,
    pub ty: Type,
    pub is_static: bool,
    pub masked: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PrimaryKey {
    pub partition: Vec<String>,
    pub clustering: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CreateTable {
    pub columns: Vec<ColumnDefinition>,
    /// Every PRIMARY KEY clause found; a valid table has one.
    pub primary_keys: Vec<PrimaryKey>,
    /// Each column with whether it descends.
    pub clustering_order: Vec<(String, bool)>,
    pub compact_storage: bool,
    pub properties: Properties,
}

#[derive(Debug, Clone, PartialEq)]
pub enum AlterTable {
    Add { columns: Vec<ColumnDefinition>, if_not_exists: bool },
    Drop { columns: Vec<String>, if_exists: bool, timestamp: Option<i64> },
    Rename(Vec<(String, String)>),
    Options(Properties),
    ColumnType,
    Mask,
    DropCompactStorage,
}

#[derive(Debug, Clone, PartialEq)]
pub enum AlterType {
    Add { field: String, ty: Type, if_not_exists: bool },
    Rename { renames: Vec<(String, String)>, if_exists: bool },
    FieldType,
}

#[derive(Debug, Clone, PartialEq)]
pub struct CreateIndex {
    pub name: Option<String>,
    pub custom: bool,
    pub targets: Vec<(String, Option<IndexedPart>)>,
    pub class: Option<String>,
    pub properties: Properties,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum IndexedPart {
    Values,
    Keys,
    Entries,
    Full,
}

impl IndexedPart {
    pub fn name(self) -> &'static str {
        match self {
            IndexedPart::Values => "values",
            IndexedPart::Keys => "keys",
            IndexedPart::Entries => "entries",
            IndexedPart::Full => "full",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Describe {
    pub target: DescribeTarget,
    pub with_internals: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum DescribeTarget {
    Cluster,
    Schema {
        full: bool,
    },
    Keyspaces,
    Keyspace {
        name: Option<String>,
        only: bool,
    },
    Tables,
    Table(QualifiedName),
    Index(QualifiedName),
    MaterializedView(QualifiedName),
    Types,
    Type(QualifiedName),
    Functions,
    Function(QualifiedName),
    Aggregates,
    Aggregate(QualifiedName),
    /// A bare name: a keyspace, a table or an index.
    Named(QualifiedName),
}

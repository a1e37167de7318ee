//! Keyspaces and what they hold. A schema never changes: a statement that alters it makes a new one, which shares
//! whatever was left alone.

mod index;
mod resolve;
mod stored;
mod table;
mod types;

use std::collections::BTreeMap;
use std::sync::Arc;

use cassandra_protocol::ring::Replication;
pub(crate) use index::{Index, IndexKind};
pub(crate) use resolve::resolve_type;
use serde::{Deserialize, Serialize};
pub(crate) use table::{Column, ColumnId, ColumnKind, DroppedColumn, OptionValue, Table, TableOptions};
pub(crate) use types::{DataType, UserTypeDefinition};
use uuid::Uuid;

use crate::error::{Result, refusal};

#[derive(Clone, Debug, Default)]
pub(crate) struct Schema {
    pub keyspaces: BTreeMap<String, Arc<Keyspace>>,
    /// Changes with every change of the schema. Drivers compare it between nodes.
    pub version: Uuid,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Keyspace {
    pub name: Arc<str>,
    pub kind: KeyspaceKind,
    /// The options as `system_schema.keyspaces` shows them, with the strategy's full name under `class`.
    pub replication: BTreeMap<String, String>,
    /// What those options mean.
    #[serde(skip, default = "unknown_strategy")]
    pub strategy: Replication,
    pub durable_writes: bool,
    pub tables: BTreeMap<String, Arc<Table>>,
    pub types: BTreeMap<String, UserTypeDefinition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum KeyspaceKind {
    User,
    /// Read-only, with rows that the node makes up from its own state.
    System,
    /// Like `System`, but listed in `system_virtual_schema` and not in `system_schema`.
    Virtual,
}

impl Schema {
    pub(crate) fn keyspace(&self, name: &str) -> Option<&Keyspace> {
        self.keyspaces.get(name).map(Arc::as_ref)
    }

    pub(crate) fn table(&self, keyspace: &str, name: &str) -> Option<&Arc<Table>> {
        self.keyspace(keyspace)?.tables.get(name)
    }

    /// The keyspaces whose data is stored and replicated.
    pub(crate) fn user_keyspaces(&self) -> impl Iterator<Item = &Keyspace> {
        self.keyspaces.values().map(Arc::as_ref).filter(|keyspace| keyspace.kind == KeyspaceKind::User)
    }

    pub(crate) fn user_tables(&self) -> impl Iterator<Item = (&Keyspace, &Arc<Table>)> {
        self.user_keyspaces().flat_map(|keyspace| keyspace.tables.values().map(move |table| (keyspace, table)))
    }

    pub(crate) fn existing_keyspace(&self, name: &str) -> Result<&Keyspace> {
        self.keyspace(name).ok_or_else(|| refusal!("keyspace {name} does not exist"))
    }

    /// The table that a statement reads or writes.
    pub(crate) fn existing_table(&self, keyspace: &str, name: &str) -> Result<(&Keyspace, &Arc<Table>)> {
        let keyspace = self.existing_keyspace(keyspace)?;
        Ok((keyspace, keyspace.tables.get(name).ok_or_else(|| refusal!("table {name} does not exist"))?))
    }
}

fn unknown_strategy() -> Replication {
    Replication::Other
}

impl Keyspace {
    /// An empty one, which has yet to be given its replication.
    pub(crate) fn new(name: &str, kind: KeyspaceKind) -> Keyspace {
        let (replication, tables, types) = Default::default();
        Keyspace {
            name: name.into(),
            kind,
            replication,
            strategy: unknown_strategy(),
            durable_writes: true,
            tables,
            types,
        }
    }

    /// Works the strategy out from the options.
    pub(crate) fn derive_strategy(&mut self) {
        self.strategy = Replication::from_options(self.replication.iter().map(|(name, value)| (&**name, &**value)));
    }

    /// The index of this name, with its table.
    pub(crate) fn index(&self, name: &str) -> Option<(&Arc<Table>, &Index)> {
        self.tables.values().find_map(|table| Some((table, table.indexes.iter().find(|index| index.name == name)?)))
    }
}

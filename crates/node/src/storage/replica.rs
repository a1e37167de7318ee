//! One node's share of the data.

use std::sync::Arc;

use cassandra_protocol::Token;
use foldhash::HashMap;
use parking_lot::RwLock;
use uuid::Uuid;

use super::{Chunk, DataDirectory, Mutation, Partition, PartitionKey, ReadCommand, Slice, TableStore};
use crate::error::{Result, refusal};
use crate::schema::Keyspace;

/// In memory, unless it has a directory.
#[derive(Debug)]
pub(crate) struct Replica {
    /// With this node's first token.
    directory: Option<(DataDirectory, Token)>,
    tables: RwLock<HashMap<Uuid, Arc<RwLock<TableStore>>>>,
}

impl Replica {
    pub(crate) fn new(directory: Option<&DataDirectory>, node: Token) -> Replica {
        Replica { directory: directory.map(|directory| (directory.clone(), node)), tables: RwLock::default() }
    }

    /// Follows a keyspace from one definition to the next. A new table starts with what the directory has of it.
    pub(crate) fn migrate(&self, before: Option<&Keyspace>, after: Option<&Keyspace>) -> Result<()> {
        for (name, table) in after.iter().flat_map(|keyspace| &keyspace.tables) {
            let store = match (before.and_then(|keyspace| keyspace.tables.get(name)), &self.directory) {
                (Some(old), _) if Arc::ptr_eq(old, table) => continue,
                (Some(_), _) => {
                    self.store(table.id)?.write().redefine(table.clone())?;
                    continue;
                }
                (None, Some((directory, node))) => TableStore::open(table.clone(), directory, *node)?,
                (None, None) => TableStore::new(table.clone()),
            };
            self.tables.write().insert(table.id, RwLock::new(store).into());
        }
        for (name, table) in before.iter().flat_map(|keyspace| &keyspace.tables) {
            if after.is_none_or(|keyspace| !keyspace.tables.contains_key(name)) {
                let store = self.tables.write().remove(&table.id);
                store.map_or(Ok(()), |store| store.write().destroy())?;
            }
        }
        Ok(())
    }

    fn store(&self, table: Uuid) -> Result<Arc<RwLock<TableStore>>> {
        self.tables.read().get(&table).cloned().ok_or_else(|| refusal!("Couldn't find table with id {table}"))
    }

    pub(crate) fn apply(&self, Mutation { table, key, update }: Mutation) -> Result<()> {
        self.store(table)?.write().apply(key, update)
    }

    pub(crate) fn read(&self, command: &ReadCommand) -> Result<Chunk> {
        self.store(command.table)?.read().read(command)
    }

    /// Some slices of a partition, with their tombstones.
    pub(crate) fn partition(&self, table: Uuid, key: &PartitionKey, slices: &[Slice]) -> Result<Partition> {
        self.store(table)?.read().partition(key, slices)
    }

    pub(crate) fn partitions(&self, table: Uuid) -> Result<Vec<(PartitionKey, Partition)>> {
        self.store(table)?.read().partitions()
    }

    pub(crate) fn retain(&self, table: Uuid, keep: impl Fn(&PartitionKey) -> bool) -> Result<()> {
        self.store(table)?.write().retain(keep)
    }

    pub(crate) fn truncate(&self, table: Uuid) -> Result<()> {
        self.store(table)?.write().truncate()
    }

    pub(crate) fn flush(&self, table: Uuid) -> Result<()> {
        self.store(table)?.read().flush()
    }

    /// `now` is in seconds.
    pub(crate) fn compact(&self, table: Uuid, now: i64) -> Result<()> {
        self.store(table)?.write().compact(now)
    }
}

//! One node's share of the data.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::RwLock;
use uuid::Uuid;

use crate::error::{Result, ensure, refusal};
use crate::schema::Keyspace;
use crate::storage::{Chunk, Mutation, Partition, PartitionKey, ReadCommand, TableStore};

#[derive(Debug, Default)]
pub(crate) struct Replica {
    tables: RwLock<HashMap<Uuid, Arc<RwLock<TableStore>>>>,
}

impl Replica {
    /// Follows a keyspace from one definition to the next.
    pub(crate) fn migrate(&self, before: Option<&Keyspace>, after: Option<&Keyspace>) -> Result<()> {
        let mut stores = self.tables.write();
        for (name, table) in after.iter().flat_map(|keyspace| &keyspace.tables) {
            match before.and_then(|keyspace| keyspace.tables.get(name)) {
                Some(old) if Arc::ptr_eq(old, table) => {}
                Some(_) => stores[&table.id].write().redefine(table.clone()),
                None => {
                    ensure!(!stores.contains_key(&table.id), "A table with id {} already exists", table.id);
                    stores.insert(table.id, RwLock::new(TableStore::new(table.clone())).into());
                }
            }
        }
        for (name, table) in before.iter().flat_map(|keyspace| &keyspace.tables) {
            if after.is_none_or(|keyspace| !keyspace.tables.contains_key(name)) {
                stores.remove(&table.id);
            }
        }
        Ok(())
    }

    fn store(&self, table: Uuid) -> Result<Arc<RwLock<TableStore>>> {
        self.tables.read().get(&table).cloned().ok_or_else(|| refusal!("Couldn't find table with id {table}"))
    }

    pub(crate) fn apply(&self, Mutation { table, key, update }: Mutation) -> Result<()> {
        self.store(table)?.write().apply(key, update);
        Ok(())
    }

    pub(crate) fn read(&self, command: &ReadCommand) -> Result<Chunk> {
        Ok(self.store(command.table)?.read().read(command))
    }

    /// All that is held of a partition, with its tombstones.
    pub(crate) fn partition(&self, table: Uuid, key: &PartitionKey) -> Result<Option<Partition>> {
        Ok(self.store(table)?.read().partitions().get(key).cloned())
    }

    pub(crate) fn partitions(&self, table: Uuid) -> Result<Vec<(PartitionKey, Partition)>> {
        Ok(self.store(table)?.read().partitions().clone().into_iter().collect())
    }

    /// Removes the other partitions, and leaves no tombstones for them.
    pub(crate) fn retain(&self, table: Uuid, keep: impl Fn(&PartitionKey) -> bool) -> Result<()> {
        self.store(table)?.write().retain(keep);
        Ok(())
    }

    /// Data in memory has nowhere to be flushed to.
    pub(crate) fn flush(&self, table: Uuid) -> Result<()> {
        self.store(table).map(drop)
    }

    /// Data in memory is merged as it is written. `now` is in seconds.
    pub(crate) fn compact(&self, table: Uuid, _now: i64) -> Result<()> {
        self.store(table).map(drop)
    }

    pub(crate) fn truncate(&self, table: Uuid) -> Result<()> {
        let content = self.store(table)?.write().take();
        drop(content);
        Ok(())
    }
}

//! A cluster's schema and data at one moment, to which each test of a suite can return.

use std::collections::BTreeMap;
use std::sync::Arc;

use cassandra_protocol::response::{Change, Event, SchemaChange, SchemaTarget};
use itertools::Itertools;
use uuid::Uuid;

use super::Cluster;
use crate::error::Result;
use crate::schema::Schema;
use crate::storage::{Mutation, Partition, PartitionKey};

#[derive(Debug)]
pub(crate) struct Checkpoint {
    schema: Arc<Schema>,
    tables: BTreeMap<Uuid, BTreeMap<PartitionKey, Partition>>,
}

impl Cluster {
    pub(crate) fn checkpoint(&self) -> Result<Checkpoint> {
        let topology = self.topology.write();
        let mut checkpoint = Checkpoint { schema: self.schema(), tables: BTreeMap::new() };
        for (_, table) in checkpoint.schema.user_tables() {
            let partitions = checkpoint.tables.entry(table.id).or_default();
            for member in topology.nodes() {
                for (key, version) in member.replica.partitions(table.id)? {
                    partitions.entry(key).or_default().merge(version);
                }
            }
        }
        Ok(checkpoint)
    }

    /// Leaves every replica with just the checkpoint's data, and no hints.
    pub(crate) fn restore(&self, checkpoint: &Checkpoint) -> Result<()> {
        let topology = self.topology.write();
        let (current, saved) = (self.schema(), &checkpoint.schema);
        for name in current.keyspaces.keys().chain(saved.keyspaces.keys()).unique() {
            let (before, after) = (current.keyspace(name), saved.keyspace(name));
            let change = match (before, after) {
                (Some(before), Some(after)) if std::ptr::eq(before, after) => continue,
                (None, _) => Change::Created,
                (_, None) => Change::Dropped,
                _ => Change::Updated,
            };
            self.save_keyspace(name, saved)?;
            for member in &topology.members {
                member.replica.migrate(before, None)?;
                member.replica.migrate(None, after)?;
            }
            let change = SchemaChange { change, keyspace: name.clone(), target: SchemaTarget::Keyspace };
            self.announce(None, Event::Schema(change));
        }
        *self.schema.write() = saved.clone();

        topology.nodes().try_for_each(|member| member.hints.retain(|_| false))?;
        for (keyspace, table) in saved.user_tables() {
            topology.nodes().try_for_each(|member| member.replica.truncate(table.id))?;
            let placement = topology.placement(&keyspace.strategy);
            for (key, update) in &checkpoint.tables[&table.id] {
                for member in topology.replicas(&placement, key.token) {
                    member.replica.apply(Mutation { table: table.id, key: key.clone(), update: update.clone() })?;
                }
            }
        }
        Ok(())
    }
}

//! What a cluster keeps in a data directory besides its rows: its ring, its schema and its hints.

use std::sync::Arc;

use cassandra_protocol::Token;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Cluster, Config, NodeSpec, Topology, hints};
use crate::error::{Result, ensure};
use crate::schema::Schema;
use crate::storage::{DataDirectory, DataDirectoryError};

const RING: &str = "ring";

/// A node without its address, which may differ from one start to the next.
#[derive(Serialize, Deserialize)]
struct StoredNode {
    datacenter: String,
    rack: String,
    tokens: Vec<i64>,
}

impl StoredNode {
    fn admits(&self, NodeSpec { location, tokens, .. }: &NodeSpec) -> bool {
        (&self.datacenter, &self.rack) == (&location.datacenter, &location.rack)
            && (tokens.is_empty() || tokens.iter().map(|token| &token.0).eq(&self.tokens))
    }
}

impl Cluster {
    /// The cluster that a directory holds, or a new one if it holds none.
    pub(crate) fn open(
        mut config: Config,
        directory: &DataDirectory,
    ) -> std::result::Result<Cluster, DataDirectoryError> {
        let unreadable = |error| directory.unusable(format_args!("cannot be read: {error}"));
        if let Some(stored) = directory.load::<Vec<StoredNode>>(RING).map_err(unreadable)? {
            if stored.len() != config.nodes.len()
                || !stored.iter().zip(&config.nodes).all(|(node, spec)| node.admits(spec))
            {
                return Err(directory.unusable(format_args!(
                    "holds a ring of {} node{} ({}), which is not the ring asked for",
                    stored.len(),
                    if stored.len() == 1 { "" } else { "s" },
                    stored.iter().map(|node| format!("{}:{}", node.datacenter, node.rack)).format(", ")
                )));
            }
            for (spec, node) in config.nodes.iter_mut().zip(stored) {
                spec.tokens = node.tokens.into_iter().map(Token).collect();
            }
        }
        let cluster = Cluster::new(config, Some(directory));
        cluster.recover(directory).map_err(unreadable)?;
        Ok(cluster)
    }

    fn recover(&self, directory: &DataDirectory) -> Result<()> {
        let topology = self.topology();
        self.save_ring(&topology)?;
        let mut schema = Schema::clone(&self.schema());
        for mut keyspace in directory.keyspaces()? {
            keyspace.derive_strategy();
            topology.nodes().try_for_each(|member| member.replica.migrate(None, Some(&keyspace)))?;
            schema.keyspaces.insert(keyspace.name.to_string(), Arc::new(keyspace));
        }
        directory.remove_tables_other_than(|id| schema.user_tables().any(|(_, table)| table.id == id))?;
        hints::recover(directory, &topology, &schema, self.clock.millis() / 1000)?;
        *self.schema.write() = schema.into();
        Ok(())
    }

    pub(super) fn save_ring(&self, topology: &Topology) -> Result<()> {
        let nodes = topology.nodes().map(|member| StoredNode {
            datacenter: member.location.datacenter.clone(),
            rack: member.location.rack.clone(),
            tokens: member.tokens.iter().map(|token| token.0).collect(),
        });
        self.directory.iter().try_for_each(|directory| directory.save(RING, &nodes.clone().collect_vec()))
    }

    /// This comes before the replicas follow, so that a table's rows are never gone while it is still defined.
    pub(super) fn save_keyspace(&self, name: &str, schema: &Schema) -> Result<()> {
        // Data is kept by table id, which `WITH ID` lets a statement choose.
        let ids = schema.user_tables().map(|(_, table)| table.id);
        ensure!(ids.duplicates().next().is_none(), "A table with this id already exists");
        self.directory.iter().try_for_each(|directory| directory.save_keyspace(name, schema.keyspace(name)))
    }
}

//! Commands that look at a running node and maintain it, with the names and output of Cassandra's nodetool.

mod report;
mod socket;

use std::sync::Arc;

use clap::{Args, Subcommand};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use self::report::Report;
pub use self::socket::ask;
pub(super) use self::socket::listen;
use crate::Node;
use crate::cluster::{self, NodeId, Topology};
use crate::error::{Result, ensure, refusal};
use crate::schema::{Keyspace, KeyspaceKind, Schema, Table};
use crate::storage::PartitionKey;
use crate::value::text;

#[derive(Debug, Subcommand, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    /// Print each node's state, load and share of the ring, as one node sees them.
    Status {
        /// Count shares by this keyspace's replication.
        keyspace: Option<String>,
    },
    /// Print one node's identity, uptime and load.
    Info,
    /// Print the tokens of the ring, each with its node.
    Ring {
        /// Count shares by this keyspace's replication.
        keyspace: Option<String>,
    },
    /// Print the nodes that hold a partition.
    Getendpoints {
        /// The table's keyspace.
        keyspace: String,
        /// The table.
        table: String,
        /// The partition key, with `:` between its columns and `\:` for a colon in one.
        #[arg(allow_hyphen_values = true)]
        key: String,
    },
    /// Write one node's memtables to disk.
    Flush(Tables),
    /// Compact one node's tables, which drops overwritten cells and expired tombstones.
    Compact(Tables),
    /// Bring all replicas of one node's ranges into agreement.
    Repair(Tables),
}

#[derive(Debug, Args, Serialize, Deserialize)]
pub struct Tables {
    /// The keyspace. [default: all]
    keyspace: Option<String>,
    /// Tables in it. [default: all]
    tables: Vec<String>,
}

impl Tool {
    pub(super) fn run(&self, node: &Node) -> Result<String> {
        let cluster = &*node.cluster;
        let topology = &*cluster.topology();
        let (schema, local) = (&*cluster.schema(), &topology.members[node.id]);
        let report = Report { topology, schema, local };
        let mut output = String::new();
        match self {
            Tool::Status { keyspace: name } => {
                return report.status(name.as_deref().map(|name| keyspace(schema, name)).transpose()?);
            }
            Tool::Ring { keyspace: name } => {
                return report.ring(name.as_deref().map(|name| keyspace(schema, name)).transpose()?);
            }
            Tool::Info => return report.info(cluster.clock.millis()),
            Tool::Getendpoints { keyspace, table, key } => {
                let ids = replicas(topology, schema, keyspace, table, &split_key(schema, keyspace, table, key))?;
                output.extend(ids.iter().map(|id| report::address(topology, &topology.members[*id]) + "\n"));
            }
            Tool::Flush(tables) => {
                tables.of(schema)?.iter().try_for_each(|(_, table)| local.replica.flush(table.id))?
            }
            Tool::Compact(tables) => {
                let now = cluster.clock.millis() / 1000;
                tables.of(schema)?.iter().try_for_each(|(_, table)| local.replica.compact(table.id, now))?;
            }
            Tool::Repair(tables) => {
                for (keyspace, table) in tables.of(schema)? {
                    let count = cluster::repair(topology, local, &keyspace.strategy, table.id)
                        .map_err(|cause| refusal!("Repair of {table} failed: {cause}"))?;
                    output += &format!("{table}: {count} partition(s) were out of sync\n");
                }
                output += "Repair completed successfully\n";
            }
        }
        Ok(output)
    }
}

impl Tables {
    fn of<'a>(&self, schema: &'a Schema) -> Result<Vec<(&'a Keyspace, &'a Arc<Table>)>> {
        let Some(name) = &self.keyspace else { return Ok(schema.user_tables().collect()) };
        let keyspace = keyspace(schema, name)?;
        match &self.tables[..] {
            [] => Ok(keyspace.tables.values().map(|table| (keyspace, table)).collect()),
            tables => tables.iter().map(|table| Ok((keyspace, schema.existing_table(name, table)?.1))).collect(),
        }
    }
}

fn keyspace<'a>(schema: &'a Schema, name: &str) -> Result<&'a Keyspace> {
    let keyspace = schema.existing_keyspace(name)?;
    ensure!(keyspace.kind == KeyspaceKind::User, "keyspace {name} is made up by each node, and holds no data");
    Ok(keyspace)
}

/// Only a key of several columns has separators.
fn split_key(schema: &Schema, keyspace: &str, table: &str, key: &str) -> Vec<String> {
    match schema.table(keyspace, table).is_some_and(|table| table.partition_key().len() > 1) {
        true => key.replace("\\:", "\0").split(':').map(|part| part.replace('\0', ":")).collect(),
        false => vec![key.to_owned()],
    }
}

/// The nodes that hold the partition whose key's columns have these texts.
pub(super) fn replicas(
    topology: &Topology,
    schema: &Schema,
    keyspace_name: &str,
    table: &str,
    key: &[String],
) -> Result<Vec<NodeId>> {
    let (keyspace, (_, table)) = (keyspace(schema, keyspace_name)?, schema.existing_table(keyspace_name, table)?);
    let (wanted, given) = (table.partition_key().len(), key.len());
    ensure!(wanted == given, "The partition key of {table} has {wanted} column(s), but {given} given");
    let values = table.partition_key().iter().zip(key).map(|(column, given)| {
        let is_blob = column.ty.cql == cassandra_protocol::CqlType::Blob;
        let value = text::parse(&column.ty.cql, given.strip_prefix("0x").filter(|_| is_blob).unwrap_or(given), 0)?;
        ensure!(value.len() <= u16::MAX.into(), "The value of {column} is too long for a key");
        Ok(value)
    });
    let token = PartitionKey::new(&values.collect::<Result<Vec<_>>>()?).token;
    Ok(topology.replicas(&topology.placement(&keyspace.strategy), token).map(|member| member.id).collect_vec())
}

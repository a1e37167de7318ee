//! The system tables that describe a cluster. Managed services lack some tables and columns, so nothing is required.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use cassandra_protocol::Token;
use cassandra_protocol::response::Rows;
use cassandra_protocol::ring::{Location, Replication};
use cassandra_protocol::value;

use crate::record::Record;

pub(super) const LOCAL: &str = "SELECT * FROM system.local WHERE key='local'";
pub(super) const KEYSPACES: &str = "SELECT keyspace_name, replication FROM system_schema.keyspaces";

pub(crate) type HostId = [u8; 16];
pub(crate) type Keyspaces = Vec<(Arc<str>, Replication)>;

/// Before Cassandra 4.0 there is only the first table, which has no ports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum PeersTable {
    V1,
    #[default]
    V2,
}

impl PeersTable {
    pub(super) fn select_all(self) -> &'static str {
        match self {
            Self::V1 => "SELECT * FROM system.peers",
            Self::V2 => "SELECT * FROM system.peers_v2",
        }
    }

    /// The queries for the schema version of a node itself and of its peers.
    pub(crate) fn select_schema_versions(self) -> [&'static str; 2] {
        let peers = match self {
            Self::V1 => "SELECT host_id, schema_version FROM system.peers",
            Self::V2 => "SELECT host_id, schema_version FROM system.peers_v2",
        };
        ["SELECT host_id, schema_version FROM system.local WHERE key='local'", peers]
    }
}

/// A node as a system table lists it.
#[derive(Clone, Debug)]
pub(crate) struct NodeRow {
    pub(crate) host_id: Option<HostId>,
    /// Where it says that clients reach it, which is also how events name it.
    pub(crate) advertised: Option<SocketAddr>,
    pub(crate) location: Location,
    pub(crate) tokens: Vec<Token>,
    /// False for a node that is still joining, or a row that was left behind.
    pub(crate) has_tokens: bool,
}

/// Reads `system.local` or a peers table. `port` is for the tables that give none.
pub(super) fn nodes(rows: &Rows, port: u16) -> Vec<NodeRow> {
    let node = |row: Record| {
        let ip = |column| row.cell(column).and_then(|cell| value::inet(cell).ok());
        // A node that listens on all interfaces is reached where the other nodes reach it.
        let address = (ip("native_address").or_else(|| ip("rpc_address")))
            .and_then(
                |own| if own.is_unspecified() { ip("peer").or_else(|| ip("broadcast_address")) } else { Some(own) },
            )
            .filter(|address: &IpAddr| !address.is_unspecified());
        let own_port = row.int("native_port").or_else(|| row.int("rpc_port"));
        let port = own_port.and_then(|port| port.try_into().ok()).filter(|port| *port > 0).unwrap_or(port);
        NodeRow {
            host_id: row.uuid("host_id"),
            advertised: address.map(|address| SocketAddr::new(address, port)),
            location: Location { datacenter: row.string("data_center"), rack: row.string("rack") },
            has_tokens: row.texts("tokens").next().is_some(),
            tokens: row.texts("tokens").filter_map(|token| token.parse().ok().map(Token)).collect(),
        }
    };
    each_row(rows).map(node).collect()
}

pub(super) fn uses_murmur3(local: &Rows) -> bool {
    each_row(local).any(|row| row.text("partitioner").is_some_and(|class| class.ends_with("Murmur3Partitioner")))
}

pub(super) fn keyspaces(rows: &Rows) -> Keyspaces {
    let keyspace = |row: Record| {
        let options = row.text_map("replication");
        let options = options.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        Some((row.text("keyspace_name")?.into(), Replication::from_options(options)))
    };
    each_row(rows).filter_map(keyspace).collect()
}

/// Each node's host id and schema version.
pub(crate) fn schema_versions(rows: &Rows) -> impl Iterator<Item = (Option<HostId>, [u8; 16])> {
    each_row(rows).filter_map(|row| Some((row.uuid("host_id"), row.uuid("schema_version")?)))
}

fn each_row(rows: &Rows) -> impl Iterator<Item = Record> {
    Record::all_of(rows.clone())
}

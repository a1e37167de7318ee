//! The content of each system table.

use std::collections::BTreeMap;

use cassandra_protocol::CqlType;

use super::{CQL_VERSION, RELEASE_VERSION};
use crate::cluster::Member;
use crate::coordinator::Coordinator;
use crate::schema::{ColumnKind, IndexKind, Keyspace, KeyspaceKind, OptionValue, Table};
use crate::value::{self, Value, bigint, boolean, int, string, text};

/// Columns by name. Those that the table lacks are ignored, and those that are not given are null.
pub(super) type Fields = Vec<(&'static str, Value)>;

/// Nodes talk to each other inside the process, so nothing listens here. Drivers only show the number.
const STORAGE_PORT: i32 = 7000;

pub(super) fn of<'a>(
    table: &Table,
    keyspaces: impl Iterator<Item = &'a Keyspace>,
    node: &Coordinator<'_>,
) -> Vec<Fields> {
    match (&*table.keyspace, &*table.name) {
        ("system", "local") => return vec![local_row(node)],
        ("system", "peers" | "peers_v2") => {
            return node
                .topology
                .nodes()
                .filter(|peer| peer.id != node.local.id)
                .map(|peer| node_row(peer, node))
                .collect();
        }
        _ => {}
    }
    let wants_virtual = &*table.keyspace == "system_virtual_schema";
    let mut all = Vec::new();
    for keyspace in keyspaces.filter(|keyspace| (keyspace.kind == KeyspaceKind::Virtual) == wants_virtual) {
        let per_table = |rows: fn(&Table) -> Vec<Fields>| {
            let named = |table: &Table, fields: Fields| [fields, vec![("table_name", string(&table.name))]].concat();
            keyspace
                .tables
                .values()
                .flat_map(|table| rows(table).into_iter().map(move |fields| named(table, fields)))
                .collect()
        };
        let rows: Vec<Fields> = match &*table.name {
            "keyspaces" | "schema_keyspaces" => vec![keyspace_row(keyspace)],
            "tables" | "schema_columnfamilies" => per_table(|table| vec![table_row(table)]),
            "columns" => per_table(column_rows),
            "dropped_columns" => per_table(dropped_column_rows),
            "indexes" => per_table(index_rows),
            "types" => type_rows(keyspace),
            // Here `table_name` holds the keyspace's name.
            "IndexInfo" => (keyspace.tables.values().flat_map(|table| &table.indexes))
                .map(|index| vec![("table_name", string(&keyspace.name)), ("index_name", string(&index.name))])
                .collect(),
            _ => Vec::new(),
        };
        all.extend(rows.into_iter().map(|fields| [fields, vec![("keyspace_name", string(&keyspace.name))]].concat()));
    }
    all
}

fn text_map(map: &BTreeMap<String, String>) -> Value {
    value::ordered_map(map.iter())
}

fn local_row(node: &Coordinator<'_>) -> Fields {
    let address = text::address(node.local.address.ip());
    let port = storage_port(node.local, node);
    let mut fields = node_row(node.local, node);
    fields.extend([
        ("key", string("local")),
        ("bootstrapped", string("COMPLETED")),
        ("broadcast_address", address.clone()),
        ("broadcast_port", port.clone()),
        ("cluster_name", string(&node.cluster.name)),
        ("cql_version", string(CQL_VERSION)),
        ("gossip_generation", int((node.local.started_at / 1000) as i32)),
        ("listen_address", address),
        ("listen_port", port),
        ("native_protocol_version", string("5")),
        ("partitioner", string("org.apache.cassandra.dht.Murmur3Partitioner")),
    ]);
    fields
}

/// What `local`, `peers` and `peers_v2` say of a node, each under its own names.
fn node_row(member: &Member, node: &Coordinator<'_>) -> Fields {
    let (address, port) = (text::address(member.address.ip()), int(member.address.port().into()));
    vec![
        ("peer", address.clone()),
        ("peer_port", storage_port(member, node)),
        ("native_address", address.clone()),
        ("native_port", port.clone()),
        ("rpc_address", address),
        ("rpc_port", port),
        ("data_center", string(&member.location.datacenter)),
        ("rack", string(&member.location.rack)),
        ("host_id", member.host_id.into_bytes().into()),
        ("release_version", string(RELEASE_VERSION)),
        ("schema_version", node.schema.version.into_bytes().into()),
        ("tokens", value::set(&CqlType::Text, member.tokens.iter().map(|token| token.0.to_string()).collect())),
    ]
}

/// Nodes that share an address are told apart by this port.
fn storage_port(member: &Member, node: &Coordinator<'_>) -> Value {
    let earlier = node.topology.members[..member.id].iter().filter(|other| other.address.ip() == member.address.ip());
    int(STORAGE_PORT + earlier.count() as i32)
}

fn keyspace_row(keyspace: &Keyspace) -> Fields {
    let mut options = keyspace.replication.clone();
    vec![
        ("durable_writes", boolean(keyspace.durable_writes)),
        ("replication", text_map(&keyspace.replication)),
        ("strategy_class", string(&options.remove("class").unwrap_or_default())),
        ("strategy_options", string(&serde_json::json!(options).to_string())),
    ]
}

fn table_row(table: &Table) -> Fields {
    let clustering = table.clustering().len();
    let flags = [
        ("compound", !table.compact_storage || clustering > 1),
        ("counter", table.is_counter),
        ("dense", table.compact_storage && clustering > 0),
    ];
    let mut fields = vec![
        ("id", table.id.into_bytes().into()),
        ("flags", value::list(flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag))),
        ("read_repair_chance", 0_f64.to_be_bytes().into()),
        ("dclocal_read_repair_chance", 0_f64.to_be_bytes().into()),
        ("columnfamily_name", string(&table.name)),
        ("cf_id", table.id.into_bytes().into()),
        ("type", string("Standard")),
    ];
    for (&name, option) in &table.options {
        let value = match (name, option) {
            // Cassandra leaves these null while they have their defaults.
            ("allow_auto_snapshot" | "incremental_backups", OptionValue::Boolean(true))
            | ("cdc", OptionValue::Boolean(_))
            | ("memtable", _) => continue,
            (_, OptionValue::Boolean(truth)) => boolean(*truth),
            (_, OptionValue::Int(number)) => int(*number),
            (_, OptionValue::Double(number)) => number.to_be_bytes().into(),
            (_, OptionValue::Text(text)) => string(text),
            (_, OptionValue::Map(map)) => text_map(map),
        };
        fields.push((name, value));
    }
    fields
}

fn column_row(name: &str, kind: ColumnKind, position: usize, descending: bool, ty: &str) -> Fields {
    let order = match kind {
        ColumnKind::Clustering if descending => "desc",
        ColumnKind::Clustering => "asc",
        _ => "none",
    };
    vec![
        ("column_name", string(name)),
        ("column_name_bytes", string(name)),
        ("clustering_order", string(order)),
        ("kind", string(kind.name())),
        ("position", int(if kind <= ColumnKind::Clustering { position as i32 } else { -1 })),
        ("type", string(ty)),
    ]
}

/// Drivers expect a compact table to show the hidden columns that Cassandra stores it with.
fn column_rows(table: &Table) -> Vec<Fields> {
    let is_static_compact = table.compact_storage && table.clustering().is_empty();
    let mut rows = Vec::new();
    for column in &table.columns {
        let kind = if is_static_compact && !column.is_primary_key() { ColumnKind::Static } else { column.kind };
        rows.push(column_row(&column.name, kind, column.position, column.descending, &column.ty.to_string()));
    }
    let hidden = |stem: &str, first: usize, kind, ty| {
        let mut names = (first..).map(|number| if number == 0 { stem.to_owned() } else { format!("{stem}{number}") });
        column_row(&names.find(|name| table.column(name).is_none()).unwrap_or_default(), kind, 0, false, ty)
    };
    if is_static_compact {
        rows.push(hidden("column", 1, ColumnKind::Clustering, "text"));
        rows.push(hidden("value", 0, ColumnKind::Regular, if table.is_counter { "counter" } else { "blob" }));
    } else if table.compact_storage && table.columns_of(ColumnKind::Regular).is_empty() {
        rows.push(hidden("value", 0, ColumnKind::Regular, "empty"));
    }
    rows
}

fn dropped_column_rows(table: &Table) -> Vec<Fields> {
    let rows = table.dropped_columns.iter().map(|(name, dropped)| {
        vec![
            ("column_name", string(name)),
            ("dropped_time", bigint(dropped.dropped_at / 1000)),
            ("kind", string(dropped.column.kind.name())),
            ("type", string(&dropped.column.ty.to_string())),
        ]
    });
    rows.collect()
}

fn index_rows(table: &Table) -> Vec<Fields> {
    let rows = table.indexes.iter().map(|index| {
        let kind = if index.kind == IndexKind::Legacy { "COMPOSITES" } else { "CUSTOM" };
        vec![("index_name", string(&index.name)), ("kind", string(kind)), ("options", text_map(&index.options))]
    });
    rows.collect()
}

fn type_rows(keyspace: &Keyspace) -> Vec<Fields> {
    let rows = keyspace.types.values().map(|definition| {
        vec![
            ("type_name", string(&definition.name)),
            ("field_names", value::list(definition.fields.iter().map(|(name, _)| name))),
            ("field_types", value::list(definition.fields.iter().map(|(_, ty)| ty.to_string()))),
        ]
    });
    rows.collect()
}

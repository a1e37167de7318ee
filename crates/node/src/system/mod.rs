//! The system keyspaces. Their tables hold nothing: each read makes the rows up from the node's state.

mod rows;

use std::collections::BTreeMap;
use std::sync::Arc;

use uuid::Uuid;

use crate::coordinator::Coordinator;
use crate::cql;
use crate::cql::ast::Statement;
use crate::ddl::{self, Surroundings};
use crate::schema::{Column, Keyspace, KeyspaceKind, Schema, Table};
use crate::storage::{Cell, Clustering, Partition, PartitionKey, Row, TableStore};
use crate::value::sort_key;
use crate::value::{self, Value};

/// The version of Cassandra whose behaviour the node follows, and that of its CQL.
const RELEASE_VERSION: &str = "5.0.9";
pub(crate) const CQL_VERSION: &str = "3.4.7";

/// The columns that `system_schema.tables` and `system_schema.views` share.
const TABLE_OPTIONS: &str = "additional_write_policy text, allow_auto_snapshot boolean, bloom_filter_fp_chance double, \
    caching frozen<map<text, text>>, cdc boolean, comment text, compaction frozen<map<text, text>>, \
    compression frozen<map<text, text>>, crc_check_chance double, dclocal_read_repair_chance double, \
    default_time_to_live int, extensions frozen<map<text, blob>>, gc_grace_seconds int, id uuid, \
    incremental_backups boolean, max_index_interval int, memtable text, memtable_flush_period_in_ms int, \
    min_index_interval int, read_repair text, read_repair_chance double, speculative_retry text";

/// The schema of a new node.
pub(crate) fn initial_schema() -> Schema {
    // The last three have no tables here. They exist so that their names are taken, as they are in Cassandra.
    let keyspaces = [
        ("system", KeyspaceKind::System, None),
        ("system_schema", KeyspaceKind::System, None),
        ("system_virtual_schema", KeyspaceKind::Virtual, None),
        ("system_auth", KeyspaceKind::System, Some(1)),
        ("system_distributed", KeyspaceKind::System, Some(3)),
        ("system_traces", KeyspaceKind::System, Some(2)),
    ];
    let mut keyspaces: BTreeMap<_, _> =
        keyspaces.map(|(name, kind, factor)| (name.to_owned(), keyspace(name, kind, factor))).into();
    let script = include_str!("tables.cql").replace("$table_options", TABLE_OPTIONS);
    for statement in cql::split_statements(&script).expect("the script is valid") {
        let Ok(Statement::Ddl(ddl)) = cql::parse(statement.text).map(|parsed| parsed.statement) else {
            unreachable!("the script is valid and only defines tables")
        };
        let keyspace =
            ddl.object.keyspace.as_ref().and_then(|name| keyspaces.get_mut(name)).expect("a system keyspace");
        let mut surroundings = Surroundings { datacenters: &[], timestamp: 0, warnings: &mut Vec::new() };
        ddl::change_keyspace(keyspace, &ddl, &mut surroundings).expect("the definitions are valid");
    }
    Schema {
        keyspaces: keyspaces.into_iter().map(|(name, keyspace)| (name, keyspace.into())).collect(),
        version: Uuid::new_v4(),
    }
}

fn keyspace(name: &str, kind: KeyspaceKind, factor: Option<usize>) -> Keyspace {
    let class = format!("org.apache.cassandra.locator.{}Strategy", if factor.is_some() { "Simple" } else { "Local" });
    let options = factor.map(|factor| ("replication_factor".to_owned(), factor.to_string()));
    Keyspace {
        replication: options.into_iter().chain([("class".to_owned(), class)]).collect(),
        ..Keyspace::new(name, kind)
    }
}

/// A system table's rows as they are now: at least those with the given keys, or all if none is given.
pub(crate) fn snapshot(table: &Arc<Table>, keys: &[PartitionKey], node: &Coordinator<'_>) -> TableStore {
    let mut store = TableStore::new(table.clone());
    let is_wanted =
        |keyspace: &Keyspace| keys.is_empty() || keys.iter().any(|key| *key.bytes == *keyspace.name.as_bytes());
    let keyspaces = node.schema.keyspaces.values().map(Arc::as_ref).filter(|keyspace| is_wanted(keyspace));
    for fields in rows::of(table, keyspaces, node) {
        let value = |name: &str| fields.iter().find(|(field, _)| *field == name).map(|(_, value)| value.clone());
        let key_values =
            |columns: &[Arc<Column>]| columns.iter().filter_map(|column| value(&column.name)).collect::<Vec<_>>();
        let clustering = Clustering::new(table.clustering(), key_values(table.clustering()));
        let cell = |value: Value| Cell { timestamp: node.local.started_at * 1000, value: Some(value), ttl: 0, at: 0 };
        let mut row = Row::new(&clustering.values);
        row.mark(cell(Value::default()));
        for column in &table.columns[table.primary_key().len()..] {
            match (value(&column.name), column.ty.members().filter(|_| column.ty.multi_cell)) {
                // Only sets are given for columns of many cells.
                (Some(set), Some((ty, _))) => row.put_parts(
                    column.id,
                    value::elements(&set)
                        .map(|element| (sort_key::of(ty, element), element.into(), cell(Value::default()))),
                ),
                (Some(value), None) => row.put(column.id, cell(value)),
                (None, _) => {}
            }
        }
        let mut partition = Partition::default();
        partition.merge_row(clustering.key, row);
        store
            .apply(PartitionKey::new(&key_values(table.partition_key())), partition)
            .expect("a store in memory cannot fail");
    }
    store
}

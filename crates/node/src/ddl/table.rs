use std::sync::Arc;

use cassandra_protocol::CqlType;
use itertools::Itertools;
use uuid::Uuid;

use super::property::text_of;
use super::{is_plain_name, options};
use crate::cql::ast::{AlterTable, ColumnDefinition, CreateTable, QualifiedName};
use crate::error::{Result, bail, ensure, refusal};
use crate::schema::{Column, ColumnId, ColumnKind, DataType, DroppedColumn, Keyspace, Table, resolve_type};

const MAX_NAME_LENGTH: usize = 222;
const STATIC_NEEDS_CLUSTERING: &str =
    "Static columns are only useful (and thus allowed) if the table has at least one clustering column";
const MASKING_IS_OFF: &str = "Cannot mask columns because dynamic data masking is not enabled. \
    You can enable it with the dynamic_data_masking_enabled property on cassandra.yaml";
const NESTED_NON_FROZEN: &str = "Non-frozen UDTs with nested non-frozen collections are not supported";

/// The checks that come before the one for an existing table.
pub(super) fn check_new(name: &QualifiedName, definition: &CreateTable) -> Result<()> {
    if let Some(column) = definition.columns.iter().map(|column| &column.name).duplicates().next() {
        bail!("Duplicate column '{column}' declaration for table '{name}'");
    }
    if let Some(column) = definition.clustering_order.iter().map(|(column, _)| column).duplicates().next() {
        bail!("Duplicate column '{column}' in CLUSTERING ORDER BY clause for table '{name}'");
    }
    ensure!(
        definition.primary_keys.len() < 2,
        "Multiple PRIMARY KEY specified for table '{name}' (exactly one required)"
    );
    ensure!(definition.primary_keys.len() == 1, "No PRIMARY KEY specifed for table '{name}' (exactly one required)");
    ensure!(!definition.columns.iter().any(|column| column.masked), "{MASKING_IS_OFF}");
    Ok(())
}

pub(super) fn create(keyspace: &Keyspace, name: &str, definition: &CreateTable) -> Result<Table> {
    let options = options::for_new_table(&definition.properties)?;
    let id = match definition.properties.get("id") {
        Some(id) => text_of("id", id)?.parse().map_err(|_| refusal!(Config: "Invalid table id"))?,
        None => Uuid::new_v4(),
    };
    let mut columns = Vec::new();
    for (column, id) in definition.columns.iter().zip(0..) {
        columns.push(new_column(keyspace, column, ColumnId(id))?);
    }
    ensure!(!columns.iter().any(|column| nests_non_frozen(keyspace, &column.ty)), "{NESTED_NON_FROZEN}");
    place_key_columns(&mut columns, name, definition)?;

    let mut table = Table {
        id,
        keyspace: keyspace.name.clone(),
        name: name.into(),
        is_counter: columns.iter().any(|column| column.ty.cql == CqlType::Counter),
        columns: columns.into_iter().map(Arc::new).collect(),
        dropped_columns: Default::default(),
        indexes: Vec::new(),
        options,
        compact_storage: definition.compact_storage,
    };
    table.sort_columns();
    let values = &table.columns[table.primary_key().len()..];
    let has_static = values.iter().any(|column| column.is_static());
    if table.compact_storage {
        check_compact(&table, values, has_static)?;
    }
    ensure!(!has_static || !table.clustering().is_empty(), "{STATIC_NEEDS_CLUSTERING}");
    ensure!(
        !table.is_counter || values.iter().all(|column| column.ty.cql == CqlType::Counter),
        "Cannot mix counter and non counter columns in the same table"
    );
    check_counter_ttl(&table)?;
    ensure!(
        is_plain_name(name),
        Config: "{}.{name}: Table name must not be empty or not contain non-alphanumeric-underscore characters (got \"{name}\")",
        keyspace.name
    );
    ensure!(
        name.len() <= MAX_NAME_LENGTH,
        Config: "{table}: Table name must not be more than {MAX_NAME_LENGTH} characters long (got {} characters for \"{name}\")",
        name.len()
    );
    Ok(table)
}

fn new_column(keyspace: &Keyspace, definition: &ColumnDefinition, id: ColumnId) -> Result<Column> {
    Ok(Column {
        id,
        name: definition.name.as_str().into(),
        ty: resolve_type(&definition.ty, keyspace)?,
        kind: if definition.is_static { ColumnKind::Static } else { ColumnKind::Regular },
        position: 0,
        descending: false,
    })
}

fn nests_non_frozen(keyspace: &Keyspace, ty: &DataType) -> bool {
    let CqlType::User(user) = &ty.cql else { return false };
    ty.multi_cell && keyspace.types[&user.name].fields.iter().any(|(_, field)| field.multi_cell)
}

fn place_key_columns(columns: &mut [Column], table: &str, definition: &CreateTable) -> Result<()> {
    let (key, order) = (&definition.primary_keys[0], &definition.clustering_order);
    for (kind, names) in [(ColumnKind::PartitionKey, &key.partition), (ColumnKind::Clustering, &key.clustering)] {
        for (position, name) in names.iter().enumerate() {
            let Some(column) = columns.iter_mut().find(|column| *column.name == **name) else {
                bail!("Unknown column '{name}' referenced in PRIMARY KEY for table '{table}'")
            };
            let ty = &column.ty;
            ensure!(!column.is_primary_key(), "Duplicate column '{name}' in PRIMARY KEY clause for table '{table}'");
            if let (CqlType::User(user), true) = (&ty.cql, ty.multi_cell) {
                bail!(
                    "Invalid non-frozen user-defined type \"{}.{}\" for PRIMARY KEY column '{name}'",
                    user.keyspace,
                    user.name
                );
            }
            ensure!(!ty.multi_cell, "Invalid non-frozen collection type {ty} for PRIMARY KEY column '{name}'");
            ensure!(ty.cql != CqlType::Counter, "counter type is not supported for PRIMARY KEY column '{name}'");
            ensure!(ty.durations().is_none(), "duration type is not supported for PRIMARY KEY column '{name}'");
            ensure!(!column.is_static(), "Static column '{name}' cannot be part of the PRIMARY KEY");
            (column.kind, column.position) = (kind, position);
            column.descending = order.iter().any(|(ordered, descending)| ordered == name && *descending);
        }
    }
    let ordered = || order.iter().map(|(name, _)| name);
    let strangers = ordered().filter(|name| !key.clustering.contains(name)).join(", ");
    ensure!(
        strangers.is_empty(),
        "Only clustering key columns can be defined in CLUSTERING ORDER directive: [{strangers}] are not clustering columns"
    );
    if let Some((given, expected)) = ordered().zip(&key.clustering).find(|(given, expected)| given != expected) {
        ensure!(ordered().contains(expected), "Missing CLUSTERING ORDER for column {expected}");
        bail!(
            "The order of columns in the CLUSTERING ORDER directive must match that of the clustering columns \
             ({expected} must appear before {given})"
        );
    }
    Ok(())
}

fn check_compact(table: &Table, values: &[Arc<Column>], has_static: bool) -> Result<()> {
    ensure!(
        !values.iter().any(|column| column.ty.multi_cell),
        "Non-frozen collections and UDTs are not supported with COMPACT STORAGE"
    );
    ensure!(!has_static, "Static columns are not supported in COMPACT STORAGE tables");
    if table.clustering().is_empty() {
        ensure!(!values.is_empty(), "No definition found that is not part of the PRIMARY KEY");
    } else {
        ensure!(
            values.len() < 2,
            "COMPACT STORAGE with composite PRIMARY KEY allows no more than one column not part of the PRIMARY KEY (got: {})",
            values.iter().join(", ")
        );
    }
    Ok(())
}

fn check_counter_ttl(table: &Table) -> Result<()> {
    ensure!(
        !table.is_counter || table.int_option("default_time_to_live") == 0,
        "Cannot set default_time_to_live on a table with counters"
    );
    Ok(())
}

pub(super) fn alter(keyspace: &Keyspace, table: &mut Table, alteration: &AlterTable, now: i64) -> Result<()> {
    match alteration {
        AlterTable::Add { columns, if_not_exists } => {
            for column in columns {
                ensure!(!column.masked, "{MASKING_IS_OFF}");
                if table.column(&column.name).is_none() {
                    add_column(keyspace, table, column)?;
                } else {
                    ensure!(*if_not_exists, "Column with name '{}' already exists", column.name);
                }
            }
        }
        AlterTable::Drop { columns, if_exists, timestamp } => {
            for name in columns {
                match table.column(name).cloned() {
                    Some(column) => drop_column(table, column, timestamp.unwrap_or(now))?,
                    None => ensure!(*if_exists, "Column {name} was not found in table '{table}'"),
                }
            }
        }
        // Cassandra refuses an unknown column even after IF EXISTS.
        AlterTable::Rename(renames) => {
            for (from, to) in renames {
                rename_column(table, from, to)?;
            }
        }
        AlterTable::Options(properties) => {
            options::update(&mut table.options, properties)?;
            ensure!(!properties.contains_key("id"), Config: "Cannot alter table id.");
            check_counter_ttl(table)?;
        }
        AlterTable::ColumnType => bail!("Altering column types is no longer supported"),
        AlterTable::Mask => bail!("{MASKING_IS_OFF}"),
        AlterTable::DropCompactStorage => bail!("DROP COMPACT STORAGE is disabled. Enable in cassandra.yaml to use."),
    }
    Ok(())
}

fn add_column(keyspace: &Keyspace, table: &mut Table, definition: &ColumnDefinition) -> Result<()> {
    let column = new_column(keyspace, definition, table.next_column_id())?;
    ensure!(!table.compact_storage, "Cannot add new column to a COMPACT STORAGE table");
    ensure!(!column.is_static() || !table.clustering().is_empty(), "{STATIC_NEEDS_CLUSTERING}");
    ensure!(!nests_non_frozen(keyspace, &column.ty), "{NESTED_NON_FROZEN} for column {column}");
    if let Some(DroppedColumn { column: dropped, .. }) = table.dropped_columns.get(&definition.name) {
        ensure!(
            column.ty.reads_cells_of(&dropped.ty),
            "Cannot add a column '{column}' of type {}, incompatible with previously dropped column '{column}' of type {}",
            column.ty,
            dropped.ty
        );
        let [kind, previous] = [column.kind, dropped.kind].map(|kind| kind.name().to_uppercase());
        ensure!(
            kind == previous,
            "Cannot re-add previously dropped column '{column}' of kind {kind}, incompatible with previous kind {previous}"
        );
        ensure!(!table.is_counter, "Cannot re-add previously dropped counter column {column}");
    }
    match (table.is_counter, column.ty.cql == CqlType::Counter) {
        (true, false) => bail!(Config: "{table}: Cannot have a non counter column (\"{column}\") in a counter table"),
        (false, true) => bail!(Config: "{table}: Cannot have a counter column (\"{column}\") in a non counter table"),
        _ => table.columns.push(column.into()),
    }
    table.sort_columns();
    Ok(())
}

fn indexes_on(table: &Table, column: &Column) -> String {
    table.indexes.iter().filter(|index| index.column == column.id).map(|index| &index.name).join(", ")
}

fn drop_column(table: &mut Table, column: Arc<Column>, dropped_at: i64) -> Result<()> {
    ensure!(!table.compact_storage, "Cannot drop columns from a COMPACT STORAGE table");
    ensure!(!column.is_primary_key(), "Cannot drop PRIMARY KEY column {column}");
    ensure!(
        !(column.ty.is_user_type() && column.ty.multi_cell),
        "Cannot drop non-frozen column {column} of user type {}",
        column.ty
    );
    let indexes = indexes_on(table, &column);
    ensure!(indexes.is_empty(), "Cannot drop column {column} because it has dependent secondary indexes ({indexes})");
    table.columns.retain(|other| other.id != column.id);
    table.dropped_columns.insert(column.name.to_string(), DroppedColumn { column, dropped_at });
    Ok(())
}

fn rename_column(table: &mut Table, from: &str, to: &str) -> Result<()> {
    let column = table.existing_column(from)?.clone();
    ensure!(column.is_primary_key(), "Cannot rename non PRIMARY KEY column {column}");
    ensure!(
        table.column(to).is_none(),
        "Cannot rename column {column} to {to} in table '{table}'; another column with that name already exists"
    );
    let indexes = indexes_on(table, &column);
    ensure!(indexes.is_empty(), "Can't rename column {column} because it has dependent secondary indexes ({indexes})");
    for renamed in table.columns.iter_mut().filter(|other| other.id == column.id) {
        Arc::make_mut(renamed).name = to.into();
    }
    Ok(())
}

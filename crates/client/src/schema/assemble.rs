//! From the rows of the schema tables to the model.
//!
//! The tables are read one after another, so a change in between can leave a row that names something absent. Such a
//! row is left out; the change itself makes the next snapshot a new one.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::model::{Aggregate, ByName, Column, ColumnKind, Function, Index, Keyspace, Signature, Table};
use super::type_name::UserTypes;
use crate::record::Record;

/// The rows of the schema tables, for all keyspaces.
#[derive(Default)]
pub(super) struct Records {
    by_keyspace: BTreeMap<String, KeyspaceRecords>,
}

/// By the name of the schema table.
type KeyspaceRecords = BTreeMap<&'static str, Vec<Record>>;

impl Records {
    pub(super) fn add(&mut self, table: &'static str, record: Record) {
        self.by_keyspace.entry(record.string("keyspace_name")).or_default().entry(table).or_default().push(record);
    }

    pub(super) fn assemble(self) -> ByName<Keyspace> {
        let assembled = |(name, records): (String, _)| Some((name.clone(), keyspace(name, &records)?.into()));
        self.by_keyspace.into_iter().filter_map(assembled).collect()
    }
}

fn keyspace(name: String, records: &KeyspaceRecords) -> Option<Keyspace> {
    let rows = |table| records.get(table).into_iter().flatten();
    let own = rows("keyspaces").next()?;
    let fields = |row: &Record| {
        row.texts("field_names").zip(row.texts("field_types")).map(|(name, ty)| (name.into(), ty.into())).collect()
    };
    let types = UserTypes::resolve(&name, rows("types").map(|row| (row.string("type_name"), fields(row))).collect());

    let (columns, indexes) = (by_table(rows("columns")), by_table(rows("indexes")));
    let table = |row: &Record, name_column| {
        let name = row.string(name_column);
        let table = Table {
            columns: table_columns(row, columns.get(&name)?, &types),
            indexes: indexes.get(&name).into_iter().flatten().map(|row| index(row)).collect(),
            base_table: row.text("base_table_name").map(String::from),
            options: row.clone(),
            name: name.clone(),
        };
        Some((name, Arc::new(table)))
    };

    let mut keyspace = Keyspace {
        name,
        replication: own.text_map("replication"),
        durable_writes: own.flag("durable_writes"),
        tables: rows("tables").filter_map(|row| table(row, "table_name")).collect(),
        views: rows("views").filter_map(|row| table(row, "view_name")).collect(),
        functions: rows("functions").map(|row| function(row, &types)).collect(),
        user_types: types,
        aggregates: ByName::new(),
    };
    keyspace.aggregates = rows("aggregates").map(|row| aggregate(row, &keyspace)).collect();
    Some(keyspace)
}

fn by_table<'a>(rows: impl Iterator<Item = &'a Record>) -> BTreeMap<String, Vec<&'a Record>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    rows.for_each(|row| groups.entry(row.string("table_name")).or_default().push(row));
    groups
}

fn table_columns(table: &Record, rows: &[&Record], types: &UserTypes) -> Vec<Arc<Column>> {
    // A COMPACT STORAGE table without clustering columns is stored with a hidden key and value, and with its own
    // columns as static ones.
    let has_hidden_columns = table.cell("flags").is_some() && table.texts("flags").all(|flag| flag == "counter");
    let mut columns = Vec::with_capacity(rows.len());
    for row in rows {
        let type_name = row.string("type");
        let (rank, kind) = match (row.string("kind").as_str(), has_hidden_columns) {
            ("partition_key", _) => (0, ColumnKind::PartitionKey),
            ("static", true) => (2, ColumnKind::Regular),
            (_, true) => continue,
            ("clustering", _) => (1, ColumnKind::Clustering { descending: row.string("clustering_order") == "desc" }),
            ("static", _) => (2, ColumnKind::Static),
            // The hidden value of a compact table that is all key.
            _ if type_name == "empty" && types.get("empty").is_none() => continue,
            _ => (2, ColumnKind::Regular),
        };
        let (ty, is_frozen) = (types.parse(&type_name), type_name.starts_with("frozen<"));
        let position = row.int("position").filter(|_| rank < 2);
        columns.push(((rank, position), Column { name: row.string("column_name"), ty, is_frozen, kind }));
    }
    columns.sort_by(|(a, first), (b, second)| (a, &first.name).cmp(&(b, &second.name)));
    columns.into_iter().map(|(_, column)| column.into()).collect()
}

fn index(row: &Record) -> (String, Arc<Index>) {
    let index = Index { name: row.string("index_name"), kind: row.string("kind"), options: row.text_map("options") };
    (index.name.clone(), index.into())
}

fn function(row: &Record, types: &UserTypes) -> (String, Arc<Function>) {
    let function = Function {
        signature: signature(row.string("function_name"), row, types),
        argument_names: row.texts("argument_names").map(String::from).collect(),
        return_type: types.parse(&row.string("return_type")),
        language: row.string("language"),
        body: row.string("body"),
        is_called_on_null_input: row.flag("called_on_null_input"),
    };
    (function.signature.text.clone(), function.into())
}

fn aggregate(row: &Record, keyspace: &Keyspace) -> (String, Arc<Aggregate>) {
    let types = &keyspace.user_types;
    let signature = signature(row.string("aggregate_name"), row, types);
    let state_type = types.parse(&row.string("state_type"));
    let state_arguments: Vec<_> = [&state_type].into_iter().chain(&signature.argument_types).cloned().collect();
    let aggregate = Aggregate {
        state_function: keyspace.function(&row.string("state_func"), &state_arguments).cloned(),
        final_function: keyspace.function(&row.string("final_func"), &state_arguments[..1]).cloned(),
        return_type: types.parse(&row.string("return_type")),
        initial_condition: row.text("initcond").map(String::from),
        state_type,
        signature,
    };
    (aggregate.signature.text.clone(), aggregate.into())
}

fn signature(name: String, row: &Record, types: &UserTypes) -> Signature {
    let type_names: Vec<_> = row.texts("argument_types").collect();
    Signature {
        argument_types: type_names.iter().map(|name| types.parse(name)).collect(),
        text: format!("{name}({})", type_names.join(",").replace(", ", ",")),
        name,
    }
}

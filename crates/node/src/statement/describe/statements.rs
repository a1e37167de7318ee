//! Schema elements as CQL, laid out to the letter as Cassandra does it, since tools compare and parse the text.

use std::sync::Arc;

use itertools::Itertools;

use crate::cql::{quote_name, quote_text};
use crate::schema::{Column, Index, IndexKind, Keyspace, KeyspaceKind, OptionValue, Table, UserTypeDefinition};
use crate::value::number::Number;

pub(super) fn keyspace(keyspace: &Keyspace) -> String {
    let name = quote_name(&keyspace.name);
    if keyspace.kind == KeyspaceKind::Virtual {
        return virtual_element("Keyspace", &name, &format!("KEYSPACE {name}"));
    }
    let (class, options): (Vec<_>, Vec<_>) = keyspace.replication.iter().partition(|(option, _)| *option == "class");
    let class =
        class.into_iter().map(|(option, class)| (option, class.trim_start_matches("org.apache.cassandra.locator.")));
    let replication = map(class.chain(options.into_iter().map(|(option, value)| (option, value.as_str()))));
    format!(
        "CREATE KEYSPACE {name} WITH replication = {replication}  AND durable_writes = {};",
        keyspace.durable_writes
    )
}

pub(super) fn user_type(keyspace: &Keyspace, ty: &UserTypeDefinition) -> String {
    let fields = ty.fields.iter().map(|(name, ty)| format!("{} {ty}", quote_name(name)));
    format!("CREATE TYPE {}.{} {};", quote_name(&keyspace.name), quote_name(&ty.name), block(fields))
}

pub(super) fn table(table: &Table, with_internals: bool) -> String {
    let mut clauses = Vec::new();
    if table.compact_storage {
        clauses.push("COMPACT STORAGE".to_owned());
    }
    if with_internals {
        clauses.push(format!("ID = {}", table.id));
    }
    clauses.extend(clustering_order(table));
    // Cassandra's order is the alphabet's, but for `memtable`, which follows `compression`.
    let place = |name: &'static str| if name == "memtable" { ("compression", 1) } else { (name, 0) };
    let options = table.options.iter().sorted_by_key(|(name, _)| place(name));
    clauses.extend(options.map(|(name, value)| format!("{name} = {}", option_value(value))));

    // Dropped columns are created and dropped again, so that restored data meets the same history.
    let dropped = table.dropped_columns.values().filter(|_| with_internals).collect_vec();
    let gone = dropped.iter().map(|dropped| &dropped.column).filter(|column| table.column(&column.name).is_none());
    let mut cql = format!("CREATE TABLE {table} {} WITH {};", columns(table, gone), clauses.join("\n    AND "));
    for dropped in dropped {
        let name = &dropped.column.name;
        cql += &format!("\nALTER TABLE {table} DROP {} USING TIMESTAMP {};", quote_name(name), dropped.dropped_at);
        cql.extend(table.column(name).map(|again| format!("\nALTER TABLE {table} ADD {};", column(again))));
    }
    if table.compact_storage {
        cql = format!(
            "/*\nWarning: Table {table} omitted because it has constructs not compatible with CQL (was created via legacy \
             API).\nApproximate structure, for reference:\n(this should not be used to reproduce this schema)\n\n{cql}\n*/"
        );
    }
    cql
}

pub(super) fn virtual_table(table: &Table) -> String {
    let comment = table.options.get("comment").map(|comment| format!("comment = {}", option_value(comment)));
    let clauses = clustering_order(table).into_iter().chain(comment).join("\n    AND ");
    let structure = format!("TABLE {table} {} WITH {clauses}", columns(table, std::iter::empty()));
    virtual_element("Table", &table.to_string(), &structure)
}

pub(super) fn index(table: &Table, index: &Index) -> String {
    let option = |name| index.options.get(name).map_or("", String::as_str);
    let subject = format!("INDEX {} ON {table} ({})", quote_name(&index.name), option("target"));
    if index.kind == IndexKind::Legacy {
        return format!("CREATE {subject};");
    }
    let own = index.options.iter().filter(|(name, _)| !matches!(name.as_str(), "target" | "class_name")).collect_vec();
    let options = if own.is_empty() { String::new() } else { format!(" WITH OPTIONS = {}", map(own)) };
    format!("CREATE CUSTOM {subject} USING {}{options};", quote_text(option("class_name")))
}

fn virtual_element(kind: &str, name: &str, structure: &str) -> String {
    format!(
        "/*\nWarning: {kind} {name} is a virtual {} and cannot be recreated with CQL.\nStructure, for reference:\n\
         VIRTUAL {structure};\n*/",
        kind.to_lowercase()
    )
}

fn columns<'a>(table: &'a Table, extra: impl Iterator<Item = &'a Arc<Column>>) -> String {
    let in_order = table.columns.iter().sorted_by_key(|each| (each.kind, each.ty.multi_cell));
    let mut lines = in_order.chain(extra).map(|each| column(each)).collect_vec();
    let names = |columns: &[Arc<Column>]| columns.iter().map(|column| quote_name(&column.name)).join(", ");
    match (table.partition_key(), table.clustering()) {
        ([_], []) => lines[0] += " PRIMARY KEY",
        ([_], _) => lines.push(format!("PRIMARY KEY ({})", names(table.primary_key()))),
        (partition, []) => lines.push(format!("PRIMARY KEY (({}))", names(partition))),
        (partition, clustering) => lines.push(format!("PRIMARY KEY (({}), {})", names(partition), names(clustering))),
    }
    block(lines.into_iter())
}

fn column(column: &Column) -> String {
    format!("{} {}{}", quote_name(&column.name), column.ty, if column.is_static() { " static" } else { "" })
}

fn clustering_order(table: &Table) -> Option<String> {
    let direction = |column: &Column| if column.descending { "DESC" } else { "ASC" };
    let order = table
        .clustering()
        .iter()
        .map(|column| format!("{} {}", quote_name(&column.name), direction(column)))
        .join(", ");
    (!order.is_empty()).then(|| format!("CLUSTERING ORDER BY ({order})"))
}

fn block(mut lines: impl Iterator<Item = String>) -> String {
    format!("(\n    {}\n)", lines.join(",\n    "))
}

fn option_value(value: &OptionValue) -> String {
    match value {
        OptionValue::Boolean(flag) => flag.to_string(),
        OptionValue::Int(number) => number.to_string(),
        OptionValue::Double(number) => Number::Double(*number).to_string(),
        OptionValue::Text(value) => quote_text(value),
        OptionValue::Map(entries) => map(entries),
    }
}

fn map(entries: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> String {
    format!(
        "{{{}}}",
        entries
            .into_iter()
            .map(|(key, value)| format!("{}: {}", quote_text(key.as_ref()), quote_text(value.as_ref())))
            .join(", ")
    )
}

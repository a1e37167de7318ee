use cassandra_protocol::CqlType;
use itertools::Itertools;

use super::property::{OptionMap, ensure_known, map_of};
use super::{is_plain_name, replace_table};
use crate::cql::ast::{CreateIndex, IndexedPart};
use crate::cql::quote_name;
use crate::error::{Result, bail, ensure, refusal, unsupported};
use crate::schema::{Column, ColumnKind, Index, IndexKind, Keyspace, Table};
use crate::value::similarity::Similarity;

const TEXT_OPTIONS: [&str; 3] = ["case_sensitive", "normalize", "ascii"];
const VECTOR_OPTIONS: [&str; 4] =
    ["similarity_function", "optimize_for", "maximum_node_connections", "construction_beam_width"];

const VECTOR_WARNING: &str = "SAI ANN indexes on vector columns are experimental and are not recommended for \
    production use.\nThey don't yet support SELECT queries with:\n * Consistency level higher than ONE/LOCAL_ONE.\n \
    * Paging.\n * No LIMIT clauses.\n * PER PARTITION LIMIT clauses.\n * GROUP BY clauses.\n * Aggregation functions.\n \
    * Filters on columns without a SAI index.";

pub(super) fn create(
    keyspace: &mut Keyspace,
    table: &str,
    definition: &CreateIndex,
    lenient: bool,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let (kind, mut options) = kind_and_options(definition)?;
    let table = keyspace.tables.get(table).ok_or_else(|| refusal!("Table '{table}' doesn't exist"))?;
    if let Some(name) = definition.name.as_ref().filter(|name| keyspace.index(name).is_some()) {
        ensure!(lenient, "Index '{name}' already exists");
        return Ok(());
    }
    ensure!(!table.is_counter, "Secondary indexes on counter tables aren't supported");
    let (column, part) = match (definition.targets.as_slice(), kind) {
        ([(column, part)], _) => (table.existing_column(column)?, *part),
        ([], IndexKind::Legacy) => bail!("Only CUSTOM indexes can be created without specifying a target column"),
        (_, IndexKind::Legacy) => bail!("Only CUSTOM indexes support multiple columns"),
        ([], _) => bail!("Failed to retrieve target column for: "),
        (targets, _) => bail!(
            "A storage-attached index cannot be created over multiple columns: {}",
            targets.iter().map(|(column, _)| quote_name(column)).join(", ")
        ),
    };
    let part = part.or(column.ty.cql.is_collection().then_some(IndexedPart::Values));
    ensure!(
        kind == IndexKind::Legacy || is_plain_name(&column.name),
        "Column '{column}' contains non-alphanumeric-underscore characters"
    );
    check_target(table, column, part)?;

    let quoted = quote_name(&column.name);
    options.insert("target".to_owned(), part.map_or(quoted.to_string(), |part| format!("{}({quoted})", part.name())));
    let name = definition.name.clone().unwrap_or_else(|| free_name(keyspace, table, column));
    if let Some(twin) = table.indexes.iter().find(|other| other.options == options) {
        ensure!(lenient, "Index {name} is a duplicate of existing index {}", twin.name);
        return Ok(());
    }
    ensure!(is_plain_name(&name), Config: "Illegal index name {name}");
    let index = Index { name, kind, column: column.id, part, options };
    if kind == IndexKind::StorageAttached {
        check_storage_attached(table, column, &index)?;
    }
    let mut table = Table::clone(table);
    table.indexes.push(index);
    let vector_indexes = table.indexes.iter().filter_map(|index| index.similarity(table.indexed_column(index)));
    warnings.extend(vector_indexes.map(|_| VECTOR_WARNING.to_owned()));
    replace_table(keyspace, table);
    Ok(())
}

fn kind_and_options(definition: &CreateIndex) -> Result<(IndexKind, OptionMap)> {
    ensure_known(&definition.properties, |name| name == "options")?;
    let class = definition.class.as_deref().unwrap_or("legacy_local_table");
    if !definition.custom && class.eq_ignore_ascii_case("legacy_local_table") {
        ensure!(definition.properties.is_empty(), "Cannot specify options for a non-CUSTOM index");
        return Ok((IndexKind::Legacy, OptionMap::new()));
    }
    let mut options =
        definition.properties.get("options").map(|map| map_of("options", map)).transpose()?.unwrap_or_default();
    if let Some(reserved) = ["class_name", "target"].into_iter().find(|name| options.contains_key(*name)) {
        bail!("Cannot specify {reserved} as a CUSTOM option");
    }
    match class {
        "org.apache.cassandra.index.sai.StorageAttachedIndex" => {}
        _ if ["sai", "storageattachedindex"].contains(&class.to_ascii_lowercase().as_str()) => {}
        "org.apache.cassandra.index.sasi.SASIIndex" => {
            bail!("SASI indexes are disabled. Enable in cassandra.yaml to use.")
        }
        _ if class.starts_with("org.apache.cassandra.index.") => {
            return Err(unsupported(format_args!("the index class {class}")));
        }
        _ => bail!(Config: "Unable to find custom indexer class '{class}'"),
    }
    options.insert("class_name".to_owned(), class.to_owned());
    Ok((IndexKind::StorageAttached, options))
}

fn check_target(table: &Table, column: &Column, part: Option<IndexedPart>) -> Result<()> {
    let ty = &column.ty;
    if let Some(durations) = ty.durations() {
        bail!("Secondary indexes are not supported on {durations}");
    }
    if table.compact_storage {
        ensure!(
            !column.is_primary_key(),
            "Secondary indexes are not supported on PRIMARY KEY columns in COMPACT STORAGE tables"
        );
        ensure!(
            table.clustering().is_empty(),
            "Secondary indexes are not supported on compact value column of COMPACT STORAGE tables"
        );
    }
    ensure!(
        column.kind != ColumnKind::PartitionKey || table.partition_key().len() > 1,
        "Cannot create secondary index on the only partition key column {column}"
    );
    let Some(part) = part else {
        ensure!(!ty.multi_cell, "Cannot create index on non-frozen UDT column {column}");
        return Ok(());
    };
    let (name, is_frozen_collection) = (part.name(), ty.cql.is_collection() && !ty.multi_cell);
    if part == IndexedPart::Full {
        ensure!(is_frozen_collection, "full() indexes can only be created on frozen collections");
        return Ok(());
    }
    ensure!(
        !is_frozen_collection,
        "Cannot create {name}() index on frozen column {column}. Frozen collections are immutable and must be fully \
         indexed by using the 'full({})' modifier",
        quote_name(&column.name)
    );
    ensure!(
        ty.cql.is_collection(),
        "Cannot create {name}() index on {column}. Non-collection columns only support simple indexes"
    );
    ensure!(
        part == IndexedPart::Values || matches!(ty.cql, CqlType::Map(..)),
        "Cannot create index on {name} of column {column} with non-map type"
    );
    Ok(())
}

fn check_storage_attached(table: &Table, column: &Column, index: &Index) -> Result<()> {
    let is_known =
        |name: &str| ["class_name", "target"].iter().chain(&TEXT_OPTIONS).chain(&VECTOR_OPTIONS).contains(&name);
    let unknown = index.options.keys().filter(|name| !is_known(name)).join(", ");
    ensure!(unknown.is_empty(), Config: "Properties specified [{unknown}] are not understood by StorageAttachedIndex");
    ensure!(
        !table
            .indexes
            .iter()
            .any(|other| (other.kind, other.column, other.part) == (index.kind, index.column, index.part)),
        "Cannot create more than one storage-attached index on the same column: {column}"
    );
    let indexed = index.value_type(column);
    let given = |names: &'static [&str]| index.options.iter().filter(|(name, _)| names.contains(&name.as_str()));
    for (name, value) in given(&TEXT_OPTIONS) {
        ensure!(
            !column.is_primary_key(),
            "Analysis options are not supported on primary key columns, but found {}",
            format_args!("{{{}}}", given(&TEXT_OPTIONS).map(|(name, value)| format!("'{name}': '{value}'")).join(", "))
        );
        ensure!(matches!(indexed, CqlType::Text | CqlType::Ascii), "CQL type {indexed} cannot be analyzed.");
        ensure!(!value.is_empty(), "Empty value for boolean option '{name}'");
        ensure!(
            value.to_ascii_lowercase().parse::<bool>().is_ok(),
            "Illegal value for boolean option '{name}': {value}"
        );
    }
    for (name, value) in given(&VECTOR_OPTIONS) {
        ensure!(matches!(indexed, CqlType::Vector(..)), "CQL type {indexed} cannot have vector options");
        let (value, index) = (value.to_ascii_uppercase(), &index.name);
        let locked = "cannot be set without enabling SAI_VECTOR_ALLOW_CUSTOM_PARAMETERS";
        match name.as_str() {
            "similarity_function" => ensure!(
                Similarity::from_name(&value).is_some(),
                "Similarity function {value} was not recognized for index {index}. \
                 Valid values are: EUCLIDEAN, DOT_PRODUCT, COSINE"
            ),
            "optimize_for" => ensure!(
                ["LATENCY", "RECALL"].contains(&value.as_str()),
                "optimize_for '{value}' was not recognized for index {index}. Valid values are: LATENCY, RECALL"
            ),
            "maximum_node_connections" => bail!("Maximum node connections {locked}"),
            _ => bail!("Construction beam width {locked}"),
        }
    }
    ensure!(*indexed != CqlType::Blob, "Unsupported type: blob");
    if let CqlType::Vector(element, dimension) = indexed {
        ensure!(**element == CqlType::Float, "SAI ANN indexes are only allowed on vector columns with float elements");
        ensure!(
            *dimension > 1 || index.similarity(column) != Some(Similarity::Cosine),
            "Cosine similarity is not supported for single-dimension vectors"
        );
    }
    Ok(())
}

fn free_name(keyspace: &Keyspace, table: &Table, column: &Column) -> String {
    let base = format!("{}_{column}_idx", table.name).replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "");
    let numbered = (1..).map(|number| format!("{base}_{number}"));
    std::iter::once(base.clone()).chain(numbered).find(|name| keyspace.index(name).is_none()).unwrap_or_default()
}

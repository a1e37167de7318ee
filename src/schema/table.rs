//! Tables and materialized views.

use std::{collections::BTreeMap, sync::Arc};

use cassandra_client::schema::{Column, ColumnKind, Keyspace, Table};
use cassandra_protocol::{CqlType, wire::Writer};

use super::{
    column::{DefaultColumn, DefaultIndex},
    comparable, find, keyed, or_false,
};
use crate::{
    codec::Decoder,
    exception::Exception,
    zend::{self, Array, ArrayBuilder, ClassBuilder, Obj, Owned, Result, Zval},
};

/// A table or a view, with the keyspace in which its views or its base table are found.
pub(super) struct Relation {
    keyspace: Arc<Keyspace>,
    table: Arc<Table>,
}
zend::class!(Relation = TABLE);

const TABLE: &str = "Cassandra\\DefaultTable";
const VIEW: &str = "Cassandra\\DefaultMaterializedView";

/// Declares the getters that each read one option, and lists their signatures for the interface.
macro_rules! option_getters {
    ($($signature:literal => $option:literal,)*) => {
        const OPTION_GETTERS: &[&str] = &[$($signature),*];

        fn option_getters(class: ClassBuilder<Relation>) -> ClassBuilder<Relation> {
            class$(.method($signature, |this, _| this.option($option).map(or_false)))*
        }
    };
}

option_getters! {
    "bloomFilterFPChance()" => "bloom_filter_fp_chance",
    "caching()" => "caching",
    "comment()" => "comment",
    "compressionParameters()" => "compression",
    "defaultTTL()" => "default_time_to_live",
    "gcGraceSeconds()" => "gc_grace_seconds",
    "indexInterval()" => "index_interval",
    "localReadRepairChance()" => "dclocal_read_repair_chance",
    "maxIndexInterval()" => "max_index_interval",
    "memtableFlushPeriodMs()" => "memtable_flush_period_in_ms",
    "minIndexInterval()" => "min_index_interval",
    "populateIOCacheOnFlush()" => "populate_io_cache_on_flush",
    "readRepairChance()" => "read_repair_chance",
    "replicateOnWrite()" => "replicate_on_write",
    "speculativeRetry()" => "speculative_retry",
}

pub(super) fn register() {
    ClassBuilder::interface("Cassandra\\Table")
        .abstract_methods(&["name()", "option(name)", "options()"])
        .abstract_methods(OPTION_GETTERS)
        .abstract_methods(&[
            "compactionStrategyClassName()",
            "compactionStrategyOptions()",
            "column(name)",
            "columns()",
        ])
        .abstract_methods(&["partitionKey()", "primaryKey()", "clusteringKey()", "clusteringOrder()"])
        .register();
    ClassBuilder::<Relation>::new()
        .implements("Cassandra\\Table")
        .with(table_methods)
        .method("index(name)", |this, args| find(args, |name| this.table.indexes.get(name).cloned().map(DefaultIndex)))
        .method("indexes()", |this, _| Ok(keyed(&this.table.indexes, |index| DefaultIndex(index.clone()))))
        .method("materializedView(name)", |this, args| {
            find(args, |name| this.views().find(|view| view.name == name).map(|view| this.sibling(view)))
        })
        .method("materializedViews()", |this, _| {
            Ok(Array::of(this.views().map(|view| (&view.name, this.sibling(view)))))
        })
        .register();

    ClassBuilder::abstract_class("Cassandra\\MaterializedView")
        .implements("Cassandra\\Table")
        .abstract_methods(&["baseTable()"])
        .register();
    ClassBuilder::<Relation>::named(VIEW)
        .extends("Cassandra\\MaterializedView")
        .with(table_methods)
        .method("baseTable()", |this, _| {
            let base = this.table.base_table.as_ref().and_then(|name| this.keyspace.tables.get(name));
            Ok(base.map(|table| this.sibling(table)))
        })
        .register();
}

fn table_methods(class: ClassBuilder<Relation>) -> ClassBuilder<Relation> {
    class
        .with(comparable)
        .method("name()", |this, _| Ok(this.table.name.clone()))
        .method("option(name)", |this, args| this.option(&args.string(0)?.to_string_lossy()).map(or_false))
        .method("options()", |this, _| {
            let mut options = ArrayBuilder::with_capacity(0);
            for (column, cell) in this.table.options.cells() {
                options.insert(&*column.name, decode(&column.ty, cell)?);
            }
            Ok(options)
        })
        .with(option_getters)
        .method("compactionStrategyClassName()", |this, _| Ok(or_false(this.compaction().remove("class"))))
        .method("compactionStrategyOptions()", |this, _| {
            let compaction = this.compaction();
            if compaction.is_empty() { Ok(false.into()) } else { options_map(&compaction) }
        })
        .method("column(name)", |this, args| {
            find(args, |name| this.table.columns.iter().find(|column| column.name == name).cloned().map(DefaultColumn))
        })
        .method("columns()", |this, _| {
            Ok(Array::of(this.table.columns.iter().map(|column| (&column.name, DefaultColumn(column.clone()).into()))))
        })
        .method("partitionKey()", |this, _| Ok(column_list(this.table.partition_key())))
        .method("clusteringKey()", |this, _| Ok(column_list(this.table.clustering_key())))
        .method("primaryKey()", |this, _| {
            Ok(column_list(this.table.partition_key().chain(this.table.clustering_key())))
        })
        .method("clusteringOrder()", |this, _| {
            let order = |column: &Arc<Column>| if column.kind == ColumnKind::DESCENDING { "desc" } else { "asc" };
            Ok(Array::list(this.table.clustering_key().map(order)))
        })
}

impl Relation {
    pub(super) fn to_php(keyspace: &Arc<Keyspace>, table: &Arc<Table>) -> Zval {
        let relation = Self { keyspace: keyspace.clone(), table: table.clone() };
        Obj::new_as(if table.base_table.is_some() { VIEW } else { TABLE }, relation).into()
    }

    fn sibling(&self, table: &Arc<Table>) -> Zval {
        Self::to_php(&self.keyspace, table)
    }

    fn views(&self) -> impl Iterator<Item = &Arc<Table>> {
        self.keyspace.views_of(&self.table)
    }

    fn option(&self, name: &str) -> Result<Option<Zval>> {
        self.table.options.column(name).map(|(column, cell)| decode(&column.ty, cell)).transpose()
    }

    fn compaction(&self) -> BTreeMap<String, String> {
        self.table.options.text_map("compaction")
    }
}

impl PartialEq for Relation {
    fn eq(&self, other: &Self) -> bool {
        self.table == other.table
    }
}

/// A strategy's options, without its class, as a `Map` like the other options that the server keeps as maps.
pub(super) fn options_map(strategy: &BTreeMap<String, String>) -> Result<Zval> {
    let options: Vec<_> = strategy.iter().filter(|(name, _)| *name != "class").collect();
    let mut map = (options.len() as i32).to_be_bytes().to_vec();
    options.into_iter().flat_map(|(name, value)| [name, value]).for_each(|text| map.put_long_string(text));
    decode(&CqlType::map(CqlType::Text, CqlType::Text), Some(&map))
}

fn decode(ty: &CqlType, cell: Option<&[u8]>) -> Result<Zval> {
    let malformed = |cause| Exception::Protocol.error(format!("The server's schema has a malformed option: {cause}"));
    Decoder::new(ty).decode(cell).map_err(malformed)
}

fn column_list<'a>(columns: impl Iterator<Item = &'a Arc<Column>>) -> Owned<Array> {
    Array::list(columns.cloned().map(DefaultColumn))
}

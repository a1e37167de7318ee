//! DESCRIBE, which lists the schema's elements or gives the statements that would create them.

mod statements;

use std::sync::Arc;

use bytes::{BufMut, Bytes};
use cassandra_protocol::CqlType;
use cassandra_protocol::request::Parameters;
use cassandra_protocol::response::{Column, ResultMetadata, Rows, RowsBuilder};
use cassandra_protocol::wire::Writer;
use itertools::Itertools;

use crate::coordinator::Coordinator;
use crate::cql::ast::{Describe, DescribeTarget, QualifiedName};
use crate::cql::quote_name;
use crate::error::{Result, bail, ensure, refusal};
use crate::schema::{Index, Keyspace, KeyspaceKind, Schema, Table, UserTypeDefinition};

const ELEMENT_COLUMNS: [&str; 4] = ["keyspace_name", "type", "name", "create_statement"];

#[derive(Clone, Copy)]
enum Element<'a> {
    Keyspace(&'a Keyspace),
    Type(&'a Keyspace, &'a UserTypeDefinition),
    Table(&'a Keyspace, &'a Table),
    Index(&'a Table, &'a Index),
}

/// The schema as one client sees it.
struct Catalogue<'a> {
    schema: &'a Schema,
    current: Option<&'a str>,
}

pub(crate) fn run(
    describe: &Describe,
    node: &Coordinator<'_>,
    current: Option<&str>,
    parameters: &Parameters<'_>,
) -> Result<Rows> {
    use DescribeTarget::{Aggregates, Cluster, Functions, Keyspaces, Tables, Types};
    let schema = node.schema;
    let catalogue = Catalogue { schema, current };
    if describe.target == Cluster {
        return Ok(cluster(node, current.and_then(|name| schema.keyspace(name))));
    }
    let is_listing = matches!(describe.target, Keyspaces | Tables | Types | Functions | Aggregates);
    let columns = &ELEMENT_COLUMNS[..if is_listing { 3 } else { 4 }];
    let elements = catalogue.elements(&describe.target)?;

    let start = parameters.paging_state.map_or(Ok(0), |state| resume(state, schema))?;
    let size = parameters.page_size.and_then(|size| usize::try_from(size).ok()).unwrap_or(usize::MAX);
    let page = elements.iter().skip(start).take(size);
    let mut metadata = metadata(columns.iter().map(|name| (*name, CqlType::Text)));
    if page.len() == size {
        metadata.paging_state = Some([&schema.version.as_bytes()[..], &(start + size).to_be_bytes()].concat().into());
    }
    let mut rows = RowsBuilder::default();
    for element in page {
        let statement = (!is_listing).then(|| element.statement(describe.with_internals));
        rows.push_row(element.identity().into_iter().chain(statement).map(Some));
    }
    Ok(rows.finish(metadata))
}

/// How many rows the earlier pages held.
fn resume(state: &[u8], schema: &Schema) -> Result<usize> {
    let parts = state.split_first_chunk().and_then(|(version, offset)| Some((version, offset.try_into().ok()?)));
    let Some((version, offset)) = parts else { bail!(Protocol: "Invalid value for the paging state") };
    ensure!(
        version == schema.version.as_bytes(),
        "The schema has changed since the previous page of the DESCRIBE statement result. Please retry the DESCRIBE \
         statement."
    );
    Ok(usize::from_be_bytes(offset))
}

fn metadata<'a>(columns: impl Iterator<Item = (&'a str, CqlType)>) -> ResultMetadata {
    let (keyspace, table) = (Arc::<str>::from("system"), Arc::<str>::from("describe"));
    let column =
        |(name, ty): (&str, _)| Column { keyspace: keyspace.clone(), table: table.clone(), name: name.into(), ty };
    ResultMetadata::new(columns.map(column).collect())
}

fn cluster(node: &Coordinator<'_>, current: Option<&Keyspace>) -> Rows {
    let facts = [("cluster", &*node.cluster.name), ("partitioner", "Murmur3Partitioner"), ("snitch", "SimpleSnitch")];
    let mut cells = facts.map(|(name, text)| (name, CqlType::Text, Bytes::from(text.to_owned()))).to_vec();
    if let Some(keyspace) = current.filter(|keyspace| keyspace.kind == KeyspaceKind::User) {
        let (topology, placement) = (node.topology, node.topology.placement(&keyspace.strategy));
        let mut ownership = Vec::new();
        ownership.put_i32(placement.len() as i32);
        for (token, ids) in topology.ring.tokens().map(|token| token.0.to_string()).zip(&*placement).sorted() {
            ownership.put_cell(Some(token.as_bytes()));
            ownership.put_sized(|replicas| {
                replicas.put_i32(ids.len() as i32);
                for id in ids {
                    replicas.put_cell(Some(format!("/{}", topology.members[*id].address).as_bytes()));
                }
            });
        }
        cells.push(("range_ownership", CqlType::map(CqlType::Text, CqlType::list(CqlType::Text)), ownership.into()));
    }
    let mut rows = RowsBuilder::default();
    rows.push_row(cells.iter().map(|(.., bytes)| Some(bytes)));
    rows.finish(metadata(cells.into_iter().map(|(name, ty, _)| (name, ty))))
}

impl<'a> Catalogue<'a> {
    fn elements(&self, target: &DescribeTarget) -> Result<Vec<Element<'a>>> {
        let all = || self.schema.keyspaces.values().map(Arc::as_ref);
        // A listing covers the current keyspace, or all if there is none.
        let listed =
            || self.current.map_or_else(|| Ok(all().collect_vec()), |name| Ok(vec![self.keyspace(Some(name))?]));
        let missing = |what: &str, name: &QualifiedName| {
            bail!("{what} '{}' not found in '{}'", name.name, self.keyspace_of(name)?.name)
        };
        Ok(match target {
            DescribeTarget::Cluster => Vec::new(),
            DescribeTarget::Schema { full } => {
                all().filter(|keyspace| *full || keyspace.kind == KeyspaceKind::User).flat_map(whole_keyspace).collect()
            }
            DescribeTarget::Keyspaces => all().map(Element::Keyspace).collect(),
            DescribeTarget::Keyspace { name, only: true } => vec![Element::Keyspace(self.keyspace(name.as_deref())?)],
            DescribeTarget::Keyspace { name, only: false } => whole_keyspace(self.keyspace(name.as_deref())?),
            DescribeTarget::Tables => {
                let tables =
                    |keyspace: &'a Keyspace| keyspace.tables.values().map(move |table| Element::Table(keyspace, table));
                listed()?.into_iter().flat_map(tables).collect()
            }
            DescribeTarget::Types => {
                let types = |keyspace: &'a Keyspace| keyspace.types.values().map(move |ty| Element::Type(keyspace, ty));
                listed()?.into_iter().flat_map(types).collect()
            }
            DescribeTarget::Functions | DescribeTarget::Aggregates => listed().map(|_| Vec::new())?,
            DescribeTarget::Table(name) => {
                let keyspace = self.keyspace_of(name)?;
                let absent = || refusal!("Table '{}' not found in keyspace '{}'", name.name, keyspace.name);
                whole_table(keyspace, keyspace.tables.get(&name.name).ok_or_else(absent)?).collect()
            }
            DescribeTarget::Index(name) => match self.keyspace_of(name)?.index(&name.name) {
                Some((table, index)) => vec![Element::Index(table, index)],
                None => return missing("Table for existing index", name),
            },
            DescribeTarget::Type(name) => {
                let keyspace = self.keyspace_of(name)?;
                let Some(ty) = keyspace.types.get(&name.name) else { return missing("User defined type", name) };
                vec![Element::Type(keyspace, ty)]
            }
            DescribeTarget::MaterializedView(name) => return missing("Materialized view", name),
            DescribeTarget::Function(name) => return missing("User defined function", name),
            DescribeTarget::Aggregate(name) => return missing("User defined aggregate", name),
            DescribeTarget::Named(name) => self.named(name)?,
        })
    }

    /// A keyspace of this name comes before a table, and a table before an index.
    fn named(&self, name: &QualifiedName) -> Result<Vec<Element<'a>>> {
        if name.keyspace.is_none() && (self.current.is_none() || self.schema.keyspace(&name.name).is_some()) {
            return self.keyspace(Some(&name.name)).map(whole_keyspace);
        }
        let keyspace = self.keyspace_of(name)?;
        match (keyspace.tables.get(&name.name), keyspace.index(&name.name)) {
            (Some(table), _) => Ok(whole_table(keyspace, table).collect()),
            (None, Some((table, index))) => Ok(vec![Element::Index(table, index)]),
            (None, None) => bail!("'{}' not found in keyspace '{}'", name.name, keyspace.name),
        }
    }

    fn keyspace_of(&self, name: &QualifiedName) -> Result<&'a Keyspace> {
        self.keyspace(name.keyspace.as_deref())
    }

    fn keyspace(&self, name: Option<&str>) -> Result<&'a Keyspace> {
        let name = name.or(self.current).ok_or_else(|| refusal!("No keyspace specified and no current keyspace"))?;
        self.schema.keyspace(name).ok_or_else(|| refusal!("'{name}' not found in keyspaces"))
    }
}

/// In an order in which the statements can be run.
fn whole_keyspace(keyspace: &Keyspace) -> Vec<Element<'_>> {
    fn add_type<'a>(keyspace: &'a Keyspace, ty: &'a UserTypeDefinition, types: &mut Vec<&'a UserTypeDefinition>) {
        if types.iter().all(|added| added.name != ty.name) {
            for (_, field) in &ty.fields {
                let used = keyspace.types.values().filter(|other| field.mentions_user_type(&other.name));
                used.for_each(|used| add_type(keyspace, used, types));
            }
            types.push(ty);
        }
    }
    let mut types = Vec::new();
    keyspace.types.values().for_each(|ty| add_type(keyspace, ty, &mut types));
    let types = types.into_iter().map(|ty| Element::Type(keyspace, ty));
    let tables = keyspace.tables.values().flat_map(|table| whole_table(keyspace, table));
    [Element::Keyspace(keyspace)].into_iter().chain(types).chain(tables).collect()
}

fn whole_table<'a>(keyspace: &'a Keyspace, table: &'a Table) -> impl Iterator<Item = Element<'a>> {
    let indexes = table.indexes.iter().sorted_by_key(|index| &index.name).map(|index| Element::Index(table, index));
    [Element::Table(keyspace, table)].into_iter().chain(indexes)
}

impl Element<'_> {
    /// Its keyspace, kind and name.
    fn identity(self) -> [String; 3] {
        let (keyspace, kind, name) = match self {
            Element::Keyspace(keyspace) => (&keyspace.name, "keyspace", &*keyspace.name),
            Element::Type(keyspace, ty) => (&keyspace.name, "type", &*ty.name),
            Element::Table(keyspace, table) => (&keyspace.name, "table", &*table.name),
            Element::Index(table, index) => (&table.keyspace, "index", &*index.name),
        };
        [quote_name(keyspace).into(), kind.into(), quote_name(name).into()]
    }

    fn statement(self, with_internals: bool) -> String {
        match self {
            Element::Keyspace(keyspace) => statements::keyspace(keyspace),
            Element::Type(keyspace, ty) => statements::user_type(keyspace, ty),
            Element::Table(keyspace, table) if keyspace.kind == KeyspaceKind::Virtual => {
                statements::virtual_table(table)
            }
            Element::Table(_, table) => statements::table(table, with_internals),
            Element::Index(table, index) => statements::index(table, index),
        }
    }
}

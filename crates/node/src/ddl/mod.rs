//! CREATE, ALTER and DROP, as functions from one keyspace to the next.

mod index;
mod keyspace;
mod options;
mod property;
mod table;
mod user_type;

use std::sync::Arc;

use cassandra_protocol::response::{Change as Verb, SchemaChange, SchemaTarget};

pub(crate) use self::options::{MAX_TTL, defaults as default_options};
use crate::cql::ast::{AbsentObject, Change, Ddl};
use crate::error::{ErrorKind, Result, ServerError, bail, ensure, refusal, unsupported};
use crate::schema::{Keyspace, KeyspaceKind, Schema, Table};

/// What a statement may need besides the schema.
pub(crate) struct Surroundings<'a> {
    /// Each datacenter with its number of nodes.
    pub datacenters: &'a [(&'a str, usize)],
    pub timestamp: i64,
    pub warnings: &'a mut Vec<String>,
}

/// What was done to which object, or nothing if the statement was lenient and had nothing to do.
type Outcome = Option<(Verb, SchemaTarget)>;

/// Applies a statement to keyspace `name`. After an error `schema` is to be thrown away.
pub(crate) fn apply(
    schema: &mut Schema,
    name: &str,
    ddl: &Ddl,
    surroundings: &mut Surroundings<'_>,
) -> Result<Option<SchemaChange>> {
    let before = schema.keyspaces.get(name).cloned();
    match (before.as_deref(), &ddl.change) {
        (
            Some(Keyspace { kind: kind @ (KeyspaceKind::System | KeyspaceKind::Virtual), .. }),
            Change::CreateKeyspace(_),
        ) => bail!("{kind:?} keyspace '{name}' is not user-modifiable"),
        (Some(keyspace), _) => ensure_modifiable(keyspace)?,
        (None, _) => {}
    }
    let outcome = match (&ddl.change, schema.keyspaces.get_mut(name)) {
        (Change::CreateAbsent(object), _) => return Err(cannot_create(*object)),
        (Change::CreateKeyspace(properties), existing) => {
            keyspace::check_new(name, properties)?;
            if existing.is_some() {
                return if ddl.lenient { Ok(None) } else { Err(already_exists(name, "")) };
            }
            schema.keyspaces.insert(name.to_owned(), keyspace::create(name, properties, surroundings)?.into());
            Some((Verb::Created, SchemaTarget::Keyspace))
        }
        (Change::DropKeyspace, Some(_)) => {
            schema.keyspaces.remove(name);
            Some((Verb::Dropped, SchemaTarget::Keyspace))
        }
        (_, Some(keyspace)) => change_keyspace(Arc::make_mut(keyspace), ddl, surroundings)?,
        (Change::CreateTable(_) | Change::CreateType(_) | Change::CreateIndex(_), None) => {
            bail!("Keyspace '{name}' doesn't exist")
        }
        (_, None) => missing(name, ddl)?,
    };
    let changed = before.as_ref() != schema.keyspaces.get(name);
    Ok(outcome.filter(|_| changed).map(|(change, target)| SchemaChange { change, keyspace: name.to_owned(), target }))
}

pub(crate) fn ensure_modifiable(keyspace: &Keyspace) -> Result<()> {
    ensure!(keyspace.kind == KeyspaceKind::User, Unauthorized: "{} keyspace is not user-modifiable.", keyspace.name);
    Ok(())
}

/// Applies a statement on something inside a keyspace, whatever the keyspace's kind.
pub(crate) fn change_keyspace(
    keyspace: &mut Keyspace,
    ddl: &Ddl,
    surroundings: &mut Surroundings<'_>,
) -> Result<Outcome> {
    let name = &ddl.object.name;
    let on_table = |verb| Some((verb, SchemaTarget::Table(name.clone())));
    let on_type = |verb| Some((verb, SchemaTarget::Type(name.clone())));
    let (has_table, has_type) = (keyspace.tables.contains_key(name), keyspace.types.contains_key(name));
    Ok(match &ddl.change {
        Change::AlterKeyspace(properties) => {
            keyspace::alter(keyspace, properties, surroundings)?;
            Some((Verb::Updated, SchemaTarget::Keyspace))
        }
        Change::CreateTable(definition) => {
            table::check_new(&ddl.object, definition)?;
            match has_table {
                true if ddl.lenient => return Ok(None),
                true => return Err(already_exists(&keyspace.name, name)),
                false => keyspace.tables.insert(name.clone(), table::create(keyspace, name, definition)?.into()),
            };
            on_table(Verb::Created)
        }
        Change::AlterTable(alteration) if has_table => {
            let mut table = Table::clone(&keyspace.tables[name]);
            table::alter(keyspace, &mut table, alteration, surroundings.timestamp)?;
            replace_table(keyspace, table);
            on_table(Verb::Updated)
        }
        Change::DropTable if has_table => keyspace.tables.remove(name).and_then(|_| on_table(Verb::Dropped)),
        Change::CreateType(_) if has_type && ddl.lenient => None,
        Change::CreateType(fields) => {
            ensure!(!has_type, "A user type with name '{name}' already exists");
            user_type::create(keyspace, name, fields)?;
            on_type(Verb::Created)
        }
        Change::AlterType(alteration) if has_type => {
            user_type::alter(keyspace, name, alteration)?;
            on_type(Verb::Updated)
        }
        Change::DropType if has_type => {
            user_type::drop(keyspace, name)?;
            on_type(Verb::Dropped)
        }
        Change::CreateIndex(definition) => {
            index::create(keyspace, name, definition, ddl.lenient, surroundings.warnings)?;
            on_table(Verb::Updated)
        }
        Change::DropIndex if let Some((table, _)) = keyspace.index(name) => {
            let mut table = Table::clone(table);
            table.indexes.retain(|index| index.name != *name);
            let target = SchemaTarget::Table(table.name.to_string());
            replace_table(keyspace, table);
            Some((Verb::Updated, target))
        }
        _ => missing(&keyspace.name, ddl)?,
    })
}

/// An unchanged table keeps its identity, and with it the statements prepared on it.
fn replace_table(keyspace: &mut Keyspace, table: Table) {
    if let Some(current) = keyspace.tables.get_mut(&*table.name).filter(|current| ***current != table) {
        *current = table.into();
    }
}

/// The answer to altering or dropping something that is not there.
fn missing(keyspace: &str, ddl: &Ddl) -> Result<Outcome> {
    let name = format!("{keyspace}.{}", ddl.object.name);
    match &ddl.change {
        _ if ddl.lenient => Ok(None),
        Change::AlterTable(_) | Change::DropTable => bail!("Table '{name}' doesn't exist"),
        Change::AlterType(_) => bail!("Type {name} doesn't exist"),
        Change::DropType => bail!("Type '{name}' doesn't exist"),
        Change::DropIndex => bail!("Index '{name}' doesn't exist'"),
        Change::AlterOrDropAbsent(AbsentObject::MaterializedView) => bail!("Materialized view '{name}' doesn't exist"),
        Change::AlterOrDropAbsent(object) => bail!("{object:?} '{name}' doesn't exist"),
        _ => bail!("Keyspace '{keyspace}' doesn't exist"),
    }
}

fn cannot_create(object: AbsentObject) -> ServerError {
    match object {
        AbsentObject::MaterializedView => refusal!("Materialized views are disabled. Enable in cassandra.yaml to use."),
        AbsentObject::Function => {
            refusal!(
                "User-defined functions are disabled in cassandra.yaml - set user_defined_functions_enabled=true to enable"
            )
        }
        AbsentObject::Aggregate => unsupported("user-defined aggregates"),
        AbsentObject::Trigger => unsupported("triggers"),
    }
}

fn already_exists(keyspace: &str, table: &str) -> ServerError {
    let message = match table {
        "" => format!("Cannot add existing keyspace \"{keyspace}\""),
        _ => format!("Cannot add already existing table \"{table}\" to keyspace \"{keyspace}\""),
    };
    ServerError::new(ErrorKind::AlreadyExists { keyspace: keyspace.to_owned(), table: table.to_owned() }, message)
}

/// Keyspaces, tables and indexes become directory names in Cassandra, which limits their characters.
fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

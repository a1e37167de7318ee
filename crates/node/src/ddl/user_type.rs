use std::sync::Arc;

use cassandra_protocol::CqlType;
use itertools::Itertools;

use crate::cql::ast::{AlterType, Type};
use crate::cql::quote_name;
use crate::error::{Result, bail, ensure};
use crate::schema::{Column, DataType, Keyspace, UserTypeDefinition, resolve_type};

pub(super) fn create(keyspace: &mut Keyspace, name: &str, fields: &[(String, Type)]) -> Result<()> {
    if let Some(field) = fields.iter().map(|(field, _)| field).duplicates().next() {
        bail!("Duplicate field name '{field}' in type '{name}'");
    }
    let fields =
        fields.iter().map(|(field, ty)| field_type(keyspace, ty).map(|ty| (field.clone(), ty))).try_collect()?;
    keyspace.types.insert(name.to_owned(), UserTypeDefinition { name: name.to_owned(), fields });
    Ok(())
}

fn field_type(keyspace: &Keyspace, ty: &Type) -> Result<DataType> {
    ensure!(!matches!(ty, Type::User(_)), "A user type cannot contain non-frozen UDTs");
    let ty = resolve_type(ty, keyspace)?;
    ensure!(ty.cql != CqlType::Counter, "A user type cannot contain counters");
    Ok(ty)
}

pub(super) fn alter(keyspace: &mut Keyspace, name: &str, alteration: &AlterType) -> Result<()> {
    let mut definition = keyspace.types[name].clone();
    let full_name = format!("{}.{}", quote_name(&keyspace.name), quote_name(name));
    match alteration {
        AlterType::Add { field, ty: written, if_not_exists } => {
            let ty = field_type(keyspace, written)?;
            if definition.fields.iter().any(|(existing, _)| existing == field) {
                ensure!(
                    *if_not_exists,
                    "Cannot add field {field} to type {full_name}: a field with name {field} already exists"
                );
                return Ok(());
            }
            let refused = format!("Cannot add new field {field} of type {written} to user type {full_name} as");
            ensure!(!ty.mentions_user_type(name), "{refused} it would create a circular reference");
            let tables = keyspace.tables.values().filter(|table| uses(table.partition_key(), name)).join(", ");
            ensure!(
                tables.is_empty(),
                "{refused} the type is being used in partition key by the following tables: {tables}"
            );
            definition.fields.push((field.clone(), ty));
        }
        AlterType::Rename { renames, if_exists } => {
            for (from, to) in renames {
                match keyspace.types[name].fields.iter().position(|(field, _)| field == from) {
                    Some(index) => definition.fields[index].0 = to.clone(),
                    None => ensure!(*if_exists, "Unkown field {from} in user type {full_name}"),
                }
            }
            if let Some(field) = definition.fields.iter().map(|(field, _)| field).duplicates().next() {
                bail!("Duplicate field name {field} in type {}", keyspace.name);
            }
        }
        AlterType::FieldType => bail!("Altering field types is no longer supported"),
    }

    // Types and columns hold their own copies of the types that they use.
    let current = definition.to_cql(&keyspace.name);
    keyspace.types.insert(name.to_owned(), definition);
    for (_, ty) in keyspace.types.values_mut().flat_map(|other| &mut other.fields) {
        *ty = ty.with_user_type(name, &current)?;
    }
    for table in keyspace.tables.values_mut().filter(|table| uses(&table.columns, name)) {
        for column in &mut Arc::make_mut(table).columns {
            Arc::make_mut(column).ty = column.ty.with_user_type(name, &current)?;
        }
    }
    Ok(())
}

fn uses(columns: &[Arc<Column>], name: &str) -> bool {
    columns.iter().any(|column| column.ty.mentions_user_type(name))
}

pub(super) fn drop(keyspace: &mut Keyspace, name: &str) -> Result<()> {
    let refused = format!("Cannot drop user type '{}.{name}' as it is still used by", keyspace.name);
    let types = keyspace.types.values().filter(|other| other.fields.iter().any(|(_, ty)| ty.mentions_user_type(name)));
    let types = types.map(|other| &other.name).join(", ");
    ensure!(types.is_empty(), "{refused} user types {types}");
    let tables =
        keyspace.tables.values().filter(|table| uses(&table.columns, name)).map(|table| &table.name).join(", ");
    ensure!(tables.is_empty(), "{refused} tables {tables}");
    keyspace.types.remove(name);
    Ok(())
}

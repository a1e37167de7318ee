//! From a type as it is written to the type that it means.

use cassandra_protocol::CqlType;
use itertools::Itertools;

use super::{DataType, Keyspace};
use crate::cql::ast::Type;
use crate::error::{Result, bail, ensure, refusal, unsupported};

/// Checks a written type, and looks its user types up in `keyspace`.
pub(crate) fn resolve_type(ty: &Type, keyspace: &Keyspace) -> Result<DataType> {
    resolve(ty, keyspace, false)?.within_limits()
}

fn resolve(ty: &Type, keyspace: &Keyspace, frozen: bool) -> Result<DataType> {
    let shown = || as_written(ty, frozen);
    let member = |member: &Type| -> Result<CqlType> {
        let member = resolve(member, keyspace, frozen)?;
        let kind = if member.is_user_type() { "UDTs" } else { "collections" };
        ensure!(!member.multi_cell, "Non-frozen {kind} are not allowed inside collections: {}", shown());
        ensure!(member.cql != CqlType::Counter, "Counters are not allowed inside collections: {}", shown());
        Ok(member.cql)
    };
    let ordered = |ty: &Type, place: &str| -> Result<CqlType> {
        let ty = member(ty)?;
        ensure!(ty != CqlType::Duration, "Durations are not allowed {place}: {}", shown());
        Ok(ty)
    };
    let cql = match ty {
        Type::Frozen(inner) => return resolve(inner, keyspace, true),
        Type::Native(name) => CqlType::from_scalar_name(name).ok_or_else(|| refusal!("Unknown type {name}"))?,
        Type::Custom(class) => match CqlType::from_class_name(class) {
            scalar if scalar.scalar_name().is_some() || scalar.is_lexical_uuid() => scalar,
            _ => return Err(unsupported(format_args!("the custom type '{class}'"))),
        },
        Type::List(element) => CqlType::list(member(element)?),
        Type::Set(element) => CqlType::set(ordered(element, "inside sets")?),
        Type::Map(key, value) => CqlType::map(ordered(key, "as map keys")?, member(value)?),
        Type::Tuple(items) => {
            let items: Vec<_> =
                items.iter().map(|item| resolve(item, keyspace, true).map(|ty| ty.cql)).try_collect()?;
            ensure!(!items.contains(&CqlType::Counter), "Counters are not allowed inside tuples");
            CqlType::Tuple(items.into())
        }
        Type::Vector(element, dimension) => {
            ensure!(*dimension > 0, "vectors may only have positive dimensions; given {dimension}");
            CqlType::Vector(resolve(element, keyspace, true)?.cql.into(), *dimension as usize)
        }
        Type::User(name) => {
            let own = &*keyspace.name;
            if let Some(other) = name.keyspace.as_deref().filter(|other| *other != own) {
                bail!(
                    "Statement on keyspace {own} cannot refer to a user type in keyspace {other}; \
                     user types can only be used in the keyspace they are defined in"
                );
            }
            keyspace.types.get(&name.name).ok_or_else(|| refusal!("Unknown type {own}.{}", name.name))?.to_cql(own)
        }
    };
    let multi_cell = !frozen && (cql.is_collection() || matches!(cql, CqlType::User(_)));
    Ok(DataType { cql, multi_cell })
}

fn as_written(ty: &Type, frozen: bool) -> String {
    if frozen { format!("frozen<{ty}>") } else { ty.to_string() }
}

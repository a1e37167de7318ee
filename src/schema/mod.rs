//! The classes that show a snapshot of the schema. Each object shares the part of the snapshot that it stands for.

mod column;
mod function;
mod keyspace;
mod table;

use std::{cmp::Ordering, collections::BTreeMap};

use cassandra_protocol::CqlType;

pub(crate) use self::keyspace::DefaultSchema;
use crate::{
    types::{DataType, TextName},
    zend::{Args, Array, Class, ClassBuilder, Comparison, Owned, Result, Zval},
};

pub(crate) fn register() {
    keyspace::register();
    table::register();
    column::register();
    function::register();
}

/// Makes `==` compare what two objects describe. By PHP's own rule, all objects of a class would be equal.
fn comparable<T: Class + PartialEq>(class: ClassBuilder<T>) -> ClassBuilder<T> {
    class.compare(|this, other| match other.downcast::<T>() {
        Some(other) if *this == **other => Comparison::Ordered(Ordering::Equal),
        Some(_) => Comparison::Unordered,
        None => Comparison::Standard,
    })
}

/// Looks up the name in the first argument. A miss gives false.
fn find<R: Into<Zval>>(args: Args<'_>, lookup: impl FnOnce(&str) -> Option<R>) -> Result<Zval> {
    Ok(or_false(args.string(0)?.to_str().and_then(lookup)))
}

fn or_false(found: Option<impl Into<Zval>>) -> Zval {
    found.map_or_else(|| false.into(), Into::into)
}

fn keyed<T, R: Into<Zval>>(items: &BTreeMap<String, T>, to_php: impl Fn(&T) -> R) -> Owned<Array> {
    Array::of(items.iter().map(|(name, item)| (name, to_php(item).into())))
}

fn type_object(ty: &CqlType) -> Zval {
    DataType::new(ty, TextName::Text).to_php()
}

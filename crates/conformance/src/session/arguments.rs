//! Bound values, written as JSON and encoded for their markers' types.
//!
//! `"unset"` is the unset value, and a string that starts with `0x` gives any value's bytes. An array stands for a
//! list, set, vector, tuple or user type, and an array of pairs for a map. Nothing is sorted, padded or checked, since
//! the point is to see what the server makes of it.

use anyhow::{Context, Result, bail};
use bytes::BufMut;
use cassandra_protocol::CqlType;
use cassandra_protocol::request::ValueList;
use cassandra_protocol::response::Column;
use cassandra_protocol::value::put_vector_element;
use cassandra_protocol::wire::{Value, Writer};
use serde_json::Value as Json;

pub(super) fn encode(markers: &[Column], arguments: &[Json]) -> Result<ValueList> {
    let mut values = ValueList::default();
    for (marker, argument) in markers.iter().zip(arguments) {
        match argument {
            Json::Null => values.push(Value::Null),
            Json::String(word) if word == "unset" => values.push(Value::Unset),
            _ => values.push_with(|out| put(&marker.ty, argument, out))?,
        }
    }
    Ok(values)
}

fn put(ty: &CqlType, argument: &Json, out: &mut Vec<u8>) -> Result<()> {
    let misfit = || format!("cannot bind {argument} to {ty}");
    match (ty, argument) {
        (_, Json::String(text)) if text.starts_with("0x") => out.extend(hex::decode(&text[2..])?),
        (CqlType::Ascii | CqlType::Text, Json::String(text)) => out.extend(text.bytes()),
        (CqlType::Int, _) => out.put_i32(argument.as_i64().with_context(misfit)?.try_into()?),
        (CqlType::Bigint | CqlType::Counter | CqlType::Timestamp, _) => {
            out.put_i64(argument.as_i64().with_context(misfit)?);
        }
        (CqlType::Float, _) => out.put_f32(argument.as_f64().with_context(misfit)? as f32),
        (CqlType::Double, _) => out.put_f64(argument.as_f64().with_context(misfit)?),
        (CqlType::List(element) | CqlType::Set(element), Json::Array(items)) => {
            out.put_i32(items.len().try_into()?);
            put_cells(std::iter::repeat(&**element), items, out)?;
        }
        (CqlType::Map(key, value), Json::Array(pairs)) => {
            out.put_i32(pairs.len().try_into()?);
            for pair in pairs {
                put_cells([&**key, &**value], pair.as_array().with_context(misfit)?, out)?;
            }
        }
        (CqlType::Tuple(types), Json::Array(items)) => put_cells(types.iter(), items, out)?,
        (CqlType::User(user), Json::Array(items)) => put_cells(user.fields.iter().map(|(_, ty)| ty), items, out)?,
        (CqlType::Vector(element, _), Json::Array(items)) => {
            for item in items {
                put_vector_element(out, element, |out| put(element, item, out))?;
            }
        }
        _ => bail!(misfit()),
    }
    Ok(())
}

fn put_cells<'a>(types: impl IntoIterator<Item = &'a CqlType>, items: &[Json], out: &mut Vec<u8>) -> Result<()> {
    for (ty, item) in types.into_iter().zip(items) {
        match item {
            Json::Null => out.put_cell(None),
            _ => out.put_sized(|out| put(ty, item, out))?,
        }
    }
    Ok(())
}

//! Values to and from JSON.

use std::borrow::Cow;

use cassandra_protocol::CqlType;
use cassandra_protocol::value::Elements;
use itertools::Itertools;
use serde_json::Value as Json;

use super::number::{self, Number};
use super::{Value, temporal, text};
use crate::error::{Result, ServerError, bail, ensure, refusal};
use crate::value;

pub(crate) fn write(out: &mut String, ty: &CqlType, bytes: Option<&[u8]>) {
    use CqlType::*;
    let Some(bytes) = bytes else { return out.push_str("null") };
    match ty {
        List(element) | Set(element) => {
            write_array(out, Elements::of_list(bytes).into_iter().flatten().flatten().map(|item| (&**element, item)));
        }
        Vector(element, dimension) => {
            write_array(out, value::vector_elements(element, *dimension, bytes).map(|item| (&**element, Some(item))));
        }
        Tuple(items) => write_array(out, items.iter().zip(value::fields(bytes))),
        Map(keys, values) => {
            let members = value::entries(bytes).map(|(key, value)| {
                let mut name = String::new();
                write(&mut name, keys, Some(key));
                (if name.starts_with('"') { name } else { quoted(&name) }, &**values, Some(value))
            });
            write_object(out, members);
        }
        User(user) => {
            let fields = user.fields.iter().zip(value::fields(bytes));
            write_object(out, fields.map(|((name, ty), field)| (member_name(name), ty, field)));
        }
        Timestamp if !bytes.is_empty() => {
            out.push_str(&quoted(&temporal::format_timestamp(value::integer(bytes), ' ')))
        }
        Float | Double if Number::decode(ty, bytes).is_some_and(|n| !n.to_double().is_finite()) => out.push_str("null"),
        _ if !bytes.is_empty() && (*ty == Boolean || number::TYPES.contains(ty)) => {
            out.push_str(&text::format(ty, bytes))
        }
        _ => out.push_str(&quoted(&text::format(ty, bytes))),
    }
}

fn write_array<'a>(out: &mut String, items: impl Iterator<Item = (&'a CqlType, Option<&'a [u8]>)>) {
    out.push('[');
    for (index, (ty, item)) in items.enumerate() {
        out.push_str(if index > 0 { ", " } else { "" });
        write(out, ty, item);
    }
    out.push(']');
}

/// The names come as JSON strings.
pub(crate) fn write_object<'a, N: AsRef<str>>(
    out: &mut String,
    members: impl Iterator<Item = (N, &'a CqlType, Option<&'a [u8]>)>,
) {
    out.push('{');
    for (index, (name, ty, member)) in members.enumerate() {
        out.extend([if index > 0 { ", " } else { "" }, name.as_ref(), ": "]);
        write(out, ty, member);
    }
    out.push('}');
}

/// Cassandra writes the escapes of control characters in upper case, which serde_json cannot.
fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for character in text.chars() {
        match "\"\\\n\r\t\u{8}\u{c}".find(character) {
            Some(index) => out.extend(["\\", &"\"\\nrtbf"[index..=index]]),
            None if character < ' ' => out.push_str(&format!("\\u{:04X}", character as u32)),
            None => out.push(character),
        }
    }
    out + "\""
}

/// The JSON string for a column or field, which keeps CQL's quotes if its case matters.
pub(crate) fn member_name(name: &str) -> String {
    if name.to_lowercase() == name { quoted(name) } else { quoted(&format!("\"{name}\"")) }
}

/// The members of an object, under the column or field names that they stand for.
pub(crate) fn by_cql_name(object: &serde_json::Map<String, Json>) -> Vec<(String, &Json)> {
    let cql_name = |name: &str| match name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) {
        Some(exact) => exact.to_owned(),
        None => name.to_lowercase(),
    };
    object.iter().map(|(name, member)| (cql_name(name), member)).collect()
}

/// Like Cassandra, this ignores whatever follows the first value.
pub(crate) fn parse(text: &str) -> serde_json::Result<Json> {
    serde_json::Deserializer::from_str(text).into_iter().next().unwrap_or_else(|| serde_json::from_str(text))
}

pub(crate) fn read(ty: &CqlType, json: &Json, now: i64) -> Result<Option<Value>> {
    use CqlType::*;
    let is_composite = matches!(ty, List(_) | Set(_) | Map(..) | Tuple(_) | User(_) | Vector(..));
    let json = match json {
        Json::Null => return Ok(None),
        // Map keys are strings, so a composite value may come as JSON inside one.
        Json::String(inner) if is_composite => {
            Cow::Owned(parse(inner).map_err(|error| refusal!("Error decoding JSON string: {error}"))?)
        }
        _ if is_composite => Cow::Borrowed(json),
        _ => return read_scalar(ty, json, now).map(Some),
    };
    let required = |ty, json, what: &str| read(ty, json, now)?.ok_or_else(|| refusal!("Invalid null {what}"));
    let all = |ty, items: &[Json], what| -> Result<Vec<Value>> {
        items
            .iter()
            .map(|item| read(ty, item, now)?.ok_or_else(|| refusal!("Invalid null element in {what}")))
            .collect()
    };
    Ok(Some(match (ty, &*json) {
        (List(element), Json::Array(items)) => value::list(all(element, items, "list")?),
        (Set(element), Json::Array(items)) => value::set(element, all(element, items, "set")?),
        (Vector(element, dimension), Json::Array(items)) => {
            let given = items.len();
            ensure!(
                given == *dimension,
                "List had incorrect size: expected {dimension} but given {given}; {}",
                shown(&json)
            );
            value::vector(element, &all(element, items, "list")?)
        }
        (Tuple(types), Json::Array(items)) => {
            ensure!(
                items.len() <= types.len(),
                "Tuple contains extra items (expected {}): {}",
                types.len(),
                shown(&json)
            );
            ensure!(items.len() == types.len(), "Tuple is missing items (expected {}): {}", types.len(), shown(&json));
            value::record(types.iter().zip(items).map(|(ty, item)| read(ty, item, now)).collect::<Result<Vec<_>>>()?)
        }
        (Map(keys, values), Json::Object(members)) => {
            let mut entries = Vec::new();
            for (key, member) in members {
                let key = read(keys, &key.as_str().into(), now)?.ok_or_else(|| refusal!("Invalid null key in map"))?;
                entries.push((key, required(values, member, "value in map")?));
            }
            value::map(keys, entries)
        }
        (User(user), Json::Object(members)) => {
            let mut fields = vec![None; user.fields.len()];
            for (name, member) in by_cql_name(members) {
                let Some(index) = user.fields.iter().position(|(field, _)| *field == name) else {
                    bail!("Unknown field '{name}' in value of user defined type {}", user.name)
                };
                fields[index] = read(&user.fields[index].1, member, now)?;
            }
            value::record(fields)
        }
        _ => return Err(mismatch(ty, &json)),
    }))
}

fn read_scalar(ty: &CqlType, json: &Json, now: i64) -> Result<Value> {
    use CqlType::*;
    let as_text = || text::parse(ty, &shown(json), now);
    match (ty, java_class(json)) {
        (Custom(_), _) if ty.is_lexical_uuid() => as_text(),
        (Blob | Custom(_), class) => {
            let text = shown(json);
            match text.strip_prefix("0x") {
                Some(digits) => text::parse(ty, digits, now),
                None if class == "String" => {
                    Err(refusal!("String representation of blob is missing 0x prefix: {text}"))
                }
                None => Err(refusal!("a {class} is not a string")),
            }
            .map_err(|error| refusal!("Value '{text}' is not a valid blob representation: {error}"))
        }
        (Decimal | Varint, _) => {
            as_text().map_err(|_| refusal!("Value '{}' is not a valid representation of a {ty} value", shown(json)))
        }
        (_, "String")
        | (Boolean, "Boolean")
        | (Int, "Integer")
        | (Bigint | Counter | Timestamp, "Integer" | "Long")
        | (Tinyint | Smallint | Float | Double, "Integer" | "Long" | "BigInteger" | "Double") => as_text(),
        _ => Err(mismatch(ty, json)),
    }
}

fn mismatch(ty: &CqlType, json: &Json) -> ServerError {
    use CqlType::*;
    let expected = match ty {
        Ascii => "an ascii string",
        Text => "a UTF-8 string",
        Boolean => "a boolean value",
        Tinyint => "a byte value",
        Smallint => "a short value",
        Int => "an int value",
        Bigint | Counter => "a bigint value",
        Float => "a float value",
        Double => "a double value",
        Timestamp => "a long or a datestring representation of a timestamp value",
        Inet => "a string representation of an inet value",
        Date | Time => &format!("a string representation of a {ty} value"),
        List(_) | Vector(..) => "a list",
        Set(_) => "a list (representing a set)",
        Tuple(_) => "a list representation of a tuple",
        Map(..) | User(_) => "a map",
        _ => &format!("a string representation of a {ty}"),
    };
    refusal!("Expected {expected}, but got a {}: {}", java_class(json), shown(json))
}

/// What Cassandra's JSON reader makes of a value, which decides the types that take it and stands in messages.
fn java_class(json: &Json) -> &'static str {
    match json {
        Json::Null => "null",
        Json::Bool(_) => "Boolean",
        Json::String(_) => "String",
        Json::Array(_) => "ArrayList",
        Json::Object(_) => "LinkedHashMap",
        Json::Number(number) => match number.as_i64().map(i32::try_from) {
            Some(Ok(_)) => "Integer",
            Some(Err(_)) => "Long",
            None if number.as_str().contains(['.', 'e', 'E']) => "Double",
            None => "BigInteger",
        },
    }
}

/// That value as Java prints it. A number with a fraction has been through a double, even on its way to a decimal.
fn shown(json: &Json) -> String {
    match json {
        Json::String(text) => text.clone(),
        Json::Array(items) => format!("[{}]", items.iter().map(shown).format(", ")),
        Json::Object(members) => {
            format!("{{{}}}", members.iter().map(|(k, v)| format!("{k}={}", shown(v))).format(", "))
        }
        Json::Number(number) if java_class(json) == "Double" => {
            Number::Double(number.as_str().parse().unwrap_or(f64::NAN)).to_string()
        }
        _ => json.to_string(),
    }
}

//! The check on values that clients bind.

use cassandra_protocol::CqlType;
use cassandra_protocol::value::{Elements, validate};

use super::{Value, elements, entries, fields, map, set};
use crate::error::{Result, refusal};

/// Checks a bound value. As in Cassandra, a set or map is put in order, but not one inside a tuple or user type.
pub(crate) fn accept(ty: &CqlType, bytes: &[u8]) -> Result<Value> {
    validate(ty, bytes).map_err(|error| refusal!("{}", complaint(ty, bytes).unwrap_or_else(|| error.to_string())))?;
    Ok(match ty {
        CqlType::Set(element) => set(element, elements(bytes).collect()),
        CqlType::Map(key, _) => map(key, entries(bytes).collect()),
        _ => bytes.into(),
    })
}

/// Cassandra's words for a malformed value.
fn complaint(ty: &CqlType, bytes: &[u8]) -> Option<String> {
    use CqlType::*;
    let expected = match ty {
        Text => return Some("String didn't validate.".into()),
        Ascii => return Some(format!("Invalid byte for ascii: {}", *bytes.iter().find(|b| !b.is_ascii())? as i8)),
        Timeuuid if bytes.len() == 16 => return Some("Invalid version for TimeUUID type.".into()),
        List(_) | Set(_) | Map(..) | Tuple(_) | User(_) => return composite_complaint(ty, bytes),
        Vector(element, dimension) => {
            let extra = element.fixed_size().and_then(|size| bytes.len().checked_sub(size.checked_mul(*dimension)?));
            return Some(match extra {
                _ if bytes.is_empty() => "Invalid empty vector value".into(),
                Some(extra @ 1..) => format!("Unexpected {extra} extraneous bytes after {ty} value"),
                _ => format!("Not enough bytes to read a {ty}"),
            });
        }
        Duration if bytes.len() < 3 => "Expected at least 3 bytes for a duration",
        Int => "Expected 4 or 0 byte int",
        Bigint | Counter => "Expected 8 or 0 byte long",
        Boolean => "Expected 1 or 0 byte value",
        Tinyint => "Expected 1 byte for a tinyint",
        Smallint => "Expected 2 bytes for a smallint",
        Float => "Expected 4 or 0 byte value for a float",
        Double => "Expected 8 or 0 byte value for a double",
        Decimal => "Expected 0 or at least 4 bytes",
        Timestamp => "Expected 8 or 0 byte long for date",
        Date => "Expected 4 byte long for date",
        Time => "Expected 8 byte long for time",
        Uuid | Timeuuid => "UUID should be 16 or 0 bytes",
        Inet => return Some(format!("Expected 4 or 16 byte inetaddress; got {}", hex::encode(bytes))),
        _ => return None,
    };
    Some(format!("{expected} ({})", bytes.len()))
}

fn composite_complaint(ty: &CqlType, bytes: &[u8]) -> Option<String> {
    let inner = |(ty, part): (&CqlType, Option<&[u8]>)| validate(ty, part?).err().and_then(|_| complaint(ty, part?));
    let (kind, types, parts) = match ty {
        CqlType::Tuple(items) => return items.iter().zip(fields(bytes)).find_map(inner),
        CqlType::User(user) => return user.fields.iter().map(|(_, ty)| ty).zip(fields(bytes)).find_map(inner),
        CqlType::List(element) => ("list", [element, element], Elements::of_list(bytes)),
        CqlType::Set(element) => ("set", [element, element], Elements::of_list(bytes)),
        CqlType::Map(key, value) => ("map", [key, value], Elements::of_map(bytes)),
        _ => return None,
    };
    let Ok(parts) = parts.and_then(|parts| parts.collect::<std::result::Result<Vec<_>, _>>()) else {
        return Some(format!("Not enough bytes to read a {kind}"));
    };
    if parts.contains(&None) {
        return Some("Null value read when not allowed".into());
    }
    let types = types.into_iter().map(|ty| &**ty).cycle();
    types.zip(parts).find_map(inner).or_else(|| Some(format!("Unexpected extraneous bytes after {kind} value")))
}

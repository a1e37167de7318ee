//! Values as text, close to their CQL literals. Different bytes give different text, so that text can be compared.

use bigdecimal::num_bigint::BigInt;
use cassandra_protocol::CqlType;
use cassandra_protocol::value::{self, DATE_EPOCH, Duration, Elements, Fields, VectorElements, fixed};
use cassandra_protocol::wire::Result;
use chrono::{DateTime, NaiveTime};
use uuid::Uuid;

/// Longer text is shown by its start and its length.
const LONGEST_TEXT: usize = 2000;

pub(super) fn show(ty: &CqlType, cell: Option<&[u8]>) -> String {
    match cell {
        None => "null".to_owned(),
        Some([]) if !matches!(ty, CqlType::Ascii | CqlType::Text | CqlType::Blob) => "empty".to_owned(),
        Some(bytes) => show_value(ty, bytes).unwrap_or_else(|_| format!("malformed {}", blob(bytes))),
    }
}

/// Text with its control characters escaped, but for line feeds.
pub(super) fn printable(text: &str) -> String {
    if text.len() > LONGEST_TEXT {
        return format!("{}… ({} bytes)", printable(&text[..text.floor_char_boundary(120)]), text.len());
    }
    text.chars().map(|c| if c.is_control() && c != '\n' { c.escape_default().to_string() } else { c.into() }).collect()
}

fn show_value(ty: &CqlType, bytes: &[u8]) -> Result<String> {
    Ok(match ty {
        CqlType::Ascii | CqlType::Text => match str::from_utf8(bytes) {
            Ok(text) => format!("'{}'", printable(text).replace('\'', "''")),
            Err(_) => blob(bytes),
        },
        CqlType::Boolean if bytes == [0] => "false".to_owned(),
        CqlType::Boolean if bytes == [1] => "true".to_owned(),
        CqlType::Boolean | CqlType::Blob | CqlType::Custom(_) => blob(bytes),
        CqlType::Tinyint => i8::from_be_bytes(fixed(bytes)?).to_string(),
        CqlType::Smallint => i16::from_be_bytes(fixed(bytes)?).to_string(),
        CqlType::Int => i32::from_be_bytes(fixed(bytes)?).to_string(),
        CqlType::Bigint | CqlType::Counter => i64::from_be_bytes(fixed(bytes)?).to_string(),
        CqlType::Float => format!("{:?}", f32::from_be_bytes(fixed(bytes)?)),
        CqlType::Double => format!("{:?}", f64::from_be_bytes(fixed(bytes)?)),
        CqlType::Varint => varint(bytes),
        CqlType::Decimal => match value::decimal_parts(bytes)? {
            (0..=40, _) => value::decimal(bytes)?.to_plain_string(),
            (scale, unscaled) => format!("{}e{}", varint(unscaled), -i64::from(scale)),
        },
        CqlType::Uuid | CqlType::Timeuuid => Uuid::from_bytes(fixed(bytes)?).to_string(),
        CqlType::Inet => format!("'{}'", value::inet(bytes)?),
        CqlType::Timestamp => {
            let millis = i64::from_be_bytes(fixed(bytes)?);
            DateTime::from_timestamp_millis(millis).map_or_else(|| millis.to_string(), |time| format!("'{time:?}'"))
        }
        CqlType::Date => {
            let days = u32::from_be_bytes(fixed(bytes)?);
            DateTime::from_timestamp((i64::from(days) - i64::from(DATE_EPOCH)) * 86_400, 0)
                .map_or_else(|| days.to_string(), |time| format!("'{}'", time.date_naive()))
        }
        CqlType::Time => {
            let nanos = i64::from_be_bytes(fixed(bytes)?);
            let (time, overflow) = NaiveTime::MIN.overflowing_add_signed(chrono::TimeDelta::nanoseconds(nanos));
            if overflow == 0 { format!("'{time}'") } else { nanos.to_string() }
        }
        CqlType::Duration => {
            let Duration { months, days, nanos } = Duration::decode(bytes)?;
            format!("{months}mo{days}d{nanos}ns")
        }
        CqlType::List(element) => enclose("[", Elements::of_list(bytes)?.map(|cell| Ok(show(element, cell?))), "]")?,
        CqlType::Set(element) => enclose("{", Elements::of_list(bytes)?.map(|cell| Ok(show(element, cell?))), "}")?,
        CqlType::Map(key, value) => {
            let cells = Elements::of_map(bytes)?.collect::<Result<Vec<_>>>()?;
            let entry = |pair: &[_]| Ok(format!("{}: {}", show(key, pair[0]), show(value, pair[1])));
            enclose("{", cells.chunks(2).map(entry), "}")?
        }
        CqlType::Tuple(items) => {
            enclose("(", items.iter().zip(Fields::new(bytes)).map(|(ty, cell)| Ok(show(ty, cell?))), ")")?
        }
        CqlType::User(user) => {
            let fields = user.fields.iter().zip(Fields::new(bytes));
            enclose("{", fields.map(|((name, ty), cell)| Ok(format!("{name}: {}", show(ty, cell?)))), "}")?
        }
        CqlType::Vector(element, dimension) => {
            let elements = VectorElements::new(element, *dimension, bytes)?;
            enclose("[", elements.map(|bytes| Ok(show(element, Some(bytes?)))), "]")?
        }
    })
}

fn enclose(open: &str, parts: impl Iterator<Item = Result<String>>, close: &str) -> Result<String> {
    Ok(format!("{open}{}{close}", parts.collect::<Result<Vec<_>>>()?.join(", ")))
}

/// One that is longer than it need be is another key, so it is shown as its bytes.
fn varint(bytes: &[u8]) -> String {
    if value::trim_varint(bytes) == bytes { BigInt::from_signed_bytes_be(bytes).to_string() } else { blob(bytes) }
}

fn blob(bytes: &[u8]) -> String {
    format!("0x{}", printable(&hex::encode(bytes)))
}

//! Scalar values to and from text.

use std::net::IpAddr;

use cassandra_protocol::CqlType;
use cassandra_protocol::value::{Duration, inet, put_inet};
use itertools::Itertools;

use super::number::{MAX_DIGITS, Number};
use super::{Value, bigint, boolean, duration, integer, string, temporal};
use crate::error::{Result, bail, ensure, refusal, unsupported};

/// Reads the text of a literal or of a JSON string. `now` is the time that the timestamp `'now'` stands for.
pub(crate) fn parse(ty: &CqlType, text: &str, now: i64) -> Result<Value> {
    use CqlType::*;
    let unable = |what: &str| refusal!("Unable to make {what} from '{text}'");
    macro_rules! number {
        ($rust:ty, $name:literal) => {
            text.parse::<$rust>().map_err(|_| unable($name))?.to_be_bytes().into()
        };
    }
    Ok(match ty {
        _ if text.is_empty() && !matches!(ty, Date | Time) => Value::default(),
        Ascii if !text.is_ascii() => {
            let length = text.chars().find(|c| !c.is_ascii()).map_or(1, char::len_utf16);
            bail!(
                "Invalid ASCII character in string literal: java.nio.charset.UnmappableCharacterException: Input length = {length}"
            )
        }
        Ascii | Text => string(text),
        Tinyint => number!(i8, "byte"),
        Smallint => number!(i16, "short"),
        Int => number!(i32, "int"),
        Bigint | Counter => number!(i64, "long"),
        Float => number!(f32, "float"),
        Double => number!(f64, "double"),
        Varint | Decimal if text.len() > MAX_DIGITS => {
            return Err(unsupported(format_args!("numbers of more than {MAX_DIGITS} digits")));
        }
        Varint | Decimal => {
            let (number, name) = match ty {
                Varint => (text.parse().ok().map(Number::Varint), "int"),
                _ => (text.parse().ok().map(Number::Decimal), "BigDecimal"),
            };
            let value = number.filter(|_| !text.contains('_')).and_then(|number| number.encode(ty).ok());
            value.ok_or_else(|| refusal!("unable to make {name} from '{text}'"))?
        }
        Boolean => boolean(text.to_ascii_lowercase().parse().map_err(|_| unable("boolean"))?),
        Custom(_) if ty.is_lexical_uuid() => parse(&Uuid, text, now)?,
        Blob | Custom(_) => hex::decode(text).map_err(|_| refusal!("cannot parse '{text}' as hex bytes"))?.into(),
        Uuid | Timeuuid => {
            let Ok(uuid) = text.parse::<uuid::fmt::Hyphenated>().map(uuid::fmt::Hyphenated::into_uuid) else {
                ensure!(*ty == Uuid, "Unknown timeuuid representation: {text}");
                return Err(unable("UUID"));
            };
            ensure!(*ty == Uuid || uuid.get_version_num() == 1, "TimeUUID supports only version 1 UUIDs");
            uuid.into_bytes().into()
        }
        // Cassandra would also look a host name up; the node never uses the network for a value.
        Inet => address(text.parse::<IpAddr>().map_err(|_| unable("inet address"))?.to_canonical()),
        Timestamp => bigint(temporal::parse_timestamp(text, now)?),
        Date => temporal::parse_date(text)?.to_be_bytes().into(),
        Time => bigint(temporal::parse_time(text)?),
        Duration => {
            let mut out = Vec::new();
            duration::parse(text)?.encode(&mut out);
            out.into()
        }
        // A spelling from before CQL, which Cassandra still takes: the items with colons between them.
        Tuple(items) if text.split(':').count() <= items.len() => {
            let parts: Vec<_> =
                text.split(':').zip(items.iter()).map(|(part, ty)| parse(ty, part, now).map(Some)).try_collect()?;
            super::record(parts)
        }
        List(_) | Set(_) | Map(..) | Tuple(_) | User(_) | Vector(..) => return Err(unable(&ty.to_string())),
    })
}

pub(crate) fn address(address: IpAddr) -> Value {
    let mut out = Vec::new();
    put_inet(&mut out, address);
    out.into()
}

/// A scalar as `CAST(… AS text)` gives it.
pub(crate) fn format(ty: &CqlType, bytes: &[u8]) -> String {
    use CqlType as T;
    match ty {
        T::Custom(_) if ty.is_lexical_uuid() => format(&T::Uuid, bytes),
        T::Blob | T::Custom(_) => format!("0x{}", hex::encode(bytes)),
        _ if bytes.is_empty() => String::new(),
        T::Ascii | T::Text => String::from_utf8_lossy(bytes).into_owned(),
        T::Boolean => (bytes != [0]).to_string(),
        T::Uuid | T::Timeuuid => uuid::Uuid::from_slice(bytes).unwrap_or_default().to_string(),
        T::Inet => match inet(bytes).map(|address| address.to_canonical()) {
            Ok(IpAddr::V6(address)) => format!("{:x}", address.segments().iter().format(":")),
            _ => bytes[bytes.len().saturating_sub(4)..].iter().join("."),
        },
        T::Timestamp => temporal::format_timestamp(integer(bytes), 'T'),
        T::Date => temporal::format_date(temporal::millis(ty, bytes)),
        T::Time => temporal::format_time(integer(bytes)),
        T::Duration => duration::format(Duration::decode(bytes).unwrap_or_default()),
        _ => Number::decode(ty, bytes).iter().join(""),
    }
}

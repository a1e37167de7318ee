use std::cmp::Ordering;

use super::{Elements, Fields, VectorElements, decimal, fixed, trim_varint, uuid_ticks};
use crate::CqlType;
use crate::wire::Result;

/// Cassandra's order of two encoded values: that of clustering columns, set elements and map keys.
///
/// A zero-length value comes first. Values that [`super::validate`] refuses compare as bytes.
pub fn compare(ty: &CqlType, left: &[u8], right: &[u8]) -> Ordering {
    if left.is_empty() || right.is_empty() {
        return right.is_empty().cmp(&left.is_empty());
    }
    compare_present(ty, left, right).unwrap_or_else(|_| left.cmp(right))
}

fn compare_present(ty: &CqlType, left: &[u8], right: &[u8]) -> Result<Ordering> {
    use CqlType::*;
    Ok(match ty {
        Custom(_) if ty.is_lexical_uuid() => lexical_uuid_key(fixed(left)?).cmp(&lexical_uuid_key(fixed(right)?)),
        Ascii | Blob | Date | Duration | Inet | Text | Time | Custom(_) => left.cmp(right),
        Bigint | Counter | Int | Smallint | Timestamp | Tinyint => signed(left).cmp(&signed(right)),
        Boolean => (left[0] != 0).cmp(&(right[0] != 0)),
        Varint => varints(trim_varint(left), trim_varint(right)),
        Decimal => decimal(left)?.cmp(&decimal(right)?),
        Double => floats(f64::from_be_bytes(fixed(left)?), f64::from_be_bytes(fixed(right)?)),
        Float => floats(f32::from_be_bytes(fixed(left)?).into(), f32::from_be_bytes(fixed(right)?).into()),
        Uuid => uuid_key(fixed(left)?).cmp(&uuid_key(fixed(right)?)),
        Timeuuid => timeuuid_key(fixed(left)?).cmp(&timeuuid_key(fixed(right)?)),
        List(element) | Set(element) => sequences([element], Elements::of_list(left)?, Elements::of_list(right)?)?,
        Map(key, value) => sequences([key, value], Elements::of_map(left)?, Elements::of_map(right)?)?,
        Vector(element, dimension) => {
            let elements = |bytes| Ok(VectorElements::new(element, *dimension, bytes)?.map(|item| item.map(Some)));
            sequences([element], elements(left)?, elements(right)?)?
        }
        Tuple(items) => fields(items.iter(), left, right)?,
        User(user) => fields(user.fields.iter().map(|(_, ty)| ty), left, right)?,
    })
}

/// Orders two's-complement numbers of one size.
fn signed(bytes: &[u8]) -> (i8, &[u8]) {
    (bytes[0] as i8, &bytes[1..])
}

fn varints(left: &[u8], right: &[u8]) -> Ordering {
    let signed_length = |bytes: &[u8]| if bytes[0] < 0x80 { bytes.len() as isize } else { -(bytes.len() as isize) };
    signed_length(left).cmp(&signed_length(right)).then_with(|| left.cmp(right))
}

/// Java's order: -0.0 is below 0.0, and every NaN is the one greatest value.
fn floats(left: f64, right: f64) -> Ordering {
    if left.is_nan() || right.is_nan() { left.is_nan().cmp(&right.is_nan()) } else { left.total_cmp(&right) }
}

fn uuid_key(uuid: [u8; 16]) -> (u8, u64, [u8; 16]) {
    let version = uuid[6] >> 4;
    (version, if version == 1 { uuid_ticks(&uuid) } else { 0 }, uuid)
}

/// Unlike uuid, timeuuid breaks ties by signed bytes.
fn timeuuid_key(uuid: [u8; 16]) -> (u64, [i8; 16]) {
    (uuid_ticks(&uuid), uuid.map(|byte| byte as i8))
}

/// Orders as bytes what Java compares as two signed halves.
pub fn lexical_uuid_key(uuid: [u8; 16]) -> [u8; 16] {
    (u128::from_be_bytes(uuid) ^ (1 << 127 | 1 << 63)).to_be_bytes()
}

fn cells(ty: &CqlType, left: Option<&[u8]>, right: Option<&[u8]>) -> Ordering {
    match (left, right) {
        (Some(left), Some(right)) => compare(ty, left, right),
        _ => left.is_some().cmp(&right.is_some()),
    }
}

fn sequences<'a, const N: usize, I>(types: [&CqlType; N], left: I, right: I) -> Result<Ordering>
where
    I: ExactSizeIterator<Item = Result<Option<&'a [u8]>>>,
{
    let by_length = left.len().cmp(&right.len());
    for ((left, right), ty) in left.zip(right).zip(types.iter().cycle()) {
        let order = cells(ty, left?, right?);
        if order.is_ne() {
            return Ok(order);
        }
    }
    Ok(by_length)
}

fn fields<'a>(types: impl Iterator<Item = &'a CqlType>, left: &[u8], right: &[u8]) -> Result<Ordering> {
    let (mut left, mut right) = (Fields::new(left), Fields::new(right));
    for ty in types {
        let order = cells(ty, left.next_or_null()?, right.next_or_null()?);
        if order.is_ne() {
            return Ok(order);
        }
    }
    Ok(Ordering::Equal)
}

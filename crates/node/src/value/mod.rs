//! Values in their wire encoding, which is also how they are stored, and their other spellings.
//!
//! Bytes from a client pass [`accept`] before anything else sees them, so the readers here take them on trust.

mod accept;
pub(crate) mod duration;
pub(crate) mod json;
pub(crate) mod number;
pub(crate) mod similarity;
pub(crate) mod sort_key;
pub(crate) mod temporal;
pub(crate) mod text;

use std::sync::Arc;

use cassandra_protocol::CqlType;
use cassandra_protocol::value::{Elements, Fields, VectorElements, compare, put_vector_element};
use cassandra_protocol::wire::Writer;
use itertools::Itertools;

pub(crate) use self::accept::accept;

pub(crate) type Value = Arc<[u8]>;

/// The elements of a list or set.
pub(crate) fn elements(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    Elements::of_list(bytes).into_iter().flatten().map_while(|element| element.ok()).flatten()
}

pub(crate) fn entries(bytes: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    Elements::of_map(bytes).into_iter().flatten().map_while(|element| element.ok()).flatten().tuples()
}

/// The fields of a tuple or user type, followed by nulls without end.
pub(crate) fn fields(bytes: &[u8]) -> impl Iterator<Item = Option<&[u8]>> {
    Fields::new(bytes).map_while(|field| field.ok()).chain(std::iter::repeat(None))
}

pub(crate) fn field(bytes: &[u8], index: usize) -> Option<&[u8]> {
    fields(bytes).nth(index).flatten()
}

/// What the cell of a user type's field is stored under.
pub(crate) fn field_key(index: usize) -> Value {
    (index as u16).to_be_bytes().into()
}

pub(crate) fn vector_elements<'a>(
    element: &CqlType,
    dimension: usize,
    bytes: &'a [u8],
) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    VectorElements::new(element, dimension, bytes).into_iter().flatten().map_while(|element| element.ok())
}

/// The keys and values of any collection. A set's elements are both, and so are a list's.
pub(crate) fn members<'a>(ty: &CqlType, bytes: &'a [u8]) -> impl Iterator<Item = (&'a [u8], &'a [u8])> + use<'a> {
    match ty {
        CqlType::Map(..) => itertools::Either::Left(entries(bytes)),
        _ => itertools::Either::Right(elements(bytes).map(|element| (element, element))),
    }
}

/// A big-endian signed integer of up to eight bytes.
pub(crate) fn integer(bytes: &[u8]) -> i64 {
    let sign = bytes.first().map_or(0, |&first| i64::from(first as i8 >> 7));
    bytes.iter().fold(sign, |number, &byte| number << 8 | i64::from(byte))
}

pub(crate) fn int(number: i32) -> Value {
    number.to_be_bytes().into()
}

pub(crate) fn bigint(number: i64) -> Value {
    number.to_be_bytes().into()
}

pub(crate) fn boolean(truth: bool) -> Value {
    [u8::from(truth)].into()
}

pub(crate) fn string(text: &str) -> Value {
    text.as_bytes().into()
}

/// A collection of cells that are already in order, `cells_per_member` of which make a member.
pub(crate) fn collection<B: AsRef<[u8]>>(cells_per_member: i32, cells: impl IntoIterator<Item = Option<B>>) -> Value {
    let mut out = vec![0; 4];
    let mut count = 0;
    for cell in cells {
        out.put_cell(cell.as_ref().map(B::as_ref));
        count += 1;
    }
    out[..4].copy_from_slice(&(count / cells_per_member).to_be_bytes());
    out.into()
}

pub(crate) fn list<B: AsRef<[u8]>>(items: impl IntoIterator<Item = B>) -> Value {
    collection(1, items.into_iter().map(Some))
}

pub(crate) fn set<B: AsRef<[u8]>>(element: &CqlType, mut items: Vec<B>) -> Value {
    items.sort_by(|a, b| compare(element, a.as_ref(), b.as_ref()));
    items.dedup_by(|a, b| compare(element, a.as_ref(), b.as_ref()).is_eq());
    list(items)
}

/// Of entries with one key, the last counts.
pub(crate) fn map<B: AsRef<[u8]>>(key: &CqlType, mut entries: Vec<(B, B)>) -> Value {
    entries.reverse();
    entries.sort_by(|a, b| compare(key, a.0.as_ref(), b.0.as_ref()));
    entries.dedup_by(|a, b| compare(key, a.0.as_ref(), b.0.as_ref()).is_eq());
    ordered_map(entries)
}

pub(crate) fn ordered_map<B: AsRef<[u8]>>(entries: impl IntoIterator<Item = (B, B)>) -> Value {
    collection(2, entries.into_iter().flat_map(|(key, value)| [Some(key), Some(value)]))
}

/// A tuple or a user type's value.
pub(crate) fn record<B: AsRef<[u8]>>(fields: impl IntoIterator<Item = Option<B>>) -> Value {
    let mut out = Vec::new();
    fields.into_iter().for_each(|field| out.put_cell(field.as_ref().map(B::as_ref)));
    out.into()
}

pub(crate) fn vector(element: &CqlType, items: &[Value]) -> Value {
    let mut out = Vec::new();
    items.iter().for_each(|item| put_vector_element(&mut out, element, |out| out.extend_from_slice(item)));
    out.into()
}

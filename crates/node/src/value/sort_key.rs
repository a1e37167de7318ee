//! Bytes whose plain order is Cassandra's order of values, so that the store needs to know no types.
//!
//! No key is a prefix of another of its type. Keys can therefore be joined, and inverted to reverse their order.

use std::sync::Arc;

use bigdecimal::num_bigint::Sign;
use cassandra_protocol::CqlType;
use cassandra_protocol::value::{decimal, fixed, trim_varint, uuid_ticks};

use super::{elements, entries, fields, vector_elements};

pub(crate) type SortKey = Arc<[u8]>;

const END: u8 = 0;
const NULL: u8 = 1;
const EMPTY: u8 = 2;
const PRESENT: u8 = 3;

/// Greater than the first byte of any key, inverted or not.
pub(crate) const AFTER_ALL: u8 = 0xff;

pub(crate) fn of(ty: &CqlType, value: &[u8]) -> SortKey {
    let mut key = Vec::with_capacity(value.len() + 3);
    push(&mut key, ty, value);
    key.into()
}

pub(crate) fn push_directed(key: &mut Vec<u8>, ty: &CqlType, value: &[u8], descending: bool) {
    let start = key.len();
    push(key, ty, value);
    if descending {
        invert(&mut key[start..]);
    }
}

pub(crate) fn push(key: &mut Vec<u8>, ty: &CqlType, value: &[u8]) {
    use CqlType::*;
    let Some((&first, rest)) = value.split_first() else { return key.push(EMPTY) };
    key.push(PRESENT);
    match ty {
        Custom(_) if ty.is_lexical_uuid() => {
            key.extend(cassandra_protocol::value::lexical_uuid_key(fixed(value).unwrap_or_default()));
        }
        Ascii | Blob | Duration | Inet | Text | Custom(_) => {
            for &byte in value {
                key.push(byte);
                key.extend((byte == 0).then_some(0xff));
            }
            key.extend([0, 0]);
        }
        Date | Time => key.extend(value),
        Bigint | Counter | Int | Smallint | Timestamp | Tinyint => {
            key.push(first ^ 0x80);
            key.extend(rest);
        }
        Boolean => key.push(u8::from(first != 0)),
        Varint => {
            let value = trim_varint(value);
            push_signed(key, if first < 0x80 { value.len() as i64 } else { -(value.len() as i64) });
            key.extend(value);
        }
        Decimal => push_decimal(key, value),
        Float => push_float(key, fixed(value).map_or(0.0, f32::from_be_bytes).into()),
        Double => push_float(key, fixed(value).map_or(0.0, f64::from_be_bytes)),
        Uuid | Timeuuid => {
            let uuid = fixed(value).unwrap_or_default();
            let version = uuid[6] >> 4;
            key.push(version);
            key.extend(if version == 1 { uuid_ticks(&uuid) } else { 0 }.to_be_bytes());
            key.extend(uuid.map(|byte| if *ty == Timeuuid { byte ^ 0x80 } else { byte }));
        }
        List(element) | Set(element) => push_all(key, elements(value).map(|item| (&**element, Some(item)))),
        Vector(element, dimension) => {
            push_all(key, vector_elements(element, *dimension, value).map(|item| (&**element, Some(item))));
        }
        Map(keys, values) => {
            push_all(key, entries(value).flat_map(|(k, v)| [(&**keys, Some(k)), (&**values, Some(v))]))
        }
        Tuple(items) => push_all(key, items.iter().zip(fields(value))),
        User(user) => push_all(key, user.fields.iter().map(|(_, ty)| ty).zip(fields(value))),
    }
}

/// Trailing nulls are left out, so that a key stays the same when its user type gains a field.
fn push_all<'a>(key: &mut Vec<u8>, parts: impl Iterator<Item = (&'a CqlType, Option<&'a [u8]>)>) {
    let mut end = key.len();
    for (ty, part) in parts {
        match part {
            Some(part) => {
                push(key, ty, part);
                end = key.len();
            }
            None => key.push(NULL),
        }
    }
    key.truncate(end);
    key.push(END);
}

pub(crate) fn push_signed(key: &mut Vec<u8>, number: i64) {
    key.extend((number ^ i64::MIN).to_be_bytes());
}

fn push_float(key: &mut Vec<u8>, number: f64) {
    let bits = if number.is_nan() { i64::MAX } else { number.to_bits() as i64 };
    push_signed(key, if bits < 0 { bits ^ i64::MAX } else { bits });
}

/// The sign, then the position of the first digit, then the digits.
fn push_decimal(key: &mut Vec<u8>, value: &[u8]) {
    let (unscaled, scale) = decimal(value).unwrap_or_default().into_bigint_and_scale();
    key.push(unscaled.sign() as u8);
    if unscaled.sign() == Sign::NoSign {
        return;
    }
    let start = key.len();
    let digits = unscaled.magnitude().to_string();
    push_signed(key, digits.len() as i64 - scale);
    key.extend(digits.trim_end_matches('0').bytes());
    key.push(END);
    if unscaled.sign() == Sign::Minus {
        invert(&mut key[start..]);
    }
}

fn invert(bytes: &mut [u8]) {
    bytes.iter_mut().for_each(|byte| *byte = !*byte);
}

#[cfg(test)]
mod tests {
    use cassandra_protocol::value::compare;

    use super::*;
    use crate::value::{self, Value};

    /// Few distinct bytes, so that values often tie or share a prefix.
    fn random(ty: &CqlType, rng: &mut fastrand::Rng) -> Value {
        use CqlType::*;
        let length = match ty {
            List(element) => return value::list((0..rng.usize(..3)).map(|_| random(element, rng)).collect::<Vec<_>>()),
            Tuple(items) => {
                let present = &items[..rng.usize(1..=items.len())];
                return value::record(present.iter().map(|ty| rng.bool().then(|| random(ty, rng))));
            }
            Decimal => {
                return [&rng.i32(-2..3).to_be_bytes()[..], &(rng.i16(-3..30) * 10).to_be_bytes()].concat().into();
            }
            Boolean | Tinyint => 1,
            Smallint => 2,
            Date | Float | Int => 4,
            Bigint | Counter | Double | Time | Timestamp => 8,
            Uuid | Timeuuid => 16,
            _ => rng.usize(..4),
        };
        let mut bytes: Vec<u8> = (0..length).map(|_| [0, 0, 0x10, 0x7f, 0x80, 0xff][rng.usize(..6)]).collect();
        if *ty == Timeuuid {
            bytes[..8].copy_from_slice(&[0, 0, 0, rng.u8(..2), 0, rng.u8(..2), 0x10, 0]);
        }
        bytes.into()
    }

    #[test]
    fn keys_order_as_their_values_do_in_both_directions() {
        let mut rng = fastrand::Rng::with_seed(1);
        for scalar in CqlType::scalars() {
            let tuple = CqlType::Tuple([scalar.clone(), scalar.clone()].into());
            for ty in [scalar.clone(), CqlType::list(scalar.clone()), tuple] {
                for _ in 0..500 {
                    let (a, b) = (random(&ty, &mut rng), random(&ty, &mut rng));
                    let descending = |value: &[u8]| {
                        let mut key = Vec::new();
                        push_directed(&mut key, &ty, value, true);
                        key
                    };
                    assert_eq!(of(&ty, &a).cmp(&of(&ty, &b)), compare(&ty, &a, &b), "{ty} {a:?} {b:?}");
                    assert_eq!(descending(&b).cmp(&descending(&a)), compare(&ty, &a, &b), "{ty} {a:?} {b:?}");
                }
            }
        }
    }
}

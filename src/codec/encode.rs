//! The one encoder. A value is encoded for its column's type.
//!
//! Encodings are canonical, because the server compares keys as it gets them: sets and map keys are in Cassandra's
//! order at every depth, and every field of a tuple or user type is written.

use std::hint;

use bytes::BufMut;
use cassandra_protocol::{
    CqlType,
    types::UserType,
    value,
    wire::{Value, Writer},
};

use super::{
    BindError, BindErrorKind,
    error::Result,
    input::{Bytes, Input},
    is_array_key,
    sorted::Sorted,
};
use crate::exception::excerpt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Prepared,
    /// For a CQL string, where programs have long relied on types that share an encoding: a set for a list, a tuple
    /// for a user type, the reverse of both, and a blob as the raw bytes of anything.
    Query,
}

impl<B: Bytes> Input<B> {
    /// Appends the protocol's `[value]`: a length and the bytes. After an error, `out` ends in a partial value.
    #[inline(always)]
    pub(crate) fn encode(&self, ty: &CqlType, mode: Mode, out: &mut Vec<u8>) -> Result<()> {
        if let Self::Null | Self::Unset = self {
            out.put_value(if let Self::Null = self { Value::Null } else { Value::Unset });
            return Ok(());
        }
        self.put_element(ty, mode, out)
    }

    /// Encodes an element of a collection, which cannot be null.
    #[inline(always)]
    fn put_element(&self, ty: &CqlType, mode: Mode, out: &mut Vec<u8>) -> Result<()> {
        out.put_sized(
            #[inline(always)]
            |out| self.put(ty, mode, out),
        )
    }

    /// For the commonest pairs, the compiler leaves of `put_scalar` only the arm that applies.
    #[inline(always)]
    fn put(&self, ty: &CqlType, mode: Mode, out: &mut Vec<u8>) -> Result<()> {
        match (ty, self) {
            (CqlType::Text, Self::String(_)) => self.put_scalar(&CqlType::Text, out),
            (CqlType::Int, Self::Int(_)) => self.put_scalar(&CqlType::Int, out),
            (CqlType::Bigint, Self::Int(_)) => self.put_scalar(&CqlType::Bigint, out),
            (CqlType::Double, Self::Double(_)) => self.put_scalar(&CqlType::Double, out),
            (CqlType::Float, Self::Double(_)) => self.put_scalar(&CqlType::Float, out),
            (CqlType::Boolean, Self::Bool(_)) => self.put_scalar(&CqlType::Boolean, out),
            _ => {
                hint::cold_path();
                self.put_any(ty, mode, out)
            }
        }
    }

    #[inline(never)]
    fn put_any(&self, ty: &CqlType, mode: Mode, out: &mut Vec<u8>) -> Result<()> {
        match (ty, self) {
            (_, Self::Blob(bytes)) if mode == Mode::Query && *ty != CqlType::Varint => put_raw(bytes.as_ref(), ty, out),
            (CqlType::List(element), _) => self.put_list(ty, element, mode, out),
            (CqlType::Set(element), _) => self.put_set(ty, element, mode, out),
            (CqlType::Map(key, value), _) => self.put_map(ty, key, value, mode, out),
            (CqlType::Tuple(items), _) => self.put_positional(ty, items.iter(), mode, out),
            (CqlType::User(user), _) => self.put_user(ty, user, mode, out),
            (CqlType::Vector(element, dimension), _) => self.put_vector(ty, element, *dimension, mode, out),
            _ => self.put_scalar(ty, out),
        }
    }

    #[cold]
    pub(super) fn mismatch(&self, ty: &CqlType) -> BindError {
        match self {
            Self::OverLimit(limit) => (*limit).into(),
            _ => BindError::expected(BindErrorKind::Type, ty, self.describe()),
        }
    }

    /// The elements for a list, set or vector. Integer keys need not count up, as after `array_filter()`.
    fn elements(&self, ty: &CqlType, mode: Mode) -> Result<impl ExactSizeIterator<Item = &Self>> {
        let (elements, step) = match self {
            Self::List(elements) => (&elements[..], 1),
            Self::Array(entries) if entries.iter().step_by(2).all(|key| matches!(key, Self::Index(_))) => {
                (&entries[1..], 2)
            }
            Self::Container(container) => match (&container.0, ty, mode) {
                (CqlType::List(_), CqlType::List(_) | CqlType::Vector(..), _)
                | (CqlType::Set(_), CqlType::Set(_), _)
                | (CqlType::List(_) | CqlType::Set(_), CqlType::List(_) | CqlType::Set(_), Mode::Query) => {
                    (&container.1[..], 1)
                }
                _ => return Err(self.mismatch(ty)),
            },
            _ => return Err(self.mismatch(ty)),
        };
        Ok(elements.iter().step_by(step))
    }

    fn put_list(&self, ty: &CqlType, element_type: &CqlType, mode: Mode, out: &mut Vec<u8>) -> Result<()> {
        let elements = self.elements(ty, mode)?;
        out.reserve(8 * elements.len());
        out.put_i32(elements.len() as i32);
        elements.enumerate().try_for_each(|(index, element)| {
            element.put_element(element_type, mode, out).map_err(|error| error.within(format_args!("element {index}")))
        })
    }

    fn put_vector(
        &self,
        ty: &CqlType,
        element_type: &CqlType,
        dimension: usize,
        mode: Mode,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let elements = self.elements(ty, mode)?;
        if elements.len() != dimension {
            return Err(wrong_count(ty, elements.len()));
        }
        elements.enumerate().try_for_each(|(index, element)| {
            // A raw blob could be empty, which would shift the elements after it.
            value::put_vector_element(out, element_type, |out| element.put(element_type, Mode::Prepared, out))
                .map_err(|error| error.within(format_args!("element {index}")))
        })
    }

    fn put_map(&self, ty: &CqlType, key: &CqlType, value: &CqlType, mode: Mode, out: &mut Vec<u8>) -> Result<()> {
        let indexes: Vec<Self>;
        let entries: &mut dyn ExactSizeIterator<Item = (&Self, &Self)> = match self {
            Self::Array(entries) => &mut pairs(entries),
            Self::Container(map) if matches!(map.0, CqlType::Map(..)) => &mut pairs(&map.1),
            Self::List(entries) if !is_array_key(key) && entries.iter().all(|entry| entry.as_pair().is_some()) => {
                &mut entries.iter().map(|entry| entry.as_pair().expect("all are pairs"))
            }
            Self::List(values) => {
                indexes = (0..values.len() as i64).map(Self::Index).collect();
                &mut indexes.iter().zip(values)
            }
            _ => return Err(self.mismatch(ty)),
        };
        let count = entries.len();
        let mut sorted = Sorted::start(key, count, out);
        for (index, (entry_key, entry_value)) in entries.enumerate() {
            let start = out.len();
            entry_key.put_element(key, mode, out).map_err(|error| error.within(format_args!("key {index}")))?;
            entry_value.put_element(value, mode, out).map_err(|error| error.within(format_args!("value {index}")))?;
            sorted.note(out, start);
        }
        if sorted.finish(out) < count {
            return Err(BindError::expected(BindErrorKind::Range, ty, "two keys that are equal in that type"));
        }
        Ok(())
    }

    fn as_pair(&self) -> Option<(&Self, &Self)> {
        if let Self::List(pair) = self
            && let [key, value] = &pair[..]
        {
            Some((key, value))
        } else {
            None
        }
    }

    fn put_set(&self, ty: &CqlType, element_type: &CqlType, mode: Mode, out: &mut Vec<u8>) -> Result<()> {
        let elements = self.elements(ty, mode)?;
        let mut sorted = Sorted::start(element_type, elements.len(), out);
        for (index, element) in elements.enumerate() {
            let start = out.len();
            element
                .put_element(element_type, mode, out)
                .map_err(|error| error.within(format_args!("element {index}")))?;
            sorted.note(out, start);
        }
        sorted.finish(out);
        Ok(())
    }

    /// Encodes the items of a tuple, or a user type's fields in their order.
    fn put_positional<'a>(
        &self,
        ty: &CqlType,
        item_types: impl ExactSizeIterator<Item = &'a CqlType>,
        mode: Mode,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let (items, may_be_short) = match self {
            Self::List(items) => (items, false),
            Self::Container(container) => match (&container.0, ty, mode) {
                (CqlType::Tuple(_) | CqlType::User(_), _, Mode::Query) => (&container.1, true),
                (CqlType::Tuple(_), CqlType::Tuple(_), _) => (&container.1, false),
                _ => return Err(self.mismatch(ty)),
            },
            _ => return Err(self.mismatch(ty)),
        };
        if items.len() > item_types.len() || (items.len() < item_types.len() && !may_be_short) {
            return Err(wrong_count(ty, items.len()));
        }
        item_types.enumerate().try_for_each(|(index, item_type)| {
            let item = items.get(index).unwrap_or(&Self::Null);
            item.encode(item_type, mode, out).map_err(|error| error.within(format_args!("item {index}")))
        })
    }

    fn put_user(&self, ty: &CqlType, user: &UserType, mode: Mode, out: &mut Vec<u8>) -> Result<()> {
        let mut values = vec![None; user.fields.len()];
        let mut assign = |name: &[u8], value| {
            let field = field_named(user, name).ok_or_else(|| no_field(user, name, "has no field"))?;
            values[field].replace(value).map_or(Ok(()), |_| Err(no_field(user, name, "was given twice the field")))
        };
        match self {
            Self::List(none) if none.is_empty() => {}
            Self::Array(entries) => pairs(entries).try_for_each(|(name, value)| match name {
                Self::String(name) => assign(name.as_ref(), value),
                Self::Index(name) => assign(name.to_string().as_bytes(), value),
                _ => Err(self.mismatch(ty)),
            })?,
            Self::Container(container) => match &**container {
                (CqlType::User(own), fields) => {
                    own.fields.iter().zip(fields).try_for_each(|((name, _), value)| assign(name.as_bytes(), value))?;
                }
                _ => return self.put_positional(ty, user.fields.iter().map(|(_, field)| field), mode, out),
            },
            _ => return Err(self.mismatch(ty)),
        }
        user.fields.iter().zip(values).try_for_each(|((name, field_type), value)| {
            let value = value.unwrap_or(&Self::Null);
            value.encode(field_type, mode, out).map_err(|error| error.within(format_args!("field \"{name}\"")))
        })
    }
}

fn pairs<T>(items: &[T]) -> impl ExactSizeIterator<Item = (&T, &T)> {
    items.as_chunks().0.iter().map(|[key, value]| (key, value))
}

/// CQL folds unquoted names to lower case, so a name that is not found as it is may differ in case.
fn field_named(user: &UserType, name: &[u8]) -> Option<usize> {
    let names = || user.fields.iter().map(|(field, _)| field.as_bytes());
    names().position(|field| field == name).or_else(|| names().position(|field| field.eq_ignore_ascii_case(name)))
}

fn no_field(user: &UserType, name: &[u8], problem: &str) -> BindError {
    BindError::new(BindErrorKind::Name, format_args!("the user type {} {problem} \"{}\"", user.name, excerpt(name)))
}

fn wrong_count(ty: &CqlType, count: usize) -> BindError {
    BindError::expected(BindErrorKind::Count, ty, format_args!("{count} element{}", if count == 1 { "" } else { "s" }))
}

fn put_raw(bytes: &[u8], ty: &CqlType, out: &mut Vec<u8>) -> Result<()> {
    value::validate(ty, bytes).map_err(|problem| {
        BindError::expected(BindErrorKind::Range, ty, format_args!("Cassandra\\Blob in which {problem}"))
    })?;
    out.extend_from_slice(bytes);
    Ok(())
}

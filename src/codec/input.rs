//! A PHP value, read for binding.
//!
//! All calls into PHP happen here. Encoding then needs neither PHP nor its thread, and no program code can change a
//! value while it is being encoded.

use std::{borrow::Cow, mem::ManuallyDrop};

use cassandra_protocol::{CqlType, types::MAX_DEPTH, value::Duration};

use super::{BindError, BindErrorKind, UnsetValue};
use crate::{
    container::{Collection, Container, Map, Set, Tuple, UserTypeValue},
    value::{
        Blob, Scalar,
        date_time::{self, Moment},
    },
    zend::{Array, Class, Key, Kind, Object, Owned, Result, Str, Zval},
};

/// The limits of one value. Arrays that share their parts can stand for far more than fits in memory.
const MAX_ELEMENTS: usize = 4 << 20;
const MAX_BYTES: usize = 256 << 20;

/// A value to bind, which shares its strings with PHP.
pub(crate) type Argument = Input<Owned<Str>>;

/// A value to bind, copied so that any thread can encode it, at any time.
pub(crate) type Snapshot = Input<Box<[u8]>>;

/// How an [`Input`] holds a string.
pub(crate) trait Bytes: AsRef<[u8]> {
    fn hold(string: &Str) -> Self;
}

impl Bytes for Owned<Str> {
    #[inline]
    fn hold(string: &Str) -> Self {
        string.share()
    }
}

impl Bytes for Box<[u8]> {
    fn hold(string: &Str) -> Self {
        string.bytes().into()
    }
}

#[derive(Clone)]
pub(crate) enum Input<B> {
    Null,
    Unset,
    Bool(bool),
    Int(i64),
    Double(f64),
    String(B),
    /// An array's integer key, which PHP may have made of a string.
    Index(i64),
    Blob(B),
    Scalar(Scalar),
    DateTime(Moment),
    Interval(Duration),
    /// An array whose keys count up from 0.
    List(Vec<Self>),
    /// Any other array, as its keys and values in turn.
    Array(Vec<Self>),
    /// One of our containers: its type and its elements, with a map's keys and values in turn.
    Container(Box<(CqlType, Vec<Self>)>),
    /// What no type takes, described.
    Unusable(Box<str>),
    OverLimit(Limit),
}

#[derive(Clone, Copy)]
pub(crate) enum Limit {
    Depth,
    Size,
}

impl From<Limit> for BindError {
    fn from(limit: Limit) -> Self {
        let problem = match limit {
            Limit::Depth => format!("the value is nested more than {MAX_DEPTH} deep, or contains itself"),
            Limit::Size => format!("the value has more than {MAX_ELEMENTS} elements or {} MiB", MAX_BYTES >> 20),
        };
        Self::new(BindErrorKind::Limit, problem)
    }
}

impl<B: Bytes> Input<B> {
    /// Fails only if a method of the value throws. What cannot be bound is reported when it is encoded.
    pub(crate) fn of(value: &Zval) -> Result<Self> {
        let mut reader = Reader { depth: 0, elements: 0, bytes: 0, exceeded: None };
        let input = reader.read(value, std::convert::identity)?;
        Ok(reader.exceeded.map_or(input, Self::OverLimit))
    }

    /// Shows `then` the input for a value. Where `then` is inlined, it is compiled for each of PHP's simple types.
    #[inline(always)]
    pub(crate) fn with<R>(value: &Zval, then: impl FnOnce(&Self) -> R) -> Result<R> {
        // The compiler would call one function for all variants to drop these.
        let simple = ManuallyDrop::new;
        Ok(match value.kind() {
            Kind::Bool(flag) => then(&simple(Self::Bool(flag))),
            Kind::Long(number) => then(&simple(Self::Int(number))),
            Kind::Double(number) => then(&simple(Self::Double(number))),
            Kind::String(text) if text.bytes().len() <= MAX_BYTES => {
                let input = simple(Self::String(B::hold(text)));
                let result = then(&input);
                let Self::String(_text) = ManuallyDrop::into_inner(input) else { unreachable!("it was made a string") };
                result
            }
            _ => then(&Self::of(value)?),
        })
    }

    /// Roughly the bytes that it holds.
    pub(crate) fn size(&self) -> usize {
        let sum = |elements: &[Self]| elements.iter().map(Self::size).sum();
        match self {
            Self::String(bytes) | Self::Blob(bytes) => bytes.as_ref().len(),
            Self::List(elements) | Self::Array(elements) => sum(elements),
            Self::Container(container) => sum(&container.1),
            _ => size_of::<u64>(),
        }
    }

    /// What came, for an error.
    pub(super) fn describe(&self) -> Cow<'_, str> {
        Cow::Borrowed(match self {
            Self::Null => "null",
            Self::Unset => UnsetValue::NAME,
            Self::Bool(_) => "bool",
            Self::Int(_) | Self::Index(_) => "int",
            Self::Double(_) => "float",
            Self::String(_) => "string",
            Self::Blob(_) => Blob::NAME,
            Self::Scalar(scalar) => scalar.class(),
            Self::DateTime(_) => date_time::INTERFACE,
            Self::Interval(_) => date_time::INTERVAL,
            Self::List(_) => "array",
            Self::Array(_) => "array with keys",
            Self::Container(container) => match container.0 {
                CqlType::List(_) => Collection::NAME,
                CqlType::Set(_) => Set::NAME,
                CqlType::Map(..) => Map::NAME,
                CqlType::Tuple(_) => Tuple::NAME,
                _ => UserTypeValue::NAME,
            },
            Self::Unusable(description) => description,
            Self::OverLimit(limit) => return BindError::from(*limit).to_string().into(),
        })
    }
}

struct Reader {
    depth: usize,
    elements: usize,
    bytes: usize,
    /// Once set, nothing more is read.
    exceeded: Option<Limit>,
}

impl Reader {
    /// Where `then` is inlined, a simple value is written straight to its place.
    #[inline(always)]
    fn read<B: Bytes, R>(&mut self, value: &Zval, then: impl FnOnce(Input<B>) -> R) -> Result<R> {
        let input = match value.kind() {
            Kind::Bool(flag) => return Ok(then(Input::Bool(flag))),
            Kind::Long(number) => return Ok(then(Input::Int(number))),
            Kind::Double(number) => return Ok(then(Input::Double(number))),
            Kind::String(text) if self.spend(0, text.bytes().len()) => return Ok(then(Input::String(B::hold(text)))),
            Kind::Null | Kind::String(_) => Input::Null,
            Kind::Array(array) => self.array(array)?,
            Kind::Object(object) => self.object(object)?,
            Kind::Resource => Input::Unusable("resource".into()),
        };
        Ok(then(input))
    }

    #[inline]
    fn string<B: Bytes>(&mut self, string: &Str, wrap: fn(B) -> Input<B>) -> Input<B> {
        if self.spend(0, string.bytes().len()) { wrap(B::hold(string)) } else { Input::Null }
    }

    /// Whether the value is still within its limits with this much more.
    #[inline]
    fn spend(&mut self, elements: usize, bytes: usize) -> bool {
        (self.elements, self.bytes) = (self.elements + elements, self.bytes + bytes);
        if self.elements > MAX_ELEMENTS || self.bytes > MAX_BYTES {
            self.exceeded.get_or_insert(Limit::Size);
        }
        self.exceeded.is_none()
    }

    /// Has `read` add `count` elements, one level down.
    fn nested<B>(
        &mut self,
        count: usize,
        read: impl FnOnce(&mut Self, &mut Vec<Input<B>>) -> Result<()>,
    ) -> Result<Vec<Input<B>>> {
        if self.depth == MAX_DEPTH {
            self.exceeded.get_or_insert(Limit::Depth);
        }
        if !self.spend(count, 0) {
            return Ok(Vec::new());
        }
        let mut inputs = Vec::with_capacity(count);
        self.depth += 1;
        read(self, &mut inputs)?;
        self.depth -= 1;
        Ok(inputs)
    }

    #[inline(always)]
    fn push<B: Bytes>(&mut self, value: &Zval, inputs: &mut Vec<Input<B>>) -> Result<()> {
        self.read(
            value,
            #[inline(always)]
            |input| inputs.push(input),
        )
    }

    fn array<B: Bytes>(&mut self, array: &Array) -> Result<Input<B>> {
        if array.is_list() {
            let values =
                self.nested(array.len(), |this, inputs| array.values().try_for_each(|value| this.push(&value, inputs)));
            return values.map(Input::List);
        }
        let entries = self.nested(2 * array.len(), |this, inputs| {
            array.iter().try_for_each(|(key, value)| {
                inputs.push(match key {
                    Key::Index(index) => Input::Index(index),
                    Key::Name(name) => this.string(name, Input::String),
                });
                this.push(&value, inputs)
            })
        });
        entries.map(Input::Array)
    }

    fn container<T: Container, B: Bytes>(&mut self, object: &Object) -> Option<Result<Input<B>>> {
        let container = object.downcast::<T>()?;
        let inputs =
            self.nested(container.element_count(), |this, inputs| container.visit(|value| this.push(value, inputs)));
        Some(inputs.map(|inputs| Input::Container(Box::new((container.data_type().cql().clone(), inputs)))))
    }

    fn object<B: Bytes>(&mut self, object: &Object) -> Result<Input<B>> {
        if let Some(scalar) = Scalar::of(object) {
            return Ok(if self.spend(0, scalar.heap_size()) { Input::Scalar(scalar) } else { Input::Null });
        }
        if let Some(blob) = object.downcast::<Blob>() {
            return Ok(self.string(&blob.0, Input::Blob));
        }
        self.container::<Collection, B>(object)
            .or_else(|| self.container::<Set, B>(object))
            .or_else(|| self.container::<Map, B>(object))
            .or_else(|| self.container::<Tuple, B>(object))
            .or_else(|| self.container::<UserTypeValue, B>(object))
            .unwrap_or_else(|| self.foreign_object(object))
    }

    fn foreign_object<B: Bytes>(&mut self, object: &Object) -> Result<Input<B>> {
        if object.downcast::<UnsetValue>().is_some() {
            Ok(if self.depth == 0 { Input::Unset } else { Input::Unusable("the unset marker inside a value".into()) })
        } else if object.is_instance_of(date_time::INTERFACE) {
            Moment::of(object).map(Input::DateTime)
        } else if object.is_instance_of(date_time::INTERVAL) {
            let unusable = || Input::Unusable("a DateInterval that is relative, too long or of mixed signs".into());
            Ok(date_time::interval(object)?.map_or_else(unusable, Input::Interval))
        } else if object.is_instance_of("BackedEnum") {
            Input::of(&object.property("BackedEnum", "value"))
        } else if object.is_instance_of("Stringable") {
            Ok(self.string(&*Zval::from(object).to_php_string()?, Input::String))
        } else {
            Ok(Input::Unusable(object.class_name().into()))
        }
    }
}

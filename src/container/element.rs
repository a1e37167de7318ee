//! What a container accepts as an element, and when two elements are the same.

use std::convert::Infallible;

use cassandra_protocol::CqlType;

use super::{Collection, Container, Map, Set, Tuple, UserTypeValue};
use crate::{
    codec::{Argument, Decoder, Mode},
    exception::{Exception, invalid_argument},
    types::DataType,
    value::{self, Blob, Scalar, TotalOrder},
    zend::{Class, Kind, Object, Owned, PhpAllocator, PhpVec, Result, Str, Zval},
};

/// The value to store for `value`, which must be null or of exactly this type.
#[inline]
pub(super) fn checked(data_type: &DataType, value: &Zval) -> Result<Zval> {
    let expected = match (data_type.cql(), value.kind()) {
        (_, Kind::Null)
        | (CqlType::Ascii | CqlType::Text, Kind::String(_))
        | (CqlType::Boolean, Kind::Bool(_))
        | (CqlType::Double, Kind::Double(_))
        | (CqlType::Int, Kind::Long(_)) => return Ok(value.clone()),
        (CqlType::Ascii | CqlType::Text, _) => "a string",
        (CqlType::Boolean, _) => "a boolean",
        (CqlType::Double, _) => "a float",
        (CqlType::Int, _) => "an int",
        (CqlType::List(_), _) => return checked_container::<Collection>(data_type, value),
        (CqlType::Set(_), _) => return checked_container::<Set>(data_type, value),
        (CqlType::Map(..), _) => return checked_container::<Map>(data_type, value),
        (CqlType::Tuple(_), _) => return checked_container::<Tuple>(data_type, value),
        (CqlType::User(_), _) => return checked_container::<UserTypeValue>(data_type, value),
        (CqlType::Vector(..), _) => return checked_vector(data_type, value),
        (scalar, _) => return checked_object(value::class_of(scalar).unwrap_or_default(), value),
    };
    Err(invalid_argument("argument", expected, value))
}

/// As [`checked`], for the `role` of a value in `containers` that cannot hold null.
#[inline]
pub(super) fn required(data_type: &DataType, value: &Zval, role: &str, containers: &str) -> Result<Zval> {
    if value.is_null() {
        return Err(
            Exception::InvalidArgument.error(format!("Invalid {role}: null is not supported inside {containers}"))
        );
    }
    checked(data_type, value)
}

fn checked_object(class: &str, value: &Zval) -> Result<Zval> {
    let given = value.as_object().and_then(|object| {
        object.downcast::<Blob>().map(|_| Blob::NAME).or_else(|| Scalar::of(object).map(|scalar| scalar.class()))
    });
    if given == Some(class) { Ok(value.clone()) } else { Err(not_an_instance(class, value)) }
}

fn not_an_instance(class: &str, value: &Zval) -> crate::zend::Error {
    invalid_argument("argument", format!("an instance of {class}"), value)
}

fn checked_container<T: Container>(data_type: &DataType, value: &Zval) -> Result<Zval> {
    let given = value.downcast::<T>().ok_or_else(|| not_an_instance(T::NAME, value))?.data_type();
    if given != data_type {
        return Err(Exception::InvalidArgument.error(format!("argument must be a {data_type}, a {given} given")));
    }
    Ok(value.clone())
}

/// A vector is a PHP array. Encoding checks it, and decoding gives a copy that holds no PHP reference.
fn checked_vector(data_type: &DataType, value: &Zval) -> Result<Zval> {
    let refuse = |problem: String| Exception::InvalidArgument.error(format!("Invalid vector: {problem}"));
    let mut cell = Vec::new();
    match Argument::of(value)? {
        Argument::Unset => return Err(refuse("the unset marker stands only for a whole argument".into())),
        vector => {
            vector.encode(data_type.cql(), Mode::Prepared, &mut cell).map_err(|error| refuse(error.to_string()))?
        }
    }
    Decoder::from(data_type.clone()).decode(cell.get(size_of::<i32>()..)).map_err(|error| refuse(error.to_string()))
}

/// All that counts when elements of one type are compared, sorted or hashed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Identity {
    Null,
    Bool(bool),
    Int(i64),
    Double(TotalOrder),
    Bytes(Owned<Str>),
    Scalar(Scalar),
    Elements(PhpVec<Identity>),
}

impl Identity {
    /// `value` has passed [`checked`], or was decoded.
    #[inline]
    pub(super) fn of(value: &Zval) -> Self {
        match value.kind() {
            Kind::Null | Kind::Resource => Self::Null,
            Kind::Bool(flag) => Self::Bool(flag),
            Kind::Long(number) => Self::Int(number),
            Kind::Double(number) => Self::Double(TotalOrder::new(number)),
            Kind::String(text) => Self::Bytes(text.share()),
            Kind::Array(vector) => Self::of_all(vector.values().map(|element| Self::of(&element))),
            Kind::Object(object) => Self::of_object(object).unwrap_or(Self::Null),
        }
    }

    fn of_object(object: &Object) -> Option<Self> {
        fn container<T: Container>(object: &Object) -> Option<Identity> {
            object.downcast::<T>().map(|container| Identity::of_container::<T>(container))
        }
        Scalar::of(object)
            .map(Self::Scalar)
            .or_else(|| object.downcast::<Blob>().map(|blob| Self::Bytes(blob.0.clone())))
            .or_else(|| container::<Collection>(object))
            .or_else(|| container::<Set>(object))
            .or_else(|| container::<Map>(object))
            .or_else(|| container::<Tuple>(object))
            .or_else(|| container::<UserTypeValue>(object))
    }

    pub(super) fn of_container<T: Container>(container: &T) -> Self {
        let mut elements = PhpAllocator::vec(container.element_count());
        let Ok(()) = container.visit::<Infallible>(|element| {
            elements.push(Self::of(element));
            Ok(())
        });
        match container.data_type().cql() {
            CqlType::Set(_) => elements.sort_unstable(),
            CqlType::Map(..) => elements.as_chunks_mut::<2>().0.sort_unstable(),
            _ => {}
        }
        Self::Elements(elements)
    }

    fn of_all(elements: impl Iterator<Item = Self>) -> Self {
        Self::Elements(PhpAllocator::collect(elements))
    }
}

//! The two forms in which a cell reaches PHP, and the PHP type that each gives.

use cassandra_protocol::CqlType;

use crate::{
    container::{Collection, Map, Set, Tuple, UserTypeValue},
    value::{self, ToPlain},
    zend::{Class, Slot},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Form {
    /// The DataStax driver's value classes and containers.
    #[default]
    Objects,
    /// Ints, strings, `DateTimeImmutable` and arrays.
    Plain,
}

impl Form {
    pub(crate) fn plain_if(is_plain: bool) -> Self {
        if is_plain { Self::Plain } else { Self::Objects }
    }

    #[inline(always)]
    pub(super) fn give<T: Class + ToPlain>(self, value: T, slot: Slot<'_>) {
        match self {
            Self::Objects => slot.set_object(value),
            Self::Plain => slot.set(value.to_plain()),
        }
    }

    /// The type of a decoded value, as a declaration names it.
    pub(crate) fn php_type(self, ty: &CqlType) -> &'static str {
        use CqlType as T;
        let class = match ty {
            T::List(_) => Some(Collection::NAME),
            T::Set(_) => Some(Set::NAME),
            T::Map(..) => Some(Map::NAME),
            T::Tuple(_) => Some(Tuple::NAME),
            T::User(_) => Some(UserTypeValue::NAME),
            _ => value::class_of(ty),
        };
        class.filter(|_| self == Self::Objects).unwrap_or(match ty {
            T::Boolean => "bool",
            T::Tinyint | T::Smallint | T::Int | T::Bigint | T::Counter | T::Time => "int",
            T::Float | T::Double => "float",
            T::Ascii | T::Text | T::Blob | T::Custom(_) | T::Varint | T::Decimal => "string",
            T::Uuid | T::Timeuuid | T::Inet => "string",
            T::Timestamp | T::Date => "DateTimeImmutable",
            T::Duration | T::List(_) | T::Set(_) | T::Map(..) | T::Tuple(_) | T::User(_) | T::Vector(..) => "array",
        })
    }
}

/// Whether a type's plain values can be the keys of a PHP array. A map with other keys is a list of pairs.
pub(crate) fn is_array_key(ty: &CqlType) -> bool {
    matches!(Form::Plain.php_type(ty), "int" | "string")
}

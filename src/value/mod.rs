//! The classes of single values: numbers, bytes, addresses, UUIDs and times. All are immutable.

mod big;
mod blob;
pub(crate) mod date_time;
mod decimal;
mod duration;
mod float;
mod inet;
mod integer;
mod number;
mod plain;
mod time;
mod uuid;
mod varint;

use cassandra_protocol::CqlType;

pub(crate) use self::{
    big::Big,
    blob::Blob,
    decimal::Decimal,
    duration::Duration,
    float::{Float, TotalOrder},
    inet::Inet,
    integer::{Bigint, Smallint, Tinyint},
    plain::ToPlain,
    time::{Date, Time, Timestamp},
    uuid::{Timeuuid, Uuid},
    varint::Varint,
};
use crate::{
    serialized::Serialized,
    types::DataType,
    zend::{Args, Array, Class, ClassBuilder, Comparison, Object, Owned, Result, Str, Zval},
};

pub(crate) const VALUE: &str = "Cassandra\\Value";

/// What sets one value class apart. Its order is Cassandra's.
trait ValueClass: Class + Clone + Ord {
    /// The name of its CQL type.
    const TYPE: &str;
    /// The constructor's parameters.
    const PARAMETERS: &str;

    fn construct(args: Args<'_>) -> Result<Self>;

    /// What `__toString` returns.
    fn text(&self) -> Owned<Str>;

    /// The properties after `type`.
    fn fields(&self) -> Vec<(&'static str, Zval)>;

    fn restore(data: Serialized<'_>) -> Result<Self>;

    fn properties(&self) -> Owned<Array> {
        with_type::<Self>(self.fields())
    }

    /// What `restore` is given back.
    fn save(&self) -> Owned<Array> {
        self.properties()
    }
}

fn with_type<T: ValueClass>(fields: Vec<(&'static str, Zval)>) -> Owned<Array> {
    Array::of([("type", DataType::scalar_object(T::TYPE))].into_iter().chain(fields))
}

/// What all value classes have in common.
fn value_class<T: ValueClass>() -> ClassBuilder<T> {
    ClassBuilder::<T>::new()
        .implements(VALUE)
        .constructor(T::PARAMETERS, T::construct)
        .method("type()", |_, _| Ok(DataType::scalar_object(T::TYPE)))
        .stringable(T::text)
        .cloneable()
        .compare(compare::<T>)
        .properties(|this| Ok(this.properties()))
        .serializable(|this| Ok(this.save()), |data| T::restore(Serialized::new(T::NAME, data)))
}

fn compare<T: ValueClass>(this: &T, other: &Zval) -> Comparison {
    other.downcast::<T>().map_or(Comparison::Standard, |other| Comparison::Ordered(this.cmp(other)))
}

macro_rules! scalars {
    ($($class:ident)*) => {
        /// A copy of any value object but a blob, which is free of PHP.
        #[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Scalar {
            $($class($class),)*
        }

        impl Scalar {
            #[inline]
            pub(crate) fn of(object: &Object) -> Option<Self> {
                $(if let Some(value) = object.downcast::<$class>() {
                    return Some(Self::$class($class::clone(value)));
                })*
                None
            }

            pub(crate) fn cql(&self) -> CqlType {
                match self {
                    $(Self::$class(_) => CqlType::$class,)*
                }
            }

            pub(crate) fn class(&self) -> &'static str {
                match self {
                    $(Self::$class(_) => $class::NAME,)*
                }
            }
        }

        /// The value class of a type, if it has one.
        pub(crate) fn class_of(cql: &CqlType) -> Option<&'static str> {
            match cql {
                $(CqlType::$class => Some($class::NAME),)*
                CqlType::Counter => Some(Bigint::NAME),
                CqlType::Blob | CqlType::Custom(_) => Some(Blob::NAME),
                _ => None,
            }
        }

        /// `Type\Scalar::create()`.
        pub(crate) fn create(cql: &CqlType, args: Args<'_>) -> Result<Zval> {
            let given = !args.all().is_empty();
            Ok(match cql {
                $(CqlType::$class => $class::construct(args)?.into(),)*
                CqlType::Counter => Bigint::construct(args)?.into(),
                CqlType::Blob => Blob::construct(args)?.into(),
                CqlType::Boolean => args.bool_or(0, false)?.into(),
                CqlType::Int => args.long_or(0, 0)?.into(),
                CqlType::Double => if given { args.double(0)? } else { 0.0 }.into(),
                _ => if given { args.string(0)? } else { Str::new("") }.into(),
            })
        }
    };
}

scalars!(Uuid Timestamp Bigint Timeuuid Decimal Float Date Time Inet Smallint Tinyint Varint Duration);

impl Scalar {
    /// The bytes that it holds beyond its own size.
    #[inline]
    pub(crate) fn heap_size(&self) -> usize {
        match self {
            Self::Varint(Varint(Big::Large(number))) | Self::Decimal(Decimal { unscaled: Big::Large(number), .. }) => {
                number.bits() as usize / 8
            }
            _ => 0,
        }
    }
}

pub(crate) fn register() {
    ClassBuilder::interface(VALUE).abstract_methods(&["type()"]).register();
    ClassBuilder::abstract_class("Cassandra\\Custom").implements(VALUE).register();
    number::register();
    integer::register();
    varint::register();
    decimal::register();
    float::register();
    blob::register();
    inet::register();
    uuid::register();
    time::register();
    duration::register();
}

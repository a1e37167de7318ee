//! `Bigint`, `Smallint` and `Tinyint`: one implementation, for three widths.

use std::cmp::Ordering;

use super::{
    Big, ValueClass,
    big::Malformed,
    number::{self, Number, Operation, number_class},
};
use crate::{
    exception::{Exception, describe, excerpt},
    serialized::Serialized,
    zend::{self, Args, Class, ClassBuilder, Kind, Owned, Result, Str, Zval},
};

/// A signed integer that fits `BITS` bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Integer<const BITS: u32>(pub(crate) i64);

pub(crate) type Bigint = Integer<64>;
pub(crate) type Smallint = Integer<16>;
pub(crate) type Tinyint = Integer<8>;

zend::class!(Bigint = "Cassandra\\Bigint", Smallint = "Cassandra\\Smallint", Tinyint = "Cassandra\\Tinyint");

macro_rules! from_primitives {
    ($($primitive:ty)*) => {$(
        impl From<$primitive> for Integer<{ <$primitive>::BITS }> {
            #[inline]
            fn from(number: $primitive) -> Self {
                Self(number.into())
            }
        }
    )*};
}

from_primitives!(i8 i16 i64);

impl<const BITS: u32> Integer<BITS> {
    pub(super) const MIN: i64 = i64::MIN >> (64 - BITS);
    pub(super) const MAX: i64 = i64::MAX >> (64 - BITS);

    pub(super) fn new(number: i64) -> Option<Self> {
        (Self::MIN..=Self::MAX).contains(&number).then_some(Self(number))
    }

    /// Reads an int, a float or an integer string; `None` for any other type.
    pub(super) fn read(value: &Zval) -> Option<Result<Self>> {
        let number = match value.kind() {
            Kind::Long(number) => Some(number),
            Kind::Double(number) => Big::truncate(number).and_then(|whole| whole.small()),
            Kind::String(text) => match Big::parse_prefixed(text.bytes()) {
                Ok(number) => number.small(),
                Err(Malformed::TooLong) => None,
                Err(problem) => return Some(Err(problem.as_integer_error(text.bytes()))),
            },
            _ => return None,
        };
        Some(number.and_then(Self::new).ok_or_else(|| {
            let given = value.as_string().map_or_else(|| describe(value), |text| excerpt(text.bytes()));
            Exception::Range.error(format!("value must be between {} and {}, {given} given", Self::MIN, Self::MAX))
        }))
    }
}

impl<const BITS: u32> Integer<BITS>
where
    Self: Class,
{
    fn from_value(value: &Zval) -> Result<Self> {
        let copy =
            || value.downcast::<Self>().map(|other| **other).ok_or_else(|| number::unusable_argument::<Self>(value));
        Self::read(value).unwrap_or_else(copy)
    }

    fn class() -> ClassBuilder<Self> {
        number_class::<Self>()
            .static_method("min()", |_| Ok(Self(Self::MIN)))
            .static_method("max()", |_| Ok(Self(Self::MAX)))
    }
}

pub(super) fn digits(number: i64) -> Owned<Str> {
    Str::new(itoa::Buffer::new().format(number))
}

impl<const BITS: u32> ValueClass for Integer<BITS>
where
    Self: Class,
{
    const TYPE: &str = match BITS {
        8 => "tinyint",
        16 => "smallint",
        _ => "bigint",
    };
    const PARAMETERS: &str = "value";

    fn construct(args: Args<'_>) -> Result<Self> {
        Self::from_value(args.get(0))
    }

    fn text(&self) -> Owned<Str> {
        digits(self.0)
    }

    fn fields(&self) -> Vec<(&'static str, Zval)> {
        vec![("value", self.text().into())]
    }

    fn restore(data: Serialized<'_>) -> Result<Self> {
        Self::from_value(&*data.get("value")?)
    }
}

impl<const BITS: u32> Number for Integer<BITS>
where
    Self: Class,
{
    fn apply(&self, operation: Operation, &Self(operand): &Self) -> Result<Self> {
        operation.check_divisor(operand == 0)?;
        let result = match operation {
            Operation::Add => self.0.checked_add(operand),
            Operation::Subtract => self.0.checked_sub(operand),
            Operation::Multiply => self.0.checked_mul(operand),
            Operation::Divide => self.0.checked_div(operand),
            Operation::Modulo => Some(self.0.wrapping_rem(operand)),
        };
        result.and_then(Self::new).ok_or_else(|| operation.out_of_range())
    }

    fn is_negative(&self) -> bool {
        self.0 < 0
    }

    fn negated(&self) -> Result<Self> {
        let negated = self.0.checked_neg().and_then(Self::new);
        negated.ok_or_else(|| Exception::Range.error(format!("Value doesn't exist: {} has no opposite", self.0)))
    }

    fn square_root(&self) -> Result<Self> {
        self.0.checked_isqrt().map(Self).ok_or_else(number::negative_root)
    }

    fn to_long(&self) -> Result<i64> {
        Ok(self.0)
    }

    fn to_double(&self) -> Result<f64> {
        Ok(self.0 as f64)
    }

    fn compare_to_long(&self, other: i64) -> Option<Ordering> {
        Some(self.0.cmp(&other))
    }
}

pub(super) fn register() {
    Bigint::class().method("value()", |this, _| Ok(this.text())).register();
    Smallint::class().method("value()", |this, _| Ok(this.0)).register();
    Tinyint::class().method("value()", |this, _| Ok(this.0)).register();
}

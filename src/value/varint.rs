//! `Varint`, an integer of any size.

use std::cmp::Ordering;

use bigdecimal::ToPrimitive;

use super::{
    Big, ValueClass, big, integer,
    number::{self, Number, Operation, number_class},
};
use crate::{
    exception::{Exception, describe},
    serialized::Serialized,
    zend::{self, Args, Error, Kind, Owned, Result, Str, Zval},
};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Varint(pub(crate) Big);

zend::class!(Varint = "Cassandra\\Varint");

impl Varint {
    fn from_value(value: &Zval) -> Result<Self> {
        Ok(Self(match value.kind() {
            Kind::Long(number) => Big::Small(number),
            Kind::Double(number) => Big::truncate(number).ok_or_else(|| not_finite(value))?,
            Kind::String(text) => {
                Big::parse_prefixed(text.bytes()).map_err(|problem| problem.as_integer_error(text.bytes()))?
            }
            _ => value.downcast::<Self>().ok_or_else(|| number::unusable_argument::<Self>(value))?.0.clone(),
        }))
    }
}

pub(super) fn not_finite(value: &Zval) -> Error {
    Exception::Range.error(format!("value must be a finite number, {} given", describe(value)))
}

pub(super) fn digits(number: &Big) -> Owned<Str> {
    number.small().map_or_else(|| Str::new(number.to_string()), integer::digits)
}

impl ValueClass for Varint {
    const TYPE: &str = "varint";
    const PARAMETERS: &str = "value";

    fn construct(args: Args<'_>) -> Result<Self> {
        Self::from_value(args.get(0))
    }

    fn text(&self) -> Owned<Str> {
        digits(&self.0)
    }

    fn fields(&self) -> Vec<(&'static str, Zval)> {
        vec![("value", self.text().into())]
    }

    fn restore(data: Serialized<'_>) -> Result<Self> {
        Self::from_value(&*data.get("value")?)
    }
}

impl Number for Varint {
    fn apply(&self, operation: Operation, operand: &Self) -> Result<Self> {
        operation.check_divisor(operand.0 == Big::Small(0))?;
        let (left, right) = (&*self.0.wide(), &*operand.0.wide());
        let result = match operation {
            Operation::Add => left + right,
            Operation::Subtract => left - right,
            Operation::Multiply => left * right,
            Operation::Divide => left / right,
            Operation::Modulo => left % right,
        };
        Big::new(result).map(Self).ok_or_else(big::too_long)
    }

    fn is_negative(&self) -> bool {
        self.0.is_negative()
    }

    fn negated(&self) -> Result<Self> {
        Ok(Self(self.0.negated()))
    }

    fn square_root(&self) -> Result<Self> {
        let root = (!self.is_negative()).then(|| self.0.wide().sqrt());
        root.and_then(Big::new).map(Self).ok_or_else(number::negative_root)
    }

    fn to_long(&self) -> Result<i64> {
        self.0.small().ok_or_else(|| number::does_not_fit(self.is_negative()))
    }

    fn to_double(&self) -> Result<f64> {
        let double = self.0.wide().to_f64().filter(|double| double.is_finite());
        double.ok_or_else(|| number::does_not_fit(self.is_negative()))
    }

    fn compare_to_long(&self, other: i64) -> Option<Ordering> {
        Some(self.0.cmp(&Big::Small(other)))
    }
}

pub(super) fn register() {
    number_class::<Varint>().method("value()", |this, _| Ok(this.text())).register();
}

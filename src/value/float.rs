//! `Float`, of 32 bits.

use std::cmp::Ordering;

use super::{
    Big, ValueClass, big,
    number::{self, Number, Operation, number_class},
    with_type,
};
use crate::{
    exception::{Exception, describe, excerpt},
    serialized::Serialized,
    zend::{self, Args, Array, Kind, Owned, Result, Str, Zval},
};

/// A float in Cassandra's order: -0.0 is below 0.0, and every NaN is the one greatest value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TotalOrder(i64);

impl TotalOrder {
    #[inline]
    pub(crate) fn new(number: f64) -> Self {
        Self(Self::flip(if number.is_nan() { f64::NAN.abs() } else { number }.to_bits().cast_signed()))
    }

    #[inline]
    fn get(self) -> f64 {
        f64::from_bits(Self::flip(self.0).cast_unsigned())
    }

    /// The bits of negative floats run the wrong way for integers.
    #[inline]
    fn flip(bits: i64) -> i64 {
        if bits < 0 { bits ^ i64::MAX } else { bits }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Float(TotalOrder);

zend::class!(Float = "Cassandra\\Float");

impl Float {
    #[inline]
    pub(crate) fn new(number: f32) -> Self {
        Self(TotalOrder::new(number.into()))
    }

    /// The nearest float, unless the number is beyond them all.
    pub(crate) fn nearest(number: f64) -> Option<Self> {
        let rounded = number as f32;
        (rounded.is_finite() || !number.is_finite()).then(|| Self::new(rounded))
    }

    #[inline]
    pub(crate) fn get(self) -> f32 {
        self.0.get() as f32
    }

    fn from_value(value: &Zval) -> Result<Self> {
        let number = match value.kind() {
            Kind::Long(number) => Some(Self::new(number as f32)),
            Kind::Double(number) => Self::nearest(number),
            Kind::String(text) => Self::parse(text.bytes())?,
            _ => Some(**value.downcast::<Self>().ok_or_else(|| number::unusable_argument::<Self>(value))?),
        };
        number.ok_or_else(|| {
            let (most, given) = (f32::MAX, describe(value));
            Exception::Range.error(format!("value must be between -{most:e} and {most:e}, {given} given"))
        })
    }

    /// `None` for a number that is out of range.
    fn parse(text: &[u8]) -> Result<Option<Self>> {
        let has_digits = matches!(big::split_sign(text).1, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]);
        match str::from_utf8(text.trim_ascii_start()).ok().and_then(|text| text.parse::<f32>().ok()) {
            Some(number) => Ok((number.is_finite() || !has_digits).then(|| Self::new(number))),
            None if has_digits => Err(big::stray_characters(text)),
            None => Err(Exception::InvalidArgument.error(format!("Invalid float value: '{}'", excerpt(text)))),
        }
    }
}

impl ValueClass for Float {
    const TYPE: &str = "float";
    const PARAMETERS: &str = "value";

    fn construct(args: Args<'_>) -> Result<Self> {
        Self::from_value(args.get(0))
    }

    fn text(&self) -> Owned<Str> {
        /// No float has more digits after the point.
        const MOST_DECIMALS: usize = 149;
        Str::new(match usize::try_from(zend::precision()) {
            _ if self.get().is_nan() => "nan".to_owned(),
            Ok(decimals) => format!("{:.*}", decimals.min(MOST_DECIMALS), self.get()),
            Err(_) => self.get().to_string(),
        })
    }

    fn fields(&self) -> Vec<(&'static str, Zval)> {
        vec![("value", self.text().into())]
    }

    /// The text form cuts small numbers off.
    fn save(&self) -> Owned<Array> {
        with_type::<Self>(vec![("value", format!("{:?}", self.get()).into())])
    }

    fn restore(data: Serialized<'_>) -> Result<Self> {
        Self::from_value(&*data.get("value")?)
    }
}

impl Number for Float {
    fn apply(&self, operation: Operation, operand: &Self) -> Result<Self> {
        let (left, right) = (self.get(), operand.get());
        operation.check_divisor(right == 0.0)?;
        let result = match operation {
            Operation::Add => left + right,
            Operation::Subtract => left - right,
            Operation::Multiply => left * right,
            Operation::Divide => left / right,
            Operation::Modulo => left % right,
        };
        if result.is_infinite() && left.is_finite() && right.is_finite() {
            return Err(operation.out_of_range());
        }
        Ok(Self::new(result))
    }

    fn is_negative(&self) -> bool {
        self.get().is_sign_negative()
    }

    fn negated(&self) -> Result<Self> {
        Ok(Self::new(-self.get()))
    }

    fn square_root(&self) -> Result<Self> {
        if self.get() < 0.0 { Err(number::negative_root()) } else { Ok(Self::new(self.get().sqrt())) }
    }

    fn to_long(&self) -> Result<i64> {
        if self.get().is_nan() {
            return Err(Exception::Range.error("Value is not a number"));
        }
        let whole = Big::truncate(self.0.get()).and_then(|whole| whole.small());
        whole.ok_or_else(|| number::does_not_fit(self.is_negative()))
    }

    fn to_double(&self) -> Result<f64> {
        Ok(self.0.get())
    }

    fn compare_to_long(&self, other: i64) -> Option<Ordering> {
        self.0.get().partial_cmp(&(other as f64))
    }
}

pub(super) fn register() {
    number_class::<Float>()
        .method("value()", |this, _| this.to_double())
        .method("isInfinite()", |this, _| Ok(this.get().is_infinite()))
        .method("isFinite()", |this, _| Ok(this.get().is_finite()))
        .method("isNaN()", |this, _| Ok(this.get().is_nan()))
        .static_method("min()", |_| Ok(Float::new(f32::MIN_POSITIVE)))
        .static_method("max()", |_| Ok(Float::new(f32::MAX)))
        .register();
}

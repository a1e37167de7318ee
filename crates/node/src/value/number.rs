//! Numbers of every type, converted, combined and printed as Java does.

use std::fmt::{self, Display, LowerExp};
use std::num::NonZero;
use std::ops::{Add, Div, Mul, Rem, Sub};

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Signed, Zero};
use cassandra_protocol::CqlType;
use cassandra_protocol::value::{decimal, fixed, put_decimal};

use super::{Value, integer};
use crate::cql::ast::Arithmetic;

/// The most digits that a varint or decimal may have as text, or need in a calculation.
pub(crate) const MAX_DIGITS: usize = 100_000;

/// Why a calculation has no result.
pub(crate) type Outcome<T> = Result<T, &'static str>;

const TOO_MANY_DIGITS: &str = "the bundled node does not calculate with more than 100000 digits";

pub(crate) static TYPES: [CqlType; 9] = {
    use CqlType::*;
    [Tinyint, Smallint, Int, Bigint, Float, Double, Decimal, Varint, Counter]
};

#[derive(Clone, Debug)]
pub(crate) enum Number {
    Integer(i64),
    Varint(BigInt),
    Float(f32),
    Double(f64),
    Decimal(BigDecimal),
}

/// The bytes that a number takes; varint and decimal have no limit.
fn width(ty: &CqlType) -> usize {
    match ty {
        CqlType::Tinyint => 1,
        CqlType::Smallint => 2,
        CqlType::Int | CqlType::Float => 4,
        CqlType::Bigint | CqlType::Counter | CqlType::Double => 8,
        _ => usize::MAX,
    }
}

/// The type of the result of arithmetic on two numbers.
pub(crate) fn common_type(left: &CqlType, right: &CqlType) -> CqlType {
    use CqlType::*;
    let fractional = [left, right].iter().any(|ty| matches!(ty, Float | Double | Decimal));
    match (width(left).max(width(right)), fractional) {
        (4, true) => Float,
        (8, true) => Double,
        (_, true) => Decimal,
        (1, _) => Tinyint,
        (2, _) => Smallint,
        (4, _) => Int,
        (8, _) => Bigint,
        _ => Varint,
    }
}

impl Number {
    /// A zero-length value is no number.
    pub(crate) fn decode(ty: &CqlType, bytes: &[u8]) -> Option<Number> {
        Some(match ty {
            _ if bytes.is_empty() => return None,
            CqlType::Varint => Number::Varint(BigInt::from_signed_bytes_be(bytes)),
            CqlType::Float => Number::Float(f32::from_be_bytes(fixed(bytes).ok()?)),
            CqlType::Double => Number::Double(f64::from_be_bytes(fixed(bytes).ok()?)),
            CqlType::Decimal => Number::Decimal(decimal(bytes).ok()?),
            _ => Number::Integer(integer(bytes)),
        })
    }

    /// A narrower integer type keeps the low bits.
    pub(crate) fn encode(&self, ty: &CqlType) -> Outcome<Value> {
        Ok(match (ty, self) {
            (CqlType::Varint, _) => self.to_varint()?.to_signed_bytes_be().into(),
            (CqlType::Float, Number::Integer(number)) => (*number as f32).to_be_bytes().into(),
            (CqlType::Float, _) => (self.to_double() as f32).to_be_bytes().into(),
            (CqlType::Double, _) => self.to_double().to_be_bytes().into(),
            (CqlType::Decimal, _) => {
                let (unscaled, scale) = self.to_decimal()?.into_bigint_and_scale();
                let mut out = Vec::new();
                put_decimal(&mut out, &unscaled, scale.try_into().map_err(|_| "Overflow")?);
                out.into()
            }
            // Java takes a float to the narrower types by way of an int, at whose limits it stops.
            (_, Number::Float(_) | Number::Double(_)) if width(ty) < 8 => {
                (self.to_double() as i32).to_be_bytes()[4 - width(ty)..].into()
            }
            _ => self.to_integer()?.to_be_bytes()[8 - width(ty).min(8)..].into(),
        })
    }

    pub(crate) fn to_integer(&self) -> Outcome<i64> {
        Ok(match self {
            Number::Integer(number) => *number,
            Number::Float(_) | Number::Double(_) => self.to_double() as i64,
            Number::Varint(_) | Number::Decimal(_) => integer(&self.to_varint()?.to_signed_bytes_be()),
        })
    }

    pub(crate) fn to_varint(&self) -> Outcome<BigInt> {
        Ok(match self {
            Number::Varint(number) => number.clone(),
            Number::Decimal(_) => self.to_bounded_decimal()?.with_scale(0).into_bigint_and_scale().0,
            _ => self.to_integer()?.into(),
        })
    }

    pub(crate) fn to_double(&self) -> f64 {
        match self {
            Number::Integer(number) => *number as f64,
            Number::Float(number) => (*number).into(),
            Number::Double(number) => *number,
            Number::Varint(_) | Number::Decimal(_) => self.to_string().parse().unwrap_or(f64::NAN),
        }
    }

    fn to_decimal(&self) -> Outcome<BigDecimal> {
        match self {
            Number::Integer(number) => Ok((*number).into()),
            Number::Varint(number) => Ok(number.clone().into()),
            Number::Decimal(number) => Ok(number.clone()),
            _ if self.to_double().is_nan() => Err("A NaN cannot be converted into a decimal"),
            _ => self.to_string().parse().map_err(|_| "An infinite number cannot be converted into a decimal"),
        }
    }

    /// A decimal that is cheap to bring to another's scale.
    pub(crate) fn to_bounded_decimal(&self) -> Outcome<BigDecimal> {
        let number = self.to_decimal()?;
        let (unscaled, scale) = number.as_bigint_and_scale();
        if scale.unsigned_abs().max(unscaled.bits() * 3 / 10) > MAX_DIGITS as u64 {
            Err(TOO_MANY_DIGITS)
        } else {
            Ok(number)
        }
    }

    /// `self operator right`, worked out in the type `ty`.
    pub(crate) fn combine(&self, operator: Arithmetic, right: &Number, ty: &CqlType) -> Outcome<Number> {
        let by_zero = |is_zero: bool, complaint| match operator {
            Arithmetic::Divide | Arithmetic::Remainder if is_zero => Err(complaint),
            _ => Ok(()),
        };
        Ok(match ty {
            CqlType::Float => Number::Float(apply(self.to_double() as f32, operator, right.to_double() as f32)),
            CqlType::Double => Number::Double(apply(self.to_double(), operator, right.to_double())),
            CqlType::Decimal => {
                let operand = |number: &Number| match number {
                    // Cassandra takes these by way of a double, so that 1 becomes 1.0.
                    Number::Float(_) | Number::Integer(_) => Number::Double(number.to_double()).to_bounded_decimal(),
                    _ => number.to_bounded_decimal(),
                };
                let (left, right) = (operand(self)?, operand(right)?);
                let complaint =
                    if operator == Arithmetic::Divide { "BigInteger divide by zero" } else { "Division by zero" };
                by_zero(right.is_zero(), complaint)?;
                Number::Decimal(combine_decimals(left, operator, right))
            }
            CqlType::Varint => {
                let (left, right) = (self.to_varint()?, right.to_varint()?);
                by_zero(right.is_zero(), "BigInteger divide by zero")?;
                if left.bits().max(right.bits()) * 3 / 10 > MAX_DIGITS as u64 {
                    return Err(TOO_MANY_DIGITS);
                }
                Number::Varint(apply(left, operator, right))
            }
            _ => {
                let (left, right) = (self.to_integer()?, right.to_integer()?);
                by_zero(right == 0, "/ by zero")?;
                Number::Integer(apply(i128::from(left), operator, right.into()) as i64)
            }
        })
    }

    pub(crate) fn negate(self) -> Number {
        match self {
            Number::Integer(number) => Number::Integer(number.wrapping_neg()),
            Number::Varint(number) => Number::Varint(-number),
            Number::Float(number) => Number::Float(-number),
            Number::Double(number) => Number::Double(-number),
            Number::Decimal(number) => Number::Decimal(-number),
        }
    }

    pub(crate) fn abs(self) -> Number {
        if self.to_double().is_sign_negative() { self.negate() } else { self }
    }

    pub(crate) fn round(self) -> Outcome<Number> {
        let half_up = |number: f64| number.floor() + f64::from(number - number.floor() >= 0.5);
        Ok(match self {
            Number::Float(number) => Number::Integer((half_up(number.into()) as i32).into()),
            Number::Double(number) => Number::Integer(half_up(number) as i64),
            Number::Decimal(_) => Number::Decimal(self.to_bounded_decimal()?.with_scale_round(0, RoundingMode::HalfUp)),
            whole => whole,
        })
    }
}

fn apply<T>(left: T, operator: Arithmetic, right: T) -> T
where
    T: Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T> + Rem<Output = T>,
{
    match operator {
        Arithmetic::Add => left + right,
        Arithmetic::Subtract => left - right,
        Arithmetic::Multiply => left * right,
        Arithmetic::Divide => left / right,
        Arithmetic::Remainder => left % right,
    }
}

/// Cassandra keeps 10,000 digits, and gives a quotient 32 to 1,000 decimal places.
fn combine_decimals(left: BigDecimal, operator: Arithmetic, right: BigDecimal) -> BigDecimal {
    const PRECISION: NonZero<u64> = NonZero::new(10_000).unwrap();
    let (left_scale, right_scale) = (left.fractional_digit_count(), right.fractional_digit_count());
    let exact = match operator {
        Arithmetic::Divide => {
            let first_digit = (left.digits() as i64 - left_scale) - (right.digits() as i64 - right_scale);
            let scale = (32 - first_digit).max(left_scale).max(right_scale).clamp(32, 1000);
            return divide(&left, &right, scale, RoundingMode::HalfUp).normalized();
        }
        Arithmetic::Multiply => apply(left, operator, right).with_scale(left_scale + right_scale),
        Arithmetic::Add | Arithmetic::Subtract => apply(left, operator, right).with_scale(left_scale.max(right_scale)),
        Arithmetic::Remainder => {
            // Java's scale is that of `left - quotient * right`, with the whole quotient at its preferred scale.
            let quotient = divide(&left, &right, 0, RoundingMode::Down).normalized();
            let least = if quotient.is_zero() { i64::MIN } else { quotient.fractional_digit_count() };
            return (left % right).with_scale(least.max(left_scale - right_scale) + right_scale);
        }
    };
    if exact.digits() > PRECISION.get() { exact.with_precision_round(PRECISION, RoundingMode::HalfUp) } else { exact }
}

/// The quotient at a given scale, rounded once.
pub(crate) fn divide(left: &BigDecimal, right: &BigDecimal, scale: i64, rounding: RoundingMode) -> BigDecimal {
    let (divisor, divisor_scale) = right.as_bigint_and_scale();
    let dividend_scale = left.fractional_digit_count().max(divisor_scale + scale + 1);
    let (dividend, _) = left.with_scale(dividend_scale).into_bigint_and_scale();
    // One more digit records whether anything was left over, so that a near half is not taken for a half.
    let leftover = (&dividend % &*divisor).signum() * divisor.signum();
    let quotient = dividend / &*divisor * 10 + leftover;
    BigDecimal::new(quotient, dividend_scale - divisor_scale + 1).with_scale_round(scale, rounding)
}

impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Number::Integer(number) => write!(f, "{number}"),
            Number::Varint(number) => write!(f, "{number}"),
            Number::Float(number) => write_float(f, *number),
            Number::Double(number) => write_float(f, *number),
            Number::Decimal(number) => {
                let (unscaled, scale) = number.as_bigint_and_scale();
                let digits = unscaled.magnitude().to_string();
                let exponent = digits.len() as i64 - 1 - scale;
                if scale >= 0 && exponent >= -6 {
                    return f.write_str(&number.to_plain_string());
                }
                let sign = if unscaled.is_negative() { "-" } else { "" };
                let point = if digits.len() > 1 { "." } else { "" };
                write!(f, "{sign}{}{point}{}E{exponent:+}", &digits[..1], &digits[1..])
            }
        }
    }
}

fn write_float<F: Into<f64> + Display + LowerExp + Copy>(f: &mut fmt::Formatter<'_>, number: F) -> fmt::Result {
    let size = number.into().abs();
    if !size.is_finite() {
        return f.write_str(&number.to_string().replace("inf", "Infinity"));
    }
    let text = if size == 0.0 || (1e-3..1e7).contains(&size) { number.to_string() } else { format!("{number:e}") };
    let (digits, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    write!(f, "{digits}{}{}", if digits.contains('.') { "" } else { ".0" }, exponent.to_ascii_uppercase())
}

//! `Decimal`: an integer and the number of its digits that lie after the point.

use std::{
    cmp::Ordering,
    hash::{Hash, Hasher},
};

use bigdecimal::{BigDecimal, ToPrimitive, num_bigint::BigInt};

use super::{
    Big, ValueClass,
    big::{self, MAX_DIGITS, Malformed},
    number::{self, Number, Operation, number_class},
    varint,
};
use crate::{
    exception::{Exception, excerpt},
    serialized::Serialized,
    zend::{self, Args, Error, Kind, Owned, Result, Str, Zval},
};

/// Equal by value, whatever the scale. One read from a server can have any scale; one that we make cannot.
#[derive(Clone)]
pub(crate) struct Decimal {
    pub(crate) unscaled: Big,
    pub(crate) scale: i32,
}

zend::class!(Decimal = "Cassandra\\Decimal");

impl From<Big> for Decimal {
    fn from(unscaled: Big) -> Self {
        Self { unscaled, scale: 0 }
    }
}

impl Decimal {
    fn new(unscaled: Option<Big>, scale: i64) -> Option<Self> {
        (scale.unsigned_abs() <= MAX_DIGITS as u64).then_some(Self { unscaled: unscaled?, scale: scale as i32 })
    }

    /// Reads digits with an optional sign, point and exponent.
    pub(crate) fn parse(text: &[u8]) -> Result<Self, Malformed> {
        fn leading_digits(text: &[u8]) -> (&[u8], &[u8]) {
            text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
        }
        let (negative, rest) = big::split_sign(text);
        let (whole, rest) = leading_digits(rest);
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), leading_digits);
        let at = text.len() - rest.len();
        let exponent = match rest {
            [] => 0,
            [b'e' | b'E', exponent @ ..] if exponent.first() != Some(&b' ') => match Big::parse(exponent) {
                Ok(exponent) => exponent.small().ok_or(Malformed::TooLong)?,
                Err(Malformed::NoDigits) => return Err(Malformed::Stray(at)),
                Err(problem) => return Err(problem.shifted(at + 1)),
            },
            _ => return Err(Malformed::Stray(at)),
        };
        let unscaled = Big::from_digits(negative, &[whole, fraction].concat(), 10)?;
        Self::new(Some(unscaled), (fraction.len() as i64).saturating_sub(exponent)).ok_or(Malformed::TooLong)
    }

    /// A text without a point or an exponent is an integer string, prefixes and all.
    fn from_text(text: &[u8]) -> Result<Self> {
        let is_octal = matches!(big::split_sign(text).1, [b'0', rest @ ..] if rest.iter().all(u8::is_ascii_digit));
        let parsed = match Big::parse_prefixed(text) {
            Ok(integer) => Ok(integer.into()),
            Err(problem) if is_octal => Err(problem),
            Err(_) => Self::parse(text),
        };
        let problem = match parsed {
            Ok(decimal) => return Ok(decimal),
            Err(Malformed::TooLong) => return Err(big::too_long()),
            Err(Malformed::NoDigits) => "No digits seen".to_owned(),
            Err(Malformed::Stray(at)) => {
                format!("Unrecognized character '{}' at position {at}", text[at].escape_ascii())
            }
        };
        Err(Exception::InvalidArgument.error(format!("{problem} in value: '{}'", excerpt(text))))
    }

    /// A float's exact value, with no more digits after the point than it needs.
    fn from_double(number: f64) -> Option<Self> {
        let exact = BigDecimal::try_from(number).ok()?.normalized();
        let scale = exact.fractional_digit_count().max(0);
        Self::new(Big::new(exact.with_scale(scale).into_bigint_and_scale().0), scale)
    }

    fn wide(&self) -> BigDecimal {
        BigDecimal::new(self.unscaled.wide().into_owned(), self.scale.into())
    }

    /// The unscaled value at a scale that is no smaller.
    fn rescaled(&self, scale: i32) -> Result<BigInt> {
        let zeros = scale.abs_diff(self.scale);
        if zeros as usize > 2 * MAX_DIGITS {
            return Err(big::too_long());
        }
        let unscaled = self.unscaled.wide().into_owned();
        Ok(if zeros == 0 { unscaled } else { unscaled * BigInt::from(10).pow(zeros) })
    }

    /// The value as an integer, if it has no fraction.
    pub(crate) fn to_integer(&self) -> Option<Big> {
        let (whole, has_fraction) = self.split().ok()?;
        if has_fraction { None } else { Big::new(whole) }
    }

    /// The whole part, and whether there is more.
    fn split(&self) -> Result<(BigInt, bool)> {
        let unscaled = &*self.unscaled.wide();
        if self.scale <= 0 && unscaled.bits() > 0 {
            return Ok((self.rescaled(0)?, false));
        }
        // A number has no more digits than bits.
        let divisor = BigInt::from(10).pow(self.scale.unsigned_abs().min(unscaled.bits() as u32));
        Ok((unscaled / &divisor, (unscaled % &divisor).bits() > 0))
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.scale == other.scale { self.unscaled.cmp(&other.unscaled) } else { self.wide().cmp(&other.wide()) }
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal {}

/// `BigDecimal`'s own hash writes out every zero of a large exponent.
impl Hash for Decimal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.wide().normalized().into_bigint_and_scale().hash(state);
    }
}

impl ValueClass for Decimal {
    const TYPE: &str = "decimal";
    const PARAMETERS: &str = "value";

    fn construct(args: Args<'_>) -> Result<Self> {
        let value = args.get(0);
        match value.kind() {
            Kind::Long(number) => Ok(Big::Small(number).into()),
            Kind::Double(number) => Self::from_double(number).ok_or_else(|| varint::not_finite(value)),
            Kind::String(text) => Self::from_text(text.bytes()),
            _ => {
                value.downcast().map(|other| Self::clone(other)).ok_or_else(|| number::unusable_argument::<Self>(value))
            }
        }
    }

    /// As Java prints it, and so as cqlsh and the server's messages do.
    fn text(&self) -> Owned<Str> {
        let (mut buffer, large);
        let signed = if let Some(small) = self.unscaled.small() {
            buffer = itoa::Buffer::new();
            buffer.format(small)
        } else {
            large = self.unscaled.to_string();
            &large
        };
        let (sign, digits) = signed.split_at(usize::from(self.unscaled.is_negative()));
        let exponent = digits.len() as i64 - 1 - i64::from(self.scale);
        if self.scale == 0 {
            Str::new(signed)
        } else if self.scale < 0 || exponent < -6 {
            let (first, rest) = digits.split_at(1);
            Str::new(format!("{sign}{first}{}{rest}E{exponent:+}", if rest.is_empty() { "" } else { "." }))
        } else if exponent >= 0 {
            let (whole, fraction) = signed.as_bytes().split_at(sign.len() + exponent as usize + 1);
            Str::concat([whole, b".", fraction])
        } else {
            Str::concat([sign, &"0.00000"[..exponent.unsigned_abs() as usize + 1], digits].map(str::as_bytes))
        }
    }

    fn fields(&self) -> Vec<(&'static str, Zval)> {
        vec![("value", varint::digits(&self.unscaled).into()), ("scale", self.scale.into())]
    }

    fn restore(data: Serialized<'_>) -> Result<Self> {
        let unscaled = Big::parse(data.text("value")?.as_bytes()).map_err(|_| data.invalid("value"))?;
        Self::new(Some(unscaled), data.integer("scale")?).ok_or_else(big::too_long)
    }
}

/// A quotient or a root can have endless digits, and the API has no way to say where to round.
fn not_implemented() -> Error {
    Exception::Runtime.error("Not implemented")
}

impl Number for Decimal {
    fn apply(&self, operation: Operation, operand: &Self) -> Result<Self> {
        let scale = self.scale.max(operand.scale);
        let (unscaled, scale) = match operation {
            Operation::Add => (self.rescaled(scale)? + operand.rescaled(scale)?, scale.into()),
            Operation::Subtract => (self.rescaled(scale)? - operand.rescaled(scale)?, scale.into()),
            Operation::Multiply => {
                (&*self.unscaled.wide() * &*operand.unscaled.wide(), i64::from(self.scale) + i64::from(operand.scale))
            }
            Operation::Divide | Operation::Modulo => return Err(not_implemented()),
        };
        Self::new(Big::new(unscaled), scale).ok_or_else(big::too_long)
    }

    fn is_negative(&self) -> bool {
        self.unscaled.is_negative()
    }

    fn negated(&self) -> Result<Self> {
        Ok(Self { unscaled: self.unscaled.negated(), scale: self.scale })
    }

    fn square_root(&self) -> Result<Self> {
        Err(not_implemented())
    }

    fn to_long(&self) -> Result<i64> {
        let whole = self.split().ok().and_then(|(whole, _)| whole.to_i64());
        whole.ok_or_else(|| number::does_not_fit(self.is_negative()))
    }

    fn to_double(&self) -> Result<f64> {
        // Both operands are exact here, so the division rounds correctly. Otherwise the parser does.
        if let (Big::Small(unscaled @ -0x20_0000_0000_0000..=0x20_0000_0000_0000), 0..=18) =
            (&self.unscaled, self.scale)
        {
            return Ok(*unscaled as f64 / 10_i64.pow(self.scale.unsigned_abs()) as f64);
        }
        let double = format!("{}e{}", self.unscaled, -i64::from(self.scale)).parse::<f64>().ok();
        double.filter(|double| double.is_finite()).ok_or_else(|| number::does_not_fit(self.is_negative()))
    }

    fn compare_to_long(&self, other: i64) -> Option<Ordering> {
        Some(self.cmp(&Big::Small(other).into()))
    }
}

pub(super) fn register() {
    number_class::<Decimal>()
        .method("value()", |this, _| Ok(varint::digits(&this.unscaled)))
        .method("scale()", |this, _| Ok(this.scale))
        .register();
}

//! Integers of any size, which need no allocation while they fit 64 bits.

use std::{borrow::Cow, cmp::Ordering, fmt};

use bigdecimal::{
    FromPrimitive,
    num_bigint::{BigInt, Sign},
};
use cassandra_protocol::value::{put_varint, trim_varint};

use crate::{
    exception::{Exception, excerpt},
    zend::Error,
};

/// Printing and dividing take time that grows with the square of a number's length.
pub(crate) const MAX_DIGITS: usize = 100_000;
/// The bits of the greatest number of `MAX_DIGITS` digits.
const MAX_BITS: u64 = 332_193;

/// An integer within the limit. `Large` never holds what `Small` could.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Big {
    Small(i64),
    Large(Box<BigInt>),
}

/// Why a text is not a number.
#[derive(Clone, Copy)]
pub(crate) enum Malformed {
    NoDigits,
    /// The position of the first byte that does not belong.
    Stray(usize),
    TooLong,
}

impl Malformed {
    pub(super) fn as_integer_error(self, text: &[u8]) -> Error {
        match self {
            Self::NoDigits => Exception::InvalidArgument.error(format!("Invalid integer value: '{}'", excerpt(text))),
            Self::Stray(_) => stray_characters(text),
            Self::TooLong => too_long(),
        }
    }
}

pub(super) fn stray_characters(text: &[u8]) -> Error {
    Exception::InvalidArgument.error(format!("Invalid characters were found in value: '{}'", excerpt(text)))
}

pub(super) fn too_long() -> Error {
    Exception::Range.error(format!("A number cannot have more than {MAX_DIGITS} digits, nor a scale beyond that"))
}

/// Whether a number's text is negative, and what follows its leading space and its sign.
pub(super) fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text.trim_ascii_start() {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] | rest => (false, rest),
    }
}

impl Big {
    pub(crate) fn new(number: BigInt) -> Option<Self> {
        match i64::try_from(&number) {
            Ok(small) => Some(Self::Small(small)),
            Err(_) => (number.bits() <= MAX_BITS).then(|| Self::Large(Box::new(number))),
        }
    }

    /// Reads the protocol's varint.
    #[inline]
    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        match *bytes {
            [first, ref rest @ ..] if rest.len() < 8 => {
                Some(Self::Small(rest.iter().fold(first.cast_signed().into(), |sum, &byte| sum << 8 | i64::from(byte))))
            }
            _ if trim_varint(bytes).len() as u64 > MAX_BITS / 8 + 1 => None,
            _ => Self::new(BigInt::from_signed_bytes_be(bytes)),
        }
    }

    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        match self {
            Self::Small(number) => put_varint(out, (*number).into()),
            Self::Large(number) => out.extend(number.to_signed_bytes_be()),
        }
    }

    /// The whole part of a float, unless it is infinite or not a number.
    pub(crate) fn truncate(number: f64) -> Option<Self> {
        BigInt::from_f64(number).and_then(Self::new)
    }

    /// Reads an integer in base ten.
    pub(crate) fn parse(text: &[u8]) -> Result<Self, Malformed> {
        let (negative, digits) = split_sign(text);
        Self::from_digits(negative, digits, 10).map_err(|problem| problem.shifted(text.len() - digits.len()))
    }

    /// Reads an integer as constructors do: after `0x` in base 16, after `0b` in base 2 and after `0` in base 8.
    pub(super) fn parse_prefixed(text: &[u8]) -> Result<Self, Malformed> {
        let (negative, unsigned) = split_sign(text);
        let (radix, digits) = match unsigned {
            [b'0', b'x' | b'X', digits @ ..] => (16, digits),
            [b'0', b'b' | b'B', digits @ ..] => (2, digits),
            [b'0', ..] => (8, unsigned),
            _ => (10, unsigned),
        };
        Self::from_digits(negative, digits, radix).map_err(|problem| problem.shifted(text.len() - digits.len()))
    }

    pub(super) fn from_digits(negative: bool, digits: &[u8], radix: u32) -> Result<Self, Malformed> {
        match digits.iter().position(|&digit| !char::from(digit).is_digit(radix)) {
            None if !digits.is_empty() => {}
            None | Some(0) => return Err(Malformed::NoDigits),
            Some(position) => return Err(Malformed::Stray(position)),
        }
        if let Some(number) = str::from_utf8(digits).ok().and_then(|digits| i128::from_str_radix(digits, radix).ok()) {
            let number = if negative { -number } else { number };
            return Ok(number.try_into().map_or_else(|_| Self::Large(Box::new(number.into())), Self::Small));
        }
        let significant = digits.iter().skip_while(|&&digit| digit == b'0').count();
        let digits = Some(&digits[digits.len() - significant..]).filter(|digits| digits.len() as u64 <= MAX_BITS);
        let number = digits.and_then(|digits| BigInt::parse_bytes(digits, radix));
        number.and_then(|number| Self::new(if negative { -number } else { number })).ok_or(Malformed::TooLong)
    }

    #[inline]
    pub(crate) fn small(&self) -> Option<i64> {
        if let Self::Small(number) = self { Some(*number) } else { None }
    }

    pub(super) fn wide(&self) -> Cow<'_, BigInt> {
        match self {
            Self::Small(number) => Cow::Owned((*number).into()),
            Self::Large(number) => Cow::Borrowed(number),
        }
    }

    pub(super) fn is_negative(&self) -> bool {
        self.small().map_or_else(|| self.wide().sign() == Sign::Minus, i64::is_negative)
    }

    pub(super) fn negated(&self) -> Self {
        Self::new(-&*self.wide()).expect("the limit is on the magnitude")
    }
}

impl Malformed {
    pub(super) fn shifted(self, by: usize) -> Self {
        if let Self::Stray(position) = self { Self::Stray(position + by) } else { self }
    }
}

impl Ord for Big {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Small(left), Self::Small(right)) => left.cmp(right),
            _ => self.wide().cmp(&other.wide()),
        }
    }
}

impl PartialOrd for Big {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Big {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Small(number) => number.fmt(f),
            Self::Large(number) => number.fmt(f),
        }
    }
}

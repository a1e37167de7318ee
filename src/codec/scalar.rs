//! Encoding for the types that have no parts. A value is stored exactly, or refused.

use std::io::Write;

use bytes::BufMut;
use cassandra_protocol::{
    CqlType,
    value::{self, DATE_EPOCH},
    wire::Writer,
};

use super::{
    BindError, BindErrorKind,
    error::Result,
    input::{Bytes, Input},
};
use crate::value::{Big, Date, Decimal, Float, Inet, Scalar, Time, Timestamp, Uuid};

/// Why a value does not convert.
enum Refusal {
    WrongType,
    /// What is wrong with a value of an acceptable type, in words that follow the type's name.
    Because(&'static str),
}

use Refusal::{Because, WrongType};

const OUT_OF_RANGE: Refusal = Because("that is out of range");
const INEXACT: Refusal = Because("that it cannot hold exactly");

type Conversion<T> = std::result::Result<T, Refusal>;

impl<B: Bytes> Input<B> {
    #[inline(always)]
    pub(super) fn put_scalar(&self, ty: &CqlType, out: &mut Vec<u8>) -> Result<()> {
        self.convert(ty, out).map_err(|refusal| self.explain(ty, refusal))
    }

    #[cold]
    fn explain(&self, ty: &CqlType, refusal: Refusal) -> BindError {
        match refusal {
            WrongType => self.mismatch(ty),
            Because(reason) => {
                BindError::expected(BindErrorKind::Range, ty, format_args!("{} {reason}", self.describe()))
            }
        }
    }

    #[inline(always)]
    fn convert(&self, ty: &CqlType, out: &mut Vec<u8>) -> Conversion<()> {
        match (ty, self) {
            (CqlType::Text, Self::String(text)) => {
                require(
                    text.as_ref().is_ascii() || simdutf8::basic::from_utf8(text.as_ref()).is_ok(),
                    "that is not valid UTF-8",
                )?;
                out.extend_from_slice(text.as_ref());
            }
            (CqlType::Ascii, Self::String(text)) => {
                require(text.as_ref().is_ascii(), "with a byte above 127")?;
                out.extend_from_slice(text.as_ref());
            }
            (CqlType::Blob | CqlType::Custom(_), Self::String(bytes) | Self::Blob(bytes)) => {
                out.extend_from_slice(bytes.as_ref());
            }
            (CqlType::Text | CqlType::Ascii | CqlType::Blob, Self::Index(digits)) => {
                write!(out, "{digits}").expect("a Vec takes any write");
            }
            (CqlType::Blob | CqlType::Custom(_), Self::Scalar(Scalar::Varint(number))) => number.0.encode(out),
            (CqlType::Boolean, Self::Bool(flag)) => out.push((*flag).into()),
            (CqlType::Tinyint, _) => out.put_i8(self.integer()?),
            (CqlType::Smallint, _) => out.put_i16(self.integer()?),
            (CqlType::Int, _) => out.put_array(self.integer::<i32>()?.to_be_bytes()),
            (
                CqlType::Bigint | CqlType::Counter,
                Self::Scalar(Scalar::Timestamp(Timestamp(number)) | Scalar::Time(Time(number))),
            ) => {
                out.put_i64(*number);
            }
            (CqlType::Bigint | CqlType::Counter, _) => out.put_array(self.integer::<i64>()?.to_be_bytes()),
            (CqlType::Varint, Self::Blob(bytes)) => out.extend_from_slice(value::trim_varint(bytes.as_ref())),
            (CqlType::Varint, _) => self.big()?.encode(out),
            (CqlType::Decimal, _) => {
                let Decimal { unscaled, scale } = self.decimal()?;
                out.put_i32(scale);
                unscaled.encode(out);
            }
            (CqlType::Double, _) => out.put_array(self.double()?.to_be_bytes()),
            (CqlType::Float, Self::Double(number)) => {
                out.put_array(Float::nearest(*number).ok_or(OUT_OF_RANGE)?.get().to_be_bytes());
            }
            (CqlType::Float, _) => {
                let number = self.double()?;
                out.put_f32(
                    Some(number as f32)
                        .filter(|&float| number.is_nan() || f64::from(float) == number)
                        .ok_or(INEXACT)?,
                );
            }
            (CqlType::Uuid, _) => out.extend_from_slice(&self.uuid()?.0),
            (CqlType::Timeuuid, _) => {
                let uuid = self.uuid()?;
                require(uuid.version() == 1, "that is not of version 1")?;
                out.extend_from_slice(&uuid.0);
            }
            (CqlType::Inet, Self::Scalar(Scalar::Inet(address))) => value::put_inet(out, address.0),
            (CqlType::Inet, Self::String(text)) => {
                value::put_inet(out, Inet::parse(text.as_ref()).ok_or(Because("that is not an IP address"))?.0);
            }
            (CqlType::Timestamp, _) => out.put_i64(self.timestamp()?.0),
            (CqlType::Date, _) => out.put_u32(DATE_EPOCH.wrapping_add_signed(self.date()?.0)),
            (CqlType::Time, _) => out.put_i64(self.time()?.0),
            (CqlType::Duration, Self::Scalar(Scalar::Duration(duration))) => duration.0.encode(out),
            (CqlType::Duration, Self::Interval(duration)) => duration.encode(out),
            (CqlType::Duration, Self::Array(entries)) => Self::duration(entries)?.encode(out),
            _ => return Err(WrongType),
        }
        Ok(())
    }

    /// Reads a duration's plain form. A part that is left out is 0.
    fn duration(entries: &[Self]) -> Conversion<value::Duration> {
        let mut duration = value::Duration { months: 0, days: 0, nanos: 0 };
        for [name, part] in entries.as_chunks().0 {
            match if let Self::String(name) = name { name.as_ref() } else { b"" } {
                b"months" => duration.months = part.integer()?,
                b"days" => duration.days = part.integer()?,
                b"nanos" => duration.nanos = part.integer()?,
                _ => return Err(Because("other than months, days and nanos")),
            }
        }
        require(duration.has_one_sign(), "whose parts have mixed signs").map(|()| duration)
    }

    #[inline(always)]
    fn integer<T: TryFrom<i64>>(&self) -> Conversion<T> {
        let number = if let Self::Int(number) = self { Some(*number) } else { self.big()?.small() };
        number.and_then(|number| number.try_into().ok()).ok_or(OUT_OF_RANGE)
    }

    fn big(&self) -> Conversion<Big> {
        /// Beyond this a float stands for several integers, as after an int has overflowed.
        const LAST_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64 - 1.0;
        Ok(Big::Small(match self {
            Self::Int(number) | Self::Index(number) => *number,
            Self::Scalar(Scalar::Bigint(number)) => number.0,
            Self::Scalar(Scalar::Smallint(number)) => number.0,
            Self::Scalar(Scalar::Tinyint(number)) => number.0,
            Self::Double(number) if number.fract() == 0.0 && number.abs() <= LAST_EXACT => *number as i64,
            Self::Double(_) => return Err(Because("that is not an exact integer")),
            Self::Scalar(Scalar::Varint(number)) => return Ok(number.0.clone()),
            Self::Scalar(Scalar::Decimal(number)) => return number.to_integer().ok_or(INEXACT),
            Self::String(text) => {
                return Big::parse(text.as_ref()).map_err(|_| Because("that is not an integer, or is too long"));
            }
            _ => return Err(WrongType),
        }))
    }

    fn decimal(&self) -> Conversion<Decimal> {
        match self {
            Self::Scalar(Scalar::Decimal(number)) => Ok(number.clone()),
            Self::String(text) => {
                Decimal::parse(text.as_ref()).map_err(|_| Because("that is not a number, or is too long"))
            }
            Self::Double(_) => Err(Because("(pass a string, which says exactly what digits to store)")),
            _ => self.big().map(Decimal::from),
        }
    }

    #[inline(always)]
    fn double(&self) -> Conversion<f64> {
        match self {
            Self::Double(number) => Ok(*number),
            Self::Scalar(Scalar::Float(number)) => Ok(number.get().into()),
            Self::String(_) | Self::Scalar(Scalar::Decimal(_)) => Err(WrongType),
            _ => {
                let number = self.big()?.small().ok_or(INEXACT)?;
                Some(number as f64).filter(|&double| double as i128 == number.into()).ok_or(INEXACT)
            }
        }
    }

    #[inline]
    fn uuid(&self) -> Conversion<Uuid> {
        match self {
            Self::Scalar(Scalar::Uuid(uuid)) => Ok(*uuid),
            Self::Scalar(Scalar::Timeuuid(uuid)) => Ok(Uuid::from(uuid.0)),
            Self::String(text) => Uuid::parse(text.as_ref()).ok_or(Because("that is not a UUID")),
            _ => Err(WrongType),
        }
    }

    /// An int or a `Bigint`, as a count of a time type's own units.
    fn count(&self) -> Conversion<i64> {
        match self {
            Self::Int(_) | Self::Index(_) | Self::Scalar(Scalar::Bigint(_)) => self.integer(),
            _ => Err(WrongType),
        }
    }

    #[inline]
    fn timestamp(&self) -> Conversion<Timestamp> {
        match self {
            Self::Scalar(Scalar::Timestamp(timestamp)) => Ok(*timestamp),
            Self::DateTime(moment) => Timestamp::new(moment.seconds, moment.microseconds.into()).ok_or(OUT_OF_RANGE),
            Self::String(_) => Err(Because("(pass a DateTimeInterface, or milliseconds as an int)")),
            _ => self.count().map(Timestamp),
        }
    }

    /// A date and a time of day have no zone, so they are what the clock showed in the value's own.
    fn date(&self) -> Conversion<Date> {
        match self {
            Self::Scalar(Scalar::Date(date)) => Ok(*date),
            Self::DateTime(moment) => Date::new(moment.wall_clock()).ok_or(OUT_OF_RANGE),
            Self::String(text) => Date::parse(text.as_ref()).ok_or(Because("that is not a date as YYYY-MM-DD")),
            _ => Err(WrongType),
        }
    }

    fn time(&self) -> Conversion<Time> {
        match self {
            Self::Scalar(Scalar::Time(time)) => Ok(*time),
            Self::DateTime(moment) => {
                Ok(Time(Time::of_second(moment.wall_clock()).0 + i64::from(moment.microseconds) * 1000))
            }
            _ => Time::new(self.count()?).ok_or(OUT_OF_RANGE),
        }
    }
}

#[inline]
fn require(holds: bool, otherwise: &'static str) -> Conversion<()> {
    if holds { Ok(()) } else { Err(Because(otherwise)) }
}

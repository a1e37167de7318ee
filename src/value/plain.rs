//! What stands in for each value class when a program asks for plain values. Each binds back to the same bytes.

use super::{
    Big, Blob, Date, Decimal, Duration, Float, Inet, Time, Timestamp, ValueClass, Varint, date_time::SECONDS_PER_DAY,
    integer::Integer, uuid::Id,
};
use crate::zend::{self, Array, Zval};

pub(crate) trait ToPlain {
    fn to_plain(self) -> Zval;
}

macro_rules! plain_forms {
    ($($class:ty => |$value:ident| $plain:expr;)*) => {$(
        impl ToPlain for $class {
            #[inline]
            fn to_plain(self) -> Zval {
                let $value = self;
                $plain.into()
            }
        }
    )*};
}

plain_forms! {
    Integer<8> => |number| number.0;
    Integer<16> => |number| number.0;
    Integer<64> => |number| number.0;
    Varint => |number| number.text();
    Decimal => |number| decimal(&number);
    Float => |number| f64::from(number.get());
    Blob => |blob| blob.0;
    Inet => |address| address.0.to_string();
    Id<false> => |id| id.text();
    Id<true> => |id| id.text();
    Timestamp => |time| zend::date_time_immutable(time.0.div_euclid(1000), time.0.rem_euclid(1000) as u32 * 1000);
    Date => |date| zend::date_time_immutable(i64::from(date.0) * SECONDS_PER_DAY, 0);
    Time => |time| time.0;
    // A `DateInterval` would lose the nanoseconds.
    Duration => |duration| Array::of(duration.fields());
}

/// Digits and a point, as bcmath wants them. Only a negative or an absurd scale takes an exponent.
fn decimal(number: &Decimal) -> Zval {
    const MAX_WRITTEN_SCALE: usize = 1000;
    let Ok(scale @ 1..=MAX_WRITTEN_SCALE) = usize::try_from(number.scale) else { return number.text().into() };
    let (mut buffer, large) = (itoa::Buffer::new(), String::new());
    let large = if let Big::Large(digits) = &number.unscaled { digits.to_string() } else { large };
    let signed = number.unscaled.small().map_or(large.as_str(), |small| buffer.format(small)).as_bytes();
    let (sign, digits) = signed.split_at(usize::from(number.unscaled.is_negative()));
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
    let mut text = smallvec::SmallVec::<[u8; 32]>::from_slice(sign);
    text.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
    text.push(b'.');
    text.resize(text.len() + scale - fraction.len(), b'0');
    text.extend_from_slice(fraction);
    text.as_slice().into()
}

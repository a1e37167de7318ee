use std::net::IpAddr;

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;
use bytes::BufMut;

use crate::wire::{DecodeError, Reader, Result, Writer};

/// A date is an unsigned count of days, in which this is 1970-01-01.
pub const DATE_EPOCH: u32 = 1 << 31;

/// A time is a count of nanoseconds below this.
pub const NANOS_PER_DAY: i64 = 86_400_000_000_000;

/// The bytes of a fixed-size value, for `from_be_bytes`.
#[inline]
pub fn fixed<const N: usize>(bytes: &[u8]) -> Result<[u8; N]> {
    bytes.try_into().map_err(|_| DecodeError::Invalid("a value has the wrong size for its type"))
}

pub fn inet(bytes: &[u8]) -> Result<IpAddr> {
    fixed::<4>(bytes).map(IpAddr::from).or_else(|_| fixed::<16>(bytes).map(IpAddr::from))
}

pub fn put_inet(out: &mut Vec<u8>, address: IpAddr) {
    match address {
        IpAddr::V4(address) => out.extend_from_slice(&address.octets()),
        IpAddr::V6(address) => out.extend_from_slice(&address.octets()),
    }
}

/// The time of a version 1 UUID, in 100 ns since 1582-10-15.
pub fn uuid_ticks(uuid: &[u8; 16]) -> u64 {
    u64::from_be_bytes([uuid[6] & 0x0f, uuid[7], uuid[4], uuid[5], uuid[0], uuid[1], uuid[2], uuid[3]])
}

/// A varint (big-endian two's complement) without the leading bytes that only repeat its sign.
#[inline]
pub fn trim_varint(mut bytes: &[u8]) -> &[u8] {
    while let [0x00, 0x00..0x80, ..] | [0xff, 0x80..=0xff, ..] = bytes {
        bytes = &bytes[1..];
    }
    bytes
}

/// Appends the shortest varint for `number`.
pub fn put_varint(out: &mut Vec<u8>, number: i128) {
    out.extend_from_slice(trim_varint(&number.to_be_bytes()));
}

/// The value of a varint, unless it is empty or needs more than 128 bits.
#[inline]
pub fn varint_to_i128(bytes: &[u8]) -> Option<i128> {
    let (&first, rest) = trim_varint(bytes).split_first().filter(|(_, rest)| rest.len() < 16)?;
    Some(rest.iter().fold((first as i8).into(), |number, &byte| number << 8 | i128::from(byte)))
}

/// A decimal's scale, and its unscaled value as a varint.
#[inline]
pub fn decimal_parts(bytes: &[u8]) -> Result<(i32, &[u8])> {
    let mut reader = Reader::new(bytes);
    Ok((reader.i32()?, reader.rest()))
}

pub fn decimal(bytes: &[u8]) -> Result<BigDecimal> {
    let (scale, unscaled) = decimal_parts(bytes)?;
    Ok(BigDecimal::new(BigInt::from_signed_bytes_be(unscaled), scale.into()))
}

pub fn put_decimal(out: &mut Vec<u8>, unscaled: &BigInt, scale: i32) {
    out.put_i32(scale);
    out.extend(unscaled.to_signed_bytes_be());
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Duration {
    pub months: i32,
    pub days: i32,
    pub nanos: i64,
}

impl Duration {
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        let mut part = || {
            i32::try_from(reader.vint()?)
                .map_err(|_| DecodeError::Invalid("a duration's months or days exceed 32 bits"))
        };
        Ok(Self { months: part()?, days: part()?, nanos: reader.vint()? })
    }

    pub fn encode(self, out: &mut Vec<u8>) {
        self.parts().into_iter().for_each(|part| out.put_vint(part));
    }

    /// Cassandra refuses a duration whose parts differ in sign.
    pub fn has_one_sign(self) -> bool {
        self.parts().iter().all(|part| *part >= 0) || self.parts().iter().all(|part| *part <= 0)
    }

    fn parts(self) -> [i64; 3] {
        [self.months.into(), self.days.into(), self.nanos]
    }
}

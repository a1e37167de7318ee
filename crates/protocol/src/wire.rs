//! The protocol's notations (section 3 of the specification): one checked reader, and the matching writers.

use std::net::{IpAddr, SocketAddr};

use bytes::BufMut;

/// Why bytes from the other end make no sense.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the data ends too early")]
    Truncated,
    #[error("{0}")]
    Invalid(&'static str),
    #[error("unknown {0} {1:#x}")]
    Unknown(&'static str, i32),
    #[error("types are nested more than {} deep", crate::types::MAX_DEPTH)]
    TooDeep,
}

pub type Result<T> = std::result::Result<T, DecodeError>;

/// A bound value: unlike a cell, it can be left unset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    Set(&'a [u8]),
    Null,
    Unset,
}

impl<'a> From<Option<&'a [u8]>> for Value<'a> {
    fn from(cell: Option<&'a [u8]>) -> Self {
        cell.map_or(Self::Null, Self::Set)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Reader<'a> {
    rest: &'a [u8],
}

macro_rules! read_numbers {
    ($($number:ident)*) => {$(
        #[inline]
        pub fn $number(&mut self) -> Result<$number> {
            self.array().map($number::from_be_bytes)
        }
    )*};
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// What has been read since `earlier` was copied from this reader.
    pub fn since(&self, earlier: Self) -> &'a [u8] {
        &earlier.rest[..earlier.rest.len() - self.rest.len()]
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..length).ok_or(DecodeError::Truncated)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (head, rest) = self.rest.split_first_chunk().ok_or(DecodeError::Truncated)?;
        self.rest = rest;
        Ok(*head)
    }

    read_numbers!(u8 u16 i16 u32 i32 i64);

    /// An `[int]` that counts items of at least `item_size` bytes, so that it is safe to allocate for them.
    #[inline]
    pub fn count(&mut self, item_size: usize) -> Result<usize> {
        let count = usize::try_from(self.i32()?).map_err(|_| DecodeError::Invalid("a count is negative"))?;
        if count.saturating_mul(item_size) > self.rest.len() {
            return Err(DecodeError::Truncated);
        }
        Ok(count)
    }

    /// `[bytes]`, where a negative length is null.
    #[inline]
    pub fn bytes(&mut self) -> Result<Option<&'a [u8]>> {
        match usize::try_from(self.i32()?) {
            Ok(length) => self.take(length).map(Some),
            Err(_) => Ok(None),
        }
    }

    #[inline]
    pub fn value(&mut self) -> Result<Value<'a>> {
        match self.i32()? {
            -1 => Ok(Value::Null),
            -2 => Ok(Value::Unset),
            ..0 => Err(DecodeError::Invalid("a bound value has a negative length")),
            length => self.take(length as usize).map(Value::Set),
        }
    }

    pub fn short_bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.u16()?;
        self.take(length.into())
    }

    pub fn string(&mut self) -> Result<&'a str> {
        utf8(self.short_bytes()?)
    }

    pub fn long_string(&mut self) -> Result<&'a str> {
        let length = self.count(1)?;
        utf8(self.take(length)?)
    }

    /// A `[short]` count and that many items.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.u16()?).map(|_| item(self)).collect()
    }

    pub fn string_list(&mut self) -> Result<Vec<String>> {
        self.list(|reader| reader.string().map(str::to_owned))
    }

    pub fn inet_address(&mut self) -> Result<IpAddr> {
        let length = self.u8()?;
        crate::value::inet(self.take(length.into())?)
    }

    pub fn inet(&mut self) -> Result<SocketAddr> {
        let address = self.inet_address()?;
        let port = u16::try_from(self.i32()?).map_err(|_| DecodeError::Invalid("a port is out of range"))?;
        Ok(SocketAddr::new(address, port))
    }

    /// Cassandra's variable-length integer: the first byte's leading ones count the bytes that follow.
    pub fn unsigned_vint(&mut self) -> Result<u64> {
        let first = self.u8()?;
        let extra = first.leading_ones();
        let high = u64::from(first) & (0xff >> extra);
        Ok(self.take(extra as usize)?.iter().fold(high, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// The zigzag form of [`Self::unsigned_vint`].
    pub fn vint(&mut self) -> Result<i64> {
        let zigzag = self.unsigned_vint()?;
        Ok((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }
}

fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| DecodeError::Invalid("a string is not valid UTF-8"))
}

/// Appends the protocol's notations to a buffer. Plain numbers come from [`BufMut`].
pub trait Writer {
    /// Compiles to a plain store, where a slice can cost a call of `memcpy`.
    fn put_array<const N: usize>(&mut self, bytes: [u8; N]);
    /// Whatever `write` appends, behind its length as an `[int]`.
    fn put_sized<R>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> R) -> R;
    fn put_cell(&mut self, cell: Option<&[u8]>);
    fn put_value(&mut self, value: Value<'_>);
    /// Cuts the bytes off at 65,535, the most that the length can say.
    fn put_short_bytes(&mut self, bytes: &[u8]);
    /// Cuts the text off at the last character that fits in 65,535 bytes.
    fn put_string(&mut self, text: &str);
    fn put_long_string(&mut self, text: &str);
    fn put_string_list(&mut self, texts: &[impl AsRef<str>]);
    fn put_inet_address(&mut self, address: IpAddr);
    fn put_inet(&mut self, address: SocketAddr);
    fn put_unsigned_vint(&mut self, number: u64);
    fn put_vint(&mut self, number: i64);
}

impl Writer for Vec<u8> {
    #[inline(always)]
    fn put_array<const N: usize>(&mut self, bytes: [u8; N]) {
        self.extend(bytes);
    }

    #[inline(always)]
    fn put_sized<R>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> R) -> R {
        self.put_array([0; 4]);
        let start = self.len();
        let result = write(self);
        let length = (self.len() - start) as u32;
        self[start - 4..start].copy_from_slice(&length.to_be_bytes());
        result
    }

    #[inline]
    fn put_cell(&mut self, cell: Option<&[u8]>) {
        self.put_value(cell.into());
    }

    #[inline]
    fn put_value(&mut self, value: Value<'_>) {
        let (length, bytes) = match value {
            Value::Set(bytes) => (bytes.len() as i32, bytes),
            Value::Null => (-1, &[][..]),
            Value::Unset => (-2, &[][..]),
        };
        self.put_array(length.to_be_bytes());
        self.extend_from_slice(bytes);
    }

    #[inline]
    fn put_short_bytes(&mut self, bytes: &[u8]) {
        let length = u16::try_from(bytes.len()).unwrap_or(u16::MAX);
        self.put_array(length.to_be_bytes());
        self.extend_from_slice(&bytes[..length.into()]);
    }

    fn put_string(&mut self, text: &str) {
        self.put_short_bytes(&text.as_bytes()[..text.floor_char_boundary(u16::MAX.into())]);
    }

    fn put_long_string(&mut self, text: &str) {
        self.put_cell(Some(text.as_bytes()));
    }

    fn put_string_list(&mut self, texts: &[impl AsRef<str>]) {
        self.put_u16(texts.len() as u16);
        texts.iter().for_each(|text| self.put_string(text.as_ref()));
    }

    fn put_inet_address(&mut self, address: IpAddr) {
        self.put_u8(if address.is_ipv4() { 4 } else { 16 });
        crate::value::put_inet(self, address);
    }

    fn put_inet(&mut self, address: SocketAddr) {
        self.put_inet_address(address.ip());
        self.put_i32(address.port().into());
    }

    fn put_unsigned_vint(&mut self, number: u64) {
        let extra = ((number | 1).ilog2() / 7).min(8);
        let marked = u128::from(number) | u128::from(!(0xff_u16 >> extra) as u8) << (8 * extra);
        self.extend_from_slice(&marked.to_be_bytes()[15 - extra as usize..]);
    }

    fn put_vint(&mut self, number: i64) {
        self.put_unsigned_vint((number << 1 ^ number >> 63) as u64);
    }
}

/// Declares an enum whose variants have a number on the wire.
macro_rules! coded_enum {
    ($(#[$meta:meta])* $name:ident: $repr:ident, $what:literal { $($variant:ident = $code:literal),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr($repr)]
        pub enum $name { $($variant = $code),* }

        impl TryFrom<$repr> for $name {
            type Error = $crate::DecodeError;

            fn try_from(code: $repr) -> $crate::wire::Result<Self> {
                match code {
                    $($code => Ok(Self::$variant),)*
                    _ => Err($crate::DecodeError::Unknown($what, code.into())),
                }
            }
        }
    };
}
pub(crate) use coded_enum;

/// Declares an enum whose variants have a name on the wire.
macro_rules! named_enum {
    ($(#[$meta:meta])* $name:ident, $what:literal { $($variant:ident = $text:literal),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant),* }

        impl $name {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text),* }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::DecodeError;

            fn from_str(text: &str) -> $crate::wire::Result<Self> {
                $(if text.eq_ignore_ascii_case($text) { return Ok(Self::$variant); })*
                Err($crate::DecodeError::Invalid(concat!("unknown ", $what)))
            }
        }
    };
}
pub(crate) use named_enum;

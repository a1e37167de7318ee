use std::fmt;

use bytes::Bytes;

use crate::wire::{Reader, Result, Value, Writer};

/// A request's bound values, kept in their wire form.
#[derive(Clone, Copy, Default)]
pub struct Values<'a> {
    count: u16,
    named: bool,
    encoded: &'a [u8],
    /// The same bytes, if they are many.
    pub(super) shared: Option<&'a Bytes>,
}

impl<'a> Values<'a> {
    pub(super) fn decode(reader: &mut Reader<'a>, named: bool) -> Result<Self> {
        let count = reader.u16()?;
        let start = *reader;
        (0..count).try_for_each(|_| entry(reader, named).map(drop))?;
        Ok(Self { count, named, encoded: reader.since(start), shared: None })
    }

    #[inline]
    pub(super) fn encode(&self, out: &mut Vec<u8>, put_bytes: impl FnOnce(&mut Vec<u8>, &[u8])) {
        out.put_array(self.count.to_be_bytes());
        put_bytes(out, self.encoded);
    }

    pub fn len(&self) -> usize {
        self.count.into()
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The bytes that the values take in a request.
    pub fn size(&self) -> usize {
        self.encoded.len()
    }

    pub fn is_named(&self) -> bool {
        self.named
    }

    /// The values in the order sent, each with its name if they are named.
    pub fn entries(self) -> impl Iterator<Item = (Option<&'a str>, Value<'a>)> {
        let mut reader = Reader::new(self.encoded);
        (0..self.count).map_while(move |_| entry(&mut reader, self.named).ok())
    }

    pub fn iter(self) -> impl Iterator<Item = Value<'a>> {
        self.entries().map(|(_, value)| value)
    }
}

#[inline]
fn entry<'a>(reader: &mut Reader<'a>, named: bool) -> Result<(Option<&'a str>, Value<'a>)> {
    Ok((named.then(|| reader.string()).transpose()?, reader.value()?))
}

impl PartialEq for Values<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.count, self.named, self.encoded) == (other.count, other.named, other.encoded)
    }
}

/// Bound values are users' data, which stays out of logs.
impl fmt::Debug for Values<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Values({})", self.count)
    }
}

/// Builds [`Values`]. The caller adds at most [`ValueList::MAX`], and names all of them or none.
#[derive(Clone, Default)]
pub struct ValueList {
    count: u16,
    named: bool,
    encoded: Vec<u8>,
    /// Takes the place of `encoded`.
    shared: Option<Box<Bytes>>,
}

impl ValueList {
    pub const MAX: usize = u16::MAX as usize;

    /// An empty list that takes over a buffer's room.
    #[inline]
    pub fn in_buffer(mut buffer: Vec<u8>) -> Self {
        buffer.clear();
        Self { encoded: buffer, ..Self::default() }
    }

    #[inline]
    pub fn into_buffer(self) -> Vec<u8> {
        self.encoded
    }

    /// Names the value that is added next.
    pub fn name_next(&mut self, name: &str) {
        self.named = true;
        self.encoded.put_string(name);
    }

    #[inline]
    pub fn push(&mut self, value: Value<'_>) {
        self.count += 1;
        self.encoded.put_value(value);
    }

    /// Adds the value that `write` appends to the buffer that it is given.
    #[inline]
    pub fn push_with<R>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> R) -> R {
        self.count += 1;
        self.encoded.put_sized(write)
    }

    /// Adds the value that `write` appends whole, with its length.
    #[inline(always)]
    pub fn push_encoded<R>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> R) -> R {
        self.count += 1;
        write(&mut self.encoded)
    }

    /// For a list to which nothing more is added. A large one is then sent from where it lies, and not from a copy.
    #[inline(always)]
    pub fn finish(self) -> Self {
        const LARGE: usize = 64 << 10;
        if self.encoded.len() < LARGE {
            return self;
        }
        Self { encoded: Vec::new(), shared: Some(Box::new(self.encoded.into())), ..self }
    }

    #[inline]
    pub fn values(&self) -> Values<'_> {
        let shared = self.shared.as_deref();
        Values { count: self.count, named: self.named, encoded: shared.map_or(&self.encoded, |bytes| bytes), shared }
    }
}

impl<'a> FromIterator<Value<'a>> for ValueList {
    fn from_iter<I: IntoIterator<Item = Value<'a>>>(values: I) -> Self {
        let mut list = Self::default();
        values.into_iter().for_each(|value| list.push(value));
        list
    }
}

impl fmt::Debug for ValueList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.values().fmt(f)
    }
}

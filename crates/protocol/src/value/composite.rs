//! The parts of collections, tuples, user types and vectors.
//!
//! A collection is written as an `[int]` count and then cells, a tuple or user type as cells alone: see
//! [`Writer::put_cell`] and [`Writer::put_sized`].

use crate::CqlType;
use crate::wire::{DecodeError, Reader, Result, Writer};

/// The elements of a list or set, or a map's keys and values in turn.
#[derive(Clone, Debug)]
pub struct Elements<'a> {
    reader: Reader<'a>,
    left: usize,
}

impl<'a> Elements<'a> {
    #[inline]
    pub fn of_list(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        Ok(Self { left: reader.count(4)?, reader })
    }

    #[inline]
    pub fn of_map(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        Ok(Self { left: reader.count(8)? * 2, reader })
    }

    /// The bytes after the elements read so far.
    pub fn rest(&self) -> &'a [u8] {
        self.reader.rest()
    }
}

impl<'a> Iterator for Elements<'a> {
    /// Stored collections hold no null, but the result of `ttl()` or `writetime()` on one can.
    type Item = Result<Option<&'a [u8]>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        Some(self.reader.bytes())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Elements<'_> {}

/// The items of a tuple, the fields of a user type or the cells of a row. A value may end before its type does; the
/// missing fields are null.
#[derive(Clone, Debug)]
pub struct Fields<'a>(Reader<'a>);

impl<'a> Fields<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Reader::new(bytes))
    }

    /// The next field, which is null past the end.
    #[inline]
    pub fn next_or_null(&mut self) -> Result<Option<&'a [u8]>> {
        self.next().unwrap_or(Ok(None))
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Result<Option<&'a [u8]>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        (!self.0.is_empty()).then(|| self.0.bytes().inspect_err(|_| self.0 = Reader::new(&[])))
    }
}

/// The elements of a vector.
#[derive(Clone, Debug)]
pub struct VectorElements<'a> {
    reader: Reader<'a>,
    size: Option<usize>,
    left: usize,
}

impl<'a> VectorElements<'a> {
    pub fn new(element: &CqlType, dimension: usize, bytes: &'a [u8]) -> Result<Self> {
        let size = element.fixed_size();
        if size.map_or(dimension > bytes.len(), |size| size.checked_mul(dimension) != Some(bytes.len())) {
            return Err(DecodeError::Invalid("a vector's size does not fit its dimension"));
        }
        Ok(Self { reader: Reader::new(bytes), size, left: dimension })
    }

    /// The bytes after the elements read so far.
    pub fn rest(&self) -> &'a [u8] {
        self.reader.rest()
    }
}

impl<'a> Iterator for VectorElements<'a> {
    type Item = Result<&'a [u8]>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        let size = self.size.map_or_else(|| self.reader.unsigned_vint().map(|size| size as usize), Ok);
        Some(size.and_then(|size| self.reader.take(size)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for VectorElements<'_> {}

/// Appends the element that `write` appends, behind its length if its type has no fixed size.
#[inline]
pub fn put_vector_element<R>(out: &mut Vec<u8>, element: &CqlType, write: impl FnOnce(&mut Vec<u8>) -> R) -> R {
    let start = out.len();
    let result = write(out);
    if element.fixed_size().is_none() {
        let length = out.len() - start;
        out.put_unsigned_vint(length as u64);
        out[start..].rotate_left(length);
    }
    result
}

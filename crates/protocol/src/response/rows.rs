use bytes::{BufMut, Bytes};

use super::columns::{self, ColumnCache, Columns, ONE_TABLE};
use crate::Version;
use crate::frame::SMALL_BODY;
use crate::value::Fields;
use crate::wire::{DecodeError, Reader, Result, Writer};

const MORE_PAGES: i32 = 0x02;
const NO_METADATA: i32 = 0x04;
const METADATA_CHANGED: i32 = 0x08;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResultMetadata {
    pub column_count: usize,
    /// Absent when the request asked to skip them.
    pub columns: Option<Columns>,
    pub paging_state: Option<Bytes>,
    /// From v5: the columns are no longer those that the request's metadata id stood for.
    pub new_metadata_id: Option<Bytes>,
}

impl ResultMetadata {
    pub fn new(columns: Columns) -> Self {
        Self { column_count: columns.len(), columns: Some(columns), ..Self::default() }
    }

    pub(super) fn decode(reader: &mut Reader<'_>, cache: &mut ColumnCache) -> Result<Self> {
        let flags = reader.i32()?;
        let has = |flag| flags & flag != 0;
        let column_count = reader.count(0)?;
        let paging_state = has(MORE_PAGES).then(|| reader.bytes()).transpose()?.flatten();
        let new_metadata_id = has(METADATA_CHANGED).then(|| reader.short_bytes()).transpose()?;
        Ok(Self {
            column_count,
            columns: (!has(NO_METADATA)).then(|| cache.decode(reader, column_count, has(ONE_TABLE))).transpose()?,
            paging_state: paging_state.map(Bytes::copy_from_slice),
            new_metadata_id: new_metadata_id.map(Bytes::copy_from_slice),
        })
    }

    pub(super) fn encode(&self, version: Version, out: &mut Vec<u8>) {
        let new_metadata_id = self.new_metadata_id.as_ref().filter(|_| version >= Version::V5);
        let flags = self.columns.as_deref().map_or(NO_METADATA, columns::table_flag)
            | self.paging_state.as_ref().map_or(0, |_| MORE_PAGES)
            | new_metadata_id.map_or(0, |_| METADATA_CHANGED);
        out.put_i32(flags);
        out.put_i32(self.column_count as i32);
        self.paging_state.iter().for_each(|state| out.put_cell(Some(state)));
        new_metadata_id.iter().for_each(|id| out.put_short_bytes(id));
        self.columns.iter().for_each(|columns| columns::encode(columns, flags, version, out));
    }
}

/// One page of a result. Its cells stay in their wire form; their lengths have been checked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    pub metadata: ResultMetadata,
    cells: Bytes,
    /// Where each row but the first starts in `cells`, so that a single row costs no allocation.
    later_rows: Vec<u32>,
}

impl Rows {
    #[inline]
    pub fn len(&self) -> usize {
        if self.is_empty() { 0 } else { self.later_rows.len() + 1 }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// The bytes that the page holds on to.
    pub fn size(&self) -> usize {
        self.cells.len() + size_of_val(self.later_rows.as_slice())
    }

    /// The cells of a row.
    #[inline]
    pub fn row(&self, index: usize) -> Option<Fields<'_>> {
        let start = match index.checked_sub(1) {
            None => (!self.is_empty()).then_some(0)?,
            Some(previous) => *self.later_rows.get(previous)? as usize,
        };
        let end = self.later_rows.get(index).map_or(self.cells.len(), |end| *end as usize);
        self.cells.get(start..end).map(Fields::new)
    }

    /// Each row, as its cells.
    pub fn iter(&self) -> impl Iterator<Item = impl Iterator<Item = Option<&[u8]>>> {
        (0..).map_while(|index| self.row(index)).map(Iterator::flatten)
    }

    pub(super) fn decode(reader: &mut Reader<'_>, body: &Bytes, cache: &mut ColumnCache) -> Result<Self> {
        let metadata = ResultMetadata::decode(reader, cache)?;
        let count = reader.count(metadata.column_count.saturating_mul(4))?;
        if count > 0 && metadata.column_count == 0 {
            return Err(DecodeError::Invalid("a result has rows but no columns"));
        }
        let mut later_rows = Vec::with_capacity(count.saturating_sub(1));
        let (cells, mut end) = (reader.rest(), 0);
        for row in 0..count {
            if row > 0 {
                later_rows.push(end as u32);
            }
            // A cell that overruns the page is noticed at the next one, or after the loop.
            for _ in 0..metadata.column_count {
                let Some(&[a, b, c, d]) = cells.get(end..end + 4) else { return Err(DecodeError::Truncated) };
                end += 4;
                match usize::try_from(i32::from_be_bytes([a, b, c, d])) {
                    Ok(length) => end += length,
                    // As a branch, a null stays out of the chain of loads that each wait for the last.
                    Err(_) => std::hint::cold_path(),
                }
            }
        }
        let cells = reader.take(end)?;
        let cells = if cells.len() <= SMALL_BODY { Bytes::copy_from_slice(cells) } else { body.slice_ref(cells) };
        Ok(Self { metadata, cells, later_rows })
    }

    pub(super) fn encode(&self, version: Version, out: &mut Vec<u8>) {
        self.metadata.encode(version, out);
        out.put_i32(self.len() as i32);
        out.extend_from_slice(&self.cells);
    }
}

/// Builds a page, row after row.
#[derive(Debug, Default)]
pub struct RowsBuilder {
    cells: Vec<u8>,
    later_rows: Vec<u32>,
}

impl RowsBuilder {
    /// Starts a row, which the caller then gives one cell for each column.
    pub fn start_row(&mut self) {
        if !self.cells.is_empty() {
            self.later_rows.push(self.cells.len() as u32);
        }
    }

    pub fn push_cell(&mut self, cell: Option<&[u8]>) {
        self.cells.put_cell(cell);
    }

    pub fn push_row<B: AsRef<[u8]>>(&mut self, cells: impl IntoIterator<Item = Option<B>>) {
        self.start_row();
        cells.into_iter().for_each(|cell| self.push_cell(cell.as_ref().map(B::as_ref)));
    }

    /// The bytes of the cells so far.
    pub fn size(&self) -> usize {
        self.cells.len()
    }

    pub fn finish(self, metadata: ResultMetadata) -> Rows {
        Rows { metadata, cells: self.cells.into(), later_rows: self.later_rows }
    }
}

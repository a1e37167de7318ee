use std::sync::Arc;

use crate::wire::{Reader, Result, Writer};
use crate::{CqlType, Version};

/// A result column or a bind marker.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Column {
    pub keyspace: Arc<str>,
    pub table: Arc<str>,
    pub name: Arc<str>,
    pub ty: CqlType,
}

pub type Columns = Arc<[Column]>;

/// The metadata flag for a keyspace and table that are named once, for all columns.
pub(super) const ONE_TABLE: i32 = 0x01;

/// The least that a column takes on the wire: an empty name and a type id.
const MIN_COLUMN_SIZE: usize = 4;

pub(super) fn decode(reader: &mut Reader<'_>, count: usize, one_table: bool) -> Result<Columns> {
    let read_table = |reader: &mut Reader<'_>| Ok((Arc::from(reader.string()?), Arc::from(reader.string()?)));
    let shared = one_table.then(|| read_table(reader)).transpose()?;
    let mut columns = Vec::with_capacity(count.min(reader.rest().len() / MIN_COLUMN_SIZE).min(u16::MAX.into()));
    let mut parts = 0;
    for _ in 0..count {
        let (keyspace, table) = shared.clone().map_or_else(|| read_table(reader), Ok)?;
        columns.push(Column {
            keyspace,
            table,
            name: reader.string()?.into(),
            ty: CqlType::decode_among(reader, &mut parts)?,
        });
    }
    Ok(columns.into())
}

/// [`ONE_TABLE`], if it applies.
pub(super) fn table_flag(columns: &[Column]) -> i32 {
    let same = |pair: &[Column]| pair[0].keyspace == pair[1].keyspace && pair[0].table == pair[1].table;
    if !columns.is_empty() && columns.windows(2).all(same) { ONE_TABLE } else { 0 }
}

pub(super) fn encode(columns: &[Column], flags: i32, version: Version, out: &mut Vec<u8>) {
    for (index, column) in columns.iter().enumerate() {
        if index == 0 || flags & ONE_TABLE == 0 {
            out.put_string(&column.keyspace);
            out.put_string(&column.table);
        }
        out.put_string(&column.name);
        column.ty.encode(version, out);
    }
}

/// Remembers the column lists that a connection last read.
///
/// A result repeats its statement's columns every time. Recognising their bytes saves parsing them, and gives callers
/// the same [`Columns`] allocation, by which they can cache whatever they derive from it.
#[derive(Debug, Default)]
pub struct ColumnCache {
    /// The most recently used first.
    entries: Vec<Entry>,
}

#[derive(Debug)]
struct Entry {
    one_table: bool,
    encoded: Box<[u8]>,
    columns: Columns,
}

impl ColumnCache {
    const ENTRIES: usize = 32;
    const MAX_ENTRY_SIZE: usize = 64 << 10;

    pub(super) fn decode(&mut self, reader: &mut Reader<'_>, count: usize, one_table: bool) -> Result<Columns> {
        let matches = |entry: &Entry| {
            entry.columns.len() == count && entry.one_table == one_table && reader.rest().starts_with(&entry.encoded)
        };
        if let Some(index) = self.entries.iter().position(matches) {
            self.entries[..=index].rotate_right(1);
            reader.take(self.entries[0].encoded.len())?;
            return Ok(self.entries[0].columns.clone());
        }
        let start = *reader;
        let columns = decode(reader, count, one_table)?;
        let encoded = reader.since(start);
        if encoded.len() <= Self::MAX_ENTRY_SIZE {
            self.entries.truncate(Self::ENTRIES - 1);
            self.entries.insert(0, Entry { one_table, encoded: encoded.into(), columns: columns.clone() });
        }
        Ok(columns)
    }
}

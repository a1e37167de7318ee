use bytes::{BufMut, Bytes};

use super::columns::{self, ColumnCache, Columns, ONE_TABLE};
use super::{ResultMetadata, Rows, SchemaChange};
use crate::Version;
use crate::frame::Envelope;
use crate::wire::{DecodeError, Reader, Result, Writer};

/// The body of RESULT (section 4.2.5).
#[derive(Clone, Debug, PartialEq)]
pub enum QueryResult {
    Void,
    Rows(Box<Rows>),
    SetKeyspace(String),
    Prepared(Box<Prepared>),
    SchemaChange(Box<SchemaChange>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prepared {
    pub id: Bytes,
    /// From v5; empty before.
    pub result_metadata_id: Bytes,
    pub markers: Columns,
    /// From v4: which markers make up the partition key, in its order. Empty unless all of it is bound.
    pub partition_key: Vec<u16>,
    pub result: ResultMetadata,
}

const VOID: i32 = 1;
const ROWS: i32 = 2;
const SET_KEYSPACE: i32 = 3;
const PREPARED: i32 = 4;
const SCHEMA_CHANGE: i32 = 5;

impl From<Rows> for QueryResult {
    fn from(rows: Rows) -> Self {
        Self::Rows(rows.into())
    }
}

impl QueryResult {
    #[inline]
    pub(super) fn decode(reader: &mut Reader<'_>, envelope: &Envelope, cache: &mut ColumnCache) -> Result<Self> {
        Ok(match reader.i32()? {
            VOID => Self::Void,
            ROWS => Rows::decode(reader, &envelope.body, cache)?.into(),
            SET_KEYSPACE => Self::SetKeyspace(reader.string()?.to_owned()),
            PREPARED => Self::Prepared(Prepared::decode(reader, envelope.header.version, cache)?.into()),
            SCHEMA_CHANGE => Self::SchemaChange(SchemaChange::decode(reader)?.into()),
            kind => return Err(DecodeError::Unknown("kind of result", kind)),
        })
    }

    pub(super) fn encode(&self, version: Version, out: &mut Vec<u8>) {
        match self {
            Self::Void => out.put_i32(VOID),
            Self::Rows(rows) => {
                out.put_i32(ROWS);
                rows.encode(version, out);
            }
            Self::SetKeyspace(keyspace) => {
                out.put_i32(SET_KEYSPACE);
                out.put_string(keyspace);
            }
            Self::Prepared(prepared) => {
                out.put_i32(PREPARED);
                prepared.encode(version, out);
            }
            Self::SchemaChange(change) => {
                out.put_i32(SCHEMA_CHANGE);
                change.encode(out);
            }
        }
    }
}

impl Prepared {
    fn decode(reader: &mut Reader<'_>, version: Version, cache: &mut ColumnCache) -> Result<Self> {
        let id = Bytes::copy_from_slice(reader.short_bytes()?);
        let result_metadata_id = if version >= Version::V5 { reader.short_bytes()? } else { &[] };
        let flags = reader.i32()?;
        let marker_count = reader.count(0)?;
        let key_length = if version >= Version::V4 { reader.count(2)? } else { 0 };
        let partition_key = (0..key_length).map(|_| reader.u16()).collect::<Result<Vec<_>>>()?;
        if partition_key.iter().any(|marker| usize::from(*marker) >= marker_count) {
            return Err(DecodeError::Invalid("a partition key refers to a marker that does not exist"));
        }
        Ok(Self {
            id,
            result_metadata_id: Bytes::copy_from_slice(result_metadata_id),
            partition_key,
            markers: columns::decode(reader, marker_count, flags & ONE_TABLE != 0)?,
            result: ResultMetadata::decode(reader, cache)?,
        })
    }

    fn encode(&self, version: Version, out: &mut Vec<u8>) {
        out.put_short_bytes(&self.id);
        if version >= Version::V5 {
            out.put_short_bytes(&self.result_metadata_id);
        }
        let flags = columns::table_flag(&self.markers);
        out.put_i32(flags);
        out.put_i32(self.markers.len() as i32);
        if version >= Version::V4 {
            out.put_i32(self.partition_key.len() as i32);
            self.partition_key.iter().for_each(|marker| out.put_u16(*marker));
        }
        columns::encode(&self.markers, flags, version, out);
        self.result.encode(version, out);
    }
}

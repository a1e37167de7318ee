use bytes::{BufMut, Bytes};
use cassandra_protocol::wire::{self, Reader, Writer};

use crate::error::{Result, refusal};
use crate::schema::Table;
use crate::storage::{PartitionKey, Position};

/// Where a page ended. It refers to nothing that a node remembers, so any node can go on from it at any time.
#[derive(Debug)]
pub(super) struct PagingState {
    pub position: Position,
    /// What is left of LIMIT and of PER PARTITION LIMIT.
    pub remaining: usize,
    pub remaining_in_partition: usize,
}

/// Starts every state, so that other bytes are not mistaken for one.
const FORMAT: [u8; 2] = *b"P1";

impl PagingState {
    pub(super) fn encode(&self) -> Bytes {
        let mut out = FORMAT.to_vec();
        out.put_cell(Some(&self.position.key.bytes));
        out.put_cell(self.position.row.as_deref());
        out.put_u32(self.remaining as u32);
        out.put_u32(self.remaining_in_partition as u32);
        out.into()
    }

    pub(super) fn decode(bytes: &[u8], table: &Table) -> Result<PagingState> {
        let read = |reader: &mut Reader<'_>| -> wire::Result<PagingState> {
            let key =
                PartitionKey::from_bytes(reader.bytes()?.unwrap_or_default().into(), table.partition_key().len() > 1);
            let position = Position { key, row: reader.bytes()?.map(Into::into) };
            Ok(PagingState {
                position,
                remaining: reader.u32()? as usize,
                remaining_in_partition: reader.u32()? as usize,
            })
        };
        let state = bytes
            .strip_prefix(&FORMAT)
            .map(Reader::new)
            .and_then(|mut reader| read(&mut reader).ok().filter(|_| reader.is_empty()));
        state
            .filter(|state| state.remaining > 0 && (state.remaining_in_partition > 0 || state.position.row.is_none()))
            .ok_or_else(|| refusal!(Protocol: "Invalid value for the paging state"))
    }
}

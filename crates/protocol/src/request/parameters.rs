use super::Values;
use crate::wire::{Reader, Result, Writer};
use crate::{Consistency, Version};

/// The `<query_parameters>` of QUERY and EXECUTE. A BATCH ends in the same layout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameters<'a> {
    pub consistency: Consistency,
    pub values: Values<'a>,
    pub skip_metadata: bool,
    pub page_size: Option<i32>,
    pub paging_state: Option<&'a [u8]>,
    pub serial_consistency: Option<Consistency>,
    /// In microseconds.
    pub timestamp: Option<i64>,
    /// From v5.
    pub keyspace: Option<&'a str>,
    /// From v5.
    pub now_in_seconds: Option<i32>,
}

const VALUES: u32 = 0x01;
const SKIP_METADATA: u32 = 0x02;
const PAGE_SIZE: u32 = 0x04;
const PAGING_STATE: u32 = 0x08;
const SERIAL_CONSISTENCY: u32 = 0x10;
const TIMESTAMP: u32 = 0x20;
const NAMED_VALUES: u32 = 0x40;
const KEYSPACE: u32 = 0x80;
const NOW_IN_SECONDS: u32 = 0x100;

impl Default for Parameters<'_> {
    fn default() -> Self {
        Self {
            consistency: Consistency::One,
            values: Values::default(),
            skip_metadata: false,
            page_size: None,
            paging_state: None,
            serial_consistency: None,
            timestamp: None,
            keyspace: None,
            now_in_seconds: None,
        }
    }
}

impl<'a> Parameters<'a> {
    pub(super) fn decode(reader: &mut Reader<'a>, version: Version) -> Result<Self> {
        let consistency = Consistency::decode(reader)?;
        let flags = if version >= Version::V5 { reader.u32()? } else { u32::from(reader.u8()?) & !KEYSPACE };
        let has = |flag| flags & flag != 0;
        Ok(Self {
            consistency,
            values: has(VALUES).then(|| Values::decode(reader, has(NAMED_VALUES))).transpose()?.unwrap_or_default(),
            skip_metadata: has(SKIP_METADATA),
            page_size: has(PAGE_SIZE).then(|| reader.i32()).transpose()?,
            paging_state: has(PAGING_STATE).then(|| reader.bytes()).transpose()?.flatten(),
            serial_consistency: has(SERIAL_CONSISTENCY).then(|| Consistency::decode(reader)).transpose()?,
            timestamp: has(TIMESTAMP).then(|| reader.i64()).transpose()?,
            keyspace: has(KEYSPACE).then(|| reader.string()).transpose()?,
            now_in_seconds: has(NOW_IN_SECONDS).then(|| reader.i32()).transpose()?,
        })
    }

    #[inline(always)]
    pub(super) fn encode(&self, version: Version, out: &mut Vec<u8>, put_values: impl FnOnce(&mut Vec<u8>, &[u8])) {
        let is_v5 = version >= Version::V5;
        let (keyspace, now) = (self.keyspace.filter(|_| is_v5), self.now_in_seconds.filter(|_| is_v5));
        let flag = |present: bool, flag: u32| if present { flag } else { 0 };
        let flags = flag(!self.values.is_empty(), VALUES)
            | flag(self.skip_metadata, SKIP_METADATA)
            | flag(self.page_size.is_some(), PAGE_SIZE)
            | flag(self.paging_state.is_some(), PAGING_STATE)
            | flag(self.serial_consistency.is_some(), SERIAL_CONSISTENCY)
            | flag(self.timestamp.is_some(), TIMESTAMP)
            | flag(self.values.is_named(), NAMED_VALUES)
            | flag(keyspace.is_some(), KEYSPACE)
            | flag(now.is_some(), NOW_IN_SECONDS);

        out.put_array((self.consistency as u16).to_be_bytes());
        if is_v5 {
            out.put_array(flags.to_be_bytes());
        } else {
            out.push(flags as u8);
        }
        if !self.values.is_empty() {
            self.values.encode(out, put_values);
        }
        if let Some(size) = self.page_size {
            out.put_array(size.to_be_bytes());
        }
        if self.paging_state.is_some() {
            out.put_cell(self.paging_state);
        }
        if let Some(consistency) = self.serial_consistency {
            out.put_array((consistency as u16).to_be_bytes());
        }
        if let Some(timestamp) = self.timestamp {
            out.put_array(timestamp.to_be_bytes());
        }
        if let Some(keyspace) = keyspace {
            out.put_string(keyspace);
        }
        if let Some(now) = now {
            out.put_array(now.to_be_bytes());
        }
    }
}

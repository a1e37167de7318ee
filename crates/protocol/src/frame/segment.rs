//! Version 5's outer layer: runs of at most 128 KiB, each with a checksum on its header and on its payload.

use bytes::{Buf, BufMut};

use super::FrameError;

const LENGTH_BITS: u32 = 17;
pub(super) const MAX_PAYLOAD: usize = (1 << LENGTH_BITS) - 1;

/// The header's size without its checksum. With LZ4 it holds a second length.
fn header_size(lz4: bool) -> usize {
    if lz4 { 5 } else { 3 }
}

/// Appends one segment. It is self-contained unless it holds only a part of an envelope.
pub(super) fn write(out: &mut Vec<u8>, payload: impl Buf, self_contained: bool, lz4: bool) {
    let (size, length) = (header_size(lz4), payload.remaining());
    let (header_at, start) = (out.len(), out.len() + size + 3);
    out.reserve(size + 3 + length + 4);
    out.resize(start, 0);
    out.put(payload);
    let header = if !lz4 {
        length as u64 | u64::from(self_contained) << LENGTH_BITS
    } else {
        let block = lz4_flex::block::compress(&out[start..]);
        // An original length of zero marks a payload that was not worth compressing.
        let original = if block.len() < length { length as u64 } else { 0 };
        if original > 0 {
            out.truncate(start);
            out.extend_from_slice(&block);
        }
        (out.len() - start) as u64 | original << LENGTH_BITS | u64::from(self_contained) << (2 * LENGTH_BITS)
    };
    let header = &header.to_le_bytes()[..size];
    out[header_at..][..size].copy_from_slice(header);
    out[start - 3..start].copy_from_slice(&crc24(header));
    out.put_u32_le(crc32(&out[start..]));
}

/// What a segment's header says, with a checksum that holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Head {
    /// Of the header and its checksum.
    pub(super) size: usize,
    /// Of the payload as it is sent and its checksum.
    pub(super) rest: usize,
    /// The payload's length before it was compressed, if it was.
    pub(super) original: Option<usize>,
}

impl Head {
    pub(super) const MAX_SIZE: usize = 8;

    /// None if it has not all arrived.
    #[inline]
    pub(super) fn read(input: &[u8], lz4: bool) -> Result<Option<Self>, FrameError> {
        let size = header_size(lz4);
        let Some(checksum) = input.get(size..size + 3) else { return Ok(None) };
        if checksum != crc24(&input[..size]) {
            return Err(FrameError::Checksum);
        }
        let header = { input }.get_uint_le(size);
        let original = Some((header >> LENGTH_BITS) as usize & MAX_PAYLOAD).filter(|length| lz4 && *length > 0);
        Ok(Some(Self { size: size + 3, rest: (header as usize & MAX_PAYLOAD) + 4, original }))
    }
}

/// The payload in all that follows a header, if its checksum holds.
pub(super) fn verified(rest: &[u8]) -> Result<&[u8], FrameError> {
    let checked = rest.split_last_chunk().filter(|(payload, checksum)| crc32(payload).to_le_bytes() == **checksum);
    checked.map(|(payload, _)| payload).ok_or(FrameError::Checksum)
}

fn crc24(bytes: &[u8]) -> [u8; 3] {
    const TABLE: [u32; 256] = {
        let mut table = [0; 256];
        let mut step = 0;
        while step < 256 * 8 {
            let crc = if step % 8 == 0 { (step as u32 / 8) << 17 } else { table[step / 8] << 1 };
            table[step / 8] = if crc & 1 << 24 == 0 { crc } else { crc ^ 0x0197_4f0b };
            step += 1;
        }
        table
    };
    let crc = bytes.iter().fold(0x0087_5060_u32, |crc, &byte| crc << 8 ^ TABLE[usize::from((crc >> 16) as u8 ^ byte)]);
    let [low, middle, high, _] = crc.to_le_bytes();
    [low, middle, high]
}

fn crc32(payload: &[u8]) -> u32 {
    /// Cassandra puts the bytes FA 2D 55 CA ahead of every payload; this is their checksum.
    const AFTER_PREFIX: u32 = 0x4477_7ed3;
    let mut hasher = crc32fast::Hasher::new_with_initial(AFTER_PREFIX);
    hasher.update(payload);
    hasher.finalize()
}

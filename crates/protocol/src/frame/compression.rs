use bytes::BufMut;

use super::{FrameError, Header};
use crate::wire::named_enum;

named_enum! {
    /// Named as in STARTUP. Version 5 has only LZ4.
    Compression, "compression algorithm" { Lz4 = "lz4", Snappy = "snappy" }
}

/// Neither format can expand further, so a larger claim is a lie and is refused before memory is spent on it.
const MAX_EXPANSION: usize = 256;

impl Compression {
    /// Compresses an envelope's body, as versions 3 and 4 do.
    pub(super) fn compress(self, body: &[u8], out: &mut Vec<u8>) {
        match self {
            Self::Lz4 => {
                out.put_u32(body.len() as u32);
                out.extend(lz4_flex::block::compress(body));
            }
            Self::Snappy => out.extend(snap::raw::Encoder::new().compress_vec(body).expect("a body is under 4 GiB")),
        }
    }

    pub(super) fn decompress(self, header: Header, body: &[u8], limit: usize) -> Result<Vec<u8>, FrameError> {
        let length = match self {
            Self::Lz4 => body.first_chunk().map(|length| u32::from_be_bytes(*length) as usize),
            Self::Snappy => snap::raw::decompress_len(body).ok(),
        };
        match length.filter(|length| *length <= body.len().saturating_mul(MAX_EXPANSION)) {
            None => Err(FrameError::Decompression),
            Some(length) if length > limit => Err(FrameError::TooLarge { header, length, limit }),
            Some(length) => match self {
                Self::Lz4 => lz4_block(&body[4..], length),
                Self::Snappy => snap::raw::Decoder::new().decompress_vec(body).map_err(|_| FrameError::Decompression),
            },
        }
    }
}

pub(super) fn lz4_block(block: &[u8], length: usize) -> Result<Vec<u8>, FrameError> {
    lz4_flex::block::decompress(block, length).ok().filter(|out| out.len() == length).ok_or(FrameError::Decompression)
}

//! A paging state as text that a URL carries unchanged.
//!
//! It ends in a checksum. Cassandra answers a damaged state with a protocol error, or with the wrong rows.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use bytes::Bytes;

pub(super) fn encode(state: &[u8]) -> String {
    URL_SAFE_NO_PAD.encode([state, &crc32fast::hash(state).to_be_bytes()].concat())
}

pub(crate) fn decode(token: &[u8]) -> Option<Bytes> {
    let bytes = URL_SAFE_NO_PAD.decode(token.trim_ascii()).ok()?;
    let (state, checksum) = bytes.split_last_chunk()?;
    (!state.is_empty() && crc32fast::hash(state).to_be_bytes() == *checksum).then(|| Bytes::copy_from_slice(state))
}

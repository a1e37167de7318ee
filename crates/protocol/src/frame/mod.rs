//! Envelopes on a byte stream (section 2 of the specification).
//!
//! A connection starts with bare envelopes. Once STARTUP is answered, both ends call `start` on their [`Decoder`] and
//! [`Encoder`]: below v5 that turns on the compression of bodies, and on v5 the checksummed segments.

mod compression;
mod decoder;
mod encoder;
mod segment;

use bytes::Bytes;
pub use compression::Compression;
pub use decoder::Decoder;
pub use encoder::Encoder;

use crate::wire::{DecodeError, coded_enum};

/// The protocol's own limit on a body.
pub const MAX_BODY: usize = 256 << 20;

/// A body up to this size may share a far larger read buffer, so what is kept of it must be copied. A larger one never does.
pub(crate) const SMALL_BODY: usize = 32 << 10;

const HEADER_SIZE: usize = 9;
const RESPONSE_BIT: u8 = 0x80;

coded_enum! {
    #[derive(PartialOrd, Ord)]
    Version: u8, "protocol version" { V3 = 3, V4 = 4, V5 = 5 }
}

coded_enum! {
    Opcode: u8, "opcode" {
        Error = 0x00, Startup = 0x01, Ready = 0x02, Authenticate = 0x03, Options = 0x05, Supported = 0x06,
        Query = 0x07, Result = 0x08, Prepare = 0x09, Execute = 0x0a, Register = 0x0b, Event = 0x0c, Batch = 0x0d,
        AuthChallenge = 0x0e, AuthResponse = 0x0f, AuthSuccess = 0x10,
    }
}

impl Opcode {
    pub fn is_request(self) -> bool {
        use Opcode::{AuthResponse, Batch, Execute, Options, Prepare, Query, Register, Startup};
        matches!(self, Startup | Options | Query | Prepare | Execute | Register | Batch | AuthResponse)
    }
}

/// The bits of [`Header::flags`].
pub mod flags {
    pub const COMPRESSED: u8 = 0x01;
    pub const TRACING: u8 = 0x02;
    pub const CUSTOM_PAYLOAD: u8 = 0x04;
    pub const WARNING: u8 = 0x08;
}

/// Pairs a response with its request. Negative ones belong to the server.
pub type StreamId = i16;

pub const EVENT_STREAM: StreamId = -1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub version: Version,
    pub flags: u8,
    pub stream: StreamId,
    pub opcode: Opcode,
}

/// One message, with its body decompressed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Envelope {
    pub header: Header,
    pub body: Bytes,
}

/// A fault in the framing. Only after [`FrameError::TooLarge`] can the stream be read on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FrameError {
    #[error("protocol version {version} is not supported")]
    UnsupportedVersion { version: u8, stream: StreamId },
    /// The decoder skips the body.
    #[error("a message of {length} bytes exceeds the limit of {limit}")]
    TooLarge { header: Header, length: usize, limit: usize },
    #[error("bad message header: {cause}")]
    BadHeader { version: Version, stream: StreamId, cause: DecodeError },
    #[error("a segment's checksum is wrong")]
    Checksum,
    #[error("a compressed message is corrupt")]
    Decompression,
}

//! What the targets share.

use bytes::BytesMut;
use cassandra_protocol::Version;
use cassandra_protocol::frame::{Compression, Decoder, Encoder, Envelope, FrameError, Header, Opcode};

const BODY_LIMIT: usize = 1 << 20;

/// The messages that an input stands for. Its first three bytes choose how the rest is read.
///
/// Mutation seldom keeps a length or a checksum right, so half of the inputs are one message's body, which is framed
/// here and must come back whole. The others are a connection's bytes as they are.
pub fn envelopes(input: &[u8]) -> Vec<Envelope> {
    let [mode, flags, opcode, rest @ ..] = input else { return Vec::new() };
    let version = [Version::V3, Version::V4, Version::V5, Version::V5][usize::from(mode & 3)];
    let snappy = (version < Version::V5).then_some(Compression::Snappy);
    let compression = [None, None, Some(Compression::Lz4), snappy][usize::from(mode >> 2 & 3)];
    let whole = |bytes: &[u8]| read(version, compression, bytes, usize::MAX);
    let Some(opcode) = Opcode::try_from(*opcode).ok().filter(|_| mode & 0x10 == 0) else {
        let envelopes = whole(rest);
        assert_eq!(envelopes, read(version, compression, rest, usize::from(*flags) + 1), "reads in pieces differ");
        return envelopes;
    };
    let mut encoder = Encoder::default();
    encoder.start(version, compression);
    encoder.encode(Header { version, flags: flags & !1, stream: 0, opcode }, |out| out.extend_from_slice(rest));
    let envelopes = whole(encoder.output());
    assert!(matches!(&envelopes[..], [envelope] if envelope.body == rest), "framing changed a body");
    envelopes
}

fn read(version: Version, compression: Option<Compression>, bytes: &[u8], piece: usize) -> Vec<Envelope> {
    let mut decoder = Decoder::new(BODY_LIMIT);
    decoder.start(version, compression);
    let (mut input, mut envelopes) = (BytesMut::new(), Vec::new());
    for piece in bytes.chunks(piece) {
        input.extend_from_slice(piece);
        loop {
            match decoder.decode(&mut input) {
                Ok(Some(envelope)) => envelopes.push(envelope),
                Ok(None) => break,
                Err(FrameError::TooLarge { .. }) => {}
                Err(_) => return envelopes,
            }
        }
    }
    envelopes
}

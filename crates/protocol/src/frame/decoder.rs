use bytes::buf::Limit;
use bytes::{Buf, BufMut, Bytes, BytesMut};

use super::compression::lz4_block;
use super::segment::{self, Head};
use super::{Compression, Envelope, FrameError, HEADER_SIZE, Header, Opcode, RESPONSE_BIT, SMALL_BODY, Version, flags};
use crate::DecodeError;

/// Room is made for a body only this far ahead of the bytes that have come, whatever length it claims.
const READ_AHEAD: usize = 4 << 20;

/// For the checksum and the header that can be read along with a body's last bytes.
const SLACK: usize = 4 + Head::MAX_SIZE;

const KEPT_CAPACITY: usize = 4 << 20;

/// When this much of a segment is still to come, it is worth a read of its own to spare copying it.
const DIRECT_READ: usize = 16 << 10;

/// Cuts the bytes that a connection receives into envelopes.
#[derive(Debug)]
pub struct Decoder {
    envelopes: Envelopes,
    /// On v5.
    segments: Option<Segments>,
}

#[derive(Debug, Default)]
struct Segments {
    /// The payloads of the segments read so far.
    payloads: BytesMut,
    /// Where in `payloads` a segment that is still arriving starts and, after its checksum, will end.
    arriving: Option<(usize, usize)>,
}

#[derive(Debug)]
struct Envelopes {
    compression: Option<Compression>,
    limit: usize,
    /// What is left of an oversized body.
    to_skip: usize,
    /// The most bytes that the buffer has held at once.
    most_held: usize,
}

impl Decoder {
    /// `limit` is the size of the largest body to accept.
    pub fn new(limit: usize) -> Self {
        Self { envelopes: Envelopes { compression: None, limit, to_skip: 0, most_held: 0 }, segments: None }
    }

    /// Switches to the framing that STARTUP chose. Below v5, call it before the answer to STARTUP is read, which may
    /// be compressed already; on v5, after.
    pub fn start(&mut self, version: Version, compression: Option<Compression>) {
        self.envelopes.compression = compression;
        self.segments = (version >= Version::V5).then(Segments::default);
    }

    #[inline]
    pub fn set_limit(&mut self, limit: usize) {
        self.envelopes.limit = limit;
    }

    /// Whether more is still to come of a body that was too large.
    pub fn is_skipping(&self) -> bool {
        self.envelopes.to_skip > 0
    }

    /// Where a socket can put its next bytes in place of `input`, so that they need not be copied from there.
    #[inline]
    pub fn direct_buffer(&mut self) -> Option<Limit<&mut BytesMut>> {
        let Segments { payloads, arriving: Some((_, end)) } = self.segments.as_mut()? else { return None };
        let most = (*end + Head::MAX_SIZE).saturating_sub(payloads.len());
        payloads.reserve(most);
        Some(payloads.limit(most))
    }

    /// Takes the next envelope off `input`, if all of it has arrived.
    #[inline(always)]
    pub fn decode(&mut self, input: &mut BytesMut) -> Result<Option<Envelope>, FrameError> {
        let Some(segments) = &mut self.segments else { return self.envelopes.next(input) };
        loop {
            if segments.arriving.is_none()
                && let Some(envelope) = self.envelopes.next(&mut segments.payloads)?
            {
                return Ok(Some(envelope));
            }
            if !segments.read(input, self.envelopes.compression.is_some())? {
                return Ok(None);
            }
        }
    }
}

impl Segments {
    /// Moves the next segment's payload to `payloads`, and says whether all of it has arrived.
    #[inline(never)]
    fn read(&mut self, input: &mut BytesMut, lz4: bool) -> Result<bool, FrameError> {
        let payloads = &mut self.payloads;
        if self.arriving.is_none() {
            let Some(Head { size, rest, original }) = Head::read(input, lz4)? else { return Ok(false) };
            if let Some(whole) = input.get(size..size + rest) {
                match (segment::verified(whole)?, original) {
                    (block, Some(length)) => payloads.extend_from_slice(&lz4_block(block, length)?),
                    (payload, None) => payloads.extend_from_slice(payload),
                }
                input.advance(size + rest);
                return Ok(true);
            }
            if original.is_none() && size + rest - input.len() >= DIRECT_READ {
                input.advance(size);
                payloads.reserve(rest + Head::MAX_SIZE);
                self.arriving = Some((payloads.len(), payloads.len() + rest));
            }
        }
        let Some((start, end)) = self.arriving else { return Ok(false) };
        payloads.put((&mut *input).take(end.saturating_sub(payloads.len())));
        let Some((whole, next)) = payloads[start..].split_at_checked(end - start) else { return Ok(false) };
        let length = segment::verified(whole)?.len();
        input.extend_from_slice(next);
        payloads.truncate(start + length);
        self.arriving = None;
        Ok(true)
    }
}

impl Envelopes {
    #[inline(always)]
    fn next(&mut self, input: &mut BytesMut) -> Result<Option<Envelope>, FrameError> {
        if self.to_skip > 0 {
            let skipped = self.to_skip.min(input.len());
            input.advance(skipped);
            self.to_skip -= skipped;
        }
        let Some((header, length)) = parse_header(input)? else { return Ok(None) };
        if length > self.limit {
            self.to_skip = HEADER_SIZE + length;
            return Err(FrameError::TooLarge { header, length, limit: self.limit });
        }
        if let Some(missing @ 1..) = (HEADER_SIZE + length).checked_sub(input.len()) {
            if input.capacity() - input.len() < missing.min(READ_AHEAD / 2) {
                input.reserve(missing.min(READ_AHEAD.max(3 * input.len())) + SLACK);
            }
            return Ok(None);
        }
        input.advance(HEADER_SIZE);
        self.most_held = self.most_held.max(input.len());
        let mut body = input.split_to(length).freeze();
        if length > SMALL_BODY && length < self.most_held / 2 {
            body = Bytes::copy_from_slice(&body);
        }
        if length > KEPT_CAPACITY {
            // Leave the buffer to the body, so that an idle connection does not hold on to it.
            (*input, self.most_held) = (BytesMut::from(&input[..]), 0);
        }
        if header.flags & flags::COMPRESSED != 0 && header.version < Version::V5 && length > 0 {
            body = self.compression.ok_or(FrameError::Decompression)?.decompress(header, &body, self.limit)?.into();
        }
        Ok(Some(Envelope { header, body }))
    }
}

#[inline]
fn parse_header(input: &[u8]) -> Result<Option<(Header, usize)>, FrameError> {
    // The headers of versions 1 and 2 are a byte shorter, so the version is judged before that byte is awaited.
    let Some(&[first, flags, high, low, opcode, ..]) = input.first_chunk::<{ HEADER_SIZE - 1 }>() else {
        return Ok(None);
    };
    let stream = i16::from_be_bytes([high, low]);
    let number = first & !RESPONSE_BIT;
    let version = Version::try_from(number).map_err(|_| FrameError::UnsupportedVersion {
        version: number,
        stream: if number < 3 { (high as i8).into() } else { stream },
    })?;
    let Some(&[.., a, b, c, d]) = input.first_chunk::<HEADER_SIZE>() else { return Ok(None) };
    let bad = |cause| FrameError::BadHeader { version, stream, cause };
    let opcode = Opcode::try_from(opcode).map_err(bad)?;
    if opcode.is_request() != (first & RESPONSE_BIT == 0) {
        return Err(bad(DecodeError::Invalid("the direction does not fit the opcode")));
    }
    Ok(Some((Header { version, flags, stream, opcode }, u32::from_be_bytes([a, b, c, d]) as usize)))
}

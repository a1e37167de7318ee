use std::collections::VecDeque;
use std::mem;

use bytes::buf::Chain;
use bytes::{Buf, BufMut, Bytes};

use super::{Compression, HEADER_SIZE, Header, RESPONSE_BIT, Version, flags, segment};
use crate::wire::Writer;

/// A buffer that has grown past this is given back once it is sent.
const KEPT_CAPACITY: usize = 256 << 10;

/// Collects the envelopes that a connection is to send, so that many go out in one write.
#[derive(Debug, Default)]
pub struct Encoder {
    compression: Option<Compression>,
    /// On v5, whole envelopes that will share the next segment.
    unsealed: Option<Vec<u8>>,
    output: Vec<u8>,
    sent: usize,
    /// What goes out before `output`.
    ahead: VecDeque<Piece>,
}

#[derive(Debug)]
enum Piece {
    Ready(Bytes),
    /// What is left of a large envelope. It is cut into segments as they are sent, which keeps them in the cache.
    Envelope(Chain<Chain<Bytes, Bytes>, Bytes>),
}

impl Encoder {
    /// Switches to the framing that STARTUP chose. What was encoded before stays as it is.
    pub fn start(&mut self, version: Version, compression: Option<Compression>) {
        self.compression = compression;
        self.unsealed = (version >= Version::V5).then(Vec::new);
    }

    /// Adds an envelope, whose body `write_body` appends to the buffer that it is given.
    #[inline]
    pub fn encode(&mut self, mut header: Header, write_body: impl FnOnce(&mut Vec<u8>)) {
        let compression = self.compression.filter(|_| self.unsealed.is_none());
        if compression.is_some() {
            header.flags |= flags::COMPRESSED;
        }
        let out = self.unsealed.as_mut().unwrap_or(&mut self.output);
        let start = out.len();
        out.put_array(before_length(header));
        out.put_sized(|out| {
            write_body(out);
            if let Some(compression) = compression {
                let body = out.split_off(start + HEADER_SIZE);
                compression.compress(&body, out);
            }
        });
        if self.unsealed.as_ref().is_some_and(|unsealed| unsealed.len() > segment::MAX_PAYLOAD) {
            self.seal_overflow(start);
        }
    }

    /// Adds an envelope whose body has a large part in the middle, and where it can does so without copying that.
    pub(crate) fn encode_around(&mut self, header: Header, before: &[u8], large: &Bytes, after: &[u8]) {
        let length = before.len() + large.len() + after.len();
        let is_v5 = self.unsealed.is_some();
        if HEADER_SIZE + length <= segment::MAX_PAYLOAD || self.compression.is_some() && !is_v5 {
            return self.encode(header, |out| out.put(before.chain(&large[..]).chain(after)));
        }
        self.seal();
        let earlier = Bytes::from(mem::take(&mut self.output)).split_off(mem::take(&mut self.sent));
        let start = Bytes::from([&before_length(header)[..], &(length as u32).to_be_bytes(), before].concat());
        let (large, end) = (large.clone(), Bytes::copy_from_slice(after));
        self.ahead.push_back(Piece::Ready(earlier));
        if is_v5 {
            self.ahead.push_back(Piece::Envelope(start.chain(large).chain(end)));
        } else {
            self.ahead.extend([start, large, end].map(Piece::Ready));
        }
        self.ahead.retain(|piece| piece.len() > 0);
    }

    /// Makes room after the envelope at `last` has overfilled the segment.
    #[cold]
    fn seal_overflow(&mut self, last: usize) {
        let Some(unsealed) = &mut self.unsealed else { return };
        let lz4 = self.compression.is_some();
        let (earlier, envelope) = unsealed.split_at(last);
        if !earlier.is_empty() {
            segment::write(&mut self.output, earlier, true, lz4);
        }
        if envelope.len() > segment::MAX_PAYLOAD {
            envelope.chunks(segment::MAX_PAYLOAD).for_each(|part| segment::write(&mut self.output, part, false, lz4));
            *unsealed = Vec::new();
        } else {
            unsealed.drain(..last);
        }
    }

    fn seal(&mut self) {
        if let Some(unsealed) = self.unsealed.as_mut().filter(|unsealed| !unsealed.is_empty()) {
            segment::write(&mut self.output, &unsealed[..], true, self.compression.is_some());
            unsealed.clear();
        }
    }

    /// How many bytes wait to be sent.
    #[inline]
    pub fn len(&self) -> usize {
        let ahead = if self.ahead.is_empty() { 0 } else { self.ahead.iter().map(Piece::len).sum() };
        ahead + self.output.len() - self.sent + self.unsealed.as_ref().map_or(0, Vec::len)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The bytes to send next: all, unless a request has large values. Report how many were sent with [`Self::advance`].
    pub fn output(&mut self) -> &[u8] {
        self.seal();
        if let Some(Piece::Envelope(rest)) = self.ahead.front_mut() {
            let mut next = Vec::new();
            segment::write(&mut next, rest.take(segment::MAX_PAYLOAD), false, self.compression.is_some());
            self.ahead.pop_front_if(|piece| piece.len() == 0);
            self.ahead.push_front(Piece::Ready(next.into()));
        }
        match self.ahead.front() {
            Some(Piece::Ready(bytes)) => bytes,
            _ => &self.output[self.sent..],
        }
    }

    pub fn advance(&mut self, sent: usize) {
        if let Some(Piece::Ready(bytes)) = self.ahead.front_mut() {
            bytes.advance(sent);
            self.ahead.pop_front_if(|piece| piece.len() == 0);
            return;
        }
        self.sent += sent;
        if self.sent == self.output.len() {
            self.output.clear();
            self.output.shrink_to(KEPT_CAPACITY);
            self.sent = 0;
        } else if self.sent > KEPT_CAPACITY.max(self.output.len() / 2) {
            // A buffer that is never quite emptied must not grow for ever.
            self.output.drain(..self.sent);
            self.sent = 0;
        }
    }
}

impl Piece {
    fn len(&self) -> usize {
        match self {
            Self::Ready(bytes) => bytes.len(),
            Self::Envelope(rest) => rest.remaining(),
        }
    }
}

#[inline]
fn before_length(header: Header) -> [u8; HEADER_SIZE - 4] {
    let direction = if header.opcode.is_request() { 0 } else { RESPONSE_BIT };
    let [high, low] = header.stream.to_be_bytes();
    [header.version as u8 | direction, header.flags, high, low, header.opcode as u8]
}

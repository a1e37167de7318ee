use std::collections::HashMap;
use std::io::{Read, Write};
use std::net::TcpStream;

use bytes::{Bytes, BytesMut};
use cassandra_protocol::Version;
use cassandra_protocol::frame::{Decoder, Encoder, Envelope, Header, MAX_BODY, StreamId};

use crate::Result;

/// A blocking connection without compression, to a client or to the source.
pub(crate) struct Link {
    pub(crate) encoder: Encoder,
    decoder: Decoder,
    socket: TcpStream,
    input: BytesMut,
    chunk: Vec<u8>,
    /// Large replies as they go on the wire, by the address of their body, which is kept so that it stays theirs.
    framed: HashMap<(usize, StreamId), (Bytes, Vec<u8>)>,
}

/// Framing a reply of this size anew would show in the wall time of the client, and more so on v5.
const LARGE: usize = 64 << 10;

impl Link {
    pub(crate) fn new(socket: TcpStream) -> Result<Self> {
        socket.set_nodelay(true)?;
        let (encoder, decoder) = (Encoder::default(), Decoder::new(MAX_BODY));
        Ok(Self { encoder, decoder, socket, input: BytesMut::new(), chunk: vec![0; 64 << 10], framed: HashMap::new() })
    }

    /// Switches to the framing that follows STARTUP.
    pub(crate) fn start(&mut self, version: Version) {
        self.encoder.start(version, None);
        self.decoder.start(version, None);
    }

    pub(crate) fn send(&mut self, header: Header, body: &[u8]) {
        self.encoder.encode(header, |out| out.extend_from_slice(body));
    }

    pub(crate) fn reply(&mut self, header: Header, body: Bytes) -> Result<()> {
        if body.len() < LARGE {
            self.send(header, &body);
            return Ok(());
        }
        self.flush()?;
        let (_, wire) = self.framed.entry((body.as_ptr().addr(), header.stream)).or_insert_with(|| {
            self.encoder.encode(header, |out| out.extend_from_slice(&body));
            let wire = self.encoder.output().to_vec();
            self.encoder.advance(wire.len());
            (body, wire)
        });
        Ok(self.socket.write_all(wire)?)
    }

    fn flush(&mut self) -> Result<()> {
        while !self.encoder.is_empty() {
            let sent = self.socket.write(self.encoder.output())?;
            self.encoder.advance(sent);
        }
        Ok(())
    }

    /// The next message, or none once the peer has closed. What was sent goes out, in one write, before any wait.
    pub(crate) fn receive(&mut self) -> Result<Option<Envelope>> {
        loop {
            if let Some(envelope) = self.decoder.decode(&mut self.input)? {
                return Ok(Some(envelope));
            }
            self.flush()?;
            match self.socket.read(&mut self.chunk)? {
                0 => return Ok(None),
                length => self.input.extend_from_slice(&self.chunk[..length]),
            }
        }
    }
}

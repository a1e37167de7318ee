use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};

use bytes::BytesMut;
use cassandra_protocol::frame::{Compression, Decoder, Encoder, FrameError, MAX_BODY, StreamId};
use cassandra_protocol::request::{self, Request};
use cassandra_protocol::response::{ColumnCache, Event, Extras, Response};
use cassandra_protocol::{DecodeError, Version};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};

use crate::ConnectionError;

pub(super) trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}
impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

/// Reads start small, since most answers are, and grow while they fill the buffer.
const MIN_READ: usize = 8 << 10;
const MAX_READ: usize = 32 << 10;

/// For the answers to the client's own requests, of which the largest lists every node's tokens.
const OWN_ANSWER_LIMIT: usize = 32 << 20;

/// A socket with the protocol's framing on it.
pub(crate) struct Transport {
    stream: Box<dyn Stream>,
    version: Version,
    encoder: Encoder,
    decoder: Decoder,
    input: BytesMut,
    read_size: usize,
    columns: ColumnCache,
    /// An answer that is being skipped. It counts only once it has all come, since its length may be a lie.
    oversized: Option<Message>,
    /// Counts the writes that moved any bytes. While it stands still, nothing queued since can have left.
    writes: u64,
    /// The events that came during [`Self::exchange`].
    pub(crate) events: Vec<Event>,
}

pub(crate) struct Message {
    pub(crate) stream: StreamId,
    /// A body that makes no sense spoils only its own request.
    pub(crate) body: Result<(Response, Option<Box<Extras>>), Unreadable>,
}

pub(crate) enum Unreadable {
    Malformed(DecodeError),
    /// The body had this many bytes, which is over [`Transport::set_limit`].
    Skipped(usize),
}

impl From<Unreadable> for ConnectionError {
    fn from(fault: Unreadable) -> Self {
        match fault {
            Unreadable::Malformed(cause) => cause.into(),
            Unreadable::Skipped(_) => DecodeError::Invalid("an answer is too large").into(),
        }
    }
}

impl Message {
    /// The fault that a message is when no request waits on its stream.
    pub(crate) fn into_fault(self) -> ConnectionError {
        match self.body {
            Ok((Response::Error(error), _)) => error.into(),
            _ => DecodeError::Invalid("an answer came that nothing had asked for").into(),
        }
    }
}

impl Transport {
    /// Cassandra reports faults of the whole connection on stream 0, so no request uses it.
    pub(crate) const FIRST_STREAM: StreamId = 1;

    pub(super) fn new(stream: Box<dyn Stream>, version: Version) -> Self {
        Self {
            stream,
            version,
            encoder: Encoder::default(),
            decoder: Decoder::new(OWN_ANSWER_LIMIT),
            input: BytesMut::new(),
            read_size: MIN_READ,
            columns: ColumnCache::default(),
            oversized: None,
            writes: 0,
            events: Vec::new(),
        }
    }

    pub(crate) fn version(&self) -> Version {
        self.version
    }

    pub(crate) fn writes(&self) -> u64 {
        self.writes
    }

    /// Answers over this size are skipped.
    #[inline]
    pub(crate) fn set_limit(&mut self, limit: usize) {
        self.decoder.set_limit(limit);
    }

    /// How many bytes wait to be written.
    #[inline]
    pub(crate) fn queued(&self) -> usize {
        self.encoder.len()
    }

    #[inline]
    pub(crate) fn queue(&mut self, request: &Request<'_>, stream: StreamId, extras: Option<&request::Extras>) {
        request.encode_with(self.version, stream, extras.unwrap_or(&request::Extras::default()), &mut self.encoder);
    }

    pub(crate) fn poll_flush(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), ConnectionError>> {
        while !self.encoder.is_empty() {
            match ready!(Pin::new(&mut self.stream).poll_write(cx, self.encoder.output()))? {
                0 => return Poll::Ready(Err(ConnectionError::Eof)),
                written => self.encoder.advance(written),
            }
            self.writes += 1;
        }
        Pin::new(&mut self.stream).poll_flush(cx).map_err(Into::into)
    }

    #[inline(always)]
    pub(crate) fn poll_receive(&mut self, cx: &mut Context<'_>) -> Poll<Result<Message, ConnectionError>> {
        loop {
            if let Some(message) = self.oversized.take_if(|_| !self.decoder.is_skipping()) {
                return Poll::Ready(Ok(message));
            }
            match self.decoder.decode(&mut self.input) {
                Ok(Some(envelope)) => {
                    let body = Response::decode(&envelope, &mut self.columns).map_err(Unreadable::Malformed);
                    return Poll::Ready(Ok(Message { stream: envelope.header.stream, body }));
                }
                Ok(None) if self.oversized.is_none() || self.decoder.is_skipping() => {}
                Ok(None) => continue,
                Err(FrameError::TooLarge { header, length, .. }) if length <= MAX_BODY => {
                    let message = Message { stream: header.stream, body: Err(Unreadable::Skipped(length)) };
                    match self.oversized.replace(message) {
                        Some(earlier) => return Poll::Ready(Ok(earlier)),
                        None => continue,
                    }
                }
                Err(error) => return Poll::Ready(Err(error.into())),
            }
            if ready!(self.poll_read(cx))? == 0 {
                return Poll::Ready(Err(ConnectionError::Eof));
            }
        }
    }

    #[inline(never)]
    fn poll_read(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<usize>> {
        if let Some(mut buffer) = self.decoder.direct_buffer() {
            return pin!(self.stream.read_buf(&mut buffer)).poll(cx);
        }
        if self.input.capacity() - self.input.len() < self.read_size / 2 {
            self.input.reserve(self.read_size);
        }
        let read = ready!(pin!(self.stream.read_buf(&mut self.input)).poll(cx))?;
        self.read_size = (2 * read).clamp(MIN_READ, MAX_READ);
        Poll::Ready(Ok(read))
    }

    /// Sends STARTUP and switches to the framing that it asks for.
    pub(super) async fn start(
        &mut self,
        startup: Request<'_>,
        compression: Option<Compression>,
    ) -> Result<Response, ConnectionError> {
        // Below v5 the answer is compressed already.
        self.decoder.start(self.version.min(Version::V4), compression);
        let [answer] = self.exchange([startup]).await?;
        self.decoder.start(self.version, compression);
        self.encoder.start(self.version, compression);
        Ok(answer)
    }

    /// Sends the requests together and waits for all their answers. For a connection that one task has to itself.
    pub(crate) async fn exchange<const N: usize>(
        &mut self,
        requests: [Request<'_>; N],
    ) -> Result<[Response; N], ConnectionError> {
        for (stream, request) in (Self::FIRST_STREAM..).zip(&requests) {
            self.queue(request, stream, None);
        }
        // A server that has hung up may have said why, which reading finds out.
        poll_fn(|cx| self.poll_flush(cx)).await.or_else(|cause| if cause.is_hangup() { Ok(()) } else { Err(cause) })?;
        let mut answers = [const { None }; N];
        while answers.iter().any(Option::is_none) {
            let message = poll_fn(|cx| self.poll_receive(cx)).await?;
            let index = usize::try_from(i32::from(message.stream) - i32::from(Self::FIRST_STREAM));
            match index.ok().and_then(|index| answers.get_mut(index)) {
                Some(answer @ None) => *answer = Some(message.body?.0),
                _ => self.keep_event(message)?,
            }
        }
        Ok(answers.map(|answer| answer.expect("the loop ends when every answer is there")))
    }

    /// Adds a message that answers nothing to [`Self::events`], or fails if it is no event.
    pub(crate) fn keep_event(&mut self, message: Message) -> Result<(), ConnectionError> {
        const MAX_EVENTS: usize = 100_000;
        match message.body {
            Ok((Response::Event(event), _)) if self.events.len() < MAX_EVENTS => self.events.push(*event),
            _ => return Err(message.into_fault()),
        }
        Ok(())
    }
}

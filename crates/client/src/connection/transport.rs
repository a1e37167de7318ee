use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};

use bytes::BytesMut;
use cassandra_protocol::frame::{Compression, Decoder, Encoder, MAX_BODY, StreamId};
use cassandra_protocol::request::{self, Request};
use cassandra_protocol::response::{ColumnCache, Event, Extras, Response};
use cassandra_protocol::{DecodeError, Version};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};

use crate::ConnectionError;

pub(super) trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}
impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

/// Reads start small, since most answers are, and grow while they fill the buffer.
const MIN_READ: usize = 8 << 10;
const MAX_READ: usize = 256 << 10;

/// Cassandra reports faults of the whole connection on stream 0, so no request uses it.
const FIRST_STREAM: StreamId = 1;

/// A socket with the protocol's framing on it.
pub(crate) struct Transport {
    stream: Box<dyn Stream>,
    version: Version,
    encoder: Encoder,
    decoder: Decoder,
    input: BytesMut,
    read_size: usize,
    columns: ColumnCache,
    /// Counts the writes that moved any bytes. While it stands still, nothing queued since can have left.
    writes: u64,
    /// The events that came during [`Self::exchange`].
    pub(crate) events: Vec<Event>,
}

pub(crate) struct Message {
    pub(crate) stream: StreamId,
    /// A body that makes no sense spoils only its own request.
    pub(crate) body: Result<(Response, Option<Box<Extras>>), DecodeError>,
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
    pub(crate) const FIRST_STREAM: StreamId = FIRST_STREAM;

    pub(super) fn new(stream: Box<dyn Stream>, version: Version) -> Self {
        Self {
            stream,
            version,
            encoder: Encoder::default(),
            decoder: Decoder::new(MAX_BODY),
            input: BytesMut::new(),
            read_size: MIN_READ,
            columns: ColumnCache::default(),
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

    /// How many bytes wait to be written.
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

    #[inline]
    pub(crate) fn poll_receive(&mut self, cx: &mut Context<'_>) -> Poll<Result<Message, ConnectionError>> {
        loop {
            if let Some(envelope) = self.decoder.decode(&mut self.input)? {
                let body = Response::decode(&envelope, &mut self.columns);
                return Poll::Ready(Ok(Message { stream: envelope.header.stream, body }));
            }
            if self.input.capacity() - self.input.len() < self.read_size / 2 {
                self.input.reserve(self.read_size);
            }
            match ready!(pin!(self.stream.read_buf(&mut self.input)).poll(cx))? {
                0 => return Poll::Ready(Err(ConnectionError::Eof)),
                read => self.read_size = (2 * read).clamp(MIN_READ, MAX_READ),
            }
        }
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
        for (stream, request) in (FIRST_STREAM..).zip(&requests) {
            self.queue(request, stream, None);
        }
        poll_fn(|cx| self.poll_flush(cx)).await?;
        let mut answers = [const { None }; N];
        while answers.iter().any(Option::is_none) {
            let message = poll_fn(|cx| self.poll_receive(cx)).await?;
            let index = usize::try_from(i32::from(message.stream) - i32::from(FIRST_STREAM));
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
            Ok((Response::Event(event), _)) if self.events.len() < MAX_EVENTS => self.events.push(event),
            _ => return Err(message.into_fault()),
        }
        Ok(())
    }
}

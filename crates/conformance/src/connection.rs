use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use bytes::BytesMut;
use cassandra_protocol::Version;
use cassandra_protocol::frame::{Compression, Decoder, Encoder, MAX_BODY, StreamId};
use cassandra_protocol::request::{Parameters, Request};
use cassandra_protocol::response::{ColumnCache, Prepared, QueryResult, Response};

const TIMEOUT: Duration = Duration::from_secs(60);

/// A blocking connection that hides nothing of the protocol.
pub struct Connection<S = TcpStream> {
    stream: S,
    version: Version,
    encoder: Encoder,
    decoder: Decoder,
    input: BytesMut,
    chunk: Box<[u8]>,
    columns: ColumnCache,
}

#[derive(Debug)]
pub struct Reply {
    pub stream: StreamId,
    pub response: Response,
    pub warnings: Vec<String>,
}

impl Connection {
    /// A connection that is ready for queries.
    pub fn open(server: SocketAddr, version: Version) -> Result<Self> {
        let mut connection = Self::over(Self::socket(server)?, version);
        match connection.startup(None)? {
            Response::Ready => Ok(connection),
            other => bail!("{server} answered STARTUP with {other:?}"),
        }
    }

    /// A socket whose reads time out.
    pub fn socket(server: SocketAddr) -> Result<TcpStream> {
        let socket = TcpStream::connect(server).with_context(|| format!("cannot connect to {server}"))?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(TIMEOUT))?;
        Ok(socket)
    }
}

impl<S: Read + Write> Connection<S> {
    /// A connection on which nothing has been sent yet.
    pub fn over(stream: S, version: Version) -> Self {
        Self {
            stream,
            version,
            encoder: Encoder::default(),
            decoder: Decoder::new(MAX_BODY),
            input: BytesMut::new(),
            chunk: vec![0; 64 << 10].into(),
            columns: ColumnCache::default(),
        }
    }

    pub fn startup(&mut self, compression: Option<Compression>) -> Result<Response> {
        let mut options = vec![("CQL_VERSION", "3.0.0")];
        options.extend(compression.map(|compression| ("COMPRESSION", compression.name())));
        if self.version < Version::V5 {
            self.decoder.start(self.version, compression);
        }
        let response = self.call(&Request::Startup(options))?.response;
        if !matches!(response, Response::Error(_)) {
            self.decoder.start(self.version, compression);
            self.encoder.start(self.version, compression);
        }
        Ok(response)
    }

    /// Runs a statement that is expected to work.
    pub fn query(&mut self, cql: &str) -> Result<QueryResult> {
        self.call(&Request::Query { cql, parameters: Parameters::default() })?.into_result().context(cql.to_owned())
    }

    pub fn prepare(&mut self, cql: &str) -> Result<Prepared> {
        match self.call(&Request::Prepare { cql, keyspace: None })?.into_result().context(cql.to_owned())? {
            QueryResult::Prepared(prepared) => Ok(*prepared),
            other => bail!("PREPARE was answered with {other:?}"),
        }
    }

    pub fn call(&mut self, request: &Request<'_>) -> Result<Reply> {
        self.send(0, request);
        self.receive()
    }

    /// Queues a request, which goes out when [`Self::receive`] next has to wait.
    pub fn send(&mut self, stream: StreamId, request: &Request<'_>) {
        request.encode(self.version, stream, &mut self.encoder);
    }

    /// Sends bytes as they are, outside any framing.
    pub fn send_raw(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.stream.write_all(bytes)?)
    }

    pub fn receive(&mut self) -> Result<Reply> {
        loop {
            if let Some(envelope) = self.decoder.decode(&mut self.input)? {
                let (response, extras) = Response::decode(&envelope, &mut self.columns)?;
                let warnings = extras.map(|extras| extras.warnings).unwrap_or_default();
                return Ok(Reply { stream: envelope.header.stream, response, warnings });
            }
            let output = self.encoder.output();
            let length = output.len();
            self.stream.write_all(output)?;
            self.encoder.advance(length);

            let length = self.stream.read(&mut self.chunk)?;
            ensure!(length > 0, "the server closed the connection");
            self.input.extend_from_slice(&self.chunk[..length]);
        }
    }
}

impl Reply {
    pub fn into_result(self) -> Result<QueryResult> {
        match self.response {
            Response::Result(result) => Ok(result),
            Response::Error(error) => Err(error.into()),
            other => bail!("a statement was answered with {other:?}"),
        }
    }
}

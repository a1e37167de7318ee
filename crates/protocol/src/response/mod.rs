//! What a server sends (section 4.2).

mod columns;
mod error;
mod event;
mod result;
mod rows;

use bytes::BufMut;
pub use columns::{Column, ColumnCache, Columns};
pub use error::{Acknowledgements, ErrorKind, Failures, ServerError, WriteType};
pub use event::{Change, Event, EventType, SchemaChange, SchemaTarget, StatusChange, TopologyChange};
pub use result::{Prepared, QueryResult};
pub use rows::{ResultMetadata, Rows, RowsBuilder};

use crate::Version;
use crate::frame::{Encoder, Envelope, Header, Opcode, StreamId, flags};
use crate::wire::{DecodeError, Reader, Result, Writer};

/// The large variants are boxed, since every answer is moved several times.
#[derive(Clone, Debug, PartialEq)]
pub enum Response {
    Error(ServerError),
    Ready,
    /// The authenticator's class name.
    Authenticate(String),
    Supported(Vec<(String, Vec<String>)>),
    Result(QueryResult),
    Event(Box<Event>),
    AuthChallenge(Option<Vec<u8>>),
    AuthSuccess(Option<Vec<u8>>),
}

/// What can come ahead of any response. Version 3 has only the tracing id.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras {
    pub tracing_id: Option<[u8; 16]>,
    pub warnings: Vec<String>,
    pub custom_payload: Vec<(String, Option<Vec<u8>>)>,
}

impl Response {
    /// Reads a response, with its extras if it has any.
    #[inline(always)]
    pub fn decode(envelope: &Envelope, cache: &mut ColumnCache) -> Result<(Self, Option<Box<Extras>>)> {
        let Header { version, opcode, .. } = envelope.header;
        let reader = &mut Reader::new(&envelope.body);
        let extras = Extras::decode(reader, envelope.header.flags)?;
        let response = match opcode {
            Opcode::Result => Self::Result(QueryResult::decode(reader, envelope, cache)?),
            Opcode::Error => Self::Error(ServerError::decode(reader, version)?),
            Opcode::Ready => Self::Ready,
            Opcode::Authenticate => Self::Authenticate(reader.string()?.to_owned()),
            // Its lists of lists take many times their size once they are read.
            Opcode::Supported if envelope.body.len() > 1 << 20 => {
                return Err(DecodeError::Invalid("the list of supported options is longer than 1 MiB"));
            }
            Opcode::Supported => {
                Self::Supported(reader.list(|reader| Ok((reader.string()?.to_owned(), reader.string_list()?)))?)
            }
            Opcode::Event => Self::Event(Event::decode(reader)?.into()),
            Opcode::AuthChallenge => Self::AuthChallenge(reader.bytes()?.map(Vec::from)),
            Opcode::AuthSuccess => Self::AuthSuccess(reader.bytes()?.map(Vec::from)),
            _ => return Err(DecodeError::Invalid("a request came where a response was expected")),
        };
        Ok((response, extras))
    }

    pub fn opcode(&self) -> Opcode {
        match self {
            Self::Error(_) => Opcode::Error,
            Self::Ready => Opcode::Ready,
            Self::Authenticate(_) => Opcode::Authenticate,
            Self::Supported(_) => Opcode::Supported,
            Self::Result(_) => Opcode::Result,
            Self::Event(_) => Opcode::Event,
            Self::AuthChallenge(_) => Opcode::AuthChallenge,
            Self::AuthSuccess(_) => Opcode::AuthSuccess,
        }
    }

    /// Adds this response to a connection's output. Version 3 has no room for the warnings.
    pub fn encode(&self, version: Version, stream: StreamId, warnings: &[String], encoder: &mut Encoder) {
        let warns = version >= Version::V4 && !warnings.is_empty();
        let header = Header { version, flags: if warns { flags::WARNING } else { 0 }, stream, opcode: self.opcode() };
        encoder.encode(header, |out| {
            if warns {
                out.put_string_list(warnings);
            }
            self.encode_body(version, out);
        });
    }

    pub fn encode_body(&self, version: Version, out: &mut Vec<u8>) {
        match self {
            Self::Error(error) => error.encode(version, out),
            Self::Ready => {}
            Self::Authenticate(class) => out.put_string(class),
            Self::Supported(options) => {
                out.put_u16(options.len() as u16);
                for (name, values) in options {
                    out.put_string(name);
                    out.put_string_list(values);
                }
            }
            Self::Result(result) => result.encode(version, out),
            Self::Event(event) => event.encode(out),
            Self::AuthChallenge(token) | Self::AuthSuccess(token) => out.put_cell(token.as_deref()),
        }
    }
}

impl Extras {
    #[inline]
    fn decode(reader: &mut Reader<'_>, flags: u8) -> Result<Option<Box<Self>>> {
        let has = |flag| flags & flag != 0;
        if !has(flags::TRACING | flags::WARNING | flags::CUSTOM_PAYLOAD) {
            return Ok(None);
        }
        let mut extras = Box::<Self>::default();
        if has(flags::TRACING) {
            extras.tracing_id = Some(reader.array()?);
        }
        if has(flags::WARNING) {
            extras.warnings = reader.list(|reader| Ok(String::from_utf8_lossy(reader.short_bytes()?).into_owned()))?;
        }
        if has(flags::CUSTOM_PAYLOAD) {
            extras.custom_payload =
                reader.list(|reader| Ok((reader.string()?.to_owned(), reader.bytes()?.map(Vec::from))))?;
        }
        Ok(Some(extras))
    }
}

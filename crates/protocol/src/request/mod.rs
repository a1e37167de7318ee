//! What a client sends (section 4.1). A request borrows from the bytes that it was read from, or will be written from.

mod parameters;
mod values;

use bytes::BufMut;
pub use parameters::Parameters;
pub use values::{ValueList, Values};

use crate::Version;
use crate::frame::{Encoder, Envelope, Header, Opcode, StreamId, flags};
use crate::response::EventType;
use crate::wire::{DecodeError, Reader, Result, Writer, coded_enum};

#[derive(Clone, Debug, PartialEq)]
pub enum Request<'a> {
    Options,
    Startup(Vec<(&'a str, &'a str)>),
    AuthResponse(Option<&'a [u8]>),
    Register(Vec<EventType>),
    Query {
        cql: &'a str,
        parameters: Parameters<'a>,
    },
    Prepare {
        cql: &'a str,
        /// From v5.
        keyspace: Option<&'a str>,
    },
    Execute {
        id: &'a [u8],
        /// From v5; empty before.
        result_metadata_id: &'a [u8],
        parameters: Parameters<'a>,
    },
    Batch(Batch<'a>),
}

coded_enum! {
    BatchKind: u8, "batch type" { Logged = 0, Unlogged = 1, Counter = 2 }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Batch<'a> {
    pub kind: BatchKind,
    pub entries: Vec<BatchEntry<'a>>,
    /// Values and paging have no meaning here, and are not sent.
    pub parameters: Parameters<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BatchEntry<'a> {
    pub statement: BatchStatement<'a>,
    pub values: Values<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BatchStatement<'a> {
    Cql(&'a str),
    Prepared(&'a [u8]),
}

/// What a statement can ask for beside its result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras {
    pub tracing: bool,
    /// From v4.
    pub custom_payload: Vec<(String, Option<Vec<u8>>)>,
}

impl Extras {
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        if !self.custom_payload.is_empty() {
            out.put_u16(self.custom_payload.len() as u16);
            for (name, value) in &self.custom_payload {
                out.put_string(name);
                out.put_cell(value.as_deref());
            }
        }
    }
}

const PREPARE_HAS_KEYSPACE: u32 = 0x01;

impl<'a> Request<'a> {
    /// Reads a request. A custom payload is skipped, as Cassandra's default query handler ignores it.
    pub fn decode(envelope: &'a Envelope) -> Result<Self> {
        let Header { version, opcode, .. } = envelope.header;
        let reader = &mut Reader::new(&envelope.body);
        if envelope.header.flags & flags::CUSTOM_PAYLOAD != 0 {
            if version < Version::V4 {
                return Err(DecodeError::Invalid("protocol version 3 has no custom payloads"));
            }
            reader.list(|reader| reader.string().and_then(|_| reader.bytes()).map(drop))?;
        }
        Ok(match opcode {
            Opcode::Options => Self::Options,
            Opcode::Startup => Self::Startup(reader.list(|reader| Ok((reader.string()?, reader.string()?)))?),
            Opcode::AuthResponse => Self::AuthResponse(reader.bytes()?),
            Opcode::Register => Self::Register(reader.list(|reader| reader.string()?.parse())?),
            Opcode::Query => {
                Self::Query { cql: reader.long_string()?, parameters: Parameters::decode(reader, version)? }
            }
            Opcode::Prepare => {
                let cql = reader.long_string()?;
                let has_keyspace = version >= Version::V5 && reader.u32()? & PREPARE_HAS_KEYSPACE != 0;
                Self::Prepare { cql, keyspace: has_keyspace.then(|| reader.string()).transpose()? }
            }
            Opcode::Execute => Self::Execute {
                id: reader.short_bytes()?,
                result_metadata_id: if version >= Version::V5 { reader.short_bytes()? } else { &[] },
                parameters: Parameters::decode(reader, version)?,
            },
            Opcode::Batch => Self::Batch(Batch {
                kind: reader.u8()?.try_into()?,
                entries: reader.list(BatchEntry::decode)?,
                parameters: Parameters::decode(reader, version)?,
            }),
            _ => return Err(DecodeError::Invalid("a response came where a request was expected")),
        })
    }

    pub fn opcode(&self) -> Opcode {
        match self {
            Self::Options => Opcode::Options,
            Self::Startup(_) => Opcode::Startup,
            Self::AuthResponse(_) => Opcode::AuthResponse,
            Self::Register(_) => Opcode::Register,
            Self::Query { .. } => Opcode::Query,
            Self::Prepare { .. } => Opcode::Prepare,
            Self::Execute { .. } => Opcode::Execute,
            Self::Batch(_) => Opcode::Batch,
        }
    }

    /// Adds this request to a connection's output.
    #[inline]
    pub fn encode(&self, version: Version, stream: StreamId, encoder: &mut Encoder) {
        self.encode_with(version, stream, &Extras::default(), encoder);
    }

    #[inline]
    pub fn encode_with(&self, version: Version, stream: StreamId, extras: &Extras, encoder: &mut Encoder) {
        let has_payload = !extras.custom_payload.is_empty();
        let flags = (u8::from(extras.tracing) * flags::TRACING) | (u8::from(has_payload) * flags::CUSTOM_PAYLOAD);
        let header = Header { version, flags, stream, opcode: self.opcode() };
        match self {
            Self::Query { parameters, .. } | Self::Execute { parameters, .. }
                if let Some(values) = parameters.values.shared =>
            {
                let (mut body, mut values_at) = (Vec::new(), 0);
                extras.encode(&mut body);
                self.encode_around_values(version, &mut body, |body, _| values_at = body.len());
                encoder.encode_around(header, &body[..values_at], values, &body[values_at..]);
            }
            _ => encoder.encode(header, |out| {
                extras.encode(out);
                self.encode_body(version, out);
            }),
        }
    }

    #[inline]
    pub fn encode_body(&self, version: Version, out: &mut Vec<u8>) {
        self.encode_around_values(version, out, Vec::extend_from_slice);
    }

    /// `put_values` is given the bytes of a single statement's values, when their place has come.
    #[inline]
    fn encode_around_values(&self, version: Version, out: &mut Vec<u8>, put_values: impl FnOnce(&mut Vec<u8>, &[u8])) {
        match self {
            Self::Options => {}
            Self::Startup(options) => {
                out.put_u16(options.len() as u16);
                options.iter().flat_map(|(name, value)| [name, value]).for_each(|text| out.put_string(text));
            }
            Self::AuthResponse(token) => out.put_cell(*token),
            Self::Register(events) => out.put_string_list(&events.iter().map(|event| event.name()).collect::<Vec<_>>()),
            Self::Query { cql, parameters } => {
                out.put_long_string(cql);
                parameters.encode(version, out, put_values);
            }
            Self::Prepare { cql, keyspace } => {
                out.put_long_string(cql);
                if version >= Version::V5 {
                    out.put_u32(if keyspace.is_some() { PREPARE_HAS_KEYSPACE } else { 0 });
                    keyspace.iter().for_each(|keyspace| out.put_string(keyspace));
                }
            }
            Self::Execute { id, result_metadata_id, parameters } => {
                out.put_short_bytes(id);
                if version >= Version::V5 {
                    out.put_short_bytes(result_metadata_id);
                }
                parameters.encode(version, out, put_values);
            }
            Self::Batch(batch) => {
                out.put_u8(batch.kind as u8);
                out.put_u16(batch.entries.len() as u16);
                batch.entries.iter().for_each(|entry| entry.encode(out));
                let (values, page_size, paging_state) = (Values::default(), None, None);
                Parameters { values, skip_metadata: false, page_size, paging_state, ..batch.parameters }
                    .encode(version, out, put_values);
            }
        }
    }
}

impl<'a> BatchEntry<'a> {
    fn decode(reader: &mut Reader<'a>) -> Result<Self> {
        let statement = match reader.u8()? {
            0 => BatchStatement::Cql(reader.long_string()?),
            1 => BatchStatement::Prepared(reader.short_bytes()?),
            kind => return Err(DecodeError::Unknown("kind of batch entry", kind.into())),
        };
        Ok(Self { statement, values: Values::decode(reader, false)? })
    }

    fn encode(&self, out: &mut Vec<u8>) {
        match self.statement {
            BatchStatement::Cql(cql) => {
                out.put_u8(0);
                out.put_long_string(cql);
            }
            BatchStatement::Prepared(id) => {
                out.put_u8(1);
                out.put_short_bytes(id);
            }
        }
        self.values.encode(out, Vec::extend_from_slice);
    }
}

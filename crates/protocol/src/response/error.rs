//! The body of ERROR (section 8 of the v5 specification).

use std::net::IpAddr;

use bytes::BufMut;

use crate::wire::{Reader, Result, Writer, named_enum};
use crate::{Consistency, Version};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ServerError {
    pub message: String,
    /// Boxed so that results that can hold an error stay small.
    pub kind: Box<ErrorKind>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Server,
    Protocol,
    BadCredentials,
    Unavailable {
        consistency: Consistency,
        required: i32,
        alive: i32,
    },
    Overloaded,
    IsBootstrapping,
    Truncate,
    WriteTimeout {
        replicas: Acknowledgements,
        write_type: WriteType,
        /// From v5, for [`WriteType::Cas`].
        contentions: u16,
    },
    ReadTimeout {
        replicas: Acknowledgements,
        data_present: bool,
    },
    ReadFailure {
        replicas: Acknowledgements,
        failures: Failures,
        data_present: bool,
    },
    FunctionFailure {
        keyspace: String,
        function: String,
        argument_types: Vec<String>,
    },
    WriteFailure {
        replicas: Acknowledgements,
        failures: Failures,
        write_type: WriteType,
    },
    CdcWriteFailure,
    CasWriteUnknown {
        replicas: Acknowledgements,
    },
    Syntax,
    Unauthorized,
    Invalid,
    Config,
    /// The table is empty when a keyspace exists.
    AlreadyExists {
        keyspace: String,
        table: String,
    },
    Unprepared {
        id: Vec<u8>,
    },
    /// A code that the specification does not list.
    Other(i32),
}

/// How far a coordinator got towards a consistency level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Acknowledgements {
    pub consistency: Consistency,
    pub received: i32,
    pub required: i32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failures {
    pub count: i32,
    /// From v5: each failed replica and its reason's code.
    pub reasons: Vec<(IpAddr, u16)>,
}

named_enum! {
    WriteType, "write type" {
        Simple = "SIMPLE", Batch = "BATCH", UnloggedBatch = "UNLOGGED_BATCH", Counter = "COUNTER",
        BatchLog = "BATCH_LOG", Cas = "CAS", View = "VIEW", Cdc = "CDC",
    }
}

impl ServerError {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { message: message.into(), kind: kind.into() }
    }

    pub(super) fn decode(reader: &mut Reader<'_>, version: Version) -> Result<Self> {
        let code = reader.i32()?;
        // Cassandra lets the length of a very long text wrap around, which can cut a character in two.
        let message = String::from_utf8_lossy(reader.short_bytes()?);
        Ok(Self::new(ErrorKind::decode(code, reader, version)?, message))
    }

    pub(super) fn encode(&self, version: Version, out: &mut Vec<u8>) {
        let stand_in = self.kind.stand_in(version);
        let kind = stand_in.as_ref().unwrap_or(&self.kind);
        out.put_i32(kind.code());
        out.put_string(&self.message);
        kind.encode_details(version, out);
    }
}

impl ErrorKind {
    pub fn code(&self) -> i32 {
        match self {
            Self::Server => 0x0000,
            Self::Protocol => 0x000a,
            Self::BadCredentials => 0x0100,
            Self::Unavailable { .. } => 0x1000,
            Self::Overloaded => 0x1001,
            Self::IsBootstrapping => 0x1002,
            Self::Truncate => 0x1003,
            Self::WriteTimeout { .. } => 0x1100,
            Self::ReadTimeout { .. } => 0x1200,
            Self::ReadFailure { .. } => 0x1300,
            Self::FunctionFailure { .. } => 0x1400,
            Self::WriteFailure { .. } => 0x1500,
            Self::CdcWriteFailure => 0x1600,
            Self::CasWriteUnknown { .. } => 0x1700,
            Self::Syntax => 0x2000,
            Self::Unauthorized => 0x2100,
            Self::Invalid => 0x2200,
            Self::Config => 0x2300,
            Self::AlreadyExists { .. } => 0x2400,
            Self::Unprepared { .. } => 0x2500,
            Self::Other(code) => *code,
        }
    }

    /// What Cassandra sends instead to a version that predates this error.
    fn stand_in(&self, version: Version) -> Option<Self> {
        let timeout = |replicas, write_type| Self::WriteTimeout { replicas, write_type, contentions: 0 };
        Some(match (self, version) {
            (&Self::CasWriteUnknown { replicas }, Version::V3 | Version::V4) => timeout(replicas, WriteType::Cas),
            (&Self::WriteFailure { replicas, write_type, .. }, Version::V3) => timeout(replicas, write_type),
            (&Self::ReadFailure { replicas, data_present, .. }, Version::V3) => {
                Self::ReadTimeout { replicas, data_present }
            }
            (Self::FunctionFailure { .. } | Self::CdcWriteFailure, Version::V3) => Self::Invalid,
            _ => return None,
        })
    }

    fn decode(code: i32, reader: &mut Reader<'_>, version: Version) -> Result<Self> {
        Ok(match code {
            0x0000 => Self::Server,
            0x000a => Self::Protocol,
            0x0100 => Self::BadCredentials,
            0x1000 => Self::Unavailable {
                consistency: Consistency::decode(reader)?,
                required: reader.i32()?,
                alive: reader.i32()?,
            },
            0x1001 => Self::Overloaded,
            0x1002 => Self::IsBootstrapping,
            0x1003 => Self::Truncate,
            0x1100 => {
                let replicas = Acknowledgements::decode(reader)?;
                let write_type = reader.string()?.parse()?;
                // Cassandra leaves the number out of some timeouts that the specification gives one.
                let contentions = if has_contentions(write_type, version) { reader.u16().unwrap_or(0) } else { 0 };
                Self::WriteTimeout { replicas, write_type, contentions }
            }
            0x1200 => {
                Self::ReadTimeout { replicas: Acknowledgements::decode(reader)?, data_present: reader.u8()? != 0 }
            }
            0x1300 => Self::ReadFailure {
                replicas: Acknowledgements::decode(reader)?,
                failures: Failures::decode(reader, version)?,
                data_present: reader.u8()? != 0,
            },
            0x1400 => Self::FunctionFailure {
                keyspace: reader.string()?.to_owned(),
                function: reader.string()?.to_owned(),
                argument_types: reader.string_list()?,
            },
            0x1500 => Self::WriteFailure {
                replicas: Acknowledgements::decode(reader)?,
                failures: Failures::decode(reader, version)?,
                write_type: reader.string()?.parse()?,
            },
            0x1600 => Self::CdcWriteFailure,
            0x1700 => Self::CasWriteUnknown { replicas: Acknowledgements::decode(reader)? },
            0x2000 => Self::Syntax,
            0x2100 => Self::Unauthorized,
            0x2200 => Self::Invalid,
            0x2300 => Self::Config,
            0x2400 => Self::AlreadyExists { keyspace: reader.string()?.to_owned(), table: reader.string()?.to_owned() },
            0x2500 => Self::Unprepared { id: reader.short_bytes()?.to_vec() },
            code => Self::Other(code),
        })
    }

    fn encode_details(&self, version: Version, out: &mut Vec<u8>) {
        match self {
            Self::Unavailable { consistency, required, alive } => {
                out.put_u16(*consistency as u16);
                out.put_i32(*required);
                out.put_i32(*alive);
            }
            Self::WriteTimeout { replicas, write_type, contentions } => {
                replicas.encode(out);
                out.put_string(write_type.name());
                if has_contentions(*write_type, version) {
                    out.put_u16(*contentions);
                }
            }
            Self::ReadTimeout { replicas, data_present } => {
                replicas.encode(out);
                out.put_u8((*data_present).into());
            }
            Self::ReadFailure { replicas, failures, data_present } => {
                replicas.encode(out);
                failures.encode(version, out);
                out.put_u8((*data_present).into());
            }
            Self::FunctionFailure { keyspace, function, argument_types } => {
                out.put_string(keyspace);
                out.put_string(function);
                out.put_string_list(argument_types);
            }
            Self::WriteFailure { replicas, failures, write_type } => {
                replicas.encode(out);
                failures.encode(version, out);
                out.put_string(write_type.name());
            }
            Self::CasWriteUnknown { replicas } => replicas.encode(out),
            Self::AlreadyExists { keyspace, table } => {
                out.put_string(keyspace);
                out.put_string(table);
            }
            Self::Unprepared { id } => out.put_short_bytes(id),
            _ => {}
        }
    }
}

fn has_contentions(write_type: WriteType, version: Version) -> bool {
    write_type == WriteType::Cas && version >= Version::V5
}

impl Acknowledgements {
    fn decode(reader: &mut Reader<'_>) -> Result<Self> {
        Ok(Self { consistency: Consistency::decode(reader)?, received: reader.i32()?, required: reader.i32()? })
    }

    fn encode(&self, out: &mut Vec<u8>) {
        out.put_u16(self.consistency as u16);
        out.put_i32(self.received);
        out.put_i32(self.required);
    }
}

impl Failures {
    fn decode(reader: &mut Reader<'_>, version: Version) -> Result<Self> {
        let count = reader.i32()?;
        let listed = if version >= Version::V5 { count } else { 0 };
        let reasons = (0..listed).map(|_| Ok((reader.inet_address()?, reader.u16()?))).collect::<Result<_>>()?;
        Ok(Self { count, reasons })
    }

    fn encode(&self, version: Version, out: &mut Vec<u8>) {
        if version < Version::V5 {
            return out.put_i32(self.count);
        }
        out.put_i32(self.reasons.len() as i32);
        for (address, reason) in &self.reasons {
            out.put_inet_address(*address);
            out.put_u16(*reason);
        }
    }
}

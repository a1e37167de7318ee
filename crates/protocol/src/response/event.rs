//! What a server pushes to the connections that registered for it (section 4.2.6).

use std::net::SocketAddr;

use crate::wire::{DecodeError, Reader, Result, Writer, named_enum};

named_enum! {
    EventType, "event type" { Topology = "TOPOLOGY_CHANGE", Status = "STATUS_CHANGE", Schema = "SCHEMA_CHANGE" }
}

named_enum! {
    TopologyChange, "topology change" { New = "NEW_NODE", Removed = "REMOVED_NODE", Moved = "MOVED_NODE" }
}

named_enum! {
    StatusChange, "status change" { Up = "UP", Down = "DOWN" }
}

named_enum! {
    Change, "schema change" { Created = "CREATED", Updated = "UPDATED", Dropped = "DROPPED" }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Topology(TopologyChange, SocketAddr),
    Status(StatusChange, SocketAddr),
    Schema(SchemaChange),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaChange {
    pub change: Change,
    pub keyspace: String,
    pub target: SchemaTarget,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SchemaTarget {
    Keyspace,
    Table(String),
    Type(String),
    /// The name and the argument types.
    Function(String, Vec<String>),
    Aggregate(String, Vec<String>),
}

impl Event {
    pub fn event_type(&self) -> EventType {
        match self {
            Self::Topology(..) => EventType::Topology,
            Self::Status(..) => EventType::Status,
            Self::Schema(_) => EventType::Schema,
        }
    }

    pub(super) fn decode(reader: &mut Reader<'_>) -> Result<Self> {
        Ok(match reader.string()?.parse()? {
            EventType::Topology => Self::Topology(reader.string()?.parse()?, reader.inet()?),
            EventType::Status => Self::Status(reader.string()?.parse()?, reader.inet()?),
            EventType::Schema => Self::Schema(SchemaChange::decode(reader)?),
        })
    }

    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        out.put_string(self.event_type().name());
        let (change, address) = match self {
            Self::Topology(change, address) => (change.name(), address),
            Self::Status(change, address) => (change.name(), address),
            Self::Schema(change) => return change.encode(out),
        };
        out.put_string(change);
        out.put_inet(*address);
    }
}

impl SchemaChange {
    pub(super) fn decode(reader: &mut Reader<'_>) -> Result<Self> {
        let change = reader.string()?.parse()?;
        let target = reader.string()?;
        let keyspace = reader.string()?.to_owned();
        let target = match target {
            "KEYSPACE" => SchemaTarget::Keyspace,
            "TABLE" => SchemaTarget::Table(reader.string()?.to_owned()),
            "TYPE" => SchemaTarget::Type(reader.string()?.to_owned()),
            "FUNCTION" => SchemaTarget::Function(reader.string()?.to_owned(), reader.string_list()?),
            "AGGREGATE" => SchemaTarget::Aggregate(reader.string()?.to_owned(), reader.string_list()?),
            _ => return Err(DecodeError::Invalid("unknown target of a schema change")),
        };
        Ok(Self { change, keyspace, target })
    }

    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        let (target, name, arguments) = match &self.target {
            SchemaTarget::Keyspace => ("KEYSPACE", None, None),
            SchemaTarget::Table(name) => ("TABLE", Some(name), None),
            SchemaTarget::Type(name) => ("TYPE", Some(name), None),
            SchemaTarget::Function(name, arguments) => ("FUNCTION", Some(name), Some(arguments)),
            SchemaTarget::Aggregate(name, arguments) => ("AGGREGATE", Some(name), Some(arguments)),
        };
        out.put_string(self.change.name());
        out.put_string(target);
        out.put_string(&self.keyspace);
        name.iter().for_each(|name| out.put_string(name));
        arguments.iter().for_each(|arguments| out.put_string_list(arguments));
    }
}

//! Strategies for types, values and responses.

use std::net::{IpAddr, SocketAddr};

use bytes::{BufMut, Bytes};
use cassandra_protocol::response::*;
use cassandra_protocol::types::UserType;
use cassandra_protocol::value::{self, Duration};
use cassandra_protocol::wire::Writer;
use cassandra_protocol::{Consistency, CqlType, Version};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::{VERSIONS, written};

pub(crate) fn version() -> impl Strategy<Value = Version> {
    select(&VERSIONS)
}

pub(crate) fn bytes() -> impl Strategy<Value = Vec<u8>> {
    vec(any::<u8>(), 0..12)
}

pub(crate) fn text() -> impl Strategy<Value = String> {
    vec(any::<char>(), 0..6).prop_map(String::from_iter)
}

pub(crate) fn consistency() -> impl Strategy<Value = Consistency> {
    (0..=10_u16).prop_map(|code| code.try_into().unwrap())
}

/// Overwrites a few bytes, mostly with those that make lengths extreme, and may cut off the end.
#[derive(Debug)]
pub(crate) struct Damage(Vec<(Index, u8)>, Option<Index>);

pub(crate) fn damage() -> impl Strategy<Value = Damage> {
    let byte = prop_oneof![select(&[0, 1, 0x7f, 0x80, 0xff]), any::<u8>()];
    (vec((any::<Index>(), byte), 0..4), option::weighted(0.3, any::<Index>())).prop_map(|(at, end)| Damage(at, end))
}

impl Damage {
    pub(crate) fn apply(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        if let length @ 1.. = bytes.len() {
            self.0.iter().for_each(|(at, byte)| bytes[at.index(length)] = *byte);
            bytes.truncate(self.1.map_or(length, |end| end.index(length)));
        }
        bytes
    }
}

pub(crate) fn cql_type() -> impl Strategy<Value = CqlType> {
    select(CqlType::scalars().cloned().collect::<Vec<_>>()).prop_recursive(3, 12, 3, |inner| {
        let user = |(name, fields)| CqlType::User(UserType { keyspace: "ks".into(), name, fields }.into());
        prop_oneof![
            inner.clone().prop_map(CqlType::list),
            inner.clone().prop_map(CqlType::set),
            (inner.clone(), inner.clone()).prop_map(|(key, value)| CqlType::map(key, value)),
            vec(inner.clone(), 1..4).prop_map(|items| CqlType::Tuple(items.into())),
            (text(), vec((text(), inner.clone()), 1..4)).prop_map(user),
            (inner, 1..4_usize).prop_map(|(element, dimension)| CqlType::Vector(element.into(), dimension)),
        ]
    })
}

/// A valid encoding. Bytes come from a small set, so that two values often share a beginning.
pub(crate) fn value_of(ty: &CqlType) -> BoxedStrategy<Vec<u8>> {
    use CqlType as T;
    let sized = |sizes| vec(select(&[0, 1, 0x7f, 0x80, 0xff]), sizes).boxed();
    let collection = |types: &[&CqlType]| {
        let entries = vec(types.iter().map(|ty| value_of(ty)).collect::<Vec<_>>(), 0..3);
        let write = |entries: Vec<Vec<Vec<u8>>>| {
            written(|out| {
                out.put_i32(entries.len() as i32);
                entries.iter().flatten().for_each(|element| out.put_cell(Some(element)));
            })
        };
        entries.prop_map(write).boxed()
    };
    let fields = |types: Vec<&CqlType>| {
        let cells: Vec<_> = types.into_iter().map(|ty| option::of(value_of(ty))).collect();
        cells.prop_map(|cells| written(|out| cells.iter().for_each(|cell| out.put_cell(cell.as_deref())))).boxed()
    };
    match ty {
        T::Boolean | T::Tinyint => sized(1..=1),
        T::Smallint => sized(2..=2),
        T::Date | T::Float | T::Inet | T::Int => sized(4..=4),
        T::Bigint | T::Counter | T::Double | T::Time | T::Timestamp => sized(8..=8),
        T::Uuid => sized(16..=16),
        T::Timeuuid => sized(16..=16).prop_map(|uuid| [&uuid[..6], &[0x10], &uuid[7..]].concat()).boxed(),
        T::Blob | T::Varint | T::Custom(_) => sized(0..=3),
        T::Decimal => sized(5..=7),
        T::Ascii => vec(0..0x80_u8, 0..3).boxed(),
        T::Text => text().prop_map(String::into_bytes).boxed(),
        T::Duration => (0..i32::MAX, 0..i32::MAX, 0..i64::MAX)
            .prop_map(|(months, days, nanos)| written(|out| Duration { months, days, nanos }.encode(out)))
            .boxed(),
        T::List(element) | T::Set(element) => collection(&[element]),
        T::Map(key, value) => collection(&[key, value]),
        T::Tuple(items) => fields(items.iter().collect()),
        T::User(user) => fields(user.fields.iter().map(|(_, ty)| ty).collect()),
        T::Vector(element, dimension) => {
            let element = element.clone();
            let items = vec(value_of(&element), *dimension);
            let write = move |items: Vec<Vec<u8>>| {
                written(|out| {
                    items.iter().for_each(|item| value::put_vector_element(out, &element, |out| out.extend(item)))
                })
            };
            items.prop_map(write).boxed()
        }
    }
}

/// Only what `version` can say.
pub(crate) fn response(version: Version) -> impl Strategy<Value = Response> {
    prop_oneof![
        1 => Just(Response::Ready),
        1 => text().prop_map(Response::Authenticate),
        1 => vec((text(), vec(text(), 0..3)), 0..3).prop_map(Response::Supported),
        1 => option::of(bytes()).prop_map(Response::AuthChallenge),
        1 => option::of(bytes()).prop_map(Response::AuthSuccess),
        3 => event().prop_map(|event| Response::Event(event.into())),
        9 => (error_kind(version), text()).prop_map(|(kind, text)| Response::Error(ServerError::new(kind, text))),
        9 => result(version).prop_map(Response::Result),
    ]
}

fn event() -> impl Strategy<Value = Event> {
    use TopologyChange::{Moved, New, Removed};
    let address = || any::<(IpAddr, u16)>().prop_map(SocketAddr::from);
    prop_oneof![
        (select(&[New, Removed, Moved]), address()).prop_map(|(change, at)| Event::Topology(change, at)),
        (select(&[StatusChange::Up, StatusChange::Down]), address()).prop_map(|(change, at)| Event::Status(change, at)),
        schema_change().prop_map(Event::Schema),
    ]
}

fn schema_change() -> impl Strategy<Value = SchemaChange> {
    use SchemaTarget::*;
    let target = (text(), vec(text(), 0..3)).prop_flat_map(|(name, types)| {
        let function = Function(name.clone(), types.clone());
        select(vec![Keyspace, Table(name.clone()), Type(name.clone()), function, Aggregate(name, types)])
    });
    (select(&[Change::Created, Change::Updated, Change::Dropped]), text(), target)
        .prop_map(|(change, keyspace, target)| SchemaChange { change, keyspace, target })
}

fn error_kind(version: Version) -> impl Strategy<Value = ErrorKind> {
    use ErrorKind::*;
    use WriteType::*;
    let write_type = select(&[Simple, Batch, UnloggedBatch, Counter, BatchLog, Cas, View, Cdc]);
    let numbers = any::<(i32, i32, u16, bool)>();
    let parts = (consistency(), numbers, write_type, vec(any::<(IpAddr, u16)>(), 0..3), text(), text(), bytes());
    parts.prop_flat_map(move |(consistency, numbers, write_type, reasons, keyspace, name, id)| {
        let (received, required, contentions, data_present) = numbers;
        let is_v5 = version == Version::V5;
        let replicas = Acknowledgements { consistency, received, required };
        let failures = Failures { count: reasons.len() as i32, reasons: if is_v5 { reasons } else { Vec::new() } };
        let contentions = if is_v5 && write_type == Cas { contentions } else { 0 };
        let mut kinds = vec![Server, Protocol, BadCredentials, Overloaded, IsBootstrapping, Truncate, Syntax];
        kinds.extend([Unauthorized, Invalid, Config, Other(0x4242), Unprepared { id }]);
        kinds.extend([
            Unavailable { consistency, required, alive: received },
            WriteTimeout { replicas, write_type, contentions },
            ReadTimeout { replicas, data_present },
            AlreadyExists { keyspace: keyspace.clone(), table: name.clone() },
        ]);
        if version >= Version::V4 {
            kinds.extend([
                ReadFailure { replicas, failures: failures.clone(), data_present },
                WriteFailure { replicas, failures, write_type },
                FunctionFailure { argument_types: vec![name.clone()], keyspace, function: name },
                CdcWriteFailure,
            ]);
        }
        kinds.extend(is_v5.then_some(CasWriteUnknown { replicas }));
        select(kinds)
    })
}

fn columns() -> impl Strategy<Value = Columns> {
    let column = (select(&["t", "t", "other"]), text(), cql_type());
    let build = |(table, name, ty): (&str, String, _)| Column {
        keyspace: "ks".into(),
        table: table.into(),
        name: name.into(),
        ty,
    };
    vec(column.prop_map(build), 0..4).prop_map(Columns::from)
}

fn metadata(version: Version) -> impl Strategy<Value = ResultMetadata> {
    let parts = (columns(), any::<bool>(), option::of(bytes()), option::of(bytes()));
    parts.prop_map(move |(columns, is_skipped, state, id)| ResultMetadata {
        column_count: columns.len(),
        columns: (!is_skipped).then_some(columns),
        paging_state: state.map(Bytes::from),
        new_metadata_id: id.filter(|_| version == Version::V5 && !is_skipped).map(Bytes::from),
    })
}

fn result(version: Version) -> impl Strategy<Value = QueryResult> {
    let rows = (metadata(version), vec(option::of(bytes()), 0..12)).prop_map(|(metadata, cells)| {
        let mut page = RowsBuilder::default();
        if metadata.column_count > 0 {
            cells.chunks_exact(metadata.column_count).for_each(|row| page.push_row(row.iter().cloned()));
        }
        page.finish(metadata)
    });
    let prepared = (bytes(), bytes(), columns(), metadata(version)).prop_map(move |(id, other_id, markers, result)| {
        let key_length = if version >= Version::V4 { markers.len() as u16 } else { 0 };
        let result_metadata_id = if version == Version::V5 { other_id.into() } else { Bytes::new() };
        Prepared { id: id.into(), result_metadata_id, partition_key: (0..key_length).rev().collect(), markers, result }
    });
    prop_oneof![
        1 => Just(QueryResult::Void),
        1 => text().prop_map(QueryResult::SetKeyspace),
        1 => schema_change().prop_map(|change| QueryResult::SchemaChange(change.into())),
        4 => rows.prop_map(QueryResult::from),
        3 => prepared.prop_map(|prepared| QueryResult::Prepared(prepared.into())),
    ]
}

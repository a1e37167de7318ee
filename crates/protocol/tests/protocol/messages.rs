use std::sync::Arc;

use cassandra_protocol::frame::{Envelope, Opcode, flags};
use cassandra_protocol::request::{Batch, BatchEntry, BatchStatement, Extras, Parameters, Request, ValueList};
use cassandra_protocol::response::*;
use cassandra_protocol::wire::Value;
use cassandra_protocol::{Consistency, CqlType, Version};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;

use crate::arbitrary::{self, bytes, consistency, damage, text, version};
use crate::{envelope, response, seeded, started, unframe, written};

type Numbers = (bool, Option<i32>, Option<i64>, Option<i32>, u8);

/// What a request of each kind can borrow from.
#[derive(Debug)]
struct Parts {
    version: Version,
    texts: (String, Option<String>),
    ids: (Vec<u8>, Option<Vec<u8>>),
    /// Without names, and with.
    values: [ValueList; 2],
    levels: (Consistency, Option<Consistency>),
    numbers: Numbers,
}

fn parts() -> impl Strategy<Value = Parts> {
    let values = vec((text(), option::of(option::of(bytes()))), 0..4).prop_map(|entries| {
        let mut lists = <[ValueList; 2]>::default();
        for (name, value) in &entries {
            lists[1].name_next(name);
            lists
                .iter_mut()
                .for_each(|list| list.push(value.as_ref().map_or(Value::Unset, |set| set.as_deref().into())));
        }
        lists
    });
    let (texts, ids) = ((text(), option::of(text())), (bytes(), option::of(bytes())));
    (version(), texts, ids, values, (consistency(), option::of(consistency())), any::<Numbers>()).prop_map(
        |(version, texts, ids, values, levels, numbers)| Parts { version, texts, ids, values, levels, numbers },
    )
}

impl Parts {
    fn requests(&self) -> Vec<Request<'_>> {
        let is_v5 = self.version == Version::V5;
        let (cql, keyspace, id) = (&*self.texts.0, self.texts.1.as_deref().filter(|_| is_v5), &*self.ids.0);
        let (skip_metadata, page_size, timestamp, now, kind) = self.numbers;
        let of_batch = Parameters {
            consistency: self.levels.0,
            serial_consistency: self.levels.1,
            timestamp,
            keyspace,
            now_in_seconds: now.filter(|_| is_v5),
            ..Parameters::default()
        };
        let [values, named] = [0, 1].map(|index| self.values[index].values());
        let parameters =
            Parameters { values, skip_metadata, page_size, paging_state: self.ids.1.as_deref(), ..of_batch };
        let entries = [BatchStatement::Cql(cql), BatchStatement::Prepared(id)];
        let entries = entries.map(|statement| BatchEntry { statement, values }).into();
        vec![
            Request::Options,
            Request::Startup(vec![("CQL_VERSION", "3.0.0"), (cql, cql)]),
            Request::AuthResponse(self.ids.1.as_deref()),
            Request::Register(vec![EventType::Schema, EventType::Status, EventType::Topology]),
            Request::Query { cql, parameters: Parameters { values: named, ..parameters } },
            Request::Prepare { cql, keyspace },
            Request::Execute { id, result_metadata_id: if is_v5 { b"result" } else { b"" }, parameters },
            Request::Batch(Batch { kind: (kind % 3).try_into().unwrap(), entries, parameters: of_batch }),
        ]
    }
}

fn versioned_response() -> impl Strategy<Value = (Version, Response)> {
    let of = |version| (Just(version), arbitrary::response(version));
    prop_oneof![of(Version::V3), of(Version::V4), of(Version::V5)]
}

/// Decodes both ways, and reads whatever the result leaves for later.
fn read_fully(envelope: &Envelope) {
    if let Ok(Request::Query { parameters, .. } | Request::Execute { parameters, .. }) = Request::decode(envelope) {
        assert_eq!(parameters.values.iter().count(), parameters.values.len());
    }
    if let Ok(Response::Result(QueryResult::Rows(rows))) = response(envelope) {
        assert_eq!(rows.iter().flatten().count(), rows.len() * rows.metadata.column_count);
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn requests_round_trip(parts in parts(), stream in 0..=i16::MAX, payload in vec((text(), option::of(bytes())), 0..2)) {
        let custom_payload = if parts.version == Version::V3 { Vec::new() } else { payload };
        let extras = Extras { tracing: stream % 2 == 0, custom_payload };
        for request in parts.requests() {
            let (mut encoder, mut decoder) = started(parts.version, None);
            request.encode_with(parts.version, stream, &extras, &mut encoder);
            let envelope = unframe(&mut decoder, encoder.output());
            prop_assert_eq!((envelope.header.stream, envelope.header.flags & flags::TRACING != 0), (stream, extras.tracing));
            prop_assert_eq!(Request::decode(&envelope), Ok(request));
        }
    }

    #[test]
    fn responses_round_trip((version, sent) in versioned_response(), stream: i16, warnings in vec(text(), 0..3)) {
        let (mut encoder, mut decoder) = started(version, None);
        sent.encode(version, stream, &warnings, &mut encoder);
        let envelope = unframe(&mut decoder, encoder.output());
        let cache = &mut ColumnCache::default();
        // The second time, the columns come from the cache.
        for _ in 0..2 {
            let (received, extras) = Response::decode(&envelope, cache).unwrap();
            prop_assert_eq!((envelope.header.stream, &received), (stream, &sent));
            let expected = if version == Version::V3 { &[][..] } else { &warnings };
            prop_assert_eq!(extras.unwrap_or_default().warnings, expected);
        }
    }

    #[test]
    fn what_follows_a_response_is_ignored((version, sent) in versioned_response(), more in bytes()) {
        let body = [written(|out| sent.encode_body(version, out)), more].concat();
        prop_assert_eq!(response(&envelope(version, sent.opcode(), body)), Ok(sent));
    }

    #[test]
    fn damaged_requests_never_panic(parts in parts(), damage in damage()) {
        for request in parts.requests() {
            let body = written(|out| request.encode_body(parts.version, out));
            read_fully(&envelope(parts.version, request.opcode(), damage.apply(body)));
        }
    }

    #[test]
    fn damaged_responses_never_panic((version, sent) in versioned_response(), damages in vec(damage(), 8)) {
        let body = written(|out| sent.encode_body(version, out));
        damages.iter().for_each(|damage| read_fully(&envelope(version, sent.opcode(), damage.apply(body.clone()))));
    }

    #[test]
    fn arbitrary_bodies_never_panic(version in version(), flags: u8, body in vec(prop_oneof![0..6_u8, any::<u8>()], 0..64)) {
        for opcode in (0..=0x10).filter_map(|code| Opcode::try_from(code).ok()) {
            let mut envelope = envelope(version, opcode, body.clone());
            envelope.header.flags = flags;
            read_fully(&envelope);
        }
    }
}

#[test]
fn a_version_that_predates_an_error_is_sent_its_stand_in() {
    let replicas = Acknowledgements { consistency: Consistency::Serial, received: 1, required: 2 };
    let timeout = |write_type| ErrorKind::WriteTimeout { replicas, write_type, contentions: 0 };
    let failures = || Failures { count: 1, reasons: Vec::new() };
    let (data_present, write_type) = (true, WriteType::Batch);
    for (version, kind, expected) in [
        (Version::V4, ErrorKind::CasWriteUnknown { replicas }, timeout(WriteType::Cas)),
        (Version::V3, ErrorKind::WriteFailure { replicas, failures: failures(), write_type }, timeout(write_type)),
        (
            Version::V3,
            ErrorKind::ReadFailure { replicas, failures: failures(), data_present },
            ErrorKind::ReadTimeout { replicas, data_present },
        ),
        (Version::V3, ErrorKind::CdcWriteFailure, ErrorKind::Invalid),
    ] {
        let [sent, expected] = [kind, expected].map(|kind| Response::Error(ServerError::new(kind, "why")));
        let body = written(|out| sent.encode_body(version, out));
        assert_eq!(response(&envelope(version, Opcode::Error, body)), Ok(expected));
    }
}

/// A healthy server cannot be made to send these, so they are written out from the specifications.
#[test]
fn the_details_of_failures_are_read_in_the_specified_order() {
    let kind = |version, code: &str, details: &str| {
        let body = crate::unhex(&format!("0000{code}0000 0004 00000001 00000002 {details}").replace(' ', ""));
        let Ok(Response::Error(error)) = response(&envelope(version, Opcode::Error, body)) else { panic!("{code}") };
        *error.kind
    };
    let replicas = Acknowledgements { consistency: Consistency::Quorum, received: 1, required: 2 };
    let cas = |contentions| ErrorKind::WriteTimeout { replicas, write_type: WriteType::Cas, contentions };
    assert_eq!(kind(Version::V5, "1100", "0003434153 0007"), cas(7));
    assert_eq!(kind(Version::V5, "1100", "0003434153"), cas(0));
    assert_eq!(kind(Version::V3, "1200", "01"), ErrorKind::ReadTimeout { replicas, data_present: true });
    let failures = Failures { count: 3, reasons: Vec::new() };
    assert_eq!(
        kind(Version::V4, "1300", "00000003 00"),
        ErrorKind::ReadFailure { replicas, failures, data_present: false }
    );
    let failures = Failures { count: 1, reasons: vec![([10, 0, 0, 1].into(), 2)] };
    let expected = ErrorKind::WriteFailure { replicas, failures, write_type: WriteType::View };
    assert_eq!(kind(Version::V5, "1500", "00000001 040a000001 0002 000456494557"), expected);
}

#[test]
fn an_error_text_that_is_cut_inside_a_character_is_still_read() {
    let body = [&[0, 0, 0x22, 0, 0, 2][..], "aé and the rest".as_bytes()].concat();
    let expected = Response::Error(ServerError::new(ErrorKind::Invalid, "a\u{fffd}"));
    assert_eq!(response(&envelope(Version::V4, Opcode::Error, body)), Ok(expected));
}

#[test]
fn a_batch_never_carries_paging() {
    let body = |parameters| {
        let batch = Batch { kind: 0.try_into().unwrap(), entries: Vec::new(), parameters };
        written(|out| Request::Batch(batch).encode_body(Version::V4, out))
    };
    let paged =
        Parameters { page_size: Some(5), paging_state: Some(b"x"), skip_metadata: true, ..Parameters::default() };
    assert_eq!(body(paged), [0, 0, 0, 0, 1, 0]);
}

#[test]
fn version_3_has_no_custom_payload() {
    let mut request = envelope(Version::V3, Opcode::Options, vec![0, 0]);
    request.header.flags = flags::CUSTOM_PAYLOAD;
    assert!(Request::decode(&request).is_err());
}

#[test]
fn equal_columns_are_shared_and_others_are_not() {
    let mut cache = ColumnCache::default();
    let mut read = |ty: CqlType| {
        let column = Column { keyspace: "ks".into(), table: "t".into(), name: "v".into(), ty };
        let sent =
            Response::Result(QueryResult::from(RowsBuilder::default().finish(ResultMetadata::new([column].into()))));
        let body = written(|out| sent.encode_body(Version::V4, out));
        match Response::decode(&envelope(Version::V4, Opcode::Result, body), &mut cache) {
            Ok((Response::Result(QueryResult::Rows(rows)), _)) => rows.metadata.columns.unwrap(),
            other => panic!("{other:?}"),
        }
    };
    let [first, other, again] = [CqlType::Bigint, CqlType::Double, CqlType::Bigint].map(&mut read);
    assert!(Arc::ptr_eq(&first, &again));
    assert_eq!(other[0].ty, CqlType::Double);
}

#[test]
fn bound_values_stay_out_of_debug_output() {
    let values: ValueList = [Value::Set(b"secret")].into_iter().collect();
    assert_eq!(format!("{values:?}"), "Values(1)");
}

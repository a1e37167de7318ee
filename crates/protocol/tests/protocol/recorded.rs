//! Messages as they crossed the socket of a real server.

use cassandra_protocol::frame::{Compression, EVENT_STREAM, Envelope};
use cassandra_protocol::request::*;
use cassandra_protocol::response::{self, *};
use cassandra_protocol::value::{Duration, VectorElements, validate};
use cassandra_protocol::wire::Value;
use cassandra_protocol::{Consistency, CqlType, Version};

use crate::{VERSIONS, records, response, started, unframe, unhex};

const STREAM: i16 = 7;

fn bytes(version: Version, name: &str) -> Vec<u8> {
    let name = format!("v{}.{name}", version as u8);
    unhex(records(include_str!("data/messages.txt")).iter().find(|(known, _)| *known == name).unwrap().1[0])
}

fn envelope(version: Version, name: &str) -> Envelope {
    unframe(&mut started(version, None).1, &bytes(version, name))
}

/// Also asserts that we would have sent the same bytes.
fn answer(version: Version, name: &str) -> Response {
    let envelope = envelope(version, name);
    let (answer, mut encoder) = (response(&envelope).unwrap(), started(version, None).0);
    answer.encode(version, envelope.header.stream, &[], &mut encoder);
    assert_eq!(hex::encode(encoder.output()), hex::encode(bytes(version, name)), "{version:?} {name}");
    answer
}

fn prepared(version: Version) -> Prepared {
    let Response::Result(QueryResult::Prepared(prepared)) = answer(version, "prepared") else { panic!() };
    *prepared
}

#[test]
fn requests_are_the_bytes_that_cassandra_accepted() {
    for version in VERSIONS {
        let Prepared { id, result_metadata_id, .. } = &prepared(version);
        let key: ValueList = [Value::Set(&[0, 0, 0, 1]), Value::Set("é".as_bytes())].into_iter().collect();
        let parameters = Parameters {
            consistency: Consistency::LocalQuorum,
            values: key.values(),
            page_size: Some(1),
            serial_consistency: Some(Consistency::LocalSerial),
            timestamp: Some(1_700_000_000_000_000),
            ..Parameters::default()
        };
        let text: ValueList = [Value::Set(b"x")].into_iter().collect();
        let statement = BatchStatement::Cql("DELETE FROM wire.t WHERE p = ? AND q = 2");
        let batch = Batch {
            kind: BatchKind::Unlogged,
            entries: vec![BatchEntry { statement, values: text.values() }],
            parameters: Parameters { timestamp: Some(5), ..Parameters::default() },
        };
        for (name, request) in [
            ("prepare", Request::Prepare { cql: "SELECT * FROM wire.t WHERE q = ? AND p = ?", keyspace: None }),
            ("execute", Request::Execute { id, result_metadata_id, parameters }),
            ("batch", Request::Batch(batch)),
            ("register", Request::Register(vec![EventType::Schema])),
        ] {
            let mut encoder = started(version, None).0;
            request.encode(version, STREAM, &mut encoder);
            assert_eq!(hex::encode(encoder.output()), hex::encode(bytes(version, name)), "{version:?} {name}");
            assert_eq!(Request::decode(&envelope(version, name)), Ok(request));
        }
    }
}

#[test]
fn a_prepared_statement_has_what_its_version_provides() {
    for (version, key, id_length) in [(Version::V3, &[][..], 0), (Version::V4, &[1, 0], 0), (Version::V5, &[1, 0], 16)]
    {
        let prepared = prepared(version);
        let markers: Vec<_> = prepared.markers.iter().map(|marker| (&*marker.name, &marker.ty)).collect();
        assert_eq!(markers, [("q", &CqlType::Int), ("p", &CqlType::Text)]);
        assert_eq!((&prepared.partition_key[..], prepared.result_metadata_id.len()), (key, id_length));
    }
}

#[test]
fn rows_have_the_same_types_and_cells_in_every_version() {
    for version in VERSIONS {
        let Response::Result(QueryResult::Rows(rows)) = answer(version, "rows") else { panic!() };
        let columns = rows.metadata.columns.clone().unwrap();
        let described: Vec<_> = columns.iter().map(|column| format!("{} {}", column.name, column.ty)).collect();
        assert_eq!(
            described.join("; "),
            "p text; q int; c int; d duration; m map<text, tuple<date, varint>>; s smallint; u u; v vector<float, 2>; \
             w vector<smallint, 2>"
        );
        assert!(rows.len() == 1 && rows.metadata.paging_state.is_some());
        let cells: Vec<_> = rows.iter().flatten().flatten().collect();
        columns.iter().zip(&cells).for_each(|(column, cell)| validate(&column.ty, cell).unwrap());
        assert_eq!(Duration::decode(cells[3]), Ok(Duration { months: -1, days: -2, nanos: -3 }));
        let items = |element, cell| VectorElements::new(element, 2, cell).unwrap().flatten().collect::<Vec<_>>();
        assert_eq!(items(&CqlType::Float, cells[7]), [1.5, -2.0].map(f32::to_be_bytes));
        assert_eq!(items(&CqlType::Smallint, cells[8]), [1, 2].map(i16::to_be_bytes));
    }
}

#[test]
fn other_answers_are_understood() {
    for version in VERSIONS {
        let kind = |name| if let Response::Error(error) = answer(version, name) { *error.kind } else { panic!() };
        assert_eq!(
            kind("unavailable"),
            ErrorKind::Unavailable { consistency: Consistency::Three, required: 3, alive: 1 }
        );
        assert_eq!(kind("exists"), ErrorKind::AlreadyExists { keyspace: "wire".into(), table: String::new() });
        assert_eq!(kind("unprepared"), ErrorKind::Unprepared { id: vec![0xab, 0xcd] });
        assert_eq!(answer(version, "void"), Response::Result(QueryResult::Void));
        assert_eq!(answer(version, "use"), Response::Result(QueryResult::SetKeyspace("wire".into())));
        let target = SchemaTarget::Table("x".into());
        let change = SchemaChange { change: Change::Created, keyspace: "wire".into(), target };
        assert_eq!(answer(version, "created"), Response::Result(QueryResult::SchemaChange(change.clone().into())));
        assert_eq!(answer(version, "event"), Response::Event(Event::Schema(change).into()));
        assert_eq!(envelope(version, "event").header.stream, EVENT_STREAM);
        let Response::Supported(options) = answer(version, "supported") else { panic!() };
        assert!(options.iter().any(|(name, values)| name == "COMPRESSION" && values.contains(&"lz4".into())));
    }
}

#[test]
fn tracing_payloads_and_warnings_have_their_places() {
    for version in [Version::V4, Version::V5] {
        let query = Request::Query { cql: "SELECT count(*) FROM wire.t", parameters: Parameters::default() };
        let custom_payload = vec![("k".into(), Some(b"v".into()))];
        let mut encoder = started(version, None).0;
        query.encode_with(
            version,
            STREAM,
            &cassandra_protocol::request::Extras { tracing: true, custom_payload },
            &mut encoder,
        );
        assert_eq!(encoder.output(), bytes(version, "traced_query"));

        let (rows, extras) = Response::decode(&envelope(version, "traced_rows"), &mut ColumnCache::default()).unwrap();
        let response::Extras { tracing_id, warnings, .. } = *extras.unwrap();
        assert!(matches!(rows, Response::Result(QueryResult::Rows(rows)) if rows.len() == 1));
        assert_eq!(validate(&CqlType::Timeuuid, &tracing_id.unwrap()), Ok(()));
        assert!(warnings[0].starts_with("Aggregation query used without partition key"));
    }
}

#[test]
fn compressed_answers_are_read() {
    use Compression::{Lz4, Snappy};
    for (version, compression) in [(Version::V4, Lz4), (Version::V4, Snappy), (Version::V5, Lz4)] {
        let recorded = |name| bytes(version, &format!("{}.{name}", compression.name()));
        let read = |framing, name| response(&unframe(&mut started(framing, Some(compression)).1, &recorded(name)));
        // The answer to STARTUP comes before any segment.
        assert_eq!(read(Version::V4, "ready"), Ok(Response::Ready));
        assert_eq!(read(version, "void"), Ok(Response::Result(QueryResult::Void)));
        let Ok(Response::Result(QueryResult::Rows(rows))) = read(version, "rows") else { panic!() };
        assert_eq!(rows.iter().flatten().collect::<Vec<_>>(), [Some("abc".repeat(200).as_bytes())]);
        assert!(recorded("rows").len() < 200);
    }
}

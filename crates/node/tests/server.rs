//! The native protocol as a client meets it.

use std::io::{Read, Write};
use std::net::Shutdown;

use cassandra_conformance::{Connection, Reply};
use cassandra_node::server::{Options, Server, User};
use cassandra_protocol::Version;
use cassandra_protocol::frame::{Compression, EVENT_STREAM, Opcode, flags};
use cassandra_protocol::request::{Parameters, Request};
use cassandra_protocol::response::{
    Change, ErrorKind, Event, EventType, QueryResult, Response, SchemaChange, SchemaTarget,
};

const VERSIONS: [Version; 3] = [Version::V3, Version::V4, Version::V5];
const PING: &str = "SELECT key FROM system.local";

/// A server with the table `shop.notes`.
fn shop() -> Server {
    let server = Server::start(Options::default()).unwrap();
    let schema = "CREATE KEYSPACE shop WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
                  CREATE TABLE shop.notes (id int PRIMARY KEY, body text);";
    server.node().run_script(schema, None).unwrap();
    server
}

fn open(server: &Server, version: Version) -> Connection {
    Connection::open(server.address(), version).unwrap()
}

fn unstarted(server: &Server, version: Version) -> Connection {
    Connection::over(Connection::socket(server.address()).unwrap(), version)
}

fn query(cql: &str) -> Request<'_> {
    Request::Query { cql, parameters: Parameters::default() }
}

fn envelope(version: u8, flags: u8, opcode: u8, body: &[u8]) -> Vec<u8> {
    [&[version, flags, 0, 7, opcode], &(body.len() as u32).to_be_bytes()[..], body].concat()
}

fn body_of(request: &Request<'_>) -> Vec<u8> {
    let mut body = Vec::new();
    request.encode_body(Version::V4, &mut body);
    body
}

fn only_text(result: QueryResult) -> String {
    let QueryResult::Rows(rows) = result else { panic!("{result:?} has no rows") };
    String::from_utf8(rows.iter().flatten().flatten().flatten().copied().collect()).unwrap()
}

#[track_caller]
fn assert_refused(response: Response, kind: ErrorKind, words: &str) {
    let Response::Error(error) = response else { panic!("{response:?} is no refusal") };
    assert_eq!(*error.kind, kind, "{error}");
    assert!(error.message.contains(words), "{error}");
}

#[track_caller]
fn assert_works(connection: &mut Connection) {
    assert_eq!(only_text(connection.query(PING).unwrap()), "local");
}

#[test]
fn large_values_cross_every_version_and_compression() {
    let server = shop();
    let body: String = std::iter::repeat_with(fastrand::alphanumeric).take(300_000).collect();
    for version in VERSIONS {
        for compression in [None, Some(Compression::Lz4), Some(Compression::Snappy)] {
            let mut connection = unstarted(&server, version);
            let answer = connection.startup(compression).unwrap();
            if (version, compression) == (Version::V5, Some(Compression::Snappy)) {
                assert_refused(answer, ErrorKind::Protocol, "Snappy compression is not supported in protocol V5");
                continue;
            }
            let body = format!("{version:?}{compression:?}{body}");
            connection.query(&format!("INSERT INTO shop.notes (id, body) VALUES (1, '{body}')")).unwrap();
            assert!(only_text(connection.query("SELECT body FROM shop.notes").unwrap()) == body);
        }
    }
}

#[test]
fn other_versions_are_refused_in_the_words_that_drivers_look_for() {
    let server = shop();
    for version in [1, 2, 6, 0x42] {
        let mut connection = unstarted(&server, Version::V4);
        connection.send_raw(&envelope(version, 0, Opcode::Options as u8, &[])).unwrap();
        let words = format!("Invalid or unsupported protocol version ({version})");
        assert_refused(connection.receive().unwrap().response, ErrorKind::Protocol, &words);
        assert!(connection.receive().is_err());
    }
}

#[test]
fn requests_out_of_turn_are_refused() {
    let server = shop();
    let mut connection = unstarted(&server, Version::V4);
    let mut refuses =
        |request, words| assert_refused(connection.call(&request).unwrap().response, ErrorKind::Protocol, words);
    refuses(query(PING), "expecting STARTUP or OPTIONS");
    refuses(Request::Startup(Vec::new()), "Missing value CQL_VERSION");
    refuses(Request::Startup(vec![("CQL_VERSION", "2.0.0")]), "CQL version 2.0.0 is not supported");
    refuses(
        Request::Startup(vec![("CQL_VERSION", "3.0.0"), ("COMPRESSION", "zip")]),
        "Unknown compression algorithm: zip",
    );
    assert_eq!(connection.startup(None).unwrap(), Response::Ready);
    assert_refused(connection.startup(None).unwrap(), ErrorKind::Protocol, "already initialized");
    connection.send_raw(&envelope(3, 0, Opcode::Options as u8, &[])).unwrap();
    assert_refused(connection.receive().unwrap().response, ErrorKind::Protocol, "Invalid message version");
    assert_works(&mut connection);
}

#[test]
fn only_the_right_password_lets_a_client_in() {
    let users = vec![User { name: "ann".into(), password: "sécret".into() }];
    let server = Server::start(Options { users, ..Options::default() }).unwrap();
    for version in VERSIONS {
        let mut connection = unstarted(&server, version);
        assert!(matches!(connection.startup(Some(Compression::Lz4)).unwrap(), Response::Authenticate(_)));
        for (token, words) in [
            ("\0ann\0wrong", "Provided username ann and/or password are incorrect"),
            ("\0bob\0sécret", "Provided username bob"),
            ("\0ann\0", "Credential format error"),
            ("", "Credential format error"),
        ] {
            let answer = connection.call(&Request::AuthResponse(Some(token.as_bytes()))).unwrap();
            assert_refused(answer.response, ErrorKind::BadCredentials, words);
            assert_refused(connection.call(&query(PING)).unwrap().response, ErrorKind::Protocol, "SASL_RESPONSE");
        }
        let answer = connection.call(&Request::AuthResponse(Some("\0ann\0sécret".as_bytes()))).unwrap();
        assert_eq!(answer.response, Response::AuthSuccess(None));
        assert_works(&mut connection);
    }
}

#[test]
fn schema_changes_reach_only_the_clients_that_registered() {
    let server = shop();
    for (version, table) in VERSIONS.into_iter().zip(["a", "b", "c"]) {
        let (mut listener, mut bystander) = (open(&server, version), open(&server, version));
        listener.call(&Request::Register(vec![EventType::Schema])).unwrap();
        bystander.call(&Request::Register(vec![EventType::Status])).unwrap();
        bystander.query(&format!("CREATE TABLE shop.{table} (k int PRIMARY KEY)")).unwrap();

        let Reply { stream, response, .. } = listener.receive().unwrap();
        let target = SchemaTarget::Table(table.into());
        let change = SchemaChange { change: Change::Created, keyspace: "shop".into(), target };
        assert_eq!((stream, response), (EVENT_STREAM, Response::Event(Event::Schema(change).into())));
        assert_works(&mut bystander);
    }
}

#[test]
fn a_warning_comes_with_its_own_answer_only() {
    let server = shop();
    let mut connection = open(&server, Version::V4);
    let warnings = connection.call(&query("SELECT count(*) FROM shop.notes")).unwrap().warnings;
    assert_eq!(warnings, ["Aggregation query used without partition key"]);
    assert!(connection.call(&query(PING)).unwrap().warnings.is_empty());
}

#[test]
fn a_client_may_send_everything_before_it_reads_anything() {
    let server = shop();
    let mut connection = open(&server, Version::V5);
    let body = "x".repeat(4000);
    connection.query(&format!("INSERT INTO shop.notes (id, body) VALUES (1, '{body}')")).unwrap();
    // More than the sockets hold, in either direction.
    let cql = format!("SELECT body FROM shop.notes /* {body} */");
    (0..4000).for_each(|stream| connection.send(stream, &query(&cql)));
    for stream in 0..4000 {
        let reply = connection.receive().unwrap();
        assert_eq!(reply.stream, stream);
        assert!(only_text(reply.into_result().unwrap()) == body);
    }
}

#[test]
fn a_request_over_16_mib_is_refused_and_the_connection_goes_on() {
    let server = shop();
    for version in [Version::V4, Version::V5] {
        let mut connection = open(&server, version);
        let answer = connection.call(&query(&" ".repeat(16 << 20))).unwrap();
        assert_refused(answer.response, ErrorKind::Invalid, "Request is too big");
        assert_works(&mut connection);
    }
}

#[test]
fn tracing_is_refused_by_name() {
    let server = shop();
    let mut connection = open(&server, Version::V4);
    connection.send_raw(&envelope(4, flags::TRACING, Opcode::Query as u8, &body_of(&query(PING)))).unwrap();
    assert_refused(connection.receive().unwrap().response, ErrorKind::Invalid, "tracing");
}

#[test]
fn a_malformed_body_costs_an_error() {
    let server = shop();
    let mut connection = open(&server, Version::V4);
    let body = body_of(&query(PING));
    for length in 0..body.len() {
        connection.send_raw(&envelope(4, 0, Opcode::Query as u8, &body[..length])).unwrap();
        assert_refused(connection.receive().unwrap().response, ErrorKind::Protocol, "");
    }
    assert_works(&mut connection);
}

#[test]
fn a_bad_checksum_costs_the_connection() {
    let server = shop();
    let mut connection = open(&server, Version::V5);
    connection.send_raw(&[1; 32]).unwrap();
    assert_refused(connection.receive().unwrap().response, ErrorKind::Protocol, "checksum");
    assert!(connection.receive().is_err());
}

#[test]
fn deep_nesting_is_refused() {
    let server = shop();
    let mut connection = open(&server, Version::V4);
    for open in ["(", "[", "{", "abs(", "- ", "1 + ", "(frozen<list<"] {
        let cql = format!("SELECT * FROM shop.notes WHERE id = {}1", open.repeat(100_000));
        let Response::Error(error) = connection.call(&query(&cql)).unwrap().response else { panic!("{open} passed") };
        assert!(matches!(*error.kind, ErrorKind::Syntax | ErrorKind::Invalid), "{error}");
    }
}

#[test]
fn garbage_and_stalls_cost_other_clients_nothing() {
    let server = shop();
    let mut bystander = open(&server, Version::V4);
    let mut stalled = unstarted(&server, Version::V4);
    stalled.send_raw(&envelope(4, 0, Opcode::Query as u8, &[0; 100])[..50]).unwrap();

    let startup = envelope(4, 0, Opcode::Startup as u8, &body_of(&Request::Startup(vec![("CQL_VERSION", "3.0.0")])));
    let valid = [startup, envelope(4, 0, Opcode::Query as u8, &body_of(&query(PING)))].concat();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut bytes = valid.clone();
        (0..3).for_each(|_| bytes[rng.usize(..valid.len())] = rng.u8(..));
        let mut socket = Connection::socket(server.address()).unwrap();
        socket.write_all(&bytes).unwrap();
        socket.shutdown(Shutdown::Write).unwrap();
        let mut answers = Vec::new();
        socket.read_to_end(&mut answers).unwrap();
        assert!(!String::from_utf8_lossy(&answers).contains("has a bug"), "{bytes:?}");
        assert_works(&mut bystander);
    }
}

#[test]
fn dropping_the_server_closes_its_connections() {
    let server = shop();
    let mut connection = open(&server, Version::V4);
    drop(server);
    assert!(connection.query(PING).is_err());
}

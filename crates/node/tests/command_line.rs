//! `cassandra-node serve` and its options.

use std::net::TcpListener;
use std::process::Command;
use std::sync::Arc;

use cassandra_conformance::{Connection, NodeProcess};
use cassandra_protocol::Version;
use cassandra_protocol::response::{QueryResult, Response};
use rcgen::{CertifiedKey, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_cassandra-node");
const SCHEMA: &str = "-- The shop's schema; and a row.
CREATE KEYSPACE shop WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
USE shop;
CREATE TABLE notes (id int PRIMARY KEY, body text);
";

struct Files(TempDir);

impl Files {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Returns the path.
    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.0.path().join(name);
        std::fs::write(&path, content).unwrap();
        path.to_str().unwrap().to_owned()
    }
}

fn start(options: &[&str]) -> NodeProcess {
    NodeProcess::start(PROGRAM, options).unwrap()
}

fn failure(options: &[&str]) -> String {
    NodeProcess::start(PROGRAM, options).err().expect("the node started").to_string()
}

#[test]
fn it_listens_on_loopback_and_ends_with_its_input() {
    let node = start(&[]);
    assert_eq!(node.address.ip().to_string(), "127.0.0.1");
    let mut connection = Connection::open(node.address, Version::V5).unwrap();
    drop(node);
    assert!(connection.query("SELECT key FROM system.local").is_err());
}

#[test]
#[cfg(target_os = "linux")]
fn it_listens_where_it_is_told() {
    let node = start(&["--listen", "127.0.0.2"]);
    assert_eq!(node.address.ip().to_string(), "127.0.0.2");
    Connection::open(node.address, Version::V5).unwrap();
}

#[test]
fn each_script_starts_in_the_keyspace_that_is_named() {
    let files = Files::new();
    let schema = files.write("schema.cql", "CREATE TABLE notes (id int PRIMARY KEY); USE system;");
    let rows = files.write("rows.cql", "INSERT INTO notes (id) VALUES (1);");
    let directory = files.0.path().join("data");
    for _ in 0..2 {
        let node = start(&[
            "--keyspace",
            "Shop",
            "--init",
            &schema,
            "--init",
            &rows,
            "--data-dir",
            directory.to_str().unwrap(),
        ]);
        let found = Connection::open(node.address, Version::V5).unwrap().query("SELECT id FROM shop.notes").unwrap();
        assert!(matches!(found, QueryResult::Rows(rows) if rows.len() == 1));
    }
    assert!(
        failure(&["--keyspace", "my-shop"]).ends_with("cannot use the keyspace my-shop: in CQL that is not a name")
    );
    assert!(failure(&["--keyspace", "system"]).ends_with("System keyspace 'system' is not user-modifiable"));
}

#[test]
fn a_port_in_use_is_named() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let output = Command::new(PROGRAM).args(["serve", "--port", &address.port().to_string()]).output().unwrap();
    assert!(!output.status.success() && output.stdout.is_empty());
    assert!(String::from_utf8(output.stderr).unwrap().contains(&format!("cannot listen on {address}")));
}

#[test]
fn init_files_run_in_turn_as_windows_saves_them() {
    let files = Files::new();
    let schema = files.write("schema.cql", format!("\u{feff}{}", SCHEMA.replace('\n', "\r\n")));
    let rows =
        files.write("rows.cql", "BEGIN BATCH INSERT INTO shop.notes (id, body) VALUES (1, 'é;'); APPLY BATCH -- end");
    let node = start(&["--init", &schema, "--init", &rows]);
    let result = Connection::open(node.address, Version::V5).unwrap().query("SELECT body FROM shop.notes").unwrap();
    let QueryResult::Rows(rows) = result else { panic!("{result:?}") };
    assert_eq!(rows.iter().flatten().collect::<Vec<_>>(), [Some("é;".as_bytes())]);
}

#[test]
fn a_bad_init_file_gives_its_name_line_and_column() {
    let files = Files::new();
    for (last_line, place_and_cause) in [
        ("INSERT INTO notes (id, body) VALUES ('é' 2);", ":5:42: "),
        ("  INSERT INTO nothing (id) VALUES (1);", ":5:3: table nothing does not exist"),
    ] {
        let path = files.write("bad.cql", format!("\u{feff}{SCHEMA}{last_line}").replace('\n', "\r\n"));
        let message = failure(&["--init", &path]);
        assert!(message.contains(&format!("{path}{place_and_cause}")), "{message}");
    }
    assert!(failure(&["--init", "absent.cql"]).contains("absent.cql: No such file"));
    assert!(failure(&["--init", &files.write("latin1.cql", b"-- caf\xe9")]).contains("UTF-8"));
}

#[test]
fn a_user_makes_clients_log_in() {
    let node = start(&["--user", "ann:a:b"]);
    let mut connection = Connection::over(Connection::socket(node.address).unwrap(), Version::V5);
    assert!(matches!(connection.startup(None).unwrap(), Response::Authenticate(_)));
    assert!(failure(&["--user", "ann"]).contains("expected a name, a colon and a password"));
}

type Identity = CertifiedKey<KeyPair>;

fn identity() -> Identity {
    rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap()
}

fn start_with_tls(server: &Identity, client: Option<&Identity>) -> NodeProcess {
    let files = Files::new();
    let mut options = vec![
        format!("--tls-cert={}", files.write("cert.pem", server.cert.pem())),
        format!("--tls-key={}", files.write("key.pem", server.signing_key.serialize_pem())),
    ];
    options.extend(client.map(|client| format!("--tls-client-ca={}", files.write("ca.pem", client.cert.pem()))));
    NodeProcess::start(PROGRAM, &options).unwrap()
}

/// Whether a request and an answer of many TLS records get through.
fn serves_over_tls(node: &NodeProcess, server: &Identity, client: Option<&Identity>) -> bool {
    let mut roots = RootCertStore::empty();
    roots.add(server.cert.der().clone()).unwrap();
    #[allow(deprecated, reason = "the node uses ring too")]
    let config = ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(roots);
    let config = match client {
        None => config.with_no_client_auth(),
        Some(Identity { cert, signing_key }) => {
            let key = PrivateKeyDer::Pkcs8(signing_key.serialize_der().into());
            config.with_client_auth_cert(vec![cert.der().clone()], key).unwrap()
        }
    };
    let tls = ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap()).unwrap();
    let mut connection =
        Connection::over(StreamOwned::new(tls, Connection::socket(node.address).unwrap()), Version::V5);
    let cql = format!("SELECT (text) '{}' AS long FROM system.local", "x".repeat(1 << 20));
    connection.startup(None).is_ok()
        && matches!(connection.query(&cql), Ok(QueryResult::Rows(rows)) if rows.size() > 1 << 20)
}

#[test]
fn with_a_certificate_only_tls_is_served() {
    let server = identity();
    let node = start_with_tls(&server, None);
    assert!(Connection::open(node.address, Version::V4).is_err());
    assert!(serves_over_tls(&node, &server, None));
}

#[test]
fn with_client_authorities_only_their_certificates_pass() {
    let (server, client) = (identity(), identity());
    let node = start_with_tls(&server, Some(&client));
    assert!(!serves_over_tls(&node, &server, None));
    assert!(!serves_over_tls(&node, &server, Some(&identity())));
    assert!(serves_over_tls(&node, &server, Some(&client)));
}

#[test]
fn unusable_tls_files_are_named() {
    let files = Files::new();
    let certificate = files.write("cert.pem", identity().cert.pem());
    let key = files.write("key.pem", identity().signing_key.serialize_pem());
    assert!(failure(&["--tls-cert", &key, "--tls-key", &key]).contains("key.pem: it holds no PEM certificate"));
    assert!(
        failure(&["--tls-cert", &certificate, "--tls-key", &certificate])
            .contains("cert.pem: expected an unencrypted PEM key")
    );
    assert!(failure(&["--tls-cert", &certificate, "--tls-key", &key]).contains("KeyMismatch"));
}

//! `--data-dir`: what is kept, what is dropped, and which directories are refused.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use cassandra_conformance::{Connection, NodeProcess, generator};
use cassandra_node::NodeSpec;
use cassandra_node::server::{Options, Server};
use cassandra_protocol::Version;
use cassandra_protocol::response::QueryResult;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_cassandra-node");
const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1.tar.gz");
const FIXTURE_SCRIPT: &str = include_str!("fixtures/format-1.cql");

fn keyspace(factor: usize) -> String {
    format!("CREATE KEYSPACE k WITH replication = {{'class': 'SimpleStrategy', 'replication_factor': {factor}}};")
}

fn options(directory: Option<&Path>, nodes: usize) -> Options {
    let mut options = Options { data_directory: directory.map(PathBuf::from), ..Options::default() };
    options.cluster.nodes = vec![NodeSpec::at((Ipv4Addr::LOCALHOST, 0).into()); nodes];
    options
}

fn serve(directory: &Path, nodes: usize) -> Server {
    Server::start(options(Some(directory), nodes)).unwrap()
}

fn run(server: &Server, script: &str) {
    server.node().run_script(script, None).unwrap();
}

fn command(server: &Server, command: Json) -> Json {
    let answer: Json = serde_json::from_str(&server.command(command.to_string()).unwrap()).unwrap();
    answer.get("ok").unwrap_or_else(|| panic!("{answer}")).clone()
}

fn tool(node: usize, name: &str) -> Json {
    json!({ "tool": [node, { name: { "keyspace": null, "tables": [] } }] })
}

/// The last column of each row, as text. At consistency ONE, a replica answers from its own data.
fn texts(node: SocketAddr, cql: &str) -> Vec<String> {
    let QueryResult::Rows(rows) = Connection::open(node, Version::V5).unwrap().query(cql).unwrap() else {
        panic!("{cql}")
    };
    rows.iter().map(|row| String::from_utf8(row.last().unwrap().unwrap().to_vec()).unwrap()).collect()
}

fn files(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut all = BTreeMap::new();
    for path in fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() { all.extend(files(&path)) } else { all.extend(fs::read(&path).map(|bytes| (path, bytes))) }
    }
    all
}

#[test]
fn generated_statements_get_the_same_answers_as_in_memory() {
    let directory = TempDir::new().unwrap();
    let (memory, disk) = (Server::start(Options::default()).unwrap(), serve(directory.path(), 1));
    let comparison = std::thread::scope(|threads| {
        let comparing = threads.spawn(|| generator::compare(memory.address(), disk.address(), 0, 1500).unwrap());
        // Rows move from the memtable to files and on while they are in use. A table may be dropped under the command.
        while !comparing.is_finished() {
            disk.command(tool(0, "compact").to_string()).unwrap();
            std::thread::sleep(Duration::from_millis(200));
        }
        comparing.join().unwrap()
    });
    assert!(comparison.differences.is_empty(), "{}", comparison.differences[0]);
}

/// Half of the script ends up in sorted files and half in the commit log, and the second node gets that half as hints.
fn fill_as_fixture(directory: &Path) {
    let server = serve(directory, 2);
    let (first, second) = FIXTURE_SCRIPT.split_at(FIXTURE_SCRIPT.find("DELETE").unwrap());
    run(&server, first);
    command(&server, tool(0, "flush"));
    command(&server, json!({ "fault": [[1], "stop"] }));
    run(&server, &format!("USE shop; {second}"));
}

fn assert_holds_fixture(directory: &Path) {
    let (disk, memory) = (serve(directory, 2), Server::start(options(None, 2)).unwrap());
    run(&memory, FIXTURE_SCRIPT);
    // The tombstones must still hide these.
    let late = "USE shop; ALTER TABLE orders ADD old int;
        UPDATE orders USING TIMESTAMP 15 SET total = 7, old = 1 WHERE region = 'é' AND customer = 1 AND placed IN (2000, 4000);
        UPDATE orders USING TIMESTAMP 15 SET total = 7 WHERE region = 'gone' AND customer = 3 AND placed = 1;
        UPDATE visits SET hits = hits + 1 WHERE page = '/'";
    [&disk, &memory].into_iter().for_each(|server| run(server, late));
    for cql in [
        "DESCRIBE KEYSPACE shop",
        "SELECT JSON * FROM shop.orders WHERE placed < 3000 ALLOW FILTERING",
        "SELECT JSON * FROM shop.orders WHERE region = 'é' AND customer = 1 AND placed IN (1000, 2000, 4000)",
        "SELECT JSON placed, writetime(labels) FROM shop.orders WHERE total = 1.5",
        "SELECT JSON placed FROM shop.orders WHERE counts CONTAINS KEY 'a'",
        "SELECT JSON * FROM shop.visits",
    ] {
        let expected = texts(memory.address(), cql);
        assert!(!expected.is_empty(), "{cql}");
        disk.node().all().iter().for_each(|node| assert_eq!(texts(node.address(), cql), expected, "{cql}"));
    }
}

#[test]
fn schema_rows_tombstones_indexes_and_hints_survive_a_restart() {
    let directory = TempDir::new().unwrap();
    fill_as_fixture(directory.path());
    assert_holds_fixture(directory.path());
}

#[test]
fn a_directory_of_format_1_opens() {
    let directory = TempDir::new().unwrap();
    assert!(Command::new("tar").args(["-xzf", FIXTURE, "-C"]).arg(directory.path()).status().unwrap().success());
    assert_holds_fixture(directory.path());
}

#[test]
#[ignore = "writes the fixture of a new format; that of a released one must never change"]
fn write_the_fixture() {
    assert!(!Path::new(FIXTURE).exists());
    let directory = TempDir::new().unwrap();
    fill_as_fixture(directory.path());
    let tar = ["-czf", FIXTURE, "--sparse", "--owner=0", "--group=0", "--numeric-owner", "."];
    assert!(Command::new("tar").args(tar).current_dir(directory.path()).status().unwrap().success());
}

#[test]
fn a_directory_that_is_foreign_newer_in_use_or_of_other_nodes_is_refused() {
    let refusal = |directory: &Path, nodes: &str| {
        let options = ["--shared-address", "--nodes", nodes, "--data-dir", directory.to_str().unwrap()];
        NodeProcess::start(PROGRAM, &options).err().expect("the node started").to_string()
    };
    let assert_untouched_refusal = |directory: &Path, nodes: &str, complaint: &str| {
        let before = files(directory);
        let error = refusal(directory, nodes);
        assert!(error.contains(complaint) && error.contains(directory.to_str().unwrap()), "{error}");
        assert!(files(directory) == before, "{complaint}");
    };
    for (name, content, complaint) in [
        ("notes.txt", "mine", "was not made by cassandra-node"),
        ("FORMAT", "of something else", "was not made by cassandra-node"),
        ("FORMAT", "cassandra-node data directory, format 2\n", "has format 2"),
    ] {
        let directory = TempDir::new().unwrap();
        fs::write(directory.path().join(name), content).unwrap();
        assert_untouched_refusal(directory.path(), "1", complaint);
    }

    let directory = TempDir::new().unwrap();
    let server = serve(directory.path(), 1);
    assert_untouched_refusal(directory.path(), "1", "is in use");
    drop(server);
    assert!(refusal(directory.path(), "2").contains("holds a ring of 1 node (datacenter1:rack1)"));
}

#[test]
fn init_scripts_run_only_until_they_have_once_succeeded() {
    let directory = TempDir::new().unwrap();
    let script = directory.path().join("schema.cql");
    let start = |cql: &str| {
        fs::write(&script, cql).unwrap();
        Server::start(Options { scripts: vec![script.clone()], ..options(Some(&directory.path().join("data")), 1) })
    };
    assert!(start("CREATE nonsense").is_err());
    drop(start(&keyspace(1)).unwrap());
    assert!(start(&keyspace(1)).unwrap().node().run_script("USE k", None).is_ok());
}

#[test]
fn a_ring_that_nodes_joined_and_left_starts_again_with_its_data() {
    let directory = TempDir::new().unwrap();
    let server = serve(directory.path(), 2);
    let inserts: String = (0..50).map(|key| format!("INSERT INTO k.t (k) VALUES ({key});")).collect();
    run(&server, &format!("{} CREATE TABLE k.t (k int PRIMARY KEY); {inserts}", keyspace(1)));
    let join = json!({ "join": { "datacenter": "datacenter1", "rack": "rack1" } });
    command(&server, join.clone());
    command(&server, json!({ "leave": 1 }));
    drop(server);

    let server = serve(directory.path(), 2);
    assert_eq!(texts(server.address(), "SELECT JSON k FROM k.t").len(), 50);
    command(&server, join);
    assert_eq!(texts(server.address(), "SELECT JSON k FROM k.t").len(), 50);
}

#[test]
fn long_keys_are_stored_or_refused_by_name() {
    let directory = TempDir::new().unwrap();
    let server = serve(directory.path(), 1);
    let long = "x".repeat(65_535);
    let insert = |k: &str, c: &str| format!("INSERT INTO k.t (k, c) VALUES ('{k}', '{c}');");
    let table = "CREATE TABLE k.t (k text, c text, PRIMARY KEY (k, c));";
    run(&server, &format!("{} {table} {}", keyspace(1), insert(&long, &long[..60_000])));
    assert!(
        texts(server.address(), &format!("SELECT k FROM k.t WHERE c < '{long}' ALLOW FILTERING")) == [long.clone()]
    );
    let error = server.node().run_script(&insert("k", &long), None).unwrap_err().to_string();
    assert!(error.contains("clustering keys of more than 65000 bytes"), "{error}");
}

#[test]
fn compaction_drops_overwritten_cells_and_then_tombstones_past_their_grace() {
    let directory = TempDir::new().unwrap();
    let sorted_files_size = || -> usize {
        let is_sorted_file = |path: &Path| path.parent().unwrap().ends_with("tables");
        files(directory.path()).iter().filter(|(path, _)| is_sorted_file(path)).map(|(_, bytes)| bytes.len()).sum()
    };
    for (server, is_on_disk) in
        [(serve(directory.path(), 1), true), (Server::start(Options::default()).unwrap(), false)]
    {
        run(&server, &format!("{} CREATE TABLE k.t (k int, c int, v text, PRIMARY KEY (k, c))", keyspace(1)));
        let mut rng = fastrand::Rng::with_seed(1);
        let noise: String = std::iter::repeat_with(|| rng.alphanumeric()).take(500_000).collect();
        for value in [&noise, "short"] {
            run(&server, &format!("UPDATE k.t SET v = '{value}' WHERE k = 0 AND c = 0"));
            command(&server, tool(0, "flush"));
        }
        assert!(!is_on_disk || sorted_files_size() > 400_000);
        command(&server, tool(0, "compact"));
        assert!(sorted_files_size() < 100_000);

        // A tombstone shows by hiding an older write: here one of a partition, a range, a row and a cell.
        run(
            &server,
            "USE k; DELETE FROM t WHERE k = 1; DELETE FROM t WHERE k = 2 AND c > 0; DELETE FROM t WHERE k = 3 AND c = 1;
             DELETE v FROM t WHERE k = 4 AND c = 1; UPDATE t USING TTL 60 SET v = 'brief' WHERE k = 5 AND c = 1",
        );
        for (days, visible) in [(9, 1), (2, 6)] {
            server.node().clock().advance(Duration::from_secs(days * 86_400));
            command(&server, tool(0, "compact"));
            run(&server, "UPDATE k.t USING TIMESTAMP 1 SET v = 'old' WHERE k IN (1, 2, 3, 4, 5) AND c = 1");
            assert_eq!(texts(server.address(), "SELECT v FROM k.t").len(), visible);
        }
    }
}

/// Two nodes in a process of their own, which takes the test kit's commands.
struct Victim {
    child: Child,
    answers: BufReader<ChildStdout>,
    nodes: Vec<SocketAddr>,
}

impl Victim {
    fn start(directory: &Path) -> Victim {
        let mut child = Command::new(PROGRAM)
            .args(["serve", "--port", "0", "--nodes", "2", "--shared-address", "--test-kit", "--data-dir"])
            .arg(directory)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut victim = Victim { answers: BufReader::new(child.stdout.take().unwrap()), child, nodes: Vec::new() };
        victim.nodes = victim.read_line().split_whitespace().filter_map(|word| word.parse().ok()).collect();
        assert_eq!(victim.nodes.len(), 2, "the directory did not open");
        victim
    }

    fn read_line(&mut self) -> String {
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        line
    }

    fn send(&mut self, command: Json) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{command}").unwrap();
    }
}

impl Drop for Victim {
    fn drop(&mut self) {
        // On Unix this is SIGKILL.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// In each round three clients write rows, add to a counter and make tables until the process is killed, at times
/// amid a flush or a compaction. The second node is down meanwhile, so all that it has came to it as hints.
#[test]
fn every_acknowledged_write_survives_100_kills_under_load() {
    let directory = TempDir::new().unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut victim = Victim::start(directory.path());
    let mut connection = Connection::open(victim.nodes[0], Version::V5).unwrap();
    let tables = ["rows (round int, n int, PRIMARY KEY (round, n))", "counts (round int PRIMARY KEY, n counter)"];
    connection.query(&keyspace(2)).unwrap();
    tables.iter().for_each(|table| drop(connection.query(&format!("CREATE TABLE k.{table}")).unwrap()));

    let mut history = Vec::new();
    for round in 0..100 {
        victim.send(json!({ "fault": [[1], "stop"] }));
        assert!(victim.read_line().contains("ok"));
        let statements: [&(dyn Fn(usize) -> String + Sync); 3] = [
            &|n| format!("INSERT INTO k.rows (round, n) VALUES ({round}, {n})"),
            &|_| format!("UPDATE k.counts SET n = n + 1 WHERE round = {round}"),
            &|n| match n {
                0 => format!("DROP TABLE IF EXISTS k.t{}", round.max(2) - 2),
                1 => format!("CREATE TABLE k.t{round} (k int PRIMARY KEY)"),
                _ => format!("ALTER TABLE k.t{round} ADD c{n} int"),
            },
        ];
        let acknowledged = [const { AtomicUsize::new(0) }; 3];
        std::thread::scope(|threads| {
            for (statement, count) in statements.iter().zip(&acknowledged) {
                let mut connection = Connection::open(victim.nodes[0], Version::V5).unwrap();
                threads.spawn(move || {
                    while connection.query(&statement(count.load(SeqCst))).is_ok() {
                        count.fetch_add(1, SeqCst);
                    }
                });
            }
            let (goal, began) = (rng.usize(1..40), std::time::Instant::now());
            while acknowledged[0].load(SeqCst) < goal && began.elapsed() < Duration::from_secs(30) {
                std::thread::yield_now();
            }
            if round % 3 == 0 {
                victim.send(tool(0, if round % 2 == 0 { "flush" } else { "compact" }));
                std::thread::sleep(Duration::from_micros(rng.u64(..20_000)));
            }
            victim.child.kill().unwrap();
        });
        drop(victim);
        victim = Victim::start(directory.path());

        let [rows, count, changes] = acknowledged.map(AtomicUsize::into_inner);
        assert!(rows > 0, "round {round} wrote nothing");
        history.push((rows, count));
        let columns = format!(
            "SELECT column_name FROM system_schema.columns WHERE keyspace_name = 'k' AND table_name = 't{round}'"
        );
        assert!(texts(victim.nodes[0], &columns).len() + 1 >= changes, "round {round} lost a schema change");
        // The last check of all looks at every round again.
        for (round, (rows, count)) in history.iter().enumerate().skip(if round == 99 { 0 } else { round }) {
            for node in &victim.nodes {
                let number = |cql: String| texts(*node, &cql).first().map_or(0, |text| text.parse::<usize>().unwrap());
                let found = number(format!("SELECT toJson(count(*)) FROM k.rows WHERE round = {round} AND n < {rows}"));
                assert_eq!(found, *rows, "round {round} lost rows");
                // The one increment that was under way may have been applied too.
                let found = number(format!("SELECT toJson(n) FROM k.counts WHERE round = {round}"));
                assert!([*count, count + 1].contains(&found), "round {round} counted {found} for {count}");
            }
        }
    }
}

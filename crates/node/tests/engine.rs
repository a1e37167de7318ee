//! What the golden scripts cannot show, since it takes a clock, threads, a second node or broken input.

use std::time::Duration;

use cassandra_node::{ClientState, Config, Node};
use cassandra_protocol::Version;
use cassandra_protocol::request::Parameters;
use cassandra_protocol::response::{ErrorKind, QueryResult, Rows, ServerError};

fn node_with(script: &str) -> Node {
    let node = Node::new(Config::default());
    let keyspace = "CREATE KEYSPACE k WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};";
    node.run_script(&format!("{keyspace} {script}"), Some("k")).unwrap();
    node
}

fn client() -> ClientState {
    let mut client = ClientState::new(Version::V5);
    client.keyspace = Some("k".into());
    client
}

fn run(node: &Node, cql: &str) -> Result<QueryResult, ServerError> {
    node.query(&mut client(), cql, &Parameters::default())
}

fn rows(result: Result<QueryResult, ServerError>) -> Rows {
    match result.unwrap() {
        QueryResult::Rows(rows) => *rows,
        other => panic!("expected rows, got {other:?}"),
    }
}

/// The first column of each row, read as an unsigned number.
fn numbers(rows: &Rows) -> Vec<u64> {
    let number = |bytes: &[u8]| bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
    rows.iter().map(|mut row| number(row.next().unwrap().unwrap())).collect()
}

#[test]
fn moving_the_clock_expires_cells() {
    let node =
        node_with("CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t (k, v) VALUES (1, 7) USING TTL 1000");
    node.clock().advance(Duration::from_secs(900));
    assert_eq!(numbers(&rows(run(&node, "SELECT v FROM t"))), [7]);
    node.clock().advance(Duration::from_secs(100));
    assert!(rows(run(&node, "SELECT v FROM t")).is_empty());
}

#[test]
fn a_paging_state_resumes_on_another_node() {
    let script = "CREATE TABLE t (k int, c int, PRIMARY KEY (k, c));".to_owned()
        + &(0..20).map(|c| format!("INSERT INTO t (k, c) VALUES ({}, {c});", c % 3)).collect::<String>();
    let nodes = [node_with(&script), node_with(&script)];
    let (mut seen, mut state) = (Vec::new(), None::<bytes::Bytes>);
    for node in nodes.iter().cycle() {
        let parameters = Parameters { page_size: Some(3), paging_state: state.as_deref(), ..Parameters::default() };
        let page = rows(node.query(&mut client(), "SELECT c FROM t", &parameters));
        seen.extend(numbers(&page));
        state = page.metadata.paging_state;
        if state.is_none() {
            break;
        }
    }
    assert_eq!(seen.len(), 20);
    assert_eq!(seen, numbers(&rows(run(&nodes[0], "SELECT c FROM t"))));
}

#[test]
fn counters_and_conditional_writes_lose_nothing_between_threads() {
    let node = node_with(
        "CREATE TABLE hits (k int PRIMARY KEY, n counter);
         CREATE TABLE t (k int PRIMARY KEY, n int); INSERT INTO t (k, n) VALUES (1, 0)",
    );
    let work = || {
        for _ in 0..200 {
            run(&node, "UPDATE hits SET n = n + 1 WHERE k = 1").unwrap();
            loop {
                let n = numbers(&rows(run(&node, "SELECT n FROM t WHERE k = 1")))[0];
                if numbers(&rows(run(&node, &format!("UPDATE t SET n = {} WHERE k = 1 IF n = {n}", n + 1)))) == [1] {
                    break;
                }
            }
        }
    };
    std::thread::scope(|threads| (0..4).for_each(|_| drop(threads.spawn(work))));
    assert_eq!(numbers(&rows(run(&node, "SELECT n FROM hits"))), [800]);
    assert_eq!(numbers(&rows(run(&node, "SELECT n FROM t"))), [800]);
}

#[test]
fn a_prepared_statement_is_forgotten_when_its_own_table_changes() {
    let node = node_with("CREATE TABLE t (k int PRIMARY KEY)");
    let Ok(QueryResult::Prepared(prepared)) = node.prepare(&mut client(), "SELECT * FROM t", None) else { panic!() };
    let execute = || node.execute(&mut client(), &prepared.id, &prepared.result_metadata_id, &Parameters::default());
    run(&node, "CREATE TABLE other (k int PRIMARY KEY)").unwrap();
    assert!(execute().is_ok());
    run(&node, "ALTER TABLE t ADD v int").unwrap();
    assert_eq!(*execute().unwrap_err().kind, ErrorKind::Unprepared { id: prepared.id.to_vec() });
}

#[test]
fn a_script_error_gives_the_line_and_column_in_the_file() {
    let error = |script| node_with("").run_script(script, None).unwrap_err().to_string();
    assert_eq!(error("\u{feff}USE k;\r\n\r\n  SELECT * FROM t;"), "3:3: table t does not exist");
    assert!(
        error("USE k;\n-- é\nSELECT *\n/* é */ FORM t").starts_with("4:9: mismatched input 'FORM' expecting K_FROM")
    );
    assert!(error("USE k;\nSELECT 'open;\nUSE k;").starts_with("2:8: mismatched character '<EOF>'"));
}

#[test]
fn the_tables_from_before_cassandra_3_list_the_schema() {
    let node = node_with("CREATE TABLE users (k int PRIMARY KEY)");
    let found =
        rows(run(&node, "SELECT columnfamily_name FROM system.schema_columnfamilies WHERE keyspace_name = 'k'"));
    assert_eq!(found.iter().flatten().collect::<Vec<_>>(), [Some(&b"users"[..])]);
    let found = rows(run(&node, "SELECT strategy_options FROM system.schema_keyspaces WHERE keyspace_name = 'k'"));
    assert_eq!(found.iter().flatten().collect::<Vec<_>>(), [Some(&br#"{"replication_factor":"1"}"#[..])]);
}

#[test]
fn work_that_could_run_away_is_done_quickly_or_refused() {
    let node = node_with(
        "CREATE TABLE t (a int, b int, c int, n bigint, d decimal, PRIMARY KEY ((a, b, c)));
         INSERT INTO t (a, b, c, d) VALUES (1, 1, 1, 1e2000000000)",
    );
    let sum = vec!["1"; 60].join(" + ");
    run(&node, &format!("UPDATE t SET n = {sum} WHERE a = 1 AND b = 1 AND c = 1")).unwrap();
    let nested = format!("{}n{}", "abs(".repeat(60), ")".repeat(60));
    assert_eq!(numbers(&rows(run(&node, &format!("SELECT {nested} FROM t")))), [60]);

    let many = (0..2000).map(|number| number.to_string()).collect::<Vec<_>>().join(", ");
    let mut doubling = "CREATE TYPE t0 (a int);".to_owned();
    (1..40).for_each(|n| doubling += &format!("CREATE TYPE k.t{n} (a frozen<t{0}>, b frozen<t{0}>);", n - 1));
    for (script, complaint) in [
        (format!("SELECT * FROM t WHERE a IN ({many}) AND b IN ({many}) AND c IN ({many})"), "more than 1000000 keys"),
        ("SELECT d + 1 FROM t".to_owned(), "more than 100000 digits"),
        (format!("SELECT (varint) {} FROM t", "9".repeat(1_000_000)), "more than 100000 digits"),
        (doubling, "more than 10000 types"),
    ] {
        let error = node.run_script(&script, Some("k")).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

/// Runs the statements of the golden scripts with their words dropped, swapped and replaced, and with random bytes for
/// their markers.
#[test]
fn no_statement_or_value_causes_a_panic() {
    const ODD_WORDS: &[&str] =
        &["?", "null", "''", "[]", "{}", "0", "-1", "0x", "NaN", "9223372036854775807", "-9223372036854775808", "-1mo"];
    let rounds = std::env::var("CASSANDRA_FUZZ_ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../conformance/golden")).unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap().replace("\n  ", " ").replace("golden", "k");
        let statements: Vec<&str> = text.lines().filter(|line| line.starts_with(char::is_alphabetic)).collect();
        let words_of = |statement| str::split_inclusive(statement, [' ', '(', ')', ',']).collect::<Vec<&str>>();
        let node = node_with("");
        for statement in &statements {
            let _ = run(&node, statement);
            for _ in 0..rounds {
                let mut words: Vec<String> = words_of(statement).into_iter().map(String::from).collect();
                let place = rng.usize(..words.len());
                let tail = words[place].trim_start_matches(|c| !" (),".contains(c)).to_owned();
                words[place] = match rng.u8(..6) {
                    0 => String::new(),
                    1 => format!("?{tail}"),
                    2 | 3 => format!("{}{tail}", rng.choice(ODD_WORDS).unwrap()),
                    _ => rng.choice(&statements).and_then(|other| rng.choice(words_of(other))).unwrap().to_owned(),
                };
                let cql = words.concat();
                let mut values = cassandra_protocol::request::ValueList::default();
                for _ in cql.matches('?') {
                    let length = [0, 1, 2, 4, 4, 8, 8, 12, 16][rng.usize(..9)];
                    values.push_with(|out| {
                        out.extend((0..length).map(|_| [0, 0, 0, 1, 0x7f, 0x80, 0xff][rng.usize(..7)]))
                    });
                }
                let parameters = Parameters { values: values.values(), page_size: Some(2), ..Parameters::default() };
                let attempt = std::panic::AssertUnwindSafe(|| node.query(&mut client(), &cql, &parameters).is_ok());
                accepted += usize::from(std::panic::catch_unwind(attempt).unwrap_or_else(|_| panic!("{cql}")));
            }
        }
    }
    assert!(accepted > 100, "the mutations are too rough to reach the engine");
}

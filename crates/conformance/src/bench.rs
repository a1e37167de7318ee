//! Measures the node beside real Cassandra, with one client and the same requests for both.

use std::net::SocketAddr;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use cassandra_protocol::Version;
use cassandra_protocol::request::{Parameters, Request, ValueList};
use cassandra_protocol::response::{Prepared, QueryResult};
use cassandra_protocol::wire::Value;

use crate::{Connection, NodeProcess};

const IN_FLIGHT: i32 = 128;
const KEYS: i32 = 50_000;
const PAGE_SIZE: i32 = 100;

/// Long enough for the JVM to compile what the workload runs.
const WARM_UP: Duration = Duration::from_secs(15);
const SAMPLE: Duration = Duration::from_secs(1);

/// A Cassandra that has just been started.
pub struct Reference {
    pub address: SocketAddr,
    pub process_id: u32,
    pub ready_after: Duration,
}

/// Prints the figures as Markdown tables.
pub fn run(reference: &Reference, node_program: &Path) -> Result<()> {
    let start_node = || NodeProcess::start(node_program, &[""; 0]);
    let ready_after = median(9, || timed(start_node))?;
    let node = start_node()?;
    let mut clients = [Client::open(reference.address)?, Client::open(node.address)?];

    println!("| | Cassandra | Node | Ratio |\n|---|--:|--:|--:|");
    let cost = |name: &str, unit: &str, [real, ours]: [f64; 2]| {
        println!("| {name} | {real:.1} {unit} | {ours:.3} {unit} | {:.0} |", real / ours);
    };
    cost("Ready after", "ms", [reference.ready_after.as_secs_f64() * 1e3, ready_after * 1e3]);
    cost("Resident memory, once ready", "MiB", [resident_mib(reference.process_id)?, resident_mib(node.id())?]);
    cost("CREATE TABLE", "ms", on_both(&mut clients, Client::create_table)?.map(|seconds| seconds * 1e3));
    cost("TRUNCATE", "ms", on_both(&mut clients, Client::truncate)?.map(|seconds| seconds * 1e3));
    for (name, cql) in [
        ("Point writes", "INSERT INTO points (k, v) VALUES (?, 'a value of some thirty letters')"),
        ("Point reads", "SELECT v FROM points WHERE k = ?"),
    ] {
        let [real, ours] = on_both(&mut clients, |client| client.throughput(cql))?;
        println!("| {name} | {real:.0}/s | {ours:.0}/s | {:.1} |", ours / real);
    }
    clients[0].connection.query("DROP KEYSPACE bench")?;

    println!(
        "\n| Rows on the node | Read by partition key | Read in one partition | Page of the table | Page of the partition | The same, reversed |"
    );
    println!("|--:|--:|--:|--:|--:|--:|");
    for rows in [1_000, 1_000_000] {
        clients[1].fill(rows)?;
        println!("| {rows} | {} |", micros(&clients[1].costs(rows, rows)?));
    }
    // The same work in the same tables, but on what fits in the processor's cache.
    println!("| 1000000, reading only 1000 | {} |", micros(&clients[1].costs(1_000_000, 1_000)?));
    Ok(())
}

fn micros(seconds: &[f64]) -> String {
    seconds.iter().map(|seconds| format!("{:.1} µs", seconds * 1e6)).collect::<Vec<_>>().join(" | ")
}

fn on_both(clients: &mut [Client; 2], measure: impl Fn(&mut Client) -> Result<f64>) -> Result<[f64; 2]> {
    Ok([measure(&mut clients[0])?, measure(&mut clients[1])?])
}

struct Client {
    connection: Connection,
}

impl Client {
    fn open(server: SocketAddr) -> Result<Self> {
        let mut connection = Connection::open(server, Version::V4)?;
        connection
            .query("CREATE KEYSPACE bench WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}")?;
        connection.query("USE bench")?;
        connection.query("CREATE TABLE points (k int PRIMARY KEY, v text)")?;
        Ok(Self { connection })
    }

    fn create_table(&mut self) -> Result<f64> {
        let mut number = 0;
        median(21, || {
            number += 1;
            timed(|| {
                self.connection.query(&format!("CREATE TABLE t{number} (k int, c int, v text, PRIMARY KEY (k, c))"))
            })
        })
    }

    fn truncate(&mut self) -> Result<f64> {
        let insert = self.connection.prepare("INSERT INTO points (k, v) VALUES (?, 'x')")?;
        median(21, || {
            self.pipeline(&insert, 0..100)?;
            timed(|| self.connection.query("TRUNCATE points"))
        })
    }

    /// Requests a second.
    fn throughput(&mut self, cql: &str) -> Result<f64> {
        let statement = self.connection.prepare(cql)?;
        let mut rate_over = |duration: Duration| {
            let (start, mut requests) = (Instant::now(), 0.0);
            while start.elapsed() < duration {
                self.pipeline(&statement, scattered(KEYS, KEYS))?;
                requests += f64::from(KEYS);
            }
            Ok(requests / start.elapsed().as_secs_f64())
        };
        rate_over(WARM_UP)?;
        median(5, || rate_over(SAMPLE))
    }

    /// Makes a table of `rows` partitions, and a partition of `rows` rows.
    fn fill(&mut self, rows: i32) -> Result<()> {
        self.connection.query(&format!("CREATE TABLE many{rows} (k int PRIMARY KEY, v text)"))?;
        self.connection.query(&format!("CREATE TABLE wide{rows} (k int, c int, v text, PRIMARY KEY (k, c))"))?;
        for insert in [
            format!("INSERT INTO many{rows} (k, v) VALUES (?, 'x')"),
            format!("INSERT INTO wide{rows} (k, c, v) VALUES (0, ?, 'x')"),
        ] {
            let insert = self.connection.prepare(&insert)?;
            self.pipeline(&insert, 0..rows)?;
        }
        Ok(())
    }

    /// Seconds a request in those tables, when `read` of their rows are read.
    fn costs(&mut self, rows: i32, read: i32) -> Result<[f64; 5]> {
        Ok([
            self.point_cost(&format!("SELECT v FROM many{rows} WHERE k = ?"), read)?,
            self.point_cost(&format!("SELECT v FROM wide{rows} WHERE k = 0 AND c = ?"), read)?,
            self.page_cost(&format!("SELECT * FROM many{rows} LIMIT {read}"), read)?,
            self.page_cost(&format!("SELECT * FROM wide{rows} WHERE k = 0 LIMIT {read}"), read)?,
            self.page_cost(&format!("SELECT * FROM wide{rows} WHERE k = 0 ORDER BY c DESC LIMIT {read}"), read)?,
        ])
    }

    fn point_cost(&mut self, cql: &str, rows: i32) -> Result<f64> {
        let statement = self.connection.prepare(cql)?;
        Ok(median(5, || timed(|| self.pipeline(&statement, scattered(KEYS, rows))))? / f64::from(KEYS))
    }

    fn page_cost(&mut self, cql: &str, rows: i32) -> Result<f64> {
        let read_all = |connection: &mut Connection| {
            let (mut state, mut count) = (None, 0);
            loop {
                let parameters =
                    Parameters { page_size: Some(PAGE_SIZE), paging_state: state.as_deref(), ..Parameters::default() };
                let QueryResult::Rows(page) = connection.call(&Request::Query { cql, parameters })?.into_result()?
                else {
                    bail!("{cql} gave no rows");
                };
                count += page.len();
                state = page.metadata.paging_state;
                if state.is_none() {
                    ensure!(count == rows as usize, "{cql} gave {count} rows of {rows}");
                    return Ok(());
                }
            }
        };
        Ok(median(5, || timed(|| read_all(&mut self.connection)))? / f64::from(rows / PAGE_SIZE))
    }

    /// Executes a statement once for each key, with [`IN_FLIGHT`] requests under way. A read must find its row.
    fn pipeline(&mut self, statement: &Prepared, mut keys: impl Iterator<Item = i32>) -> Result<()> {
        let mut send = |connection: &mut Connection, stream| {
            let Some(key) = keys.next() else { return 0 };
            let values = ValueList::from_iter([Value::Set(&key.to_be_bytes())]);
            let parameters = Parameters { values: values.values(), ..Parameters::default() };
            connection.send(stream, &Request::Execute { id: &statement.id, result_metadata_id: &[], parameters });
            1
        };
        let mut waiting: i32 = (0..IN_FLIGHT).map(|stream| send(&mut self.connection, stream as i16)).sum();
        while waiting > 0 {
            let reply = self.connection.receive()?;
            waiting += send(&mut self.connection, reply.stream) - 1;
            ensure!(!matches!(reply.into_result()?, QueryResult::Rows(rows) if rows.len() != 1), "a row is missing");
        }
        Ok(())
    }
}

/// `count` keys below `limit`, in an order that no cache foresees.
fn scattered(count: i32, limit: i32) -> impl Iterator<Item = i32> {
    const PRIME: i64 = 7919;
    (0..count).map(move |index| (i64::from(index) * PRIME % i64::from(limit)) as i32)
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    work().map(|_| start.elapsed().as_secs_f64())
}

fn median(samples: usize, mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut figures = (0..samples).map(|_| measure()).collect::<Result<Vec<_>>>()?;
    figures.sort_by(f64::total_cmp);
    Ok(figures[samples / 2])
}

fn resident_mib(process_id: u32) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process_id}/status"))?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next());
    Ok(kib.context("the process has ended")?.parse::<f64>()? / 1024.0)
}

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use cassandra_conformance::generator::{self, Comparison};
use cassandra_conformance::golden::Script;
use cassandra_conformance::{NodeProcess, Statement, bench};
use clap::{Args, Parser};

/// Holds the bundled node to what real Cassandra does.
#[derive(Parser)]
enum Command {
    /// Rewrite the answers in the golden scripts with those of real Cassandra.
    Record(Scripts),
    /// Compare a server's answers with the recorded ones.
    Replay(Scripts),
    /// Run generated statements on real Cassandra and on a node, and compare the answers.
    Compare {
        /// Real Cassandra, as address:port.
        reference: SocketAddr,
        /// The seed of the first round; each later round takes the next.
        #[arg(long, default_value_t = 0)]
        seed: u64,
        #[arg(long, default_value_t = 100_000)]
        statements: usize,
    },
    /// Print one round of generated statements as a golden script.
    Generate { seed: u64 },
    /// Measure a node beside a Cassandra that has just been started.
    Bench {
        /// Real Cassandra, as address:port.
        reference: SocketAddr,
        process_id: u32,
        /// How many milliseconds it took to start.
        ready_after: u64,
    },
}

#[derive(Args)]
struct Scripts {
    /// The server, as address:port.
    server: SocketAddr,
    /// The scripts to run; by default all.
    topics: Vec<String>,
}

impl Scripts {
    fn read(&self) -> Result<Vec<Script>> {
        if self.topics.is_empty() { Script::all() } else { self.topics.iter().map(|t| Script::of_topic(t)).collect() }
    }
}

fn main() -> ExitCode {
    run(Command::parse())
        .inspect_err(|error| eprintln!("conformance: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Record(scripts) => {
            for mut script in scripts.read()? {
                script.record(scripts.server)?;
                let refused = script.recordings().filter(|answer| answer.is_refusal()).count();
                println!("{}: {} statements, {refused} refused", script.topic, script.recordings().count());
            }
        }
        Command::Replay(scripts) => {
            let (mut statements, mut differences) = (0, 0);
            for script in scripts.read()? {
                statements += script.recordings().count();
                for difference in script.replay(scripts.server)? {
                    println!("{difference}");
                    differences += 1;
                }
            }
            ensure!(differences == 0, "{differences} of {statements} statements differ from their recordings");
            println!("{statements} statements agree with their recordings");
        }
        Command::Compare { reference, seed, statements } => {
            let node = NodeProcess::start(node_program()?, &[""; 0])?;
            let Comparison { statements, refused, faults, differences } =
                generator::compare(reference, node.address, seed, statements)?;
            differences.iter().for_each(|difference| println!("{difference}"));
            ensure!(
                differences.is_empty(),
                "{} rounds differ; `conformance generate SEED` shows one",
                differences.len()
            );
            println!("no difference in {statements} statements, of which {refused} were refused");
            println!("{faults} more reads were left out, on which Cassandra itself failed");
        }
        Command::Generate { seed } => {
            let mut now = None;
            for statement in generator::round(seed) {
                if let Some(later) = statement.now_in_seconds.filter(|later| now.replace(*later) != Some(*later)) {
                    println!("@now {later}");
                }
                if statement.page_size != Statement::new("").page_size {
                    println!("@page {}", statement.page_size.unwrap_or(0));
                }
                println!("{}", statement.cql);
            }
        }
        Command::Bench { reference, process_id, ready_after } => {
            let ready_after = Duration::from_millis(ready_after);
            bench::run(&bench::Reference { address: reference, process_id, ready_after }, &node_program()?)?;
        }
    }
    Ok(())
}

/// The node of the same build.
fn node_program() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name("cassandra-node"))
}

use std::net::SocketAddr;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cassandra_conformance::golden::Script;
use clap::{Args, Parser};

/// Holds the bundled node to what real Cassandra does.
#[derive(Parser)]
enum Command {
    /// Rewrite the answers in the golden scripts with those of real Cassandra.
    Record(Scripts),
    /// Compare a server's answers with the recorded ones.
    Replay(Scripts),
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
    }
    Ok(())
}

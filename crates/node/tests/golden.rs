//! Replays on the node the scripts that were recorded from real Cassandra, as one test for each topic.

use cassandra_conformance::golden::Script;
use cassandra_node::server::{Options, Server};
use libtest_mimic::{Arguments, Failed, Trial};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let trials = Script::all()?.into_iter().map(|script| Trial::test(script.topic.clone(), move || replay(&script)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit()
}

fn replay(script: &Script) -> Result<(), Failed> {
    let server = Server::start(Options::default())?;
    let differences = script.replay(server.address()).map_err(|error| format!("{error:#}"))?;
    if differences.is_empty() {
        Ok(())
    } else {
        Err(differences.iter().map(|each| format!("{each}\n")).collect::<String>().into())
    }
}

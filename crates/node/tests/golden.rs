//! Replays on the node the scripts that were recorded from real Cassandra, as one test for each topic, in
//! memory and in a data directory.

use cassandra_conformance::golden::Script;
use cassandra_node::server::{Options, Server};
use libtest_mimic::{Arguments, Failed, Trial};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let trials = Script::all()?.into_iter().map(|script| Trial::test(script.topic.clone(), move || replay(&script)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit()
}

fn replay(script: &Script) -> Result<(), Failed> {
    let directory = tempfile::tempdir()?;
    replay_with(script, Options::default())?;
    replay_with(script, Options { data_directory: Some(directory.path().into()), ..Options::default() })
        .map_err(|failure| format!("In a data directory:\n{}", failure.message().unwrap_or_default()).into())
}

fn replay_with(script: &Script, options: Options) -> Result<(), Failed> {
    let server = Server::start(options)?;
    let mut differences = script.replay(server.address()).map_err(|error| format!("{error:#}"))?;
    // The one limit that a data directory adds.
    differences
        .retain(|each| !each.to_string().contains("clustering keys of more than 65000 bytes in a data directory"));
    if differences.is_empty() {
        Ok(())
    } else {
        Err(differences.iter().map(|each| format!("{each}\n")).collect::<String>().into())
    }
}

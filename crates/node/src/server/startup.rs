//! Readies a cluster's data before any client is served.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::StartError;
use crate::cluster::Cluster;
use crate::cql::ast::Statement;
use crate::cql::{self, quote_name, quote_text};
use crate::storage::DataDirectory;
use crate::{Config, Node};

/// The record in a data directory that its scripts have run.
const INITIALIZED: &str = "initialized";

/// In each datacenter, as the test kit has it.
const MOST_REPLICAS: usize = 3;

pub(super) fn first_node(
    config: Config,
    directory: Option<&Path>,
    keyspace: Option<&str>,
    scripts: &[PathBuf],
) -> Result<Node, StartError> {
    let Some(path) = directory else {
        let node = Node::new(config);
        return initialize(&node, keyspace, scripts).map(|()| node);
    };
    let directory = DataDirectory::open(path, &config.clock)?;
    let node = Node { cluster: Cluster::open(config, &directory)?.into(), id: 0 };
    let failed = |cause| StartError::file(path, cause);
    let scripts = if directory.load::<bool>(INITIALIZED).map_err(failed)?.is_some() { &[] } else { scripts };
    initialize(&node, keyspace, scripts)?;
    if !scripts.is_empty() {
        directory.save(INITIALIZED, &true).map_err(failed)?;
    }
    Ok(node)
}

fn initialize(node: &Node, keyspace: Option<&str>, scripts: &[PathBuf]) -> Result<(), StartError> {
    let create = |name| create_keyspace(node, name).map_err(|cause| StartError::Keyspace { name: name.into(), cause });
    let keyspace = keyspace.map(create).transpose()?;
    for path in scripts {
        let text = fs::read_to_string(path).map_err(|cause| StartError::file(path, cause))?;
        node.run_script(&text, keyspace.as_deref())
            .map_err(|error| StartError::Script { path: path.clone(), error })?;
    }
    Ok(())
}

/// Returns the name as the schema holds it.
fn create_keyspace(node: &Node, written: &str) -> Result<String, String> {
    let Ok(Statement::Use(name)) = cql::parse(&format!("USE {written}")).map(|parsed| parsed.statement) else {
        return Err("in CQL that is not a name".into());
    };
    let factor = |(datacenter, nodes)| format!("{}: {}", quote_text(datacenter), MOST_REPLICAS.min(nodes));
    let factors = node.cluster.topology().datacenters().into_iter().map(factor).join(", ");
    let replication = format!("{{'class': 'NetworkTopologyStrategy', {factors}}}");
    let cql = format!("CREATE KEYSPACE IF NOT EXISTS {} WITH replication = {replication}", quote_name(&name));
    node.run_script(&cql, None).map(|()| name).map_err(|failure| failure.error.message)
}

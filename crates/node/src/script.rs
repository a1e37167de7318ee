//! Runs `.cql` files.

use cassandra_protocol::Version;
use cassandra_protocol::request::Parameters;

use crate::cql::{self, Position, SyntaxError};
use crate::error::{ServerError, ensure, refusal};
use crate::statement::Plan;
use crate::{ClientState, Node};

/// The statement at which a script stopped.
#[derive(Debug, thiserror::Error)]
#[error("{}:{}: {error}", position.line, position.column)]
pub struct ScriptError {
    pub position: Position,
    pub error: ServerError,
}

impl Node {
    /// Runs a script's statements in turn, up to the first that fails. They are in `keyspace` until one says `USE`.
    pub fn run_script(&self, script: &str, keyspace: Option<&str>) -> Result<(), ScriptError> {
        let at = |offset, error| ScriptError { position: Position::of(script, offset), error };
        // The message's own line and column count from the start of the statement, and would mislead.
        let syntax = |start, error: SyntaxError| at(start + error.offset, refusal!(Syntax: "{}", error.reason()));
        let mut client = ClientState::new(Version::V5);
        client.keyspace = keyspace.map(String::from);
        let parameters = Parameters::default();
        for statement in cql::split_statements(script).map_err(|error| syntax(0, error))? {
            let parsed = cql::parse(statement.text).map_err(|error| syntax(statement.offset, error))?;
            let result = self.coordinate(&mut client, &parameters, |node, client| {
                let plan = Plan::new(parsed, node.schema, client.keyspace.as_deref(), &node.cluster.clock)?;
                ensure!(plan.markers.is_empty(), "A script cannot have bind markers");
                plan.run(node, &[], client, &parameters)
            });
            result.map_err(|error| at(statement.offset, error))?;
        }
        Ok(())
    }
}

//! Snapshots of a cluster's schema, read from its system tables when first asked for and again after a change.

mod assemble;
mod model;
mod type_name;

use std::sync::Arc;
use std::time::Duration;

use cassandra_protocol::response::ErrorKind;
pub use model::{Aggregate, ByName, Column, ColumnKind, Function, Index, Keyspace, Schema, Signature, Table};
pub use type_name::UserTypes;

pub use crate::record::Record;
use crate::{Client, Error, Execution, Options, Outcome, Returned};
use assemble::Records;

/// How much of the schema to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Keyspaces,
    Everything,
}

/// A cluster's latest snapshot of each [`Detail`], with the generation at which its reading began.
pub(crate) type Snapshots = [Option<(u64, Arc<Schema>)>; 2];

const STORED: &[&str] = &["keyspaces", "tables", "columns", "indexes", "views", "types", "functions", "aggregates"];
const VIRTUAL: &[&str] = &["keyspaces", "tables", "columns"];

impl Client {
    /// The current schema. If it has to be read, `run` submits each request and waits for its outcome, or gives up
    /// with an error of the caller's own.
    pub fn schema<E>(
        &self,
        detail: Detail,
        timeout: Duration,
        mut run: impl FnMut(Box<Execution>) -> Result<Outcome, E>,
    ) -> Result<Result<Arc<Schema>, Error>, E> {
        self.reactor().catch_up();
        let Some((generation, latest)) =
            self.with_snapshots(|generation, snapshots| (generation, snapshots[detail as usize].clone()))
        else {
            return Ok(Err(Error::Closed));
        };
        if let Some((_, schema)) = latest.as_ref().filter(|(read_at, _)| *read_at == generation) {
            return Ok(Ok(schema.clone()));
        }

        let mut records = Records::default();
        for (keyspace, tables) in [("system_schema", STORED), ("system_virtual_schema", VIRTUAL)] {
            for table in if detail == Detail::Everything { tables } else { &tables[..1] } {
                let options = Options { timeout, ..Options::default() };
                let mut request = Some(Execution::text(&format!("SELECT * FROM {keyspace}.{table}"), options));
                while let Some(execution) = request.take() {
                    match run(execution)?.map(|reply| reply.returned) {
                        Ok(Returned::Rows { rows, next }) => {
                            Record::all_of(*rows).for_each(|record| records.add(table, record));
                            request = next;
                        }
                        Err(error) if !is_missing_optional_table(keyspace, &error) => return Ok(Err(error)),
                        _ => {}
                    }
                }
            }
        }

        let keyspaces = records.assemble();
        // One change is heard of twice, as a result and as an event, and is to count once.
        let schema = match latest {
            Some((_, schema)) if schema.keyspaces == keyspaces => schema,
            _ => Arc::new(Schema { version: latest.map_or(1, |(_, schema)| schema.version + 1), keyspaces }),
        };
        self.with_snapshots(|_, snapshots| snapshots[detail as usize].replace((generation, schema.clone())));
        Ok(Ok(schema))
    }
}

/// Virtual tables came with Cassandra 4.0.
fn is_missing_optional_table(keyspace: &str, error: &Error) -> bool {
    keyspace == "system_virtual_schema"
        && matches!(error, Error::Server { error, .. } if matches!(*error.kind, ErrorKind::Invalid | ErrorKind::Unauthorized))
}

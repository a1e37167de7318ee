//! The sizes at which Cassandra, with its default settings, warns of a write or refuses it.

use std::sync::Arc;

use cassandra_protocol::request::BatchKind;
use cassandra_protocol::response::{Acknowledgements, WriteType};
use itertools::Itertools;

use super::Pending;
use crate::error::{ErrorKind, Result, ServerError, ensure};
use crate::schema::{IndexKind, Table};
use crate::statement::Request;
use crate::storage::{Mutation, indexed_values};

const BATCH_WARNING_SIZE: usize = 5 << 10;
const BATCH_MAX_SIZE: usize = 50 << 10;
const UNLOGGED_WARNING_PARTITIONS: usize = 10;
const LEGACY_TERM_LIMIT: usize = u16::MAX as usize;

/// A batch on one partition is one mutation, to which none of this applies.
pub(super) fn check_batch(
    kind: BatchKind,
    partitions: &[(&Arc<Table>, Pending)],
    warnings: &mut Vec<String>,
) -> Result<()> {
    let tables = || partitions.iter().map(|(table, _)| table).unique_by(|table| table.id);
    let listed = |tables: Vec<&&Arc<Table>>| {
        format!("{} [{}]", if tables.len() == 1 { "" } else { "s" }, tables.iter().format(", "))
    };
    let forgetful = tables().filter(|table| table.int_option("gc_grace_seconds") == 0).collect_vec();
    if kind == BatchKind::Logged && !forgetful.is_empty() {
        warnings.push(format!(
            "Executing a LOGGED BATCH on table{}, configured with a gc_grace_seconds of 0. The gc_grace_seconds is used to TTL \
             batchlog entries, so setting gc_grace_seconds too low on tables involved in an atomic batch might cause batchlog \
             entries to expire before being replayed.",
            listed(forgetful)
        ));
    }
    if partitions.iter().map(|(table, pending)| (&table.keyspace, &pending.mutation.key)).all_equal() {
        return Ok(());
    }
    let size: usize =
        partitions.iter().map(|(_, pending)| pending.mutation.update.weight() + 60 * pending.increments.len()).sum();
    ensure!(size <= BATCH_MAX_SIZE, "Batch too large");
    if size > BATCH_WARNING_SIZE {
        warnings.push(format!(
            "Batch for [{}] is of size {size}, exceeding specified threshold of {BATCH_WARNING_SIZE} by {}.",
            tables().format(", "),
            size - BATCH_WARNING_SIZE
        ));
    }
    let keys = partitions.iter().map(|(_, pending)| &pending.mutation.key).unique().count();
    if kind != BatchKind::Logged && keys > UNLOGGED_WARNING_PARTITIONS {
        warnings.push(format!(
            "Unlogged batch covering {keys} partitions detected against table{}. You should use a logged batch for atomicity, \
             or asynchronous writes for performance.",
            listed(tables().collect())
        ));
    }
    Ok(())
}

pub(super) fn check_indexed_values(table: &Table, mutation: &Mutation, request: &Request<'_>) -> Result<()> {
    for index in &table.indexes {
        let column = table.indexed_column(index);
        for (_, value) in indexed_values(index, column, &mutation.key, &mutation.update) {
            let size = value.len();
            if index.kind == IndexKind::Legacy {
                ensure!(
                    size < LEGACY_TERM_LIMIT,
                    "Cannot index value of size {size} for index {} on {table}({column}) (maximum allowed size={LEGACY_TERM_LIMIT})",
                    index.name
                );
            } else if let Some(measure) = index.similarity(column) {
                measure.objection(&value).map_or(Ok(()), |objection| Err(replica_failure(&objection, request)))?;
            }
        }
    }
    Ok(())
}

/// Cassandra finds an unusable vector only on the replica.
fn replica_failure(reason: &str, request: &Request<'_>) -> ServerError {
    let kind = ErrorKind::WriteFailure {
        replicas: Acknowledgements { consistency: request.parameters.consistency, received: 0, required: 1 },
        failures: request.own_failure(0),
        write_type: WriteType::Simple,
    };
    ServerError::new(kind, format!("Operation failed - received 0 responses and 1 failures: {reason}"))
}

//! Cassandra warns of a read that steps over many tombstones, and gives up on one that meets too many.

use std::cell::Cell;

use cassandra_protocol::response::Acknowledgements;

use crate::error::{ErrorKind, Result, ServerError};
use crate::schema::Table;
use crate::statement::Request;
use crate::storage::{Chunk, Horizon};

const WARNING_THRESHOLD: usize = 1000;
const FAILURE_THRESHOLD: usize = 100_000;

/// Counts what one read command meets.
pub(super) struct TombstoneWatch<'a> {
    table: &'a Table,
    rows: Cell<usize>,
    tombstones: Cell<usize>,
}

impl<'a> TombstoneWatch<'a> {
    pub(super) fn new(table: &'a Table) -> Self {
        TombstoneWatch { table, rows: Cell::new(0), tombstones: Cell::new(0) }
    }

    pub(super) fn count(&self, chunk: &Chunk, request: &Request<'_>) -> Result<()> {
        let now = request.scope.now;
        let horizon = Horizon::of(self.table, now);
        for (_, row) in chunk.fragments.iter().flat_map(|fragment| &fragment.rows) {
            self.rows.update(|count| count + usize::from(row.is_live(now)));
            self.tombstones.update(|count| count + row.tombstones(horizon));
        }
        if self.tombstones.get() <= FAILURE_THRESHOLD {
            return Ok(());
        }
        const TOO_MANY_TOMBSTONES: u16 = 1;
        let replicas = Acknowledgements { consistency: request.parameters.consistency, received: 0, required: 1 };
        let kind = ErrorKind::ReadFailure {
            replicas,
            failures: request.own_failure(TOO_MANY_TOMBSTONES),
            data_present: false,
        };
        let address = request.coordinator.local.address;
        let message =
            format!("Operation failed - received 0 responses and 1 failures: READ_TOO_MANY_TOMBSTONES from /{address}");
        Err(ServerError::new(kind, message))
    }

    /// Ends a command, and starts counting afresh for the next.
    pub(super) fn warning(&self) -> Option<String> {
        let (rows, tombstones) = (self.rows.take(), self.tombstones.take());
        (tombstones > WARNING_THRESHOLD).then(|| {
            format!(
                "Read {rows} live rows and {tombstones} tombstone cells for query SELECT * FROM {} (see tombstone_warn_threshold)",
                self.table
            )
        })
    }
}

//! Cells and deletions: which of two writes wins, and when a dead one may be forgotten.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::schema::Table;
use crate::value::Value;

/// Hides whatever was written at or before its timestamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Deletion {
    pub timestamp: i64,
    /// When it was made, in seconds.
    pub at: i64,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) struct Cell {
    pub timestamp: i64,
    /// A tombstone has none.
    pub value: Option<Value>,
    /// 0 if it does not expire.
    pub ttl: i32,
    /// When it was written, in seconds.
    pub at: i64,
}

impl Cell {
    pub(crate) fn live_value(&self, now: i64) -> Option<&Value> {
        self.value.as_ref().filter(|_| self.seconds_left(now).is_none_or(|left| left > 0))
    }

    pub(crate) fn seconds_left(&self, now: i64) -> Option<i64> {
        (self.ttl > 0).then(|| self.at + i64::from(self.ttl) - now)
    }

    /// The later write wins. At one timestamp a tombstone does, then a cell that expires, then the greater value.
    pub(super) fn beats(&self, other: &Cell) -> bool {
        fn rank(cell: &Cell) -> impl Ord {
            let ends_at = (cell.value.is_none() || cell.ttl > 0).then(|| cell.at + i64::from(cell.ttl));
            (cell.timestamp, cell.value.is_none(), ends_at, Reverse(cell.ttl), &cell.value)
        }
        rank(self) > rank(other)
    }

    pub(super) fn survives(&self, deletion: Option<Deletion>) -> bool {
        deletion.is_none_or(|deletion| self.timestamp > deletion.timestamp)
    }
}

/// What compaction may forget: whatever is dead, and older than the table's `gc_grace_seconds`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Horizon {
    pub(super) now: i64,
    since: i64,
}

impl Horizon {
    pub(crate) fn of(table: &Table, now: i64) -> Horizon {
        Horizon { now, since: now - i64::from(table.int_option("gc_grace_seconds")) }
    }

    pub(super) fn keeps(self, deletion: &Deletion) -> bool {
        deletion.at >= self.since
    }

    pub(super) fn keeps_cell(self, cell: &Cell) -> bool {
        cell.at >= self.since || cell.live_value(self.now).is_some()
    }
}

//! What a replica holds, and the plain messages by which it is written and read.
//!
//! Nothing is changed in place: a write is data with timestamps, and is merged with what is there. The order in which
//! writes arrive therefore makes no difference, and the same merge can reconcile the answers of several replicas.

mod disk;
mod key;
mod partition;
mod row;
mod table;

use std::ops::RangeInclusive;
use std::sync::Arc;

use cassandra_protocol::Token;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub(crate) use disk::DataDirectory;
pub use disk::DataDirectoryError;
pub(crate) use key::{Clustering, PartitionKey, Slice};
pub(crate) use partition::Partition;
pub(crate) use row::{Cell, Deletion, Entry, Horizon, Row};
pub(crate) use table::{TableStore, indexed_values};

use crate::value::sort_key::SortKey;

/// A write to one partition.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Mutation {
    pub table: Uuid,
    pub key: PartitionKey,
    pub update: Partition,
}

/// Asks for rows in the order of the ring and then of their clustering, whether they are live or not.
#[derive(Clone, Debug)]
pub(crate) struct ReadCommand {
    pub table: Uuid,
    pub partitions: Partitions,
    /// In order and without overlap.
    pub slices: Vec<Slice>,
    pub reversed: bool,
    pub after: Option<Position>,
    /// The most rows to return. A partition without any counts as one.
    pub limit: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Partitions {
    One(PartitionKey),
    /// With an index's name and a term, partitions that never held the term are left out.
    Range(RangeInclusive<Token>, Option<(String, SortKey)>),
}

/// How far a read has come.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Position {
    pub key: PartitionKey,
    /// The last row read, unless the partition is done.
    pub row: Option<SortKey>,
}

/// The answer to a [`ReadCommand`].
#[derive(Debug, Default, Hash)]
pub(crate) struct Chunk {
    pub fragments: Vec<Fragment>,
    /// Where the limit cut the answer off.
    pub cut_at: Option<Position>,
}

/// Some rows of one partition.
#[derive(Debug, Hash)]
pub(crate) struct Fragment {
    pub key: PartitionKey,
    /// The rows are already clear of what these hide. They are here so that a replica that lacks one is found out.
    pub deletion: Option<Deletion>,
    pub range_deletions: Vec<(Slice, Deletion)>,
    pub statics: Option<Arc<Row>>,
    pub rows: Vec<(SortKey, Arc<Row>)>,
}

impl ReadCommand {
    pub(crate) fn of_partition(table: Uuid, key: &PartitionKey, slices: Vec<Slice>) -> ReadCommand {
        ReadCommand { table, partitions: Partitions::One(key.clone()), slices, reversed: false, after: None, limit: 1 }
    }
}

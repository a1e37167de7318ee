//! What a replica holds, and the plain messages by which it is written and read.
//!
//! Nothing is changed in place: a write is data with timestamps, and is merged with what is there. The order in which
//! writes arrive therefore makes no difference, and the same merge can reconcile the answers of several replicas.

mod cell;
mod disk;
mod entry;
mod index;
mod key;
mod partition;
mod read;
mod replica;
mod row;
mod table;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub(crate) use cell::{Cell, Deletion, Horizon};
pub(crate) use disk::DataDirectory;
pub use disk::DataDirectoryError;
pub(crate) use entry::Entry;
pub(crate) use index::indexed_values;
pub(crate) use key::{Clustering, PartitionKey, Slice};
pub(crate) use partition::Partition;
pub(crate) use read::{Chunk, Partitions, Position, ReadCommand};
pub(crate) use replica::Replica;
pub(crate) use row::Row;
pub(crate) use table::TableStore;

/// A write to one partition.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Mutation {
    pub table: Uuid,
    pub key: PartitionKey,
    pub update: Partition,
}

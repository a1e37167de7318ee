//! The statements that clients have prepared.

use std::sync::Arc;

use bytes::Bytes;
use cassandra_protocol::response::{Column, Prepared, ResultMetadata};
use lru::LruCache;
use md5::{Digest, Md5};
use parking_lot::Mutex;

use super::Plan;
use crate::error::{ErrorKind, Result, ServerError};
use crate::schema::Schema;

/// The weight beyond which the least recently used statements are forgotten. Clients then prepare them again.
const CAPACITY: usize = 32 << 20;

/// A statement weighs its text and this.
const OVERHEAD: usize = 1 << 10;

type Id = [u8; 16];

#[derive(Debug)]
pub(crate) struct PreparedStatement {
    pub plan: Plan,
    /// Stands for the columns of the result.
    pub metadata_id: Id,
    pub cql: Arc<str>,
    weight: usize,
}

#[derive(Debug)]
pub(crate) struct PreparedStatements(Mutex<Cache>);

#[derive(Debug)]
struct Cache {
    statements: LruCache<Id, Arc<PreparedStatement>>,
    weight: usize,
}

impl Default for PreparedStatements {
    fn default() -> Self {
        Self(Mutex::new(Cache { statements: LruCache::unbounded(), weight: 0 }))
    }
}

impl PreparedStatements {
    /// Also tells whether the statement is new. Its id is the one that Cassandra gives it.
    pub(crate) fn insert(&self, cql: &str, keyspace: Option<&str>, plan: Plan) -> (Prepared, bool) {
        let keyspace = keyspace.filter(|_| plan.is_unqualified).unwrap_or_default();
        let id: Id = Md5::new().chain_update(keyspace).chain_update(cql).finalize().into();
        let result = plan.result_columns().cloned().map(ResultMetadata::new).unwrap_or_default();
        let metadata_id = metadata_id(result.columns.as_deref().unwrap_or_default());
        let prepared = Prepared {
            id: Bytes::copy_from_slice(&id),
            result_metadata_id: Bytes::copy_from_slice(&metadata_id),
            markers: plan.markers.clone(),
            partition_key: plan.partition_key.clone(),
            result,
        };

        let weight = cql.len() + OVERHEAD;
        let mut cache = self.0.lock();
        let replaced =
            cache.statements.put(id, PreparedStatement { plan, metadata_id, cql: cql.into(), weight }.into());
        cache.weight = cache.weight + weight - replaced.as_ref().map_or(0, |old| old.weight);
        while cache.weight > CAPACITY
            && let Some((_, oldest)) = cache.statements.pop_lru()
        {
            cache.weight -= oldest.weight;
        }
        (prepared, replaced.is_none())
    }

    pub(crate) fn clear(&self) {
        *self.0.lock() = Self::default().0.into_inner();
    }

    pub(crate) fn text(&self, id: &[u8]) -> Option<Arc<str>> {
        Some(self.0.lock().statements.peek(&Id::try_from(id).ok()?)?.cql.clone())
    }

    /// A statement whose table has changed counts as forgotten, so that its client learns the new types.
    pub(crate) fn get(&self, id: &[u8], schema: &Schema) -> Result<Arc<PreparedStatement>> {
        let statement = Id::try_from(id).ok().and_then(|id| self.0.lock().statements.get(&id).cloned());
        statement.filter(|statement| statement.plan.is_current(schema)).ok_or_else(|| {
            let message = format!(
                "Prepared query with ID {} not found (either the query was not prepared on this host (maybe the host has been \
                 restarted?) or you have prepared too many queries and it has been evicted from the internal cache)",
                hex::encode(id)
            );
            ServerError::new(ErrorKind::Unprepared { id: id.to_vec() }, message)
        })
    }
}

fn metadata_id(columns: &[Column]) -> Id {
    let mut digest = Md5::new();
    for Column { name, ty, .. } in columns {
        digest.update(format!("{name}\0{ty:?}\0"));
    }
    digest.finalize().into()
}

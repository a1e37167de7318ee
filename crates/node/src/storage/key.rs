//! Where a partition lies on the ring, and where a row lies in its partition.

use std::sync::Arc;

use cassandra_protocol::Token;
use cassandra_protocol::token::put_key_component;
use cassandra_protocol::wire::Reader;
use serde::{Deserialize, Serialize};

use crate::schema::Column;
use crate::value::Value;
use crate::value::sort_key::{self, AFTER_ALL, SortKey};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "(Value, bool)", into = "(Value, bool)")]
pub(crate) struct PartitionKey {
    pub token: Token,
    pub bytes: Value,
    is_composite: bool,
}

impl PartitionKey {
    /// No component is longer than 65,535 bytes.
    pub(crate) fn new(components: &[Value]) -> PartitionKey {
        if let [only] = components {
            return PartitionKey::from_bytes(only.clone(), false);
        }
        let mut bytes = Vec::new();
        components.iter().for_each(|component| put_key_component(&mut bytes, component));
        PartitionKey::from_bytes(bytes.into(), true)
    }

    pub(crate) fn from_bytes(bytes: Value, is_composite: bool) -> PartitionKey {
        PartitionKey { token: Token::of(&bytes), bytes, is_composite }
    }

    /// Comes before every key that has this token.
    pub(super) fn first_of(token: Token) -> PartitionKey {
        PartitionKey { token, bytes: Value::default(), is_composite: false }
    }

    pub(super) fn component(&self, position: usize) -> Option<Value> {
        if !self.is_composite {
            return Some(self.bytes.clone());
        }
        let mut reader = Reader::new(&self.bytes);
        let next = || reader.short_bytes().ok().filter(|_| reader.take(1).is_ok());
        std::iter::from_fn(next).nth(position).map(Value::from)
    }
}

impl From<(Value, bool)> for PartitionKey {
    fn from((bytes, is_composite): (Value, bool)) -> Self {
        PartitionKey::from_bytes(bytes, is_composite)
    }
}

impl From<PartitionKey> for (Value, bool) {
    fn from(key: PartitionKey) -> Self {
        (key.bytes, key.is_composite)
    }
}

/// The values of a row's clustering columns, or of the first few, with the key that they sort by.
#[derive(Clone, Debug)]
pub(crate) struct Clustering {
    pub values: Vec<Value>,
    pub key: SortKey,
}

impl Clustering {
    pub(crate) fn new(columns: &[Arc<Column>], values: Vec<Value>) -> Clustering {
        let mut key = Vec::new();
        for (column, value) in columns.iter().zip(&values) {
            sort_key::push_directed(&mut key, &column.ty.cql, value, column.descending);
        }
        Clustering { values, key: key.into() }
    }
}

/// The rows whose keys lie from `start` up to, and not including, `end`.
#[derive(Clone, Debug, PartialEq, Hash)]
pub(crate) struct Slice {
    pub start: SortKey,
    pub end: SortKey,
}

impl Slice {
    pub(crate) fn all() -> Slice {
        Slice::starting_with(&SortKey::default())
    }

    pub(crate) fn starting_with(prefix: &SortKey) -> Slice {
        Slice { start: prefix.clone(), end: prefix.iter().copied().chain([AFTER_ALL]).collect() }
    }

    pub(crate) fn intersection(&self, other: &Slice) -> Option<Slice> {
        let (start, end) = ((&self.start).max(&other.start), (&self.end).min(&other.end));
        (start < end).then(|| Slice { start: start.clone(), end: end.clone() })
    }
}

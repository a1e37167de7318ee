//! Prepared statements, and how long what they say of column types may be believed.
//!
//! A statement's id is a hash of its text, so it survives its table being dropped and made again with other types, and
//! the server would take bytes encoded for the old ones. So each schema change ends an epoch of its keyspace, and a
//! statement is current only while the epochs that it was prepared in last.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use cassandra_protocol::Token;
use cassandra_protocol::request::Values;
use cassandra_protocol::response::{self, Column, Columns, ResultMetadata};
use cassandra_protocol::token::put_key_component;
use cassandra_protocol::wire::Value;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use lru::LruCache;
use smallvec::SmallVec;

use crate::engine::ClusterId;
use crate::reactor::forks;
use crate::{Cql, Keyspace};

#[derive(Debug)]
pub struct Prepared {
    cql: Cql,
    keyspace: Keyspace,
    pub(crate) cluster: ClusterId,
    /// A forked child numbers its clusters anew, and hears nothing of the epochs that it inherits.
    forks: u32,
    pub(crate) described: response::Prepared,
    epochs: SmallVec<[Epoch; 1]>,
    /// The cache holds a better description.
    superseded: AtomicBool,
    /// The positions of the markers, by their names in lower case.
    by_name: OnceLock<HashMap<Box<[u8]>, Positions>>,
}

type Positions = SmallVec<[u16; 4]>;

/// True once it is over.
type Epoch = Arc<AtomicBool>;

impl Prepared {
    pub fn cql(&self) -> &Cql {
        &self.cql
    }

    /// The keyspace that the statement was prepared in, and always runs in.
    pub fn keyspace(&self) -> &Keyspace {
        &self.keyspace
    }

    pub fn markers(&self) -> &Columns {
        &self.described.markers
    }

    /// The positions of the markers that an argument's name stands for. Case is ignored, unless the name is in double
    /// quotes or a marker has exactly that spelling.
    pub fn markers_named(&self, name: &[u8]) -> impl Iterator<Item = usize> {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = HashMap::<_, Positions>::default();
            for (marker, position) in self.markers().iter().zip(0..=u16::MAX) {
                by_name.entry(marker.name.as_bytes().to_ascii_lowercase().into()).or_default().push(position);
            }
            by_name
        });
        let quoted = name.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\""));
        let name = quoted.unwrap_or(name);
        let alike = by_name.get(name).or_else(|| by_name.get(&*name.to_ascii_lowercase()));
        let alike = alike.into_iter().flatten().map(|position| usize::from(*position));
        let is_exact = move |position: &usize| self.markers()[*position].name.as_bytes() == name;
        let needs_exact = quoted.is_some() || alike.clone().any(|position| is_exact(&position));
        alike.filter(move |position| !needs_exact || is_exact(position))
    }

    /// The result's columns when the statement was prepared. A conditional write has none.
    pub fn columns(&self) -> Option<&Columns> {
        self.described.result.columns.as_ref().filter(|columns| !columns.is_empty())
    }

    #[inline]
    pub(crate) fn is_current_on(&self, cluster: ClusterId) -> bool {
        (self.cluster, self.forks) == (cluster, forks())
            && !self.superseded.load(Relaxed)
            && !self.epochs.iter().any(|over| over.load(Relaxed))
    }

    pub(crate) fn has_types_of(&self, other: &Self) -> bool {
        self.markers().iter().map(|marker| &marker.ty).eq(other.markers().iter().map(|marker| &marker.ty))
    }

    /// The keyspace and token of the partition that `values` name, if they name one.
    pub(crate) fn partition(&self, values: Values<'_>) -> Option<(&Arc<str>, Token)> {
        let component = |marker: &u16| match values.iter().nth((*marker).into())? {
            Value::Set(bytes) => Some(bytes),
            Value::Null | Value::Unset => None,
        };
        let token = match self.described.partition_key.as_slice() {
            [] => return None,
            [marker] => Token::of(component(marker)?),
            markers => {
                let mut key = Vec::with_capacity(64);
                for marker in markers {
                    put_key_component(&mut key, component(marker)?);
                }
                Token::of(&key)
            }
        };
        Some((&self.markers()[usize::from(self.described.partition_key[0])].keyspace, token))
    }
}

/// A cluster's most recently used statements.
pub(crate) struct StatementCache {
    cluster: ClusterId,
    /// By a hash of keyspace and text, so that looking one up allocates nothing.
    statements: LruCache<u64, Arc<Prepared>>,
    hasher: RandomState,
    text_size: usize,
    epochs: HashMap<Arc<str>, Epoch>,
}

impl StatementCache {
    const MAX_STATEMENTS: usize = 4096;
    const MAX_TEXT_SIZE: usize = 8 << 20;

    pub(crate) fn new(cluster: ClusterId) -> Self {
        Self {
            cluster,
            statements: LruCache::unbounded(),
            hasher: RandomState::default(),
            text_size: 0,
            epochs: HashMap::default(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.statements.len()
    }

    pub(crate) fn get(&mut self, text: &[u8], keyspace: &Keyspace) -> Option<&Arc<Prepared>> {
        self.statements.get(&self.hasher.hash_one((text, keyspace))).filter(|found| {
            found.cql.text().as_bytes() == text && found.keyspace == *keyspace && found.is_current_on(self.cluster)
        })
    }

    /// Adds what a server said of a statement. `changed` tells whether a keyspace's schema has changed since it was
    /// asked; such a description is never current.
    pub(crate) fn insert(
        &mut self,
        cql: Cql,
        keyspace: Keyspace,
        described: response::Prepared,
        changed: impl Fn(&str) -> bool,
    ) -> Arc<Prepared> {
        let result_columns = described.result.columns.as_deref().unwrap_or_default();
        let mut touched: SmallVec<[&Column; 1]> = described.markers.iter().chain(result_columns.first()).collect();
        touched.dedup_by_key(|column| column.keyspace.clone());
        let superseded = touched.iter().any(|column| changed(&column.keyspace)).into();
        let epochs = touched.iter().map(|column| self.epochs.entry(column.keyspace.clone()).or_default().clone());
        let epochs = epochs.collect();
        drop(touched);
        self.store(Prepared {
            cql,
            keyspace,
            cluster: self.cluster,
            forks: forks(),
            described,
            epochs,
            superseded,
            by_name: OnceLock::new(),
        })
    }

    /// Takes note of the new result columns that a v5 server has reported for a statement.
    pub(crate) fn update_result(&mut self, old: &Prepared, metadata_id: Bytes, columns: Columns) {
        if old.is_current_on(self.cluster) {
            old.superseded.store(true, Relaxed);
            let result = ResultMetadata::new(columns);
            self.store(Prepared {
                cql: old.cql.clone(),
                keyspace: old.keyspace.clone(),
                cluster: self.cluster,
                forks: old.forks,
                described: response::Prepared { result_metadata_id: metadata_id, result, ..old.described.clone() },
                epochs: old.epochs.clone(),
                superseded: false.into(),
                by_name: OnceLock::new(),
            });
        }
    }

    fn store(&mut self, prepared: Prepared) -> Arc<Prepared> {
        let prepared = Arc::new(prepared);
        let key = self.hasher.hash_one((prepared.cql.text().as_bytes(), &prepared.keyspace));
        self.text_size += prepared.cql.text().len();
        if let Some(old) = self.statements.put(key, prepared.clone()) {
            old.superseded.store(true, Relaxed);
            self.text_size -= old.cql.text().len();
        }
        while self.statements.len() > Self::MAX_STATEMENTS || self.text_size > Self::MAX_TEXT_SIZE {
            let Some((_, evicted)) = self.statements.pop_lru() else { break };
            self.text_size -= evicted.cql.text().len();
        }
        prepared
    }

    pub(crate) fn forget_keyspace(&mut self, keyspace: &str) {
        self.epochs.remove(keyspace).inspect(|over| over.store(true, Relaxed));
    }

    pub(crate) fn forget_all(&mut self) {
        self.epochs.drain().for_each(|(_, over)| over.store(true, Relaxed));
    }
}

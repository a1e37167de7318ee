//! The data directory, on the LSM engine fjall.
//!
//! ```text
//! FORMAT    names the format's version, and is locked for as long as the directory is in use
//! store/    one fjall database: its journal is the commit log of every node
//! ```
//!
//! The database has a tree for each table of each node, one for hints, and one for the schema and the list of nodes.
//! A write reaches the operating system before it is acknowledged, so it survives the death of the process.

mod sweep;
mod table;

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use cassandra_protocol::Token;
use fjall::{Database, Keyspace as Tree, KeyspaceCreateOptions, PersistMode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use uuid::Uuid;

use self::sweep::Sweepers;
pub(super) use self::table::DiskTable;
use crate::clock::Clock;
use crate::error::{Result, ServerError, refusal};
use crate::schema::{Keyspace, Table};

/// Goes up whenever the layout of keys, or of anything that derives `Serialize`, changes. Earlier formats must stay
/// readable: the tests open a directory that format 1 wrote.
const FORMAT: u32 = 1;
const FORMAT_FILE: &str = "FORMAT";
const FORMAT_PREFIX: &str = "cassandra-node data directory, format ";

const TABLE_PREFIX: &str = "table-";
const KEYSPACE_PREFIX: &str = "keyspace ";

/// Why a data directory cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("the data directory {} {problem}", path.display())]
pub struct DataDirectoryError {
    path: PathBuf,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("is not empty, and was not made by cassandra-node")]
    Foreign,
    #[error("has format {0}, but this version of cassandra-node reads only up to format {FORMAT}")]
    Newer(u32),
    #[error("is in use by another cassandra-node")]
    InUse,
    #[error("cannot be used: {0}")]
    Io(#[from] io::Error),
    #[error("cannot be read: {0}")]
    Store(#[from] fjall::Error),
    #[error("{0}")]
    Other(String),
}

/// An open data directory. Clones share it.
#[derive(Clone)]
pub(crate) struct DataDirectory {
    path: PathBuf,
    database: Database,
    meta: Tree,
    hints: Tree,
    next_hint: Arc<AtomicU64>,
    sweepers: Arc<Sweepers>,
    _lock: Arc<File>,
}

impl std::fmt::Debug for DataDirectory {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.fmt(f)
    }
}

/// What a client is told when the disk fails it.
fn failure(error: impl std::fmt::Display) -> ServerError {
    refusal!(Server: "The data directory failed: {error}")
}

fn encode(record: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(record).map_err(failure)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(failure)
}

impl DataDirectory {
    /// Makes the directory if it is missing or empty. One that is refused is left as it was.
    pub(crate) fn open(path: &Path, clock: &Clock) -> std::result::Result<DataDirectory, DataDirectoryError> {
        Self::try_open(path, clock).map_err(|problem| DataDirectoryError { path: path.to_owned(), problem })
    }

    fn try_open(path: &Path, clock: &Clock) -> std::result::Result<DataDirectory, Problem> {
        let (mut format_file, is_new) = claim(path)?;
        let store = path.join("store");
        match (is_new, store.exists()) {
            // An earlier start died while making it.
            (true, true) => fs::remove_dir_all(&store)?,
            (false, false) => return Err(Problem::Other("has lost its store/ directory".into())),
            _ => {}
        }
        let sweepers = Arc::new(Sweepers::new(clock));
        let database = Database::builder(store).with_compaction_filter_factories(sweepers.assigner()).open()?;
        let meta = database.keyspace("meta", KeyspaceCreateOptions::default)?;
        let hints = database.keyspace("hints", KeyspaceCreateOptions::default)?;
        if is_new {
            format_file.write_all(format!("{FORMAT_PREFIX}{FORMAT}\n").as_bytes())?;
            format_file.sync_all()?;
        }
        Ok(DataDirectory {
            path: path.to_owned(),
            database,
            meta,
            hints,
            next_hint: Arc::default(),
            sweepers,
            _lock: format_file.into(),
        })
    }

    /// An error that stops a start. `problem` completes "the data directory …".
    pub(crate) fn unusable(&self, problem: impl ToString) -> DataDirectoryError {
        DataDirectoryError { path: self.path.clone(), problem: Problem::Other(problem.to_string()) }
    }

    /// A small record of the cluster's own, such as its list of nodes.
    pub(crate) fn load<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.meta.get(name).map_err(failure)?.map(|json| serde_json::from_slice(&json).map_err(failure)).transpose()
    }

    pub(crate) fn save(&self, name: &str, record: &impl Serialize) -> Result<()> {
        self.meta.insert(name, serde_json::to_vec(record).map_err(failure)?).map_err(failure)?;
        self.database.persist(PersistMode::SyncData).map_err(failure)
    }

    /// Their strategies are not stored, and have to be derived.
    pub(crate) fn keyspaces(&self) -> Result<Vec<Keyspace>> {
        let read = |record: fjall::Guard| serde_json::from_slice(&record.value().map_err(failure)?).map_err(failure);
        self.meta.prefix(KEYSPACE_PREFIX).map(read).collect()
    }

    /// Records a keyspace's definition, or that it is gone.
    pub(crate) fn save_keyspace(&self, name: &str, keyspace: Option<&Keyspace>) -> Result<()> {
        let name = format!("{KEYSPACE_PREFIX}{name}");
        match keyspace {
            Some(keyspace) => self.save(&name, keyspace),
            None => self.meta.remove(name).map_err(failure),
        }
    }

    /// A node's part of a table, which is made if it is new. A node goes by its first token, which it keeps for good.
    pub(super) fn table(&self, node: Token, table: &Arc<Table>) -> Result<DiskTable> {
        let name = format!("{TABLE_PREFIX}{}-{:016x}", table.id.simple(), node.0);
        let tree = self.database.keyspace(&name, KeyspaceCreateOptions::default).map_err(failure)?;
        Ok(DiskTable::new(self.clone(), tree, table))
    }

    /// Removes the data of tables that the schema lacks, which a process leaves if it dies while dropping them.
    pub(crate) fn remove_tables_other_than(&self, is_known: impl Fn(Uuid) -> bool) -> Result<()> {
        for name in self.database.list_keyspace_names() {
            let id = name.strip_prefix(TABLE_PREFIX).and_then(|rest| rest.split('-').next()?.parse().ok());
            if id.is_some_and(|id| !is_known(id)) {
                let tree = self.database.keyspace(&name, KeyspaceCreateOptions::default).map_err(failure)?;
                self.database.delete_keyspace(tree).map_err(failure)?;
            }
        }
        Ok(())
    }

    /// Lets the engine drop the versions and files that no reader needs. It looks for them only when some memtable is
    /// sealed, and an empty one cannot be, so we give it one.
    fn release_old_versions(&self) -> Result<()> {
        (0..2).try_for_each(|_| self.meta.remove("nothing")).map_err(failure)?;
        self.meta.rotate_memtable().map(drop).map_err(failure)
    }

    /// The hints of an earlier run with their numbers. They must be removed before any is saved, since numbers start again.
    pub(crate) fn hints<T: DeserializeOwned>(&self) -> Result<Vec<(u64, T)>> {
        let read = |(key, value): fjall::KvPair| Ok((crate::value::integer(&key) as u64, decode(&value)?));
        self.hints.iter().map(|record| record.into_inner().map_err(failure).and_then(read)).collect()
    }

    /// Returns the hint's number.
    pub(crate) fn save_hint(&self, hint: &impl Serialize) -> Result<u64> {
        let number = self.next_hint.fetch_add(1, Ordering::Relaxed);
        self.hints.insert(number.to_be_bytes(), encode(hint)?).map_err(failure)?;
        Ok(number)
    }

    pub(crate) fn remove_hint(&self, number: u64) -> Result<()> {
        self.hints.remove(number.to_be_bytes()).map_err(failure)
    }
}

/// Locks a directory's format file, and tells whether the directory has yet to be set up.
fn claim(path: &Path) -> std::result::Result<(File, bool), Problem> {
    fs::create_dir_all(path)?;
    let format_path = path.join(FORMAT_FILE);
    let holds_only = |names: &[&str]| -> io::Result<bool> {
        Ok(fs::read_dir(path)?.flatten().all(|entry| names.iter().any(|name| entry.file_name() == *name)))
    };
    // The root of a file system of its own is empty enough.
    if !format_path.is_file() && !holds_only(&["lost+found"])? {
        return Err(Problem::Foreign);
    }
    let file = File::options().read(true).append(true).create(true).open(format_path)?;
    file.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => Problem::InUse,
        TryLockError::Error(error) => error.into(),
    })?;
    let mut content = Vec::new();
    (&file).take(256).read_to_end(&mut content)?;
    let version =
        str::from_utf8(&content).ok().and_then(|text| text.strip_prefix(FORMAT_PREFIX)?.trim_end().parse().ok());
    match version {
        Some(1..=FORMAT) => Ok((file, false)),
        Some(newer @ 1..) => Err(Problem::Newer(newer)),
        None if content.is_empty() && holds_only(&[FORMAT_FILE, "store", "lost+found"])? => Ok((file, true)),
        _ => Err(Problem::Foreign),
    }
}

//! What a caller asks for, and what it gets back.

use std::net::SocketAddr;
use std::slice;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use cassandra_protocol::request::{self, BatchKind, ValueList, Values};
use cassandra_protocol::response::{self, Rows};
use cassandra_protocol::{Consistency, Token};

use crate::policy::{RetryPolicy, Speculation, Timestamp};
use crate::{BindError, Cql, Error, Keyspace, Kind, Prepared, Unclaimed};

#[derive(Clone)]
pub struct Execution {
    pub work: Work,
    /// Decides which connections serve it.
    pub keyspace: Keyspace,
    pub options: Options,
}

#[derive(Clone)]
pub enum Work {
    /// Makes sure of a connection in the keyspace.
    Connect,
    Prepare(Cql),
    Statement(Statement),
    Batch(BatchKind, Vec<Statement>),
}

#[derive(Clone)]
pub enum Statement {
    /// Sent as it is, with values that nobody has checked against the columns.
    Text {
        cql: Cql,
        values: ValueList,
    },
    Bound {
        prepared: Arc<Prepared>,
        values: ValueList,
    },
    /// To be prepared first, and bound once its markers are known.
    Unbound {
        cql: Cql,
        keyspace: Keyspace,
        binder: Binder,
        /// The bytes that the binder holds.
        size: usize,
    },
}

/// Encodes arguments for the markers of the given statement. It runs on whichever thread drives the reactor.
pub type Binder = Arc<dyn Fn(&Prepared) -> Result<ValueList, BindError> + Send + Sync>;

#[derive(Clone, Debug)]
pub struct Options {
    pub consistency: Consistency,
    pub serial_consistency: Option<Consistency>,
    pub page_size: Option<i32>,
    pub paging_state: Option<Bytes>,
    pub timestamp: Timestamp,
    /// Covers all attempts.
    pub timeout: Duration,
    pub retry: RetryPolicy,
    /// Unless given, only a SELECT is.
    pub idempotent: Option<bool>,
    pub speculation: Option<Speculation>,
    /// The keyspace and token to route by, in place of the bound partition key.
    pub partition: Option<(Arc<str>, Token)>,
    pub extras: Option<Box<request::Extras>>,
    /// Asks for a [`Report`] with this tag.
    pub observer: Option<u32>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            consistency: Consistency::LocalOne,
            serial_consistency: None,
            page_size: Some(5000),
            paging_state: None,
            timestamp: Timestamp::Monotonic,
            timeout: Duration::from_secs(12),
            retry: RetryPolicy::default(),
            idempotent: None,
            speculation: None,
            partition: None,
            extras: None,
            observer: None,
        }
    }
}

pub type Outcome = Result<Reply, Error>;

pub struct Reply {
    pub returned: Returned,
    pub extras: Option<Box<response::Extras>>,
    pub coordinator: Option<SocketAddr>,
    pub unclaimed: Option<Unclaimed>,
}

pub enum Returned {
    Nothing,
    /// The page's columns are always there. `next` asks for the page after it.
    Rows {
        rows: Box<Rows>,
        next: Option<Box<Execution>>,
    },
    /// A `USE` succeeded. It is for the caller to use that keyspace from now on.
    Keyspace(Arc<str>),
    Prepared(Arc<Prepared>),
}

impl From<Returned> for Reply {
    fn from(returned: Returned) -> Self {
        Self { returned, extras: None, coordinator: None, unclaimed: None }
    }
}

/// What became of an observed request.
#[derive(Debug)]
pub struct Report {
    pub observer: u32,
    /// One statement, or those of a batch.
    pub statements: Vec<Cql>,
    pub keyspace: Keyspace,
    /// The last node that it was sent to.
    pub node: Option<SocketAddr>,
    pub attempts: u32,
    pub duration: Duration,
    pub error: Option<Error>,
}

impl Execution {
    /// A statement without values.
    pub fn text(cql: &str, options: Options) -> Box<Self> {
        let statement = Statement::Text { cql: Cql::new(cql), values: ValueList::default() };
        Box::new(Self { work: Work::Statement(statement), keyspace: None, options })
    }
}

impl Work {
    pub(crate) fn statements(&self) -> &[Statement] {
        match self {
            Self::Connect | Self::Prepare(_) => &[],
            Self::Statement(statement) => slice::from_ref(statement),
            Self::Batch(_, statements) => statements,
        }
    }

    pub(crate) fn statements_mut(&mut self) -> &mut [Statement] {
        match self {
            Self::Connect | Self::Prepare(_) => &mut [],
            Self::Statement(statement) => slice::from_mut(statement),
            Self::Batch(_, statements) => statements,
        }
    }

    /// Connecting and preparing change nothing, and so count as [`Kind::Select`].
    pub fn kind(&self) -> Kind {
        match self {
            Self::Connect | Self::Prepare(_) => Kind::Select,
            Self::Statement(statement) => statement.cql().kind(),
            Self::Batch(_, statements) if statements.iter().any(|entry| entry.cql().kind() == Kind::Conditional) => {
                Kind::Conditional
            }
            Self::Batch(..) => Kind::Write,
        }
    }

    /// Roughly the size of the request.
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Prepare(cql) => cql.text().len(),
            _ => self.statements().iter().map(Statement::size).sum(),
        }
    }
}

impl Statement {
    pub fn cql(&self) -> &Cql {
        match self {
            Self::Text { cql, .. } | Self::Unbound { cql, .. } => cql,
            Self::Bound { prepared, .. } => prepared.cql(),
        }
    }

    pub(crate) fn values(&self) -> Values<'_> {
        match self {
            Self::Text { values, .. } | Self::Bound { values, .. } => values.values(),
            Self::Unbound { .. } => Values::default(),
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Bound { prepared, values } => prepared.described.id.len() + values.values().size(),
            Self::Unbound { cql, size, .. } => cql.text().len() + size,
            Self::Text { cql, values } => cql.text().len() + values.values().size(),
        }
    }

    /// Makes this a [`Self::Bound`] of `fresh`. Bytes that were encoded for other types are never sent.
    pub(crate) fn adopt(&mut self, fresh: &Arc<Prepared>) -> Result<(), Error> {
        match self {
            Self::Text { .. } => {}
            Self::Bound { prepared, .. } if prepared.has_types_of(fresh) => *prepared = fresh.clone(),
            Self::Bound { .. } => return Err(Error::TypesChanged),
            Self::Unbound { binder, .. } => {
                let values = binder(fresh).map_err(Error::Binding)?;
                *self = Self::Bound { prepared: fresh.clone(), values };
            }
        }
        Ok(())
    }
}

//! A Cassandra client for a caller that blocks.
//!
//! A [`Reactor`] belongs to one thread. That thread opens a [`Client`] for each [`Config`], submits [`Execution`]s
//! and, while it waits for them, does the I/O itself. A background thread takes over whenever it is away.

#![forbid(unsafe_code)]

mod client;
mod cluster;
pub mod config;
mod connection;
mod cql;
mod engine;
mod error;
mod execution;
pub mod metrics;
mod pending;
pub mod policy;
mod prepared;
mod reactor;
mod record;
pub mod schema;
pub mod spare;
pub mod tls;
mod token_range;

pub use client::{Client, Lifetime, Urgency};
pub use config::Config;
pub use cql::{Cql, Keyspace, Kind, keyspace_from_identifier, quote_identifier};
pub use engine::{MAX_REQUESTS, Unclaimed};
pub use error::{BindError, ConnectionError, Error, NodeFailure};
pub use execution::{Binder, Execution, Options, Outcome, Reply, Report, Returned, Statement, Work};
pub use pending::{Ended, Inbox, Pending, log_unseen};
pub use prepared::Prepared;
pub use reactor::{Census, Fork, Reactor, Watch, forks};
pub use token_range::TokenRange;

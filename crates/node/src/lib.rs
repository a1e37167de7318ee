//! A Cassandra-compatible node for tests and development.
//!
//! A statement passes through these layers, of which each knows only those after it:
//!
//! 1. [`cql`] parses text into a syntax tree.
//! 2. `statement` checks the tree against the [`schema`] and makes a plan; `ddl` makes the next schema.
//! 3. A plan and its bound values give mutations and read commands, which the `coordinator` carries to each `replica`
//!    that the `cluster` places the partition on.
//! 4. The replica merges mutations into `storage`, and reads from it in order.

#![forbid(unsafe_code)]

mod clock;
mod cluster;
mod coordinator;
pub mod cql;
mod ddl;
mod describe;
mod error;
mod expression;
mod function;
mod node;
mod prepared;
mod replica;
pub mod schema;
pub mod server;
mod statement;
mod storage;
mod system;
mod value;

pub use clock::Clock;
pub use cluster::{Config, NodeSpec, parse_location, parse_topology};
pub use node::{ClientState, Node, ScriptError};
pub use storage::DataDirectoryError;
pub use system::{CQL_VERSION, RELEASE_VERSION};

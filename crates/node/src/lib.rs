//! A Cassandra-compatible node for tests and development.
//!
//! A statement passes through these layers:
//!
//! 1. [`server`] speaks the protocol, and hands each request to a [`Node`].
//! 2. [`cql`] parses text into a syntax tree.
//! 3. `statement` checks the tree against the `schema` and makes a plan, with `expression` for its terms and `value` for
//!    what they come to. `ddl` makes the next schema instead.
//! 4. A plan and its bound values give mutations and read commands, which the `coordinator` carries to each replica
//!    that the `cluster` places the partition on. `system` makes up the rows of the system tables.
//! 5. The replica merges mutations into its `storage`, and reads from it in order.

#![forbid(unsafe_code)]

mod clock;
mod cluster;
mod coordinator;
pub mod cql;
mod ddl;
mod error;
mod expression;
mod node;
mod schema;
mod script;
pub mod server;
mod statement;
mod storage;
mod system;
mod value;

pub use clock::Clock;
pub use cluster::{Config, NodeSpec, parse_location, parse_topology};
pub use node::{ClientState, Node};
pub use script::ScriptError;
pub use storage::DataDirectoryError;

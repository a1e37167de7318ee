//! Holds the bundled node to what real Cassandra does.
//!
//! Everything here talks to a server over TCP and knows nothing of the node's insides. A [`Session`] turns a
//! [`Statement`] into the lines that a user would see; [`golden`] compares those with lines recorded from Cassandra.

#![forbid(unsafe_code)]

mod arguments;
mod connection;
pub mod golden;
mod literal;
mod session;

pub use connection::{Connection, Reply};
pub use session::{Session, Statement, Transcript};

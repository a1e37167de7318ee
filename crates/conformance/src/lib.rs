//! Holds the bundled node to what real Cassandra does.
//!
//! Everything here talks to a server over TCP and knows nothing of the node's insides. A [`Session`] turns a
//! [`Statement`] into the lines that a user would see; [`golden`] compares those with lines recorded from Cassandra,
//! and [`generator`] with those of a Cassandra that is running.

#![forbid(unsafe_code)]

pub mod bench;
mod connection;
pub mod generator;
pub mod golden;
mod process;
mod session;

pub use connection::{Connection, Reply};
pub use process::NodeProcess;
pub use session::{Difference, Session, Statement, Transcript};

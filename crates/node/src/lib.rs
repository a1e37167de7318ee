//! A Cassandra-compatible node for tests and development.

#![forbid(unsafe_code)]

mod clock;
pub mod cql;
mod ddl;
mod error;
pub mod schema;
mod value;

pub use clock::Clock;

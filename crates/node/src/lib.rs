//! A Cassandra-compatible node for tests and development.

#![forbid(unsafe_code)]

pub mod cql;

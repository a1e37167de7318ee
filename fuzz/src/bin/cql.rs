//! The node's CQL parser, and what the client reads of a statement's text.

#![no_main]

use cassandra_client::{Cql, keyspace_from_identifier};
use cassandra_node::cql::{Position, parse, split_statements};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = (Cql::new(text).used_keyspace(), keyspace_from_identifier(text));
    for error in [parse(text).err(), split_statements(text).err()].into_iter().flatten() {
        let _ = (Position::of(text, error.offset), error.reason());
    }
});

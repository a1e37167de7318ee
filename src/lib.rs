//! The `cassandra` PHP extension.

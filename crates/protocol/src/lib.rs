//! Cassandra's native protocol, versions 3 to 5, for both ends of a connection.
//!
//! Nothing here does I/O. [`frame`] cuts a byte stream into envelopes, [`request`] and [`response`] read and write
//! their bodies, and [`value`] knows the encoding and the order of each [`CqlType`]. Input never causes a panic, and no
//! length is trusted before the bytes that it promises are there.

#![forbid(unsafe_code)]

mod consistency;
pub mod frame;
pub mod request;
pub mod response;
pub mod ring;
pub mod token;
pub mod types;
pub mod value;
pub mod wire;

pub use consistency::Consistency;
pub use frame::Version;
pub use token::Token;
pub use types::CqlType;
pub use wire::DecodeError;

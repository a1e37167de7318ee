//! One socket to one node: finding it, opening it, and messages over it.

mod handshake;
mod resolve;
mod socket;
mod transport;

pub(crate) use handshake::{open, within};
pub(crate) use resolve::{Endpoint, on_own_thread, resolve};
pub(crate) use socket::open_sockets;
pub(crate) use transport::{Message, Transport, Unreadable};

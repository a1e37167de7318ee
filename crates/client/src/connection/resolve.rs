use std::fmt;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use tokio::sync::oneshot;

use crate::ConnectionError;
use crate::config::ContactPoint;
use crate::reactor::spawn_without_signals;

/// Where a node is reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Endpoint {
    pub(crate) address: SocketAddr,
    /// The host name that gave the address.
    pub(crate) name: Option<Arc<str>>,
}

impl From<SocketAddr> for Endpoint {
    fn from(address: SocketAddr) -> Self {
        Self { address, name: None }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "{name} ({})", self.address),
            None => self.address.fmt(f),
        }
    }
}

pub(crate) async fn resolve(point: &ContactPoint, default_port: u16) -> Result<Vec<Endpoint>, ConnectionError> {
    let port = point.port.unwrap_or(default_port);
    if let Some(ip) = point.ip() {
        return Ok(vec![SocketAddr::new(ip, port).into()]);
    }
    let name: Arc<str> = point.host.as_str().into();
    let lookup = move || {
        let addresses = (&*name, port).to_socket_addrs()?;
        Ok(addresses.map(|address| Endpoint { address, name: Some(name.clone()) }).collect())
    };
    on_own_thread(lookup).await.map_err(|error| ConnectionError::Resolve(error.into()))
}

/// The system's resolver blocks. Its thread is ours and not tokio's, which would not block signals.
pub(crate) async fn on_own_thread<T: Send + 'static>(
    lookup: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    let (sender, receiver) = oneshot::channel();
    spawn_without_signals("cassandra-dns", move || drop(sender.send(lookup())))?;
    receiver.await.map_err(io::Error::other)?
}

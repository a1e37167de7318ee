//! One node's port: it accepts clients, and can be closed and opened again.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::conversation::Conversation;
use super::{Shared, StartError, connection, tools};
use crate::cluster::Condition;
use crate::{Node, NodeSpec};

/// Enough for a whole pool of PHP workers that connect at once.
const BACKLOG: u32 = 4096;

/// How often to look for a port that is free on every node's address.
const PORT_ATTEMPTS: usize = 20;

pub(super) struct Listener {
    entrance: Arc<Entrance>,
    /// Keeps the port while nothing listens on it, so that no other process is given it.
    reserved: Option<TcpSocket>,
    tasks: JoinSet<()>,
}

/// What a node's connections have in common.
struct Entrance {
    node: Node,
    shared: Arc<Shared>,
    condition: watch::Sender<Condition>,
    /// Each open connection has a receiver, which it drops after its socket.
    dismissal: Mutex<watch::Sender<Dismissal>>,
    accepted: AtomicU64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Dismissal {
    #[default]
    Close,
    Reset,
}

impl Listener {
    pub(super) fn new(node: Node, socket: TcpSocket, shared: Arc<Shared>) -> Listener {
        let (condition, dismissal, accepted) = Default::default();
        let entrance = Entrance { node, shared, condition, dismissal, accepted };
        Listener { entrance: entrance.into(), reserved: Some(socket), tasks: JoinSet::new() }
    }

    pub(super) fn node(&self) -> &Node {
        &self.entrance.node
    }

    /// Does nothing if it is open.
    pub(super) fn open(&mut self) -> io::Result<()> {
        if !self.tasks.is_empty() {
            return Ok(());
        }
        let socket = self.reserved.take().map_or_else(|| bind(self.node().address()), Ok)?;
        self.tasks.spawn(accept(socket.listen(BACKLOG)?, self.entrance.clone()));
        if self.entrance.shared.serves_tools {
            match tools::listen(self.node().clone()) {
                Ok(task) => _ = self.tasks.spawn(task),
                Err(cause) => {
                    eprintln!("cassandra-node: `status` and the other tools will not reach this node: {cause}")
                }
            }
        }
        Ok(())
    }

    /// Returns once the port refuses connections, and those that were open are gone.
    pub(super) async fn close(&mut self, how: Dismissal) {
        self.tasks.shutdown().await;
        self.reserved = self.reserved.take().or_else(|| bind(self.node().address()).ok());
        self.dismiss_clients(how).await;
    }

    /// Takes the place of the closed port.
    pub(super) fn reserve(&mut self, socket: TcpSocket) {
        self.reserved = Some(socket);
    }

    pub(super) async fn dismiss_clients(&self, how: Dismissal) {
        let open = std::mem::take(&mut *self.entrance.dismissal.lock());
        open.send_replace(how);
        open.closed().await;
    }

    /// Lets the connections know the node's condition.
    pub(super) fn follow(&self, condition: Condition) {
        self.entrance.condition.send_replace(condition);
    }

    /// How many were accepted since [`Listener::clear_count`], and how many are open.
    pub(super) fn connections(&self) -> (u64, usize) {
        (self.entrance.accepted.load(Relaxed), self.entrance.dismissal.lock().receiver_count())
    }

    pub(super) fn clear_count(&self) {
        self.entrance.accepted.store(0, Relaxed);
    }
}

pub(super) fn bind(address: SocketAddr) -> io::Result<TcpSocket> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    Ok(socket)
}

/// Replaces each port 0 with a free one. That is the same on all addresses, as drivers that read `system.peers` assume.
pub(super) fn bind_all(nodes: &mut [NodeSpec]) -> Result<Vec<TcpSocket>, StartError> {
    let attempt = |nodes: &[NodeSpec]| {
        let mut bound: Vec<(TcpSocket, SocketAddr)> = Vec::new();
        for NodeSpec { address, .. } in nodes {
            let mut address = *address;
            if address.port() == 0 && bound.iter().all(|(_, other)| other.ip() != address.ip()) {
                address.set_port(bound.first().map_or(0, |(_, first)| first.port()));
            }
            let socket = bind(address).and_then(|socket| socket.local_addr().map(|address| (socket, address)));
            bound.push(socket.map_err(|cause| StartError::Listen { address, cause })?);
        }
        Ok(bound)
    };
    let bound =
        (1..PORT_ATTEMPTS).find_map(|_| attempt(nodes).ok()).map_or_else(|| attempt(nodes), Ok::<_, StartError>)?;
    nodes.iter_mut().zip(&bound).for_each(|(node, (_, address))| node.address = *address);
    Ok(bound.into_iter().map(|(socket, _)| socket).collect())
}

async fn accept(listener: TcpListener, entrance: Arc<Entrance>) {
    loop {
        let Ok((mut socket, _)) = listener.accept().await else {
            // Most likely out of file descriptors, which come back as clients leave.
            tokio::time::sleep(Duration::from_millis(10)).await;
            continue;
        };
        entrance.accepted.fetch_add(1, Relaxed);
        let (entrance, mut dismissal) = (entrance.clone(), entrance.dismissal.lock().subscribe());
        tokio::spawn(async move {
            tokio::select! {
                biased;
                _ = dismissal.changed() => {}
                // An I/O error ends this one connection, and there is nobody left to tell.
                _ = serve(&mut socket, &entrance) => {}
            }
            if *dismissal.borrow() == Dismissal::Reset {
                _ = socket.set_zero_linger();
            }
            drop(socket);
        });
    }
}

async fn serve(socket: &mut TcpStream, Entrance { node, shared, condition, .. }: &Entrance) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let conversation = Conversation::new(shared, node, shared.connections.fetch_add(1, Relaxed) + 1);
    let mut condition = condition.subscribe();
    condition.wait_for(|condition| !condition.is_silent_to_clients()).await.map_err(io::Error::other)?;
    match &shared.tls {
        Some(tls) => connection::serve(tls.accept(socket).await?, conversation, condition).await,
        None => connection::serve(socket, conversation, condition).await,
    }
}

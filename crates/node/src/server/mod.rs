//! Serves a [`Node`] over TCP in the native protocol.
//!
//! [`conversation`] decides what to answer and does no I/O; [`connection`] moves the bytes of one client.

mod connection;
mod conversation;
mod tls;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;
use std::{fs, io, thread};

use cassandra_protocol::response::Event;
pub use tls::TlsFiles;
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::{broadcast, oneshot};
use tokio_rustls::TlsAcceptor;

use crate::{Config, Node, ScriptError};

/// Enough for a whole pool of PHP workers that connect at once.
const BACKLOG: u32 = 4096;

/// A client that falls this many events behind is disconnected, upon which a driver reads the schema afresh.
const EVENT_QUEUE: usize = 4096;

const MOST_THREADS: usize = 4;

/// Room for the deepest statement that the parser accepts, in a debug build too.
const STACK_SIZE: usize = 16 << 20;

/// A node that is serving, on threads of its own. Dropping it closes every connection.
pub struct Server {
    address: SocketAddr,
    node: Node,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

#[derive(Clone)]
pub struct Options {
    /// Port 0 picks a free one.
    pub address: SocketAddr,
    /// CQL files to run before the first client is served.
    pub scripts: Vec<PathBuf>,
    /// With any, clients must log in.
    pub users: Vec<User>,
    pub tls: Option<TlsFiles>,
}

#[derive(Clone)]
pub struct User {
    pub name: String,
    pub password: String,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: SocketAddr, cause: io::Error },
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("{}:{error}", path.display())]
    Script { path: PathBuf, error: ScriptError },
    #[error("cannot start a thread: {0}")]
    Threads(#[from] io::Error),
}

/// What all connections have in common.
struct Shared {
    node: Node,
    users: Vec<User>,
    events: broadcast::Sender<Event>,
}

impl Default for Options {
    /// A free port on loopback, open to all.
    fn default() -> Self {
        Self { address: (Ipv4Addr::LOCALHOST, 0).into(), scripts: Vec::new(), users: Vec::new(), tls: None }
    }
}

impl Server {
    /// Returns once clients can connect.
    pub fn start(options: Options) -> Result<Self, StartError> {
        let Options { address, scripts, users, tls } = options;
        let tls = tls.as_ref().map(TlsFiles::acceptor).transpose()?;
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        let (stop, stopped) = oneshot::channel();
        let (report, started) = std::sync::mpsc::channel();

        // The runtime lives and dies on its own thread, so that the caller may itself be asynchronous.
        let thread = thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
            let start = || {
                let mut builder = tokio::runtime::Builder::new_multi_thread();
                let runtime = builder.worker_threads(threads).thread_stack_size(STACK_SIZE).enable_all().build()?;
                let (listener, address) =
                    runtime.block_on(listen(address)).map_err(|cause| StartError::Listen { address, cause })?;
                let node = Node::new(Config { address, ..Config::default() });
                scripts.iter().try_for_each(|path| run_script(&node, path))?;
                let shared = Shared { node: node.clone(), users, events: broadcast::Sender::new(EVENT_QUEUE) };
                runtime.spawn(accept(listener, tls, Arc::new(shared)));
                Ok((runtime, address, node))
            };
            match start() {
                Ok((runtime, address, node)) => {
                    _ = report.send(Ok((address, node)));
                    _ = runtime.block_on(stopped);
                }
                Err(error) => _ = report.send(Err::<_, StartError>(error)),
            }
        })?;
        let (address, node) = started.recv().map_err(io::Error::other)??;
        Ok(Self { address, node, running: Some((stop, thread)) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn node(&self) -> &Node {
        &self.node
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

impl StartError {
    fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}

fn run_script(node: &Node, path: &Path) -> Result<(), StartError> {
    let text = fs::read_to_string(path).map_err(|cause| StartError::file(path, cause))?;
    node.run_script(&text).map_err(|error| StartError::Script { path: path.to_owned(), error })
}

async fn listen(address: SocketAddr) -> io::Result<(TcpListener, SocketAddr)> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    let address = socket.local_addr()?;
    Ok((socket.listen(BACKLOG)?, address))
}

async fn accept(listener: TcpListener, tls: Option<TlsAcceptor>, shared: Arc<Shared>) {
    loop {
        let Ok((socket, _)) = listener.accept().await else {
            // Most likely out of file descriptors, which come back as clients leave.
            tokio::time::sleep(Duration::from_millis(10)).await;
            continue;
        };
        let (tls, shared) = (tls.clone(), shared.clone());
        // An I/O error ends this one connection, and there is nobody left to tell.
        tokio::spawn(async move {
            socket.set_nodelay(true)?;
            match tls {
                Some(tls) => connection::serve(tls.accept(socket).await?, &shared).await,
                None => connection::serve(socket, &shared).await,
            }
        });
    }
}

//! Serves the nodes of a cluster over TCP in the native protocol.
//!
//! [`conversation`] decides what to answer and does no I/O; [`connection`] moves the bytes of one client; [`listener`]
//! accepts the clients of one node. [`startup`] readies their data, [`kit`] obeys the test kit, and [`tools`] answers
//! the commands that nodetool users know.

mod connection;
mod conversation;
mod kit;
mod listener;
mod startup;
mod tls;
pub mod tools;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::thread::JoinHandle;
use std::{io, thread};

pub use tls::TlsFiles;
use tokio::sync::{mpsc, oneshot};
use tokio_rustls::TlsAcceptor;

use self::kit::{Control, Observer};
use self::listener::Listener;
use crate::{Config, DataDirectoryError, Node, NodeSpec, ScriptError};

const MOST_THREADS: usize = 4;

/// Room for the deepest statement that the parser accepts, in a debug build too.
const STACK_SIZE: usize = 16 << 20;

/// A cluster that is serving, on threads of its own. Dropping it closes every connection.
pub struct Server {
    node: Node,
    running: Option<(mpsc::UnboundedSender<Order>, JoinHandle<()>)>,
}

/// A command for [`Control`], and where its answer goes.
type Order = (String, oneshot::Sender<String>);

#[derive(Clone)]
pub struct Options {
    /// A node's port 0 picks a free one.
    pub cluster: Config,
    /// A keyspace, named as in CQL, that is created if it is missing and in which each script starts.
    pub keyspace: Option<String>,
    /// CQL files to run before the first client is served.
    pub scripts: Vec<PathBuf>,
    /// Where the data is kept, if not in memory. The scripts run on it only until they have once succeeded.
    pub data_directory: Option<PathBuf>,
    /// With any, clients must log in.
    pub users: Vec<User>,
    pub tls: Option<TlsFiles>,
    /// Whether each node has a socket for the [`tools`].
    pub serves_tools: bool,
    /// Whether requests are recorded and matched against rules, for [`Server::command`].
    pub observes_requests: bool,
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
    #[error("cannot use the keyspace {name}: {cause}")]
    Keyspace { name: String, cause: String },
    #[error(transparent)]
    DataDirectory(#[from] DataDirectoryError),
    #[error("cannot start a thread: {0}")]
    Threads(#[from] io::Error),
}

/// What all connections have in common.
struct Shared {
    users: Vec<User>,
    tls: Option<TlsAcceptor>,
    serves_tools: bool,
    observer: Option<Observer>,
    /// How many connections there have been, which numbers them.
    connections: AtomicU64,
}

impl Default for Options {
    /// One node on a free port on loopback, open to all.
    fn default() -> Self {
        let cluster = Config { nodes: vec![NodeSpec::at((Ipv4Addr::LOCALHOST, 0).into())], ..Config::default() };
        Self {
            cluster,
            keyspace: None,
            scripts: Vec::new(),
            data_directory: None,
            users: Vec::new(),
            tls: None,
            serves_tools: false,
            observes_requests: false,
        }
    }
}

impl Server {
    /// Returns once clients can connect.
    pub fn start(options: Options) -> Result<Self, StartError> {
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        let (orders, mut inbox) = mpsc::unbounded_channel::<Order>();
        let (report, started) = std::sync::mpsc::channel();

        // The runtime lives and dies on its own thread, so that the caller may itself be asynchronous.
        let thread = thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
            let start = || {
                let mut builder = tokio::runtime::Builder::new_multi_thread();
                let runtime = builder.worker_threads(threads).thread_stack_size(STACK_SIZE).enable_all().build()?;
                let (node, control) = runtime.block_on(async { open(options) })?;
                Ok((runtime, node, control))
            };
            match start() {
                Ok((runtime, node, mut control)) => runtime.block_on(async move {
                    _ = report.send(Ok(node));
                    while let Some((command, answer)) = inbox.recv().await {
                        _ = answer.send(control.obey(&command).await);
                    }
                }),
                Err(error) => _ = report.send(Err::<_, StartError>(error)),
            }
        })?;
        let node = started.recv().map_err(io::Error::other)??;
        Ok(Self { node, running: Some((orders, thread)) })
    }

    /// That of the first node.
    pub fn address(&self) -> SocketAddr {
        self.node.address()
    }

    /// The first node.
    pub fn node(&self) -> &Node {
        &self.node
    }

    /// Carries out one of the test kit's commands. It and its answer are each a line of JSON.
    pub fn command(&self, command: String) -> io::Result<String> {
        let (answer, answered) = oneshot::channel();
        if let Some((orders, _)) = &self.running {
            _ = orders.send((command, answer));
        }
        answered.blocking_recv().map_err(io::Error::other)
    }
}

/// Needs a runtime.
fn open(options: Options) -> Result<(Node, Control), StartError> {
    let Options { mut cluster, keyspace, scripts, data_directory, users, tls, serves_tools, observes_requests } =
        options;
    let tls = tls.as_ref().map(TlsFiles::acceptor).transpose()?;
    let observer = observes_requests.then(Observer::default);
    let shared = Arc::new(Shared { users, tls, serves_tools, observer, connections: AtomicU64::new(0) });
    let sockets = listener::bind_all(&mut cluster.nodes)?;
    let first = startup::first_node(cluster, data_directory.as_deref(), keyspace.as_deref(), &scripts)?;
    let mut listeners = Vec::new();
    for (node, socket) in first.all().into_iter().zip(sockets) {
        let address = node.address();
        let mut listener = Listener::new(node, socket, shared.clone());
        listener.open().map_err(|cause| StartError::Listen { address, cause })?;
        listeners.push(listener);
    }
    Ok((first.clone(), Control::new(first.cluster, listeners, shared)))
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((orders, thread)) = self.running.take() {
            drop(orders);
            _ = thread.join();
        }
    }
}

impl StartError {
    fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}

//! How a tool reaches a node: through a Unix socket, named for the node's address, in a directory that only the user
//! who started the node can enter. Both ends check that directory, and the node checks each caller too.

use std::fs::{self, DirBuilder};
use std::io::{self, Read, Write};
use std::net::{IpAddr, Ipv4Addr, Shutdown, SocketAddr};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixListener;

use super::Tool;
use crate::Node;

const LARGEST_REQUEST: u64 = 1 << 20;

/// A younger socket that refuses connections may be about to listen.
const STALE_AFTER: Duration = Duration::from_secs(60);

/// Removes the socket's file when the node stops.
struct SocketFile(PathBuf);

impl Drop for SocketFile {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

/// Runs a tool on the node at an address, and returns what it prints.
pub fn ask(node: SocketAddr, tool: &Tool) -> Result<String, String> {
    let exchange = || {
        let directory = directory()?;
        let connect = |ip: IpAddr| UnixStream::connect(directory.join(SocketAddr::new(ip, node.port()).to_string()));
        // A node that listens on every address is named for none.
        let mut stream =
            connect(node.ip()).or_else(|cause| connect(Ipv4Addr::UNSPECIFIED.into()).map_err(|_| cause))?;
        stream.write_all(&serde_json::to_vec(tool)?)?;
        stream.shutdown(Shutdown::Write)?;
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer)?;
        io::Result::Ok(serde_json::from_slice(&answer)?)
    };
    exchange().map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused => {
            format!("no node of yours is running at {node}; name another with --host and --port")
        }
        _ => format!("cannot reach the node at {node}: {cause}"),
    })?
}

/// Returns the task that answers a node's tools.
pub(in crate::server) fn listen(node: Node) -> io::Result<impl Future<Output = ()>> {
    let directory = directory()?;
    if node.id == 0 {
        remove_stale(&directory);
    }
    // We hold the TCP port of this name, so a file of this name is left over.
    let file = SocketFile(directory.join(node.address().to_string()));
    _ = fs::remove_file(&file.0);
    let listener = UnixListener::bind(&file.0)?;
    Ok(async move {
        let _file = file;
        loop {
            match listener.accept().await {
                Ok((stream, _)) => _ = tokio::spawn(answer(stream, node.clone())),
                Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
            }
        }
    })
}

async fn answer(mut stream: tokio::net::UnixStream, node: Node) -> io::Result<()> {
    if stream.peer_cred()?.uid() != user() {
        return Ok(());
    }
    let mut request = Vec::new();
    (&mut stream).take(LARGEST_REQUEST).read_to_end(&mut request).await?;
    let tool: Tool = serde_json::from_slice(&request)?;
    let outcome = tokio::task::spawn_blocking(move || tool.run(&node).map_err(|error| error.message)).await?;
    stream.write_all(&serde_json::to_vec(&outcome)?).await
}

fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

fn directory() -> io::Result<PathBuf> {
    let path = std::env::temp_dir().join(format!("cassandra-node-{}", user()));
    let at = |cause: &dyn std::fmt::Display| io::Error::other(format!("{}: {cause}", path.display()));
    match DirBuilder::new().mode(0o700).create(&path) {
        Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => return Err(at(&cause)),
        _ => {}
    }
    let found = fs::symlink_metadata(&path)?;
    if !found.is_dir() || found.uid() != user() || found.mode() & 0o077 != 0 {
        return Err(at(&"it must be a directory that is yours and closed to others"));
    }
    Ok(path)
}

/// Nodes that were killed leave their sockets behind.
fn remove_stale(directory: &Path) {
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
        let is_refused = |cause: io::Error| cause.kind() == io::ErrorKind::ConnectionRefused;
        if age > Some(STALE_AFTER) && UnixStream::connect(entry.path()).is_err_and(is_refused) {
            _ = fs::remove_file(entry.path());
        }
    }
}

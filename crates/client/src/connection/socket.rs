//! TCP sockets, of which the process keeps a list so that a forked child can close its copies.
//!
//! A copy would keep the connection open after the parent has closed it, for as long as the child lives.

use std::io;
use std::net::SocketAddr;
use std::os::fd::{AsRawFd, RawFd};
use std::pin::Pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};
use std::time::Duration;

use nix::errno::Errno;
use socket2::{Domain, TcpKeepalive, Type};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

use crate::Config;

/// A descriptor is here only while it is open. The lock is the standard library's, which a forked child can release.
static OPEN: Mutex<Vec<RawFd>> = Mutex::new(Vec::new());

pub(crate) fn open_sockets() -> MutexGuard<'static, Vec<RawFd>> {
    OPEN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) struct Socket(TcpStream);

impl Socket {
    pub(super) async fn connect(address: SocketAddr, config: &Config) -> io::Result<Self> {
        let socket = socket2::Socket::new(Domain::for_address(address), Type::STREAM, None)?;
        socket.set_nonblocking(true)?;
        socket.set_tcp_nodelay(config.tcp_nodelay)?;
        if let Some(delay) = config.tcp_keepalive {
            // The kernel takes whole seconds, from 1 to 32,767.
            let delay = delay.clamp(Duration::from_secs(1), Duration::from_secs(32_767));
            socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(delay))?;
        }
        match socket.connect(&address.into()) {
            Err(error) if error.raw_os_error() != Some(Errno::EINPROGRESS as i32) => return Err(error),
            _ => {}
        }
        // Listed before the first wait, during which the process may fork.
        let socket = Self(TcpStream::from_std(socket.into())?);
        open_sockets().push(socket.0.as_raw_fd());
        socket.0.writable().await?;
        socket.0.take_error()?.map_or(Ok(socket), Err)
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        open_sockets().retain(|descriptor| *descriptor != self.0.as_raw_fd());
    }
}

impl AsyncRead for Socket {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(cx, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(cx)
    }
}

//! The TCP listener and dialler.

use std::io;
use std::net::{IpAddr, SocketAddr};

use async_trait::async_trait;
use padlink_core::{Dialer, Listener, Stream};
use socket2::{Socket, Type};

use crate::resolve::resolve;
use crate::sockets::{canonical, socket_for};

const BACKLOG: i32 = 1024;
/// Segments of this size fit IPv6's least MTU.
#[cfg(unix)]
const SEGMENT_BYTES: u32 = 1200;

pub(crate) struct TcpListener(tokio::net::TcpListener);

impl TcpListener {
    /// The listener, and the port that it got.
    pub(crate) fn bind(address: SocketAddr) -> io::Result<(Self, u16)> {
        let socket = stream_socket(address)?;
        // Lets a restarted program bind its port again at once. On Windows it would let
        // anyone steal the port.
        socket.set_reuse_address(cfg!(unix))?;
        socket.bind(&address.into())?;
        socket.listen(BACKLOG)?;
        let listener = tokio::net::TcpListener::from_std(socket.into())?;
        let port = listener.local_addr()?.port();
        Ok((Self(listener), port))
    }
}

#[async_trait]
impl Listener for TcpListener {
    async fn accept(&self) -> io::Result<(Box<dyn Stream>, SocketAddr)> {
        let (stream, address) = self.0.accept().await?;
        stream.set_nodelay(true)?;
        Ok((Box::new(stream), canonical(address)))
    }
}

pub(crate) struct TcpDialer {
    pub(crate) local: IpAddr,
}

#[async_trait]
impl Dialer for TcpDialer {
    async fn resolve(&self, host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
        resolve(self.local, host, port).await
    }

    async fn dial(&self, address: SocketAddr) -> io::Result<Box<dyn Stream>> {
        let socket = stream_socket(address)?;
        if !self.local.is_unspecified() {
            socket.bind(&SocketAddr::new(self.local, 0).into())?;
        }
        socket.set_tcp_nodelay(true)?;
        let stream = tokio::net::TcpSocket::from_std_stream(socket.into()).connect(address).await?;
        Ok(Box::new(stream))
    }
}

/// A socket that sends and asks for small segments. On a path that drops large packets in silence,
/// a long device list would otherwise never arrive. One end of the two is enough.
fn stream_socket(address: SocketAddr) -> io::Result<Socket> {
    let socket = socket_for(address, Type::STREAM)?;
    // Some systems refuse this before there is a connection. Most paths do not need it.
    #[cfg(unix)]
    socket.set_tcp_mss(SEGMENT_BYTES).ok();
    Ok(socket)
}

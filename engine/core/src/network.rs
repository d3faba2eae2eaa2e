//! The ports for sockets, pipes and message channels.

use std::io;
use std::net::{IpAddr, SocketAddr};

use async_trait::async_trait;
use tokio::io::{AsyncRead, AsyncWrite};

/// A reliable, ordered stream of bytes, such as a TCP connection. Dropping it closes it.
pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

/// A reliable, ordered channel of whole messages. Dropping it closes it.
#[async_trait]
pub trait ControlChannel: Send {
    /// Sends one message.
    async fn send(&mut self, message: &[u8]) -> io::Result<()>;

    /// The next message. A close is [`io::ErrorKind::UnexpectedEof`]. Cancelling loses nothing.
    async fn receive(&mut self) -> io::Result<Vec<u8>>;
}

/// An unreliable socket for datagrams.
#[async_trait]
pub trait DatagramSocket: Send + Sync {
    /// Sends at once or not at all. It never waits, and any thread may call it.
    fn send_to(&self, datagram: &[u8], to: SocketAddr) -> io::Result<()>;

    /// Hands each arriving datagram and its source to `deliver`, until the socket fails for good.
    async fn receive_each(
        &self,
        deliver: &mut (dyn for<'a> FnMut(SocketAddr, &'a [u8]) + Send),
    ) -> io::Error;

    /// As [`DatagramSocket::send_to`], from this computer's address `source`. It is used only with
    /// addresses that [`DatagramSocket::receive_each_at`] has given.
    fn send_from(&self, datagram: &[u8], _source: IpAddr, to: SocketAddr) -> io::Result<()> {
        self.send_to(datagram, to)
    }

    /// As [`DatagramSocket::receive_each`], and also gives the address of this computer's that each
    /// datagram was sent to. There is none if the socket has only one, or cannot tell.
    async fn receive_each_at(
        &self,
        deliver: &mut (dyn for<'a> FnMut(SocketAddr, Option<IpAddr>, &'a [u8]) + Send),
    ) -> io::Error {
        self.receive_each(&mut |from, datagram| deliver(from, None, datagram)).await
    }
}

/// Makes outgoing connections.
#[async_trait]
pub trait Dialer: Send + Sync {
    /// The addresses that `host`, a name or an IP address, stands for.
    async fn resolve(&self, host: &str, port: u16) -> io::Result<Vec<SocketAddr>>;

    /// Connects to `address`. The caller applies the time limit.
    async fn dial(&self, address: SocketAddr) -> io::Result<Box<dyn Stream>>;
}

/// Takes incoming connections.
#[async_trait]
pub trait Listener: Send + Sync {
    /// The next connection and where it came from. Cancelling loses nothing.
    async fn accept(&self) -> io::Result<(Box<dyn Stream>, SocketAddr)>;
}

/// Connects to one program on this computer, by a named pipe or a Unix socket.
#[async_trait]
pub trait LocalDialer: Send + Sync {
    /// A new connection. The caller applies the time limit.
    async fn dial(&self) -> io::Result<Box<dyn Stream>>;
}

/// Takes connections from programs on this computer.
#[async_trait]
pub trait LocalListener: Send + Sync {
    /// The next connection. Cancelling loses nothing.
    async fn accept(&self) -> io::Result<Box<dyn Stream>>;
}

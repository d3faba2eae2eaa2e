//! Extra UDP sockets, of which a search for a way through a router opens over a hundred.

use std::io;
use std::net::{IpAddr, SocketAddr};

use async_trait::async_trait;
use padlink_core::DatagramSocket;
use socket2::SockRef;

use crate::udp;

/// Enough for the one that comes to carry a link.
const RECEIVE_BUFFER_BYTES: usize = 64 << 10;

/// It takes one descriptor where the main socket takes two: macOS allows a program only 256.
pub(super) struct SpareSocket {
    socket: tokio::net::UdpSocket,
    local: IpAddr,
}

impl SpareSocket {
    pub(super) fn bind(local: IpAddr) -> io::Result<Self> {
        let socket = udp::bound((local, 0).into(), RECEIVE_BUFFER_BYTES)?;
        Ok(Self { socket: tokio::net::UdpSocket::from_std(socket.into())?, local })
    }
}

#[async_trait]
impl DatagramSocket for SpareSocket {
    fn send_to(&self, datagram: &[u8], to: SocketAddr) -> io::Result<()> {
        udp::send(&SockRef::from(&self.socket), self.local, datagram, to)
    }

    async fn receive_each(
        &self,
        deliver: &mut (dyn for<'a> FnMut(SocketAddr, &'a [u8]) + Send),
    ) -> io::Error {
        udp::receive_each(&self.socket, deliver).await
    }
}

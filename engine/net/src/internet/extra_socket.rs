//! Extra UDP sockets for hole punching, which may open over a hundred at once.

use std::io;
use std::net::{IpAddr, SocketAddr};

use async_trait::async_trait;
use padlink_core::DatagramSocket;
use socket2::SockRef;

use crate::udp;

/// Small, but enough for the one socket that ends up carrying a link.
const RECEIVE_BUFFER_BYTES: usize = 64 << 10;

/// It takes one descriptor where the main socket takes two: macOS allows a program only 256.
pub(super) struct ExtraSocket {
    socket: tokio::net::UdpSocket,
    local: IpAddr,
}

impl ExtraSocket {
    pub(super) fn bind(local: IpAddr) -> io::Result<Self> {
        let socket = udp::bound((local, 0).into(), RECEIVE_BUFFER_BYTES)?;
        Ok(Self { socket: tokio::net::UdpSocket::from_std(socket.into())?, local })
    }
}

#[async_trait]
impl DatagramSocket for ExtraSocket {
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

use std::io;
use std::net::SocketAddr;

use async_trait::async_trait;
use padlink_core::DatagramSocket;
use socket2::{Socket, Type};

use crate::sockets::{canonical, socket_for};

const MAX_DATAGRAM_BYTES: usize = 65_536;
/// Rides out a stall of the receiving thread. The system may grant less.
const RECEIVE_BUFFER_BYTES: usize = 1 << 20;

/// A plain non-blocking socket, so that sending needs no runtime and no thread hop.
pub(crate) struct UdpSocket {
    socket: std::net::UdpSocket,
    ipv6: bool,
}

impl UdpSocket {
    pub(crate) fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = socket_for(address, Type::DGRAM)?;
        socket.set_recv_buffer_size(RECEIVE_BUFFER_BYTES)?;
        socket.bind(&address.into())?;
        Ok(Self::from_bound(socket, address))
    }

    pub(crate) fn from_bound(socket: Socket, address: SocketAddr) -> Self {
        Self { socket: socket.into(), ipv6: address.is_ipv6() }
    }
}

#[async_trait]
impl DatagramSocket for UdpSocket {
    fn send_to(&self, datagram: &[u8], to: SocketAddr) -> io::Result<()> {
        let to = match to {
            SocketAddr::V4(to) if self.ipv6 => (to.ip().to_ipv6_mapped(), to.port()).into(),
            _ => to,
        };
        self.socket.send_to(datagram, to).map(drop)
    }

    async fn receive_each(
        &self,
        deliver: &mut (dyn for<'a> FnMut(SocketAddr, &'a [u8]) + Send),
    ) -> io::Error {
        // Registered here, so that it belongs to whichever runtime does the receiving.
        let socket = match self.socket.try_clone().and_then(tokio::net::UdpSocket::from_std) {
            Ok(socket) => socket,
            Err(error) => return error,
        };
        let mut buffer = vec![0; MAX_DATAGRAM_BYTES];
        loop {
            match socket.recv_from(&mut buffer).await {
                Ok((length, from)) => deliver(canonical(from), &buffer[..length]),
                // Windows reports here that an earlier datagram found nobody listening.
                Err(error) if error.kind() == io::ErrorKind::ConnectionReset => {}
                Err(error) => return error,
            }
        }
    }
}

//! The UDP socket that carries input: non-blocking sends, and a mark for low latency.

use std::ffi::c_int;
use std::io;
use std::net::{IpAddr, SocketAddr};

use async_trait::async_trait;
use padlink_core::DatagramSocket;
use socket2::{SockRef, Socket, Type};

#[cfg(target_os = "linux")]
use crate::local_address::{self, Received};
use crate::sockets::{canonical, socket_for};

pub(crate) const MAX_DATAGRAM_BYTES: usize = 65_536;
/// Large enough to outlast a stall of the receiving thread. The system may grant less.
const RECEIVE_BUFFER_BYTES: usize = 1 << 20;
/// DSCP 46, Expedited Forwarding, in the upper six bits. Wi-Fi sends it ahead of bulk traffic.
const INTERACTIVE: u32 = 46 << 2;
/// Keeps sends non-blocking even when the receiving thread has put the socket in blocking mode.
const SEND_FLAGS: c_int = cfg_select! {
    target_os = "linux" => libc::MSG_DONTWAIT,
    _ => 0,
};

/// A plain socket, so that sending needs no runtime and no thread hop.
pub(crate) struct UdpSocket {
    pub(crate) socket: std::net::UdpSocket,
    local: IpAddr,
    /// It has several addresses, and the system says which of them each datagram was sent to.
    #[cfg(target_os = "linux")]
    pub(crate) tells_address: bool,
}

impl UdpSocket {
    pub(crate) fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = bound(address, RECEIVE_BUFFER_BYTES)?;
        #[cfg(target_os = "linux")]
        if address.ip().is_unspecified() {
            local_address::enable(&socket, address)?;
            return Ok(Self { tells_address: true, ..Self::from_bound(socket, address) });
        }
        Ok(Self::from_bound(socket, address))
    }

    pub(crate) fn from_bound(socket: Socket, address: SocketAddr) -> Self {
        Self {
            socket: socket.into(),
            local: address.ip(),
            #[cfg(target_os = "linux")]
            tells_address: false,
        }
    }
}

#[async_trait]
impl DatagramSocket for UdpSocket {
    fn send_to(&self, datagram: &[u8], to: SocketAddr) -> io::Result<()> {
        send(&SockRef::from(&self.socket), self.local, datagram, to)
    }

    async fn receive_each(
        &self,
        deliver: &mut (dyn for<'a> FnMut(SocketAddr, &'a [u8]) + Send),
    ) -> io::Error {
        // Registered here, so that it belongs to whichever runtime does the receiving.
        match self.socket.try_clone().and_then(tokio::net::UdpSocket::from_std) {
            Ok(socket) => receive_each(&socket, deliver).await,
            Err(error) => error,
        }
    }

    #[cfg(target_os = "linux")]
    fn send_from(&self, datagram: &[u8], source: IpAddr, to: SocketAddr) -> io::Result<()> {
        let source = in_family_of(self.local, (source, 0).into()).ip();
        local_address::send(&self.socket, datagram, source, in_family_of(self.local, to))
    }

    #[cfg(target_os = "linux")]
    async fn receive_each_at(
        &self,
        deliver: &mut (dyn for<'a> FnMut(SocketAddr, Option<IpAddr>, &'a [u8]) + Send),
    ) -> io::Error {
        if !self.tells_address {
            return self.receive_each(&mut |from, datagram| deliver(from, None, datagram)).await;
        }
        let socket = match self.socket.try_clone().and_then(tokio::net::UdpSocket::from_std) {
            Ok(socket) => socket,
            Err(error) => return error,
        };
        let mut buffer = vec![0; MAX_DATAGRAM_BYTES];
        loop {
            let receive = || local_address::receive(&socket, &mut buffer);
            match socket.async_io(tokio::io::Interest::READABLE, receive).await {
                Ok(Some(Received { length, from, at })) => deliver(from, at, &buffer[..length]),
                Ok(None) => return io::ErrorKind::NotConnected.into(),
                Err(error) => return error,
            }
        }
    }
}

/// A non-blocking UDP socket that is bound to `address`, and marked for low latency.
pub(crate) fn bound(address: SocketAddr, receive_buffer_bytes: usize) -> io::Result<Socket> {
    let socket = socket_for(address, Type::DGRAM)?;
    socket.set_recv_buffer_size(receive_buffer_bytes)?;
    mark_interactive(&socket, address);
    socket.bind(&address.into())?;
    Ok(socket)
}

/// Sends from a socket that is bound to `local`.
pub(crate) fn send(
    socket: &Socket,
    local: IpAddr,
    datagram: &[u8],
    to: SocketAddr,
) -> io::Result<()> {
    // Not every system refuses this by itself.
    if local.is_loopback() && !to.ip().is_loopback() {
        return Err(io::ErrorKind::NetworkUnreachable.into());
    }
    socket.send_to_with_flags(datagram, &in_family_of(local, to).into(), SEND_FLAGS).map(drop)
}

/// An address as a socket on `local` takes it: on IPv6, an IPv4 one is `::ffff:a.b.c.d`.
fn in_family_of(local: IpAddr, address: SocketAddr) -> SocketAddr {
    match address {
        SocketAddr::V4(v4) if local.is_ipv6() => (v4.ip().to_ipv6_mapped(), v4.port()).into(),
        _ => address,
    }
}

pub(crate) async fn receive_each(
    socket: &tokio::net::UdpSocket,
    deliver: &mut (dyn for<'a> FnMut(SocketAddr, &'a [u8]) + Send),
) -> io::Error {
    let mut buffer = vec![0; MAX_DATAGRAM_BYTES];
    loop {
        match socket.recv_from(&mut buffer).await {
            Ok((length, from)) => deliver(canonical(from), &buffer[..length]),
            Err(error) if is_about_an_earlier_send(&error) => {}
            Err(error) => return error,
        }
    }
}

/// Windows makes a receive fail to report that an earlier datagram found nobody listening, or ran
/// out of hops. The socket itself is still good.
fn is_about_an_earlier_send(error: &io::Error) -> bool {
    /// `WSAENETRESET`, for which Rust has no kind. No other system uses the number.
    const TTL_EXPIRED: i32 = 10052;
    error.kind() == io::ErrorKind::ConnectionReset || error.raw_os_error() == Some(TTL_EXPIRED)
}

/// The mark is only a hint, so a failure to set it is ignored.
///
/// Windows accepts the mark and ignores it. Its own mechanism is a qWAVE flow for each peer, which
/// `padlink-hw` has.
#[cfg_attr(not(unix), expect(unused_variables))]
fn mark_interactive(socket: &Socket, address: SocketAddr) {
    // An IPv6 socket needs this one too, for its IPv4 peers.
    socket.set_tos_v4(INTERACTIVE).ok();
    #[cfg(unix)]
    if address.is_ipv6() {
        socket.set_tclass_v6(INTERACTIVE).ok();
    }
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use std::io::IoSliceMut;
    use std::os::fd::AsRawFd;

    use nix::sys::socket::{ControlMessageOwned, MsgFlags, recvmsg, setsockopt, sockopt};

    use super::*;

    /// The DSCP with which a datagram from a socket on `from` arrives at `to`.
    fn dscp_on_arrival(from: &str, to: &str) -> i32 {
        let receiver = std::net::UdpSocket::bind(to).unwrap();
        let to = receiver.local_addr().unwrap();
        match to {
            SocketAddr::V4(_) => setsockopt(&receiver, sockopt::IpRecvTos, &true).unwrap(),
            SocketAddr::V6(_) => setsockopt(&receiver, sockopt::Ipv6RecvTClass, &true).unwrap(),
        }
        UdpSocket::bind(from.parse().unwrap()).unwrap().send_to(b"input", to).unwrap();

        let mut data = [0; 8];
        let mut control = nix::cmsg_space!(i32);
        let data = &mut [IoSliceMut::new(&mut data)];
        let received =
            recvmsg::<()>(receiver.as_raw_fd(), data, Some(&mut control), MsgFlags::empty());
        match received.unwrap().cmsgs().unwrap().next() {
            Some(ControlMessageOwned::Ipv4Tos(byte)) => i32::from(byte) >> 2,
            Some(ControlMessageOwned::Ipv6TClass(byte)) => byte >> 2,
            other => panic!("no traffic class came with the datagram: {other:?}"),
        }
    }

    #[test]
    fn an_error_about_an_earlier_send_is_not_a_broken_socket() {
        let ttl_expired = 10052;
        let not_a_socket = 10038;
        assert!(is_about_an_earlier_send(&io::Error::from_raw_os_error(ttl_expired)));
        assert!(is_about_an_earlier_send(&io::ErrorKind::ConnectionReset.into()));
        assert!(!is_about_an_earlier_send(&io::Error::from_raw_os_error(not_a_socket)));
    }

    #[test]
    fn datagrams_arrive_marked_for_expedited_forwarding() {
        let ipv4 = "127.0.0.1:0";
        let ipv6 = "[::1]:0";
        let dual_stack = "[::]:0";
        for (from, to) in [(ipv4, ipv4), (ipv6, ipv6), (dual_stack, ipv4), (dual_stack, ipv6)] {
            assert_eq!(dscp_on_arrival(from, to), 46, "from {from} to {to}");
        }
    }
}

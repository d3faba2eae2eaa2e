//! Which of this computer's addresses a datagram was sent to, and answering from that one.
//!
//! A socket that is bound to every address sends from whichever the routing table prefers. A
//! stateful firewall in front of the peer drops that, unless it is the one that the peer wrote to.

use std::ffi::c_int;
use std::io::{self, IoSlice, IoSliceMut};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::os::fd::AsRawFd;

use nix::sys::socket::{
    ControlMessageOwned, MsgFlags, SockaddrStorage, recvmsg, setsockopt, sockopt,
};
use socket2::{MsgHdr, SockRef, Socket};

use crate::sockets::canonical;

/// A control message starts with its length, level and type.
const HEADER_BYTES: usize = size_of::<usize>() + 2 * size_of::<c_int>();

/// Room for one control message with either family's packet information.
#[repr(align(8))]
struct Control([u8; 48]);

/// A datagram that has been read into the caller's buffer.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Received {
    pub(crate) length: usize,
    pub(crate) from: SocketAddr,
    pub(crate) at: Option<IpAddr>,
}

/// Has the system say where each datagram was sent. An IPv6 socket then does so for IPv4 too.
pub(crate) fn enable(socket: &Socket, address: SocketAddr) -> io::Result<()> {
    match address {
        SocketAddr::V4(_) => Ok(setsockopt(socket, sockopt::Ipv4PacketInfo, &true)?),
        SocketAddr::V6(_) => Ok(setsockopt(socket, sockopt::Ipv6RecvPacketInfo, &true)?),
    }
}

/// Reads a datagram from a socket that was given to [`enable`]. `None` once it is shut down.
pub(crate) fn receive(socket: &impl AsRawFd, buffer: &mut [u8]) -> io::Result<Option<Received>> {
    let mut control = Control([0; _]);
    let data = &mut [IoSliceMut::new(buffer)];
    let flags = MsgFlags::empty();
    let message =
        recvmsg::<SockaddrStorage>(socket.as_raw_fd(), data, Some(&mut control.0), flags)?;
    let at: IpAddr = match message.cmsgs()?.next() {
        Some(ControlMessageOwned::Ipv4PacketInfo(info)) => {
            info.ipi_spec_dst.s_addr.to_ne_bytes().into()
        }
        Some(ControlMessageOwned::Ipv6PacketInfo(info)) => info.ipi6_addr.s6_addr.into(),
        // A shutdown ends the wait with neither this nor a sender.
        _ => return Ok(None),
    };
    let from = message.address.and_then(|from| match at {
        IpAddr::V4(_) => from.as_sockaddr_in().map(|&from| SocketAddr::from(from)),
        IpAddr::V6(_) => from.as_sockaddr_in6().map(|&from| SocketAddr::from(from)),
    });
    let from = canonical(from.ok_or(io::ErrorKind::InvalidData)?);
    Ok(Some(Received { length: message.bytes, from, at: Some(at.to_canonical()) }))
}

/// Sends from `source`. Both addresses are in the form that the socket's family takes.
///
/// The control message is laid out here because `nix` would allocate for it, on the input path.
pub(crate) fn send(
    socket: &UdpSocket,
    datagram: &[u8],
    source: IpAddr,
    to: SocketAddr,
) -> io::Result<()> {
    // Both kinds of packet information have an interface too, which is left to the system.
    let mut control = Control([0; _]);
    let (header, info) = control.0.split_at_mut(HEADER_BYTES);
    let (level, kind, info_bytes) = match source {
        IpAddr::V4(source) => {
            let start = std::mem::offset_of!(libc::in_pktinfo, ipi_spec_dst);
            info[start..][..4].copy_from_slice(&source.octets());
            (libc::IPPROTO_IP, libc::IP_PKTINFO, size_of::<libc::in_pktinfo>())
        }
        IpAddr::V6(source) => {
            info[..16].copy_from_slice(&source.octets());
            (libc::IPPROTO_IPV6, libc::IPV6_PKTINFO, size_of::<libc::in6_pktinfo>())
        }
    };
    let length = HEADER_BYTES + info_bytes;
    let (length_field, rest) = header.split_at_mut(size_of::<usize>());
    length_field.copy_from_slice(&length.to_ne_bytes());
    rest.copy_from_slice([level, kind].map(c_int::to_ne_bytes).as_flattened());

    let to = to.into();
    let data = [IoSlice::new(datagram)];
    let message =
        MsgHdr::new().with_addr(&to).with_buffers(&data).with_control(&control.0[..length]);
    SockRef::from(socket).sendmsg(&message, libc::MSG_DONTWAIT).map(drop)
}

#[cfg(test)]
mod tests {
    use padlink_core::DatagramSocket;

    use super::*;

    /// All of 127.0.0.0/8 is this computer's, so loopback has several addresses too.
    #[test]
    fn an_answer_leaves_from_the_address_that_was_written_to() {
        for wildcard in ["0.0.0.0:0", "[::]:0"] {
            let ours = crate::udp::UdpSocket::bind(wildcard.parse().unwrap()).unwrap();
            ours.socket.set_nonblocking(false).unwrap();
            let second =
                SocketAddr::from(([127, 0, 0, 9], ours.socket.local_addr().unwrap().port()));
            let peer = UdpSocket::bind("127.0.0.1:0").unwrap();
            let from = peer.local_addr().unwrap();
            let mut buffer = [0; 8];

            peer.send_to(b"ping", second).unwrap();
            let received = receive(&ours.socket, &mut buffer).unwrap();
            ours.send_from(b"pong", second.ip(), from).unwrap();

            assert_eq!(received, Some(Received { length: 4, from, at: Some(second.ip()) }));
            assert_eq!(peer.recv_from(&mut buffer).unwrap(), (4, second), "on {wildcard}");
            assert!(ours.send_from(b"pong", [192, 0, 2, 1].into(), from).is_err());

            SockRef::from(&ours.socket).shutdown(std::net::Shutdown::Read).ok();
            assert_eq!(receive(&ours.socket, &mut buffer).unwrap(), None);
        }
    }
}

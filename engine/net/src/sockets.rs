//! The TCP listener and UDP socket of one node, which share a port number.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use padlink_core::{DatagramSocket, Dialer, Listener};
use socket2::{Domain, Socket, Type};

use crate::tcp::{TcpDialer, TcpListener};
use crate::udp::UdpSocket;

/// Free TCP ports tried before giving up on finding one that is free for UDP too.
const PORT_ATTEMPTS: usize = 32;

/// A TCP listener and a UDP socket on one port number, and a dialler on the same address.
#[non_exhaustive]
pub struct Sockets {
    /// The address that they are bound to, which may be the unspecified one.
    pub address: IpAddr,
    /// The port number.
    pub port: u16,
    /// The UDP socket.
    pub datagrams: Arc<dyn DatagramSocket>,
    /// The TCP listener.
    pub listener: Box<dyn Listener>,
    /// Makes TCP connections.
    pub dialer: Box<dyn Dialer>,
    /// The receiving side of the UDP socket, for `run_node`.
    pub inbox: Inbox,
}

/// The receiving side of a UDP socket.
#[derive(Clone)]
pub struct Inbox(pub(crate) Arc<UdpSocket>);

impl Inbox {
    /// The system's socket, for setting options on it.
    pub fn socket(&self) -> &std::net::UdpSocket {
        &self.0.socket
    }
}

/// A socket could not be bound.
#[derive(Debug, thiserror::Error)]
#[error("cannot listen on {protocol} port {port}: {error}")]
#[non_exhaustive]
pub struct BindError {
    /// `TCP` or `UDP`.
    pub protocol: &'static str,
    /// The port asked for.
    pub port: u16,
    /// What the system said.
    pub error: io::Error,
}

impl Sockets {
    /// Binds to `address`, or without one to every address, IPv6 included where there is any.
    /// Port 0 picks one that is free for both protocols.
    ///
    /// # Panics
    /// Outside a tokio runtime.
    pub fn bind(address: Option<IpAddr>, port: u16) -> Result<Self, BindError> {
        let has_ipv6 = || Socket::new(Domain::IPV6, Type::DGRAM, None).is_ok();
        let address = match address {
            Some(address) => address,
            None if has_ipv6() => Ipv6Addr::UNSPECIFIED.into(),
            None => Ipv4Addr::UNSPECIFIED.into(),
        };
        let mut result = Self::bind_once(address, port);
        for _ in 1..PORT_ATTEMPTS {
            if result.is_ok() || port != 0 {
                break;
            }
            result = Self::bind_once(address, port);
        }
        result
    }

    fn bind_once(address: IpAddr, port: u16) -> Result<Self, BindError> {
        let failed = |protocol| move |error| BindError { protocol, port, error };
        let (listener, port) = TcpListener::bind((address, port).into()).map_err(failed("TCP"))?;
        let datagrams = UdpSocket::bind((address, port).into()).map_err(failed("UDP"))?;
        let datagrams = Arc::new(datagrams);
        Ok(Self {
            address,
            port,
            inbox: Inbox(datagrams.clone()),
            datagrams,
            listener: Box::new(listener),
            dialer: Box::new(TcpDialer { local: address }),
        })
    }
}

/// An unbound, non-blocking socket for `address`. On `::` it takes IPv4 too.
pub(crate) fn socket_for(address: SocketAddr, kind: Type) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), kind, None)?;
    socket.set_nonblocking(true)?;
    if address.ip() == Ipv6Addr::UNSPECIFIED {
        socket.set_only_v6(false)?;
    }
    Ok(socket)
}

/// An IPv4 peer as itself, where a dual-stack socket reports it as `::ffff:a.b.c.d`.
pub(crate) fn canonical(mut address: SocketAddr) -> SocketAddr {
    address.set_ip(address.ip().to_canonical());
    address
}

//! The socket for LAN discovery, which broadcasts on every interface.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::Arc;

use async_trait::async_trait;
use if_addrs::{IfAddr, Interface};
use padlink_core::DatagramSocket;
use padlink_core::sync::Mutex;
use socket2::{Socket, Type};
use tokio::sync::Notify;

use crate::sockets::socket_for;
use crate::udp::UdpSocket;

/// A socket that receives IPv4 broadcasts to `port`, and sends each datagram out of every interface
/// that can broadcast, whatever the routes say. Other programs can share the port.
///
/// With `bind` it uses only that address and its interface. There is no socket if that address has
/// no broadcasts: loopback, IPv6, or a tunnel.
///
/// Listing interfaces is slow, so `send_to` only queues the newest datagram, and
/// [`DatagramSocket::receive_each`] sends it. An error from `send_to` therefore means that the
/// previous datagram could not be sent on any interface.
pub fn beacon_socket(
    bind: Option<IpAddr>,
    port: u16,
) -> io::Result<Option<Arc<dyn DatagramSocket>>> {
    let only = match bind.map(|ip| ip.to_canonical()).filter(|ip| !ip.is_unspecified()) {
        None => None,
        Some(IpAddr::V4(ip)) if !ip.is_loopback() => match Lan::list(Some(ip))?.pop() {
            None => return Ok(None),
            lan => lan,
        },
        Some(_) => return Ok(None),
    };
    Ok(Some(Arc::new(BeaconSocket {
        port,
        only,
        receiver: Mutex::new(Arc::new(listen(only, port)?)),
        outbox: Mutex::default(),
        queued: Notify::new(),
    })))
}

struct BeaconSocket {
    port: u16,
    /// The bound address, and its interface at the start.
    only: Option<Lan>,
    receiver: Mutex<Arc<UdpSocket>>,
    outbox: Mutex<Outbox>,
    /// Signalled when `outbox` gets a datagram.
    queued: Notify,
}

#[derive(Default)]
struct Outbox {
    waiting: Option<(Vec<u8>, SocketAddr)>,
    failure: Option<io::Error>,
}

#[async_trait]
impl DatagramSocket for BeaconSocket {
    fn send_to(&self, datagram: &[u8], to: SocketAddr) -> io::Result<()> {
        let mut outbox = self.outbox.lock();
        outbox.waiting = Some((datagram.to_vec(), to));
        self.queued.notify_one();
        outbox.failure.take().map_or(Ok(()), Err)
    }

    async fn receive_each(
        &self,
        deliver: &mut (dyn for<'a> FnMut(SocketAddr, &'a [u8]) + Send),
    ) -> io::Error {
        let mut listening_on = self.only;
        loop {
            let receiver = self.receiver.lock().clone();
            listening_on = tokio::select! {
                // Sending is first, so that a flood of arrivals cannot starve it.
                biased;
                moved = self.send_until_moved(listening_on) => Some(moved),
                error = receiver.receive_each(deliver) => return error,
            };
            match listen(listening_on, self.port) {
                Ok(receiver) => *self.receiver.lock() = Arc::new(receiver),
                Err(error) => return error,
            }
        }
    }
}

impl BeaconSocket {
    /// Sends queued datagrams until the bound address moves to another interface, as it does
    /// when an adapter is replugged.
    async fn send_until_moved(&self, listening_on: Option<Lan>) -> Lan {
        loop {
            self.queued.notified().await;
            let Some((datagram, to)) = self.outbox.lock().waiting.take() else { continue };
            let (lans, failure) = match Lan::list(self.only.map(|lan| lan.address)) {
                Ok(lans) => {
                    let failure = broadcast(&lans, &datagram, to).err();
                    (lans, failure)
                }
                Err(error) => (Vec::new(), Some(error)),
            };
            self.outbox.lock().failure = failure;
            if let (Some(old), Some(&new)) = (listening_on, lans.last())
                && old.interface != new.interface
            {
                return new;
            }
        }
    }
}

/// Succeeds if `datagram` was sent on at least one interface.
fn broadcast(lans: &[Lan], datagram: &[u8], to: SocketAddr) -> io::Result<()> {
    let no_network =
        io::Error::new(io::ErrorKind::NetworkDown, "no local IPv4 network is connected");
    let mut outcome = Err(no_network);
    for lan in lans {
        let sent = lan.send(datagram, to);
        outcome = outcome.or(sent);
    }
    outcome
}

fn listen(only: Option<Lan>, port: u16) -> io::Result<UdpSocket> {
    // Each system has its own narrowest address that still receives broadcasts.
    let ip = match only {
        Some(lan) if cfg!(windows) => lan.address,
        Some(_) if cfg!(target_os = "linux") => Ipv4Addr::BROADCAST,
        _ => Ipv4Addr::UNSPECIFIED,
    };
    let address = SocketAddr::from((ip, port));
    let socket = socket_for(address, Type::DGRAM)?;
    socket.set_reuse_address(true)?;
    #[cfg(target_os = "macos")]
    socket.set_reuse_port(true)?;
    if let Some(lan) = only {
        lan.bind_to_interface(&socket)?;
    }
    socket.bind(&address.into())?;
    Ok(UdpSocket::from_bound(socket, address))
}

/// An address of ours on an interface that can broadcast.
#[derive(Clone, Copy)]
struct Lan {
    address: Ipv4Addr,
    interface: Option<NonZeroU32>,
}

impl Lan {
    /// The LANs whose interface is up. With `only`, the one with that address, even if it is down.
    fn list(only: Option<Ipv4Addr>) -> io::Result<Vec<Self>> {
        let wanted = |found: &&Interface| only.map_or(found.is_oper_up(), |ip| found.ip() == ip);
        Ok(if_addrs::get_if_addrs()?.iter().filter(wanted).filter_map(Self::of).collect())
    }

    fn of(found: &Interface) -> Option<Self> {
        let IfAddr::V4(address) = &found.addr else { return None };
        let broadcasts = address.broadcast.is_some() && !found.is_p2p() && !found.is_loopback();
        let interface = found.index.and_then(NonZeroU32::new);
        broadcasts.then_some(Self { address: address.ip, interface })
    }

    /// On Linux and Windows the source address picks the interface of a broadcast.
    fn send(self, datagram: &[u8], to: SocketAddr) -> io::Result<()> {
        let from = SocketAddr::from((self.address, 0));
        let socket = socket_for(from, Type::DGRAM)?;
        socket.set_broadcast(true)?;
        if cfg!(target_os = "macos") {
            self.bind_to_interface(&socket)?;
        }
        socket.bind(&from.into())?;
        socket.send_to(datagram, &to.into()).map(drop)
    }

    /// Binds `socket` to this interface. On Windows, binding to the address has that effect.
    fn bind_to_interface(self, socket: &Socket) -> io::Result<()> {
        cfg_select! {
            any(target_os = "linux", target_os = "macos") => {
                socket.bind_device_by_index_v4(self.interface)
            }
            _ => {
                _ = socket;
                Ok(())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loopback_and_ipv6_addresses_have_no_socket() {
        for address in ["127.0.0.1", "127.0.0.9", "::ffff:127.0.0.1", "::1", "2001:db8::1"] {
            assert!(beacon_socket(address.parse().ok(), 0).unwrap().is_none(), "{address}");
        }
    }
}

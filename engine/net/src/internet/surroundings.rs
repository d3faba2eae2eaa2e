//! This computer's addresses, and the way to its router.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use padlink_core::DatagramSocket;
use padlink_link::internet::Surroundings;

use super::router::Router;
use super::spare::SpareSocket;
use crate::resolve::beyond_loopback;

// Addresses kept for documentation, which only a default route leads to.
const FAR_IPV4: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 1);
const FAR_IPV6: Ipv6Addr = Ipv6Addr::new(0x2001, 0xdb8, 0xffff, 0, 0, 0, 0, 1);

pub(super) struct Machine {
    bound: IpAddr,
    port: u16,
    router: Option<Router>,
}

impl Machine {
    pub(super) fn new(bound: IpAddr, port: u16, port_mapping: bool) -> Self {
        Self { bound, port, router: port_mapping.then(Router::default) }
    }
}

#[async_trait]
impl Surroundings for Machine {
    fn addresses(&self) -> Vec<SocketAddr> {
        if !self.bound.is_unspecified() {
            return vec![(self.bound, self.port).into()];
        }
        let ipv4 = source_toward(Ipv4Addr::UNSPECIFIED.into(), FAR_IPV4.into());
        // Of an interface's many IPv6 addresses, answers come only from the one that routing picks.
        let ipv6 = self.bound.is_ipv6().then(|| source_toward(self.bound, FAR_IPV6.into()));
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        let others = interfaces.iter().filter(|it| it.is_oper_up()).map(|it| it.ip());
        let others = others.filter(|&other| other.is_ipv4() && Some(other) != ipv4);
        let all = ipv4.into_iter().chain(ipv6.flatten()).chain(others);
        all.filter(reaches_beyond_its_link).map(|address| (address, self.port).into()).collect()
    }

    fn open_socket(&self) -> io::Result<Arc<dyn DatagramSocket>> {
        Ok(Arc::new(SpareSocket::bind(self.bound)?))
    }

    async fn map_port(&self, lease: Duration) -> io::Result<SocketAddr> {
        let router =
            self.router.as_ref().ok_or_else(|| io::Error::other("asking is turned off"))?;
        match self.addresses().first() {
            Some(local) if local.ip().is_loopback() => Err(beyond_loopback()),
            Some(SocketAddr::V4(local)) => router.forward(*local, lease).await,
            _ => Err(io::Error::other("this computer has no IPv4 address")),
        }
    }
}

/// Connecting a UDP socket consults the routing table and sends nothing.
fn source_toward(any: IpAddr, far: IpAddr) -> Option<IpAddr> {
    let socket = UdpSocket::bind((any, 0)).ok()?;
    socket.connect((far, 9)).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

fn reaches_beyond_its_link(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(it) => !(it.is_loopback() || it.is_link_local() || it.is_unspecified()),
        // Global unicast is 2000::/3.
        IpAddr::V6(it) => it.segments()[0] >> 13 == 1,
    }
}

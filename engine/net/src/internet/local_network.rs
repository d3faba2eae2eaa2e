//! This computer's addresses, extra sockets and port mapping, as the engine asks for them.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use padlink_core::DatagramSocket;
use padlink_link::internet::{LocalNetwork, PortLease};

use super::extra_socket::ExtraSocket;
use super::port_mapping::PortMapper;
use crate::addresses::{REMOTE_IPV4, source_toward};
use crate::resolve::loopback_only_error;

/// It is reserved for documentation, so only a default route leads to it.
const REMOTE_IPV6: Ipv6Addr = Ipv6Addr::new(0x2001, 0xdb8, 0xffff, 0, 0, 0, 0, 1);

pub(super) struct HostNetwork {
    bound: IpAddr,
    port: u16,
    router: Option<PortMapper>,
}

impl HostNetwork {
    pub(super) fn new(bound: IpAddr, port: u16, port_mapping: bool) -> Self {
        Self { bound, port, router: port_mapping.then(PortMapper::default) }
    }
}

#[async_trait]
impl LocalNetwork for HostNetwork {
    fn addresses(&self) -> Vec<SocketAddr> {
        if !self.bound.is_unspecified() {
            return vec![(self.bound, self.port).into()];
        }
        let ipv4 = source_toward(Ipv4Addr::UNSPECIFIED.into(), REMOTE_IPV4.into());
        // Of an interface's many IPv6 addresses, answers come only from the one that routing picks.
        let ipv6 = self.bound.is_ipv6().then(|| source_toward(self.bound, REMOTE_IPV6.into()));
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        let others = interfaces
            .iter()
            .filter(|interface| interface.is_oper_up())
            .map(|interface| interface.ip());
        let others = others.filter(|&other| other.is_ipv4() && Some(other) != ipv4);
        let all = ipv4.into_iter().chain(ipv6.flatten()).chain(others);
        all.filter(is_routable).map(|address| (address, self.port).into()).collect()
    }

    fn open_socket(&self) -> io::Result<Arc<dyn DatagramSocket>> {
        Ok(Arc::new(ExtraSocket::bind(self.bound)?))
    }

    async fn map_port(&self, lease: Duration) -> io::Result<SocketAddr> {
        Ok(self.lease_port(lease).await?.address)
    }

    async fn release_port(&self) {
        if let Some(router) = &self.router {
            router.release().await;
        }
    }

    async fn lease_port(&self, lease: Duration) -> io::Result<PortLease> {
        let router =
            self.router.as_ref().ok_or_else(|| io::Error::other("asking is turned off"))?;
        match self.addresses().first() {
            Some(local) if local.ip().is_loopback() => Err(loopback_only_error()),
            Some(SocketAddr::V4(local)) => router.forward(*local, lease).await,
            _ => Err(io::Error::other("this computer has no IPv4 address")),
        }
    }
}

fn is_routable(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(ip) => !(ip.is_loopback() || ip.is_link_local() || ip.is_unspecified()),
        // Global unicast is 2000::/3.
        IpAddr::V6(ip) => ip.segments()[0] >> 13 == 1,
    }
}

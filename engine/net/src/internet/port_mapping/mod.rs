//! Asking the router to forward a port, by PCP, NAT-PMP or UPnP.

mod pcp;
mod upnp;

use std::io;
use std::net::{Ipv4Addr, SocketAddrV4};
use std::time::Duration;

use padlink_link::internet::PortLease;

/// Remembers its mapping, so that asking again renews it and keeps the same port.
#[derive(Default)]
pub(super) struct PortMapper {
    pcp: pcp::Client,
    upnp: upnp::Client,
}

impl PortMapper {
    pub(super) async fn forward(
        &self,
        local: SocketAddrV4,
        lease: Duration,
    ) -> io::Result<PortLease> {
        let gateway = tokio::task::spawn_blocking(move || gateway_of(*local.ip())).await?;
        let gateway = gateway.ok_or_else(|| io::Error::other("this computer has no router"))?;
        let lease_s = lease.as_secs().try_into().unwrap_or(u32::MAX);
        match self.pcp.forward(gateway, local, lease_s).await {
            Ok(granted) => return Ok(granted),
            Err(error) => tracing::debug!(%error, "PCP and NAT-PMP gave no port"),
        }
        // UPnP grants the whole lease or nothing.
        Ok(PortLease::new(self.upnp.forward(gateway, local, lease_s).await?, lease))
    }

    /// Removes a mapping that would not expire by itself.
    pub(super) async fn release(&self) {
        self.upnp.release().await;
    }
}

fn gateway_of(local: Ipv4Addr) -> Option<Ipv4Addr> {
    let interface = netdev::get_interfaces()
        .into_iter()
        .find(|interface| interface.ipv4_addrs().contains(&local));
    interface?.gateway?.ipv4.first().copied()
}

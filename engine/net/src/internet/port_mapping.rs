//! Asking the router to forward a port, by PCP, NAT-PMP or UPnP.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::time::Duration;

use crab_nat::{InternetProtocol, PortMapping, PortMappingOptions, PortMappingType, TimeoutConfig};
use igd_next::aio::tokio::search_gateway;
use igd_next::{PortMappingProtocol, SearchOptions};
use parking_lot::Mutex;

use super::root_cause;

/// Short, because a router is one hop away, and UPnP must still fit into the caller's time limit.
const PCP_TIMEOUTS: TimeoutConfig = TimeoutConfig {
    initial_timeout: Duration::from_millis(250),
    max_retries: 1,
    max_retry_timeout: None,
};
const UPNP_SEARCH_TIMEOUT: Duration = Duration::from_secs(3);
/// What the router's list of forwarded ports shows.
const DESCRIPTION: &str = "padlink";

/// Remembers its mapping, so that asking again renews it and keeps the same port.
#[derive(Default)]
pub(super) struct PortMapper {
    pcp: Mutex<Option<(SocketAddrV4, PortMapping)>>,
    upnp_port: Mutex<Option<u16>>,
}

impl PortMapper {
    pub(super) async fn forward(
        &self,
        local: SocketAddrV4,
        lease: Duration,
    ) -> io::Result<SocketAddr> {
        let gateway = tokio::task::spawn_blocking(move || gateway_of(*local.ip())).await?;
        let gateway = gateway.ok_or_else(|| io::Error::other("this computer has no router"))?;
        let seconds = lease.as_secs().try_into().unwrap_or(u32::MAX);
        match self.map_by_pcp(gateway, local, seconds).await {
            Ok(external) => return Ok(external),
            Err(error) => tracing::debug!(%error, "PCP and NAT-PMP gave no port"),
        }
        self.map_by_upnp(gateway, local, seconds).await
    }

    /// `crab_nat` falls back to NAT-PMP if the router says that it knows only that.
    async fn map_by_pcp(
        &self,
        gateway: Ipv4Addr,
        local: SocketAddrV4,
        seconds: u32,
    ) -> io::Result<SocketAddr> {
        let held = self.pcp.lock().take();
        if let Some((_, mut mapping)) =
            held.filter(|(owner, mapping)| *owner == local && mapping.gateway() == gateway.into())
            && mapping.renew().await.is_ok()
        {
            return self.store_mapping(local, mapping).await;
        }
        let port = local.port().try_into().map_err(io::Error::other)?;
        let options = PortMappingOptions {
            external_port: Some(port),
            lifetime_seconds: Some(seconds),
            timeout_config: Some(PCP_TIMEOUTS),
        };
        let client = (*local.ip()).into();
        let mapping =
            PortMapping::new(gateway.into(), client, InternetProtocol::Udp, port, options);
        self.store_mapping(local, mapping.await.map_err(root_cause)?).await
    }

    /// Stores `mapping` for renewal, and returns its external address.
    async fn store_mapping(
        &self,
        local: SocketAddrV4,
        mapping: PortMapping,
    ) -> io::Result<SocketAddr> {
        let external = match mapping.mapping_type() {
            PortMappingType::Pcp { external_ip, .. } => external_ip.to_canonical(),
            PortMappingType::NatPmp => {
                let asked =
                    crab_nat::natpmp::external_address(mapping.gateway(), Some(PCP_TIMEOUTS));
                asked.await.map_err(root_cause)?.into()
            }
        };
        let port = mapping.external_port().get();
        *self.pcp.lock() = Some((local, mapping));
        Ok((external, port).into())
    }

    async fn map_by_upnp(
        &self,
        gateway: Ipv4Addr,
        local: SocketAddrV4,
        seconds: u32,
    ) -> io::Result<SocketAddr> {
        let bind_addr = (*local.ip(), 0).into();
        let search =
            SearchOptions { bind_addr, timeout: Some(UPNP_SEARCH_TIMEOUT), ..Default::default() };
        let found = search_gateway(search).await.ok().filter(|found| found.addr.ip() == gateway);
        let no_answer = || io::Error::other("the router grants nothing by PCP, NAT-PMP or UPnP");
        let router = found.ok_or_else(no_answer)?;
        let udp = PortMappingProtocol::UDP;
        let external = router.get_external_ip().await.map_err(root_cause)?;
        let wanted = self.upnp_port.lock().unwrap_or(local.port());
        let port = match router.add_port(udp, wanted, local.into(), seconds, DESCRIPTION).await {
            Ok(()) => wanted,
            Err(_) => {
                let any = router.add_any_port(udp, local.into(), seconds, DESCRIPTION);
                any.await.map_err(root_cause)?
            }
        };
        *self.upnp_port.lock() = Some(port);
        Ok((external, port).into())
    }
}

fn gateway_of(local: Ipv4Addr) -> Option<Ipv4Addr> {
    let interface = netdev::get_interfaces()
        .into_iter()
        .find(|interface| interface.ipv4_addrs().contains(&local));
    interface?.gateway?.ipv4.first().copied()
}

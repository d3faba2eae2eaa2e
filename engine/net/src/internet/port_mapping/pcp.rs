//! Port mapping by PCP, and by NAT-PMP, which it grew from.

use std::io;
use std::net::{Ipv4Addr, SocketAddrV4};
use std::time::Duration;

use crab_nat::{
    InternetProtocol, MappingFailure, PortMapping, PortMappingOptions, PortMappingType,
    TimeoutConfig, natpmp, pcp,
};
use padlink_core::sync::Mutex;
use padlink_link::internet::PortLease;

use crate::internet::root_cause;

/// Short, because a router is one hop away, and UPnP must still fit into the caller's time limit.
const TIMEOUTS: TimeoutConfig = TimeoutConfig {
    initial_timeout: Duration::from_millis(250),
    max_retries: 1,
    max_retry_timeout: None,
};

#[derive(Default)]
pub(super) struct Client {
    /// The last mapping, and the address of ours that it is for.
    held: Mutex<Option<(SocketAddrV4, PortMapping)>>,
}

impl Client {
    pub(super) async fn forward(
        &self,
        gateway: Ipv4Addr,
        local: SocketAddrV4,
        lease_s: u32,
    ) -> io::Result<PortLease> {
        let held = self.held.lock().take();
        if let Some((_, mut mapping)) =
            held.filter(|(owner, mapping)| *owner == local && mapping.gateway() == gateway.into())
            && mapping.renew().await.is_ok()
        {
            return self.hold(local, mapping).await;
        }
        self.hold(local, request(gateway, local, lease_s).await?).await
    }

    /// Keeps `mapping` for renewal, and returns what it grants.
    async fn hold(&self, local: SocketAddrV4, mapping: PortMapping) -> io::Result<PortLease> {
        let external = match mapping.mapping_type() {
            PortMappingType::Pcp { external_ip, .. } => external_ip.to_canonical(),
            PortMappingType::NatPmp => {
                let asked = natpmp::external_address(mapping.gateway(), Some(TIMEOUTS));
                asked.await.map_err(root_cause)?.into()
            }
        };
        let address = (external, mapping.external_port().get()).into();
        let granted = Duration::from_secs(mapping.lifetime().into());
        *self.held.lock() = Some((local, mapping));
        Ok(PortLease::new(address, granted))
    }
}

async fn request(gateway: Ipv4Addr, local: SocketAddrV4, lease_s: u32) -> io::Result<PortMapping> {
    let port = local.port().try_into().map_err(io::Error::other)?;
    let options = PortMappingOptions {
        external_port: Some(port),
        lifetime_seconds: Some(lease_s),
        timeout_config: Some(TIMEOUTS),
    };
    let udp = InternetProtocol::Udp;
    match PortMapping::new(gateway.into(), (*local.ip()).into(), udp, port, options).await {
        // `crab_nat` falls back to NAT-PMP only if the router says that it knows nothing newer.
        Err(MappingFailure::Pcp(pcp::Failure::Timeout)) => {
            natpmp::port_mapping(gateway.into(), udp, port, options).await.map_err(root_cause)
        }
        result => result.map_err(root_cause),
    }
}

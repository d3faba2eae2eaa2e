//! Port mapping by UPnP.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::time::Duration;

use futures_util::future::select_ok;
use igd_next::aio::Gateway;
use igd_next::aio::tokio::{Tokio, search_gateway};
use igd_next::{AddAnyPortError, AddPortError, PortMappingProtocol, SearchOptions};
use padlink_core::sync::Mutex;

use crate::internet::root_cause;

/// A router may wait 3 s before it answers, and two documents must be fetched from it after that.
const SEARCH_TIMEOUT: Duration = Duration::from_secs(6);
const SEARCH_PORT: u16 = 1900;
const SEARCH_GROUP: Ipv4Addr = Ipv4Addr::new(239, 255, 255, 250);
/// The lease that never ends.
const PERMANENT: u32 = 0;
const UDP: PortMappingProtocol = PortMappingProtocol::UDP;
/// What the router's list of forwarded ports shows.
const DESCRIPTION: &str = "padlink";

#[derive(Default)]
pub(super) struct Client {
    /// The port that was last granted.
    port: Mutex<Option<u16>>,
    /// The router, if it would grant that port only for good.
    permanent_at: Mutex<Option<Gateway<Tokio>>>,
}

impl Client {
    pub(super) async fn forward(
        &self,
        gateway: Ipv4Addr,
        local: SocketAddrV4,
        lease_s: u32,
    ) -> io::Result<SocketAddr> {
        let router = find_router(gateway, *local.ip()).await?;
        let external = router.get_external_ip().await.map_err(root_cause)?;
        let port = match self.add_port(&router, local, lease_s).await {
            Err(AddAnyPortError::OnlyPermanentLeasesSupported) => {
                let port = self.add_port(&router, local, PERMANENT).await.map_err(root_cause)?;
                *self.permanent_at.lock() = Some(router);
                port
            }
            result => result.map_err(root_cause)?,
        };
        *self.port.lock() = Some(port);
        Ok((external, port).into())
    }

    /// Removes the mapping, if it is permanent.
    pub(super) async fn release(&self) {
        let router = self.permanent_at.lock().take();
        let port = *self.port.lock();
        if let Some((router, port)) = router.zip(port)
            && let Err(error) = router.remove_port(UDP, port).await
        {
            tracing::warn!("the router still forwards UDP port {port} to this computer: {error}");
        }
    }

    /// Asks for the port that we had, or else for any.
    async fn add_port(
        &self,
        router: &Gateway<Tokio>,
        local: SocketAddrV4,
        lease_s: u32,
    ) -> Result<u16, AddAnyPortError> {
        let wanted = self.port.lock().unwrap_or(local.port());
        match router.add_port(UDP, wanted, local.into(), lease_s, DESCRIPTION).await {
            Ok(()) => Ok(wanted),
            Err(AddPortError::OnlyPermanentLeasesSupported) => {
                Err(AddAnyPortError::OnlyPermanentLeasesSupported)
            }
            Err(_) => router.add_any_port(UDP, local.into(), lease_s, DESCRIPTION).await,
        }
    }
}

/// Asks the gateway itself as well as the group, where another device may answer first.
async fn find_router(gateway: Ipv4Addr, local: Ipv4Addr) -> io::Result<Gateway<Tokio>> {
    let search_at = async |target: Ipv4Addr| {
        let options = SearchOptions {
            bind_addr: (local, 0).into(),
            broadcast_address: (target, SEARCH_PORT).into(),
            timeout: Some(SEARCH_TIMEOUT),
            single_search_timeout: Some(SEARCH_TIMEOUT),
        };
        let found = search_gateway(options).await.ok().filter(|found| found.addr.ip() == gateway);
        found.ok_or_else(|| io::Error::other("the router grants nothing by PCP, NAT-PMP or UPnP"))
    };
    let searches = [Box::pin(search_at(gateway)), Box::pin(search_at(SEARCH_GROUP))];
    Ok(select_ok(searches).await?.0)
}

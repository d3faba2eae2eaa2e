//! Builds the node's internet ports from the settings.

use padlink_link::internet::Internet;
use padlink_net::Sockets;

use crate::home::{Home, Settings};

/// Nothing is contacted yet.
#[cfg(feature = "internet")]
pub(crate) fn open_internet(
    home: &Home,
    settings: &Settings,
    sockets: &Sockets,
) -> anyhow::Result<Option<Internet>> {
    use anyhow::Context;
    use padlink_net::{Authorities, Servers};

    let mut servers = Servers::default();
    servers.stun.clone_from(&settings.stun_servers);
    servers.relays.clone_from(&settings.relays);
    servers.dht_routers.clone_from(&settings.dht_routers);
    servers.port_mapping = settings.port_mapping;
    if let Some(file) = &settings.relay_ca {
        let path = home.path().join(file);
        let read = || {
            let pem = crate::home::read_text(&path)?.context("there is no such file")?;
            anyhow::Ok(Authorities::from_pem(pem.as_bytes())?)
        };
        servers.relay_authorities = read()
            .with_context(|| format!("cannot use {}, the `relay_ca` setting", path.display()))?;
    }
    Ok(Some(sockets.internet(servers)))
}

/// A build without the feature has no internet ports.
#[cfg(not(feature = "internet"))]
pub(crate) fn open_internet(
    _: &Home,
    _: &Settings,
    _: &Sockets,
) -> anyhow::Result<Option<Internet>> {
    Ok(None)
}

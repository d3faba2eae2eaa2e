use anyhow::Context;
use padlink_link::internet::Internet;
use padlink_net::{Authorities, Servers, Sockets};

use crate::home::{Home, Settings, read_text};

/// The internet as the settings describe it. Nothing is contacted yet.
pub(crate) fn open(
    home: &Home,
    settings: &Settings,
    sockets: &Sockets,
) -> anyhow::Result<Option<Internet>> {
    let mut servers = Servers::default();
    servers.stun.clone_from(&settings.stun_servers);
    servers.relays.clone_from(&settings.relays);
    servers.dht_routers.clone_from(&settings.dht_routers);
    servers.port_mapping = settings.port_mapping;
    if let Some(file) = &settings.relay_ca {
        let path = home.path().join(file);
        let read = || {
            let pem = read_text(&path)?.context("there is no such file")?;
            anyhow::Ok(Authorities::from_pem(pem.as_bytes())?)
        };
        servers.relay_authorities = read()
            .with_context(|| format!("cannot use {}, the `relay_ca` setting", path.display()))?;
    }
    Ok(Some(sockets.internet(servers)))
}

pub(crate) fn check_relay_name(name: &str) -> anyhow::Result<()> {
    Ok(padlink_net::check_relay_name(name)?)
}

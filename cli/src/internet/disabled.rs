use padlink_link::internet::Internet;
use padlink_net::Sockets;

use crate::home::{Home, Settings};

pub(crate) fn open(_: &Home, _: &Settings, _: &Sockets) -> anyhow::Result<Option<Internet>> {
    Ok(None)
}

/// No relay is ever dialled, so any name will do.
pub(crate) fn check_relay_name(_: &str) -> anyhow::Result<()> {
    Ok(())
}

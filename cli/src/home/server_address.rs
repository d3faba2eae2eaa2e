//! Parses the server addresses in the settings.

use std::net::Ipv6Addr;
use std::num::NonZeroU16;

use padlink_link::Destination;

/// The parts of `host:port` or `[address]:port`.
pub(super) fn host_and_port(text: &str) -> Option<(String, u16)> {
    let (host, port) = text.trim().rsplit_once(':')?;
    let host = match host.strip_prefix('[') {
        Some(rest) => {
            rest.strip_suffix(']').filter(|address| address.parse::<Ipv6Addr>().is_ok())?
        }
        // As a destination, an address with leading zeros is refused.
        None if is_host_name(host) && host.parse::<Destination>().is_ok() => host,
        None => return None,
    };
    Some((host.to_owned(), port.parse::<NonZeroU16>().ok()?.get()))
}

/// Fails unless `name` is a relay's host name or URL.
#[cfg(feature = "internet")]
pub(super) fn check_relay_name(name: &str) -> anyhow::Result<()> {
    Ok(padlink_net::check_relay_name(name)?)
}

/// This build never dials a relay, so it accepts any name.
#[cfg(not(feature = "internet"))]
pub(super) fn check_relay_name(_: &str) -> anyhow::Result<()> {
    Ok(())
}

fn is_host_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_needs_one_host_and_one_port() {
        assert_eq!(host_and_port(" stun.example:3478"), Some(("stun.example".into(), 3478)));
        assert_eq!(host_and_port("[fd00::9]:1"), Some(("fd00::9".into(), 1)));
        for wrong in [
            "a",
            ":1",
            "a:0",
            "a:65536",
            "stun:a:1",
            "a:1, b:1",
            "fd00::9",
            "[a]:1",
            "10.9.0.010:1",
        ] {
            assert_eq!(host_and_port(wrong), None, "{wrong}");
        }
    }
}

//! Looking up names on behalf of a socket that is bound to some address.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use crate::sockets::canonical;

/// The addresses of `host` that `local` can reach, IPv4 first, since PadForge listens only there.
pub(crate) async fn resolve(local: IpAddr, host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
    let found = match host.parse::<IpAddr>() {
        Ok(address) => vec![(address, port).into()],
        // A lookup would itself leave the computer.
        Err(_) if local.is_loopback() && is_loopback_host(host) => {
            vec![(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()]
        }
        Err(_) if local.is_loopback() => return Err(loopback_only_error()),
        Err(_) => tokio::net::lookup_host((host, port)).await?.collect(),
    };
    let found = found.into_iter().map(canonical);
    let mut usable: Vec<_> = found.filter(|address| can_reach(local, address.ip())).collect();
    usable.sort_by_key(SocketAddr::is_ipv6);
    if usable.is_empty() {
        let why = format!("it cannot be reached from {local}, the bound address");
        return Err(io::Error::new(io::ErrorKind::AddrNotAvailable, why));
    }
    Ok(usable)
}

/// Whether `host` is this computer, as far as can be told without a lookup.
pub(crate) fn is_loopback_host(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

/// The error for a destination that a socket on loopback must not contact.
pub(crate) fn loopback_only_error() -> io::Error {
    io::Error::other("padlink is bound to loopback, so nothing leaves this computer")
}

fn can_reach(local: IpAddr, remote: IpAddr) -> bool {
    let same_family = local.is_ipv4() == remote.is_ipv4();
    let leaves_loopback = local.is_loopback() && !remote.is_loopback();
    local == Ipv6Addr::UNSPECIFIED || (same_family && !leaves_loopback)
}

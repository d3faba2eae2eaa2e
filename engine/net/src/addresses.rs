//! This computer's own addresses.

use std::net::{IpAddr, Ipv4Addr, UdpSocket};

use if_addrs::IfAddr;

/// It is reserved for documentation, so only a default route leads to it.
pub(crate) const REMOTE_IPV4: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 1);

/// The IPv4 addresses at which a nearby device may reach this computer, the likeliest first.
///
/// That is the one with the default route, unless it is a tunnel's, as when a VPN is on.
pub fn nearby_addresses() -> Vec<Ipv4Addr> {
    let routed = source_toward(Ipv4Addr::UNSPECIFIED.into(), REMOTE_IPV4.into());
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    let usable = interfaces.filter(|interface| interface.is_oper_up() && !interface.is_loopback());
    let mut ranked: Vec<_> = usable
        .filter_map(|interface| {
            let IfAddr::V4(address) = &interface.addr else { return None };
            let is_tunnel = interface.is_p2p() || address.prefixlen == 32;
            let is_unrouted = routed != Some(address.ip.into());
            Some(((is_tunnel, is_unrouted, address.is_link_local()), address.ip))
        })
        .collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, address)| address).collect()
}

/// The source address that the system would use to reach `far`.
///
/// Connecting a UDP socket consults the routing table and sends nothing.
pub(crate) fn source_toward(any: IpAddr, far: IpAddr) -> Option<IpAddr> {
    let socket = UdpSocket::bind((any, 0)).ok()?;
    socket.connect((far, 9)).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

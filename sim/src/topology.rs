//! Names for the parts of a simulated network: its hosts, routers and third-party services.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr};

use serde::{Deserialize, Serialize};

/// An address that belongs to no host.
pub const OUTSIDER: IpAddr = IpAddr::V4(Ipv4Addr::new(192, 0, 2, 66));

const ABSENT_SUBNET: u8 = 9;

/// Names a computer to the [`World`](crate::World) that it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct HostId(pub(crate) usize);

/// Something that third parties run, and that can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Service {
    /// Every STUN server.
    Stun,
    /// The relay with this number, of four.
    Relay(usize),
    /// The whole DHT.
    Dht,
}

impl Service {
    /// Every relay.
    pub const RELAYS: [Self; 4] = [Self::Relay(0), Self::Relay(1), Self::Relay(2), Self::Relay(3)];
}

/// A kind of router.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NatKind {
    /// One public port for a socket, open to anyone.
    FullCone,
    /// One port, open to the addresses that the socket has sent to.
    Restricted,
    /// One port, open to the addresses and ports that it has sent to.
    PortRestricted,
    /// A new port for each destination, in sequence.
    Sequential,
    /// A new port for each destination, at random.
    Random,
    /// A port-restricted router behind a carrier's.
    Double,
    /// Port-restricted, and forgets a mapping after 40 idle seconds.
    ShortExpiry,
    /// No UDP in either direction.
    UdpBlocked,
}

impl NatKind {
    /// All of them.
    pub const ALL: [Self; 8] = [
        Self::FullCone,
        Self::Restricted,
        Self::PortRestricted,
        Self::Double,
        Self::ShortExpiry,
        Self::Sequential,
        Self::Random,
        Self::UdpBlocked,
    ];
}

impl fmt::Display for NatKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::FullCone => "full cone",
            Self::Restricted => "restricted",
            Self::PortRestricted => "port-restricted",
            Self::Sequential => "sequential",
            Self::Random => "random",
            Self::Double => "double NAT",
            Self::ShortExpiry => "40 s expiry",
            Self::UdpBlocked => "UDP blocked",
        })
    }
}

/// The public address of the router in front of the computer at `private`.
pub(crate) fn public_ip(private: IpAddr) -> IpAddr {
    let IpAddr::V4(private) = private else { return private };
    Ipv4Addr::new(203, 0, 113, private.octets()[3]).into()
}

/// Where the peer with this number would be, if it were not switched off.
pub(crate) fn absent_ip(number: u16) -> IpAddr {
    let [high, low] = number.to_be_bytes();
    Ipv4Addr::new(10, ABSENT_SUBNET, high, low).into()
}

pub(crate) fn is_absent(ip: IpAddr) -> bool {
    matches!(ip, IpAddr::V4(ip) if ip.octets().starts_with(&[10, ABSENT_SUBNET]))
}

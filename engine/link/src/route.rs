//! Where a datagram comes from or goes to.

use std::fmt;
use std::net::{IpAddr, SocketAddr};

use crate::trust::PublicKey;

/// How a link's datagrams travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Path {
    /// Straight to the peer.
    Direct,
    /// Through a relay, which sees only sealed datagrams.
    Relay,
}

/// Names one of our transports: a UDP socket, or a session at a relay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TransportId(u64);

impl TransportId {
    /// The socket on the link port.
    pub(crate) const MAIN: Self = Self(0);

    pub(crate) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// One of our transports, and the peer's address on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Route {
    Udp(TransportId, SocketAddr),
    /// At a relay, an address is a public key.
    Relay(TransportId, PublicKey),
}

impl Route {
    /// The route to `address` through the socket on the link port.
    pub(crate) fn direct(address: SocketAddr) -> Self {
        Self::Udp(TransportId::MAIN, address)
    }

    pub(crate) fn transport(self) -> TransportId {
        let (Self::Udp(transport, _) | Self::Relay(transport, _)) = self;
        transport
    }

    /// The peer's IP address and port. A relay hides them.
    pub(crate) fn address(self) -> Option<SocketAddr> {
        match self {
            Self::Udp(_, address) => Some(address),
            Self::Relay(..) => None,
        }
    }

    pub(crate) fn is_relay(self) -> bool {
        matches!(self, Self::Relay(..))
    }
}

/// How a datagram reached us.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Arrived {
    pub(crate) from: Route,
    /// Which of our addresses it was sent to, if the socket has several and can tell.
    pub(crate) at: Option<IpAddr>,
}

impl From<Route> for Arrived {
    fn from(from: Route) -> Self {
        Self { from, at: None }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Udp(_, address) => address.fmt(formatter),
            Self::Relay(..) => formatter.write_str("a relay"),
        }
    }
}

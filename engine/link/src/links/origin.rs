//! How a connection came about, and what the two sides agreed on it.

use std::time::Duration;

use crate::capabilities::{Capabilities, Feature};
use crate::route::Route;
use crate::side::Side;

/// What carries a handshake. Policy asks what it can do, never which one it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ControlTransport {
    Tcp,
    /// A reliable channel over datagrams, through a punched hole or a relay.
    Datagrams,
}

impl ControlTransport {
    /// Whether the connection stays open beside the link, so that its closing ends the link.
    pub(crate) fn stays_open(self) -> bool {
        self == Self::Tcp
    }

    /// Whether the peer is told when we close it.
    fn can_hang_up(self) -> bool {
        self == Self::Tcp
    }

    /// Whether the peer's address on it can be dialled later, and so is worth remembering.
    pub(crate) fn has_dialable_address(self) -> bool {
        self == Self::Tcp
    }

    /// Whether a handshake over it shows that datagrams get through on the same route.
    pub(crate) fn proves_datagram_route(self) -> bool {
        self == Self::Datagrams
    }

    /// Whether it closes by itself when the peer falls silent.
    pub(crate) fn notices_silence(self) -> bool {
        self == Self::Datagrams
    }

    /// Whether it takes NAT traversal to reach the peer, now and the next time.
    pub(crate) fn needs_traversal(self) -> bool {
        self == Self::Datagrams
    }
}

/// How a connection reached its peer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin {
    /// The other end of the control connection.
    pub(crate) route: Route,
    pub(crate) transport: ControlTransport,
    /// We asked for it, rather than the peer.
    pub(crate) is_outgoing: bool,
    pub(crate) side: Side,
}

/// What is known of a connection once its handshake is done.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkParams {
    pub(crate) origin: Origin,
    /// The computer with the lower fingerprint started it. When both sides dial at once, both keep
    /// the connection for which this is true.
    pub(crate) is_preferred: bool,
    pub(crate) ours: Capabilities,
    pub(crate) theirs: Capabilities,
    /// As measured during the handshake.
    pub(crate) round_trip: Duration,
}

impl LinkParams {
    /// Whether the peer would go on waiting if we just dropped the connection.
    pub(crate) fn needs_notice_of_giving_up(&self) -> bool {
        !self.origin.transport.can_hang_up() && !self.theirs.supports(Feature::NoticesSilence)
    }

    /// Whether neither side restarted or asked for new keys between the two connections.
    pub(crate) fn has_same_incarnations(&self, other: &Self) -> bool {
        self.ours.incarnation == other.ours.incarnation
            && self.theirs.incarnation == other.theirs.incarnation
    }
}

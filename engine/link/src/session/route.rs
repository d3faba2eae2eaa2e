//! The ways that a datagram can take, and the sockets and relay connections under them.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;

use padlink_core::DatagramSocket;

use crate::internet::RelayConnection;
use crate::trust::PublicKey;

/// Names a socket, or an address of ours at a relay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CarrierId(u64);

impl CarrierId {
    /// The socket on the link port.
    pub(crate) const MAIN: Self = Self(0);
}

/// One of our carriers, and the peer's address on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Route {
    Udp(CarrierId, SocketAddr),
    Relay(CarrierId, PublicKey),
}

impl Route {
    pub(crate) fn direct(address: SocketAddr) -> Self {
        Self::Udp(CarrierId::MAIN, address)
    }

    pub(crate) fn carrier(self) -> CarrierId {
        let (Self::Udp(carrier, _) | Self::Relay(carrier, _)) = self;
        carrier
    }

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

/// Whatever can send at the moment. A relay's id outlasts each connection to it.
pub(crate) struct Carriers {
    pub(crate) sockets: BTreeMap<CarrierId, Arc<dyn DatagramSocket>>,
    pub(crate) relays: BTreeMap<CarrierId, Arc<dyn RelayConnection>>,
    issued: u64,
}

impl Carriers {
    pub(crate) fn new(main: Arc<dyn DatagramSocket>) -> Self {
        Self { sockets: [(CarrierId::MAIN, main)].into(), relays: BTreeMap::new(), issued: 0 }
    }

    pub(crate) fn next_id(&mut self) -> CarrierId {
        self.issued += 1;
        CarrierId(self.issued)
    }

    /// Sends at once. If the route's carrier is away, the datagram is dropped.
    pub(crate) fn send(&self, route: Route, datagram: &[u8]) {
        match route {
            Route::Udp(id, to) => {
                if let Some(Err(error)) = self.sockets.get(&id).map(|it| it.send_to(datagram, to)) {
                    tracing::debug!(%to, %error, "a datagram was not sent");
                }
            }
            Route::Relay(id, to) => self.relays.get(&id).map_or((), |it| it.send_to(datagram, to)),
        }
    }
}

//! The sockets and relay connections that datagrams are sent through.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Weak};
use std::time::Duration;

use padlink_core::DatagramSocket;

use crate::internet::RelayConnection;
use crate::limits::{LIMITED_RELAY_INPUT_GAP, RELAY_INPUT_GAP};
use crate::route::{Route, TransportId};

/// Whatever can send at the moment.
///
/// All but the main socket belong to the driver. They are held weakly here, so each is gone as soon
/// as the driver closes it.
pub(crate) struct Transports {
    main: Arc<dyn DatagramSocket>,
    sockets: BTreeMap<TransportId, Weak<dyn DatagramSocket>>,
    relays: BTreeMap<TransportId, Weak<dyn RelayConnection>>,
    /// The relays that have said that we send too much.
    rate_limited: BTreeSet<TransportId>,
    /// The last send that failed, until it has been logged.
    failure: Option<(SocketAddr, io::Error)>,
    /// Reused for every sealed datagram.
    pub(super) buffer: Vec<u8>,
}

impl Transports {
    pub(super) fn new(main: Arc<dyn DatagramSocket>) -> Self {
        Self {
            main,
            sockets: BTreeMap::new(),
            relays: BTreeMap::new(),
            rate_limited: BTreeSet::new(),
            failure: None,
            buffer: Vec::new(),
        }
    }

    pub(crate) fn add_socket(&mut self, id: TransportId, socket: &Arc<dyn DatagramSocket>) {
        self.sockets.retain(|_, socket| socket.strong_count() > 0);
        self.sockets.insert(id, Arc::downgrade(socket));
    }

    pub(crate) fn add_relay(&mut self, id: TransportId, relay: &Arc<dyn RelayConnection>) {
        self.relays.retain(|_, relay| relay.strong_count() > 0);
        self.relays.insert(id, Arc::downgrade(relay));
        self.rate_limited.retain(|id| self.relays.contains_key(id));
    }

    /// Sends less through this relay for as long as it is used. Returns whether that is new.
    pub(crate) fn mark_rate_limited(&mut self, id: TransportId) -> bool {
        self.rate_limited.insert(id)
    }

    pub(super) fn is_rate_limited(&self, relay: Route) -> bool {
        self.rate_limited.contains(&relay.transport())
    }

    /// The least time between two input frames through `relay`, unless they carry a press.
    pub(super) fn input_gap(&self, relay: Route) -> Duration {
        if self.is_rate_limited(relay) { LIMITED_RELAY_INPUT_GAP } else { RELAY_INPUT_GAP }
    }

    /// Sends at once. If the route's transport is not open, the datagram is dropped.
    pub(crate) fn send(&mut self, route: Route, datagram: &[u8]) {
        match route {
            Route::Udp(id, to) => {
                if let Err(error) = self.send_udp(id, to, datagram) {
                    self.failure = Some((to, error));
                }
            }
            Route::Relay(id, to) => {
                if let Some(relay) = self.relays.get(&id).and_then(Weak::upgrade) {
                    relay.send_to(datagram, to);
                }
            }
        }
    }

    /// Sends from our address `source`. If we no longer have that one, the system chooses.
    pub(super) fn send_from(&mut self, source: Option<IpAddr>, route: Route, datagram: &[u8]) {
        if let (Some(source), Route::Udp(TransportId::MAIN, to)) = (source, route)
            && self.main.send_from(datagram, source, to).is_ok()
        {
            return;
        }
        self.send(route, datagram);
    }

    pub(crate) fn take_failure(&mut self) -> Option<(SocketAddr, io::Error)> {
        self.failure.take()
    }

    fn send_udp(&self, id: TransportId, to: SocketAddr, datagram: &[u8]) -> io::Result<()> {
        if id == TransportId::MAIN {
            return self.main.send_to(datagram, to);
        }
        let socket = self.sockets.get(&id).and_then(Weak::upgrade);
        socket.ok_or(io::ErrorKind::NotConnected)?.send_to(datagram, to)
    }
}

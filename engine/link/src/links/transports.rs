//! The sockets and relay connections that datagrams are sent through.

use std::collections::BTreeMap;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Weak};

use padlink_core::DatagramSocket;

use crate::internet::RelayConnection;
use crate::route::{Route, TransportId};

/// Whatever can send at the moment.
///
/// All but the main socket belong to the driver. They are held weakly here, so each is gone as soon
/// as the driver closes it.
pub(crate) struct Transports {
    main: Arc<dyn DatagramSocket>,
    sockets: BTreeMap<TransportId, Weak<dyn DatagramSocket>>,
    relays: BTreeMap<TransportId, Weak<dyn RelayConnection>>,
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

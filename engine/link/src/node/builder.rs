//! Puts a node together.

use std::sync::Arc;

use padlink_core::{Clock, DatagramSocket, Dialer, Entropy, Listener};

use super::Node;
use super::config::{CallbackPorts, Config, EventSink, IoPorts, Ports};
use super::router::Router;
use crate::browser::Browsers;
use crate::connect::{Beacons, Connector, ConnectorConfig};
use crate::consumer::{Consumer, Desktop};
use crate::event::Events;
use crate::internet::Internet;
use crate::links::Links;
use crate::owner::Owner;
use crate::peers::PeerStore;
use crate::ports::{VirtualDesktop, VirtualPads};
use crate::traversal::{Servers, Traversal};
use crate::trust::{Identity, MemoryStore, Pairings, PublicKey, TrustStore};

/// Makes a [`Node`] and its stream of [`Events`]. `padlink-net` has one for real sockets.
///
/// Unless it is told otherwise, the node has a new identity, no peers, and a [`MemoryStore`].
#[must_use]
pub struct NodeBuilder {
    config: Config,
    identity: Option<Identity>,
    pairings: Pairings,
    ports: Ports,
    events: Events,
}

impl NodeBuilder {
    /// Starts from the ports that every node needs. `socket` and `listener` must share one port
    /// number.
    pub fn new(
        config: Config,
        clock: Arc<dyn Clock>,
        entropy: Arc<dyn Entropy>,
        socket: Arc<dyn DatagramSocket>,
        dialer: Box<dyn Dialer>,
        listener: Box<dyn Listener>,
    ) -> Self {
        let (sender, events) = Events::channel();
        let ports = Ports {
            io: IoPorts { clock, entropy, socket, dialer, listener, beacons: None, internet: None },
            store: Box::new(MemoryStore::default()),
            callbacks: CallbackPorts {
                events: EventSink::Stream(sender),
                pads: None,
                desktop: None,
            },
        };
        Self { config, identity: None, pairings: Pairings::default(), ports, events }
    }

    /// Uses an identity that was kept from an earlier run, so that peers know this computer.
    pub fn identity(self, identity: Identity) -> Self {
        Self { identity: Some(identity), ..self }
    }

    /// Saves the pairings to `store`, starting from those that it held at the end of the last run.
    pub fn store(self, store: impl TrustStore + 'static, pairings: Pairings) -> Self {
        Self { pairings, ports: Ports { store: Box::new(store), ..self.ports }, ..self }
    }

    /// See [`Ports::with_pads`].
    pub fn pads(self, pads: impl VirtualPads + 'static) -> Self {
        Self { ports: self.ports.with_pads(Box::new(pads)), ..self }
    }

    /// See [`Ports::with_desktop`].
    pub fn desktop(self, desktop: impl VirtualDesktop + 'static) -> Self {
        Self { ports: self.ports.with_desktop(Box::new(desktop)), ..self }
    }

    /// See [`Ports::with_beacons`].
    pub fn beacons(self, socket: Arc<dyn DatagramSocket>, link_port: u16) -> Self {
        Self { ports: self.ports.with_beacons(socket, link_port), ..self }
    }

    /// See [`Ports::with_internet`].
    pub fn internet(self, internet: Internet) -> Self {
        Self { ports: self.ports.with_internet(internet), ..self }
    }

    /// The node, which does nothing until it is run, and its events.
    pub fn build(self) -> (Node, Events) {
        let identity = self.identity.unwrap_or_else(|| Identity::generate(&*self.ports.io.entropy));
        (Node::new(identity, self.pairings, self.config, self.ports), self.events)
    }
}

/// Makes each state machine, and tells it which ports the node has.
pub(super) fn assemble_router(
    our_key: PublicKey,
    pairings: Pairings,
    config: Config,
    io: &IoPorts,
    callbacks: &CallbackPorts,
) -> Router {
    let fingerprint = our_key.fingerprint();
    let peers = PeerStore::new(pairings);
    let links = Links::new(io.socket.clone());
    let desktop = Desktop::new(callbacks.desktop.as_deref());
    let consumer = Consumer::new(callbacks.pads.is_some(), desktop, config.consumer_settings());
    let owner = Owner::new(fingerprint, config.owner_settings());

    let mut process = [0; 4];
    io.entropy.fill(&mut process);
    let connector_config = ConnectorConfig {
        fingerprint,
        process: u32::from_le_bytes(process),
        owner_only: !config.consume,
        auto_reconnect: config.auto_reconnect,
    };
    let link_port = io.beacons.as_ref().map(|beacons| beacons.link_port);
    let beacons = Beacons::new(fingerprint, &config.name, link_port);
    let connector = Connector::new(io.clock.now(), connector_config, beacons, &peers);

    let servers = io.internet.as_ref().map(|internet| Servers {
        stun: internet.stun_servers.clone(),
        relays: internet.relay_names().to_vec(),
        has_dht: internet.dht.is_some(),
    });
    let traversal = Traversal::new(our_key, servers, io.entropy.clone());
    let browsers = Browsers::new(io.entropy.clone());
    Router::new(config, peers, links, (owner, consumer), connector, traversal, browsers)
}

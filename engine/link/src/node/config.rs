use std::sync::Arc;

use padlink_core::{Clock, DatagramSocket, Dialer, Entropy, Listener};

use crate::event::Observer;
use crate::internet::Internet;
use crate::ports::{VirtualDesktop, VirtualPads};
use crate::trust::TrustStore;

/// How a [`Node`](crate::Node) behaves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// What this computer calls itself.
    pub name: String,
    /// Whether to take peers' devices. Default: yes.
    pub consume: bool,
    /// Whether to dial paired peers unasked. Default: yes.
    pub auto_reconnect: bool,
    /// Where every link's counter starts, so that a test can reach its end. Unstable.
    #[cfg(feature = "testing")]
    pub first_sequence: u32,
}

impl Config {
    /// The defaults, for a computer called `name`.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            consume: true,
            auto_reconnect: true,
            #[cfg(feature = "testing")]
            first_sequence: 0,
        }
    }
}

/// Everything outside a [`Node`](crate::Node).
pub struct Ports {
    pub(super) clock: Arc<dyn Clock>,
    pub(super) entropy: Arc<dyn Entropy>,
    pub(super) socket: Arc<dyn DatagramSocket>,
    pub(super) dialer: Box<dyn Dialer>,
    pub(super) listener: Box<dyn Listener>,
    pub(super) store: Box<dyn TrustStore>,
    pub(super) observer: Box<dyn Observer>,
    pub(super) pads: Option<Box<dyn VirtualPads>>,
    pub(super) desktop: Option<Box<dyn VirtualDesktop>>,
    pub(super) beacons: Option<(Arc<dyn DatagramSocket>, u16)>,
    pub(super) internet: Option<Internet>,
}

impl Ports {
    /// The ports that every node needs. `socket` and `listener` must share one port number.
    pub fn new(
        clock: Arc<dyn Clock>,
        entropy: Arc<dyn Entropy>,
        socket: Arc<dyn DatagramSocket>,
        dialer: Box<dyn Dialer>,
        listener: Box<dyn Listener>,
        store: Box<dyn TrustStore>,
        observer: Box<dyn Observer>,
    ) -> Self {
        Self {
            clock,
            entropy,
            socket,
            dialer,
            listener,
            store,
            observer,
            pads: None,
            desktop: None,
            beacons: None,
            internet: None,
        }
    }

    /// Finds and is found by nearby computers, through a socket on the beacon port that takes
    /// broadcasts. `link_port` is the port of the node's own socket and listener.
    #[must_use]
    pub fn with_beacons(self, socket: Arc<dyn DatagramSocket>, link_port: u16) -> Self {
        Self { beacons: Some((socket, link_port)), ..self }
    }

    /// Makes codes, relays and the DHT available. None is used until the user asks.
    #[must_use]
    pub fn with_internet(self, internet: Internet) -> Self {
        Self { internet: Some(internet), ..self }
    }

    /// Shows remote gamepads to games. Without this, their input goes only to the observer.
    #[must_use]
    pub fn with_pads(self, pads: Box<dyn VirtualPads>) -> Self {
        Self { pads: Some(pads), ..self }
    }

    /// Shows remote keyboards and mice to the desktop, if their owner is allowed them.
    #[must_use]
    pub fn with_desktop(self, desktop: Box<dyn VirtualDesktop>) -> Self {
        Self { desktop: Some(desktop), ..self }
    }
}

//! What a node is made from: its settings and its ports.

use std::sync::Arc;

use padlink_core::{Clock, DatagramSocket, Dialer, Entropy, Listener};

use crate::consumer::{ConsumerSettings, PadPolicy};
use crate::event::{EventSender, Observer};
use crate::handshake::Authenticated;
use crate::internet::Internet;
use crate::map::PadModel;
use crate::owner::OwnerSettings;
use crate::ports::{VirtualDesktop, VirtualPads};
use crate::session::Session;
use crate::trust::TrustStore;

/// How a [`Node`](crate::Node) behaves. [`Node::reconfigure`](crate::Node::reconfigure) changes any of
/// it while the node runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// What this computer calls itself.
    pub name: String,
    /// Whether to take peers' devices. Default: yes.
    pub consume: bool,
    /// Whether to dial paired peers unasked. Default: yes.
    pub auto_reconnect: bool,
    /// Whether to ask owners to leave out the motion that no virtual pad shows. The observer then
    /// gets none either, unless [its sensors are in use](crate::Node::set_sensors_in_use).
    /// Default: no.
    pub decline_unused_motion: bool,
    /// Whether to offer our devices to peers. Default: yes.
    pub share: bool,
    /// Whether [`SWITCH_CHORD`](crate::SWITCH_CHORD) moves a gamepad of ours on. Default: no.
    pub switch_chord: bool,
    /// Whether to use the port for virtual pads, if there is one. Default: yes.
    pub make_pads: bool,
    /// The same for virtual keyboards, pointers and MIDI ports. Default: yes.
    pub make_desktop_devices: bool,
    /// The model of each virtual gamepad whose map names none. Default: the port's own choice.
    pub pad_model: Option<PadModel>,
    /// How many players have a pad from the start, which stays whoever comes and goes. Local pads
    /// count among them. Default: 0.
    pub players_ahead: u8,
    /// Whether an idle pad is first made for each empty player below one that gets a pad. Games
    /// number pads as they appear, so they then agree with us. A stand-in that no device takes goes
    /// after a minute. Default: no.
    pub stand_ins: bool,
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
            decline_unused_motion: false,
            share: true,
            switch_chord: false,
            make_pads: true,
            make_desktop_devices: true,
            pad_model: None,
            players_ahead: 0,
            stand_ins: false,
            #[cfg(feature = "testing")]
            first_sequence: 0,
        }
    }

    pub(super) fn consumer_settings(&self) -> ConsumerSettings {
        ConsumerSettings {
            pads: PadPolicy {
                is_enabled: self.consume && self.make_pads,
                model: self.pad_model,
                players_ahead: self.players_ahead,
                makes_stand_ins: self.stand_ins,
            },
            makes_desktop_devices: self.make_desktop_devices,
            declines_motion: self.decline_unused_motion,
        }
    }

    pub(super) fn owner_settings(&self) -> OwnerSettings {
        OwnerSettings {
            name: self.name.clone(),
            is_sharing: self.share,
            has_switch_chord: self.switch_chord,
        }
    }

    /// The session of a new link.
    pub(super) fn start_session(&self, handshake: Authenticated) -> Session {
        #[cfg_attr(not(feature = "testing"), expect(unused_mut))]
        let mut session = handshake.into_session();
        #[cfg(feature = "testing")]
        session.skip_to(self.first_sequence);
        session
    }
}

/// Everything outside a [`Node`](crate::Node).
pub struct Ports {
    pub(super) io: IoPorts,
    pub(super) store: Box<dyn TrustStore>,
    pub(super) callbacks: CallbackPorts,
}

/// The ports that the driver uses.
pub(super) struct IoPorts {
    pub(super) clock: Arc<dyn Clock>,
    pub(super) entropy: Arc<dyn Entropy>,
    pub(super) socket: Arc<dyn DatagramSocket>,
    pub(super) dialer: Box<dyn Dialer>,
    pub(super) listener: Box<dyn Listener>,
    pub(super) beacons: Option<BeaconPort>,
    pub(super) internet: Option<Internet>,
}

pub(super) struct BeaconPort {
    pub(super) socket: Arc<dyn DatagramSocket>,
    /// The port that our beacons advertise.
    pub(super) link_port: u16,
}

/// The ports that are called once the lock has been released.
pub(super) struct CallbackPorts {
    pub(super) events: EventSink,
    pub(super) pads: Option<Box<dyn VirtualPads>>,
    pub(super) desktop: Option<Box<dyn VirtualDesktop>>,
}

pub(super) enum EventSink {
    Observer(Box<dyn Observer>),
    Stream(EventSender),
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
            io: IoPorts { clock, entropy, socket, dialer, listener, beacons: None, internet: None },
            store,
            callbacks: CallbackPorts {
                events: EventSink::Observer(observer),
                pads: None,
                desktop: None,
            },
        }
    }

    /// Finds and is found by nearby computers, through a socket on the beacon port that takes
    /// broadcasts. `link_port` is the port of the node's own socket and listener.
    #[must_use]
    pub fn with_beacons(mut self, socket: Arc<dyn DatagramSocket>, link_port: u16) -> Self {
        self.io.beacons = Some(BeaconPort { socket, link_port });
        self
    }

    /// Makes codes, relays and the DHT available. None is used until the user asks.
    #[must_use]
    pub fn with_internet(mut self, internet: Internet) -> Self {
        self.io.internet = Some(internet);
        self
    }

    /// Shows remote gamepads to games. Without this, their input goes only to the observer.
    #[must_use]
    pub fn with_pads(mut self, pads: Box<dyn VirtualPads>) -> Self {
        self.callbacks.pads = Some(pads);
        self
    }

    /// Shows remote keyboards and mice to the desktop, if their owner is allowed them.
    #[must_use]
    pub fn with_desktop(mut self, desktop: Box<dyn VirtualDesktop>) -> Self {
        self.callbacks.desktop = Some(desktop);
        self
    }
}

//! What the node has shown its user and its games, and the promises that this must keep.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use padlink_core::Instant;
use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use padlink_link::{Event, Fingerprint, Observer};
use parking_lot::{Mutex, MutexGuard};

/// Input is released, and a force that should be refreshed ends, within this.
pub(super) const SILENCE: Duration = Duration::from_millis(500);
const OFFLINE: Duration = Duration::from_secs(3);
const LINK_IDLE: Duration = Duration::from_secs(15);
const PAD_LINGER: Duration = Duration::from_secs(65);
/// A tenth of a stick's travel, which no game acts on.
const DEAD_ZONE: u16 = 3277;

/// The node's observer and its virtual pads.
#[derive(Clone, Default)]
pub(super) struct SharedLedger(Arc<Mutex<Ledger>>);

#[derive(Default)]
pub(super) struct Ledger {
    pub(super) peers: BTreeMap<Fingerprint, PeerRecord>,
    pub(super) pads: BTreeMap<Player, Pad>,
}

#[derive(Default)]
pub(super) struct PeerRecord {
    pub(super) last_message: Instant,
    pub(super) last_input: Instant,
    pub(super) last_effect: Instant,
    /// Some connection of its own made no promise to refresh forces.
    pub(super) may_hold_forces: bool,
    pub(super) may_type: bool,
    pub(super) revoked: bool,
    pub(super) linked: bool,
    pub(super) devices: BTreeMap<String, Device>,
    /// What it has set moving, by our device's id and the kind of effect.
    pub(super) forces: BTreeMap<(String, u8), Effect>,
}

#[derive(Default)]
pub(super) struct Device {
    pub(super) state: InputState,
    pub(super) player: Option<Player>,
    is_keyboard: bool,
}

pub(super) struct Pad {
    pub(super) feedback: Arc<dyn PadFeedback>,
    state: InputState,
    unfed_since: Option<Instant>,
    is_gamepad: bool,
}

impl Pad {
    /// A wheel's or joystick's axes may rest at either end, as pedals do.
    fn is_at_rest(&self) -> bool {
        let (neutral, state) = (InputState::default(), &self.state);
        let mut analog = state.axes.iter().chain(&state.sliders);
        let parked = !self.is_gamepad && analog.all(|it| [0, 32768, u16::MAX].contains(it));
        let mut rest = state.clone();
        (rest.axes, rest.sliders) = (neutral.axes, neutral.sliders);
        rest == neutral && (parked || *state == neutral)
    }

    /// A source that fell silent is reported as neutral, which for a pedal is half pressed.
    fn shows(&self, source: &InputState) -> bool {
        self.state == *source || (*source == InputState::default() && self.is_at_rest())
    }
}

impl SharedLedger {
    pub(super) fn lock(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock()
    }
}

impl Ledger {
    pub(super) fn peer(&mut self, peer: Fingerprint) -> &mut PeerRecord {
        self.peers.get_mut(&peer).expect("only a paired peer is spoken of")
    }

    /// Must hold whenever the node has nothing left to do.
    pub(super) fn audit(&mut self, now: Instant) {
        self.peers.values().for_each(|peer| peer.audit(now));
        let devices = || self.peers.values().flat_map(|peer| peer.devices.values());
        let mut players = devices().filter_map(|device| device.player);
        assert!(players.all(|player| self.pads.contains_key(&player)), "a player has no pad");

        for (&player, pad) in &mut self.pads {
            let mut sources = devices().filter(|device| device.player == Some(player));
            let Some(first) = sources.next() else {
                assert!(pad.is_at_rest(), "{player} has no source, and shows {:?}", pad.state);
                assert!(now - *pad.unfed_since.get_or_insert(now) < PAD_LINGER, "a ghost pad");
                continue;
            };
            pad.unfed_since = None;
            let mut others = sources.peekable();
            assert!(others.peek().is_some() || pad.shows(&first.state), "{player} is out of date");
            let mut buttons = first.state.buttons;
            others.for_each(|other| buttons |= other.state.buttons);
            assert_eq!(pad.state.buttons, buttons, "{player} shows other buttons than its sources");
        }
    }

    fn device(&mut self, peer: Fingerprint, info: &DeviceInfo) -> &mut Device {
        self.peer(peer).devices.get_mut(&info.id).expect("a device is added before it is used")
    }

    fn note_effect(&mut self, peer: Fingerprint, device: &DeviceInfo, effect: &Effect) {
        let key = (device.id.clone(), effect.kind());
        self.peers.values_mut().for_each(|peer| drop(peer.forces.remove(&key)));
        // The node's own user is no peer, and may buzz a device too.
        if let Some(peer) = self.peers.get_mut(&peer).filter(|_| moves_something(effect)) {
            peer.forces.insert(key, effect.clone());
        }
    }
}

impl PeerRecord {
    fn audit(&self, now: Instant) {
        if !self.linked {
            return assert!(self.devices.is_empty() && self.forces.is_empty(), "left by a link");
        }
        assert!(!self.revoked, "a revoked peer is linked");
        assert!(now - self.last_message <= LINK_IDLE, "a silent peer is still linked");
        for Device { state, is_keyboard, .. } in self.devices.values() {
            assert!(self.may_type || !is_keyboard, "a gamepad-only peer has a keyboard");
            let silence = now - self.last_input;
            assert!(silence < SILENCE || !holds_something(state), "{state:?} sticks");
            assert!(silence < OFFLINE || *state == InputState::default(), "{state:?} stays");
        }
        for force in self.forces.values() {
            let may_hold = self.may_hold_forces && !matches!(force, Effect::HapticTone { .. });
            assert!(may_hold || now - self.last_effect < SILENCE, "{force:?} sticks");
        }
    }
}

/// Whether a game would act on `state`.
fn holds_something(state: &InputState) -> bool {
    let mut rest = InputState::default();
    rest.sensor_us = state.sensor_us;
    let deflected =
        state.axes.iter().zip(rest.axes).any(|(now, rest)| now.abs_diff(rest) > DEAD_ZONE);
    let touched =
        state.touchpads.iter().any(|it| it.clicked || it.fingers.iter().any(|it| it.down));
    (rest.axes, rest.touchpads) = (state.axes, state.touchpads.clone());
    (rest.battery, rest.own_button_16) = (state.battery, state.own_button_16);
    deflected || touched || *state != rest
}

fn moves_something(effect: &Effect) -> bool {
    match effect {
        Effect::Vibration(it) => it.left | it.right | it.left_trigger | it.right_trigger != 0,
        Effect::Wheel(it) => it.force != 0 || it.peak != 0 || it.centering.is_active(),
        Effect::HapticTone { amplitude, .. } => *amplitude > 0.0,
        // The motors of a DualSense.
        Effect::SonyEffect(body) => body.len() == 47 && body[0] & 3 != 0 && body[2..4] != [0; 2],
        _ => false,
    }
}

impl Observer for SharedLedger {
    fn event(&mut self, event: Event<'_>) {
        let mut ledger = self.lock();
        match event {
            Event::Linked { peer, .. } | Event::Unlinked { peer, .. } => {
                let linked = matches!(event, Event::Linked { .. });
                let before = std::mem::replace(&mut ledger.peer(peer).linked, linked);
                assert_ne!(before, linked, "{event:?} is no news");
            }
            Event::DeviceAdded { peer, device } | Event::DeviceChanged { peer, device } => {
                let devices = &mut ledger.peer(peer).devices;
                let added = matches!(event, Event::DeviceAdded { .. });
                assert_ne!(devices.contains_key(&device.id), added, "{event:?}");
                devices.entry(device.id.clone()).or_default().is_keyboard =
                    device.device_type == device_type::KEYBOARD;
            }
            Event::DeviceRemoved { peer, device } => {
                let removed = ledger.peer(peer).devices.remove(&device.id);
                assert_eq!(removed.map(|it| it.state), Some(InputState::default()), "{event:?}");
            }
            Event::Placed { peer, device, placement } => {
                ledger.device(peer, device).player = placement.player();
                if let Some(pad) = placement.player().and_then(|it| ledger.pads.get_mut(&it)) {
                    pad.unfed_since = None;
                }
            }
            Event::Input { peer, device, input } => {
                let before =
                    std::mem::replace(&mut ledger.device(peer, device).state, input.clone());
                assert_ne!(before, *input, "an input event for no change");
            }
            Event::Effect { peer, device, effect } => ledger.note_effect(peer, device, effect),
            Event::Confirm(_) | Event::Paired { .. } => panic!("pairing is closed: {event:?}"),
            _ => {}
        }
    }
}

impl VirtualPads for SharedLedger {
    fn create(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        assert!(
            ![device_type::KEYBOARD, device_type::MOUSE].contains(&device.device_type)
                && player.number() <= Player::COUNT
        );
        let is_gamepad = device.has_gamepad_layout();
        let pad = Pad { feedback, state: InputState::default(), unfed_since: None, is_gamepad };
        assert!(self.lock().pads.insert(player, pad).is_none(), "{player} has two pads");
    }

    fn update(&mut self, player: Player, state: &InputState) {
        let mut ledger = self.lock();
        ledger.pads.get_mut(&player).expect("only a pad is updated").state.clone_from(state);
    }

    fn destroy(&mut self, player: Player) {
        assert!(self.lock().pads.remove(&player).is_some(), "{player} had no pad to destroy");
    }
}

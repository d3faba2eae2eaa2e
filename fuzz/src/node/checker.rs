//! Records the node's events and virtual pads, and checks the promises against them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use padlink_core::Instant;
use padlink_link::controller::{AxisRest, Rest};
use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::testing::descriptions;
use padlink_link::wire::device_list::{DeviceInfo, DeviceList, device_type};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use padlink_link::{Event, Fingerprint, Observer, Placement};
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
pub(super) struct SharedChecker(Arc<Mutex<Checker>>);

#[derive(Default)]
pub(super) struct Checker {
    pub(super) peers: BTreeMap<Fingerprint, PeerRecord>,
    pub(super) pads: BTreeMap<Player, Pad>,
}

#[derive(Default)]
pub(super) struct PeerRecord {
    pub(super) last_message: Instant,
    pub(super) last_input: Instant,
    pub(super) last_effect: Instant,
    /// One of its connections did not offer to refresh forces, so its forces need not time out.
    pub(super) may_hold_forces: bool,
    /// It is allowed a keyboard and mouse.
    pub(super) allows_keyboard: bool,
    pub(super) revoked: bool,
    pub(super) linked: bool,
    pub(super) devices: BTreeMap<String, Device>,
    /// Every rest that it has listed, with the id of the device. No event reports a rest.
    rests: Vec<(String, Rest)>,
    /// The forces that it has playing, by our device's id and the kind of effect.
    pub(super) forces: BTreeMap<(String, u8), Effect>,
}

#[derive(Default)]
pub(super) struct Device {
    pub(super) state: InputState,
    pub(super) player: Option<Player>,
    /// Its pad is being made again, so it feeds a player that it is not shown as.
    has_failed: bool,
    is_keyboard: bool,
    /// It has been listed as something other than a gamepad, a keyboard or a mouse.
    has_been_controller: bool,
}

pub(super) struct Pad {
    pub(super) feedback: Arc<dyn PadFeedback>,
    state: InputState,
    /// Since when no device has been placed on it.
    sourceless_since: Option<Instant>,
    is_gamepad: bool,
}

impl Device {
    /// Whether nothing on the device is held. `listed` is every rest that its owner has listed.
    fn is_released(&self, id: &str, listed: &[(String, Rest)]) -> bool {
        let rests = listed.iter().filter(|(listed_id, _)| listed_id == id).map(|(_, rest)| rest);
        is_at_rest(&self.state, self.has_been_controller, rests)
    }
}

/// Whether `state` is neutral, or as one of `rests` has it. If `may_be_guessed`, each axis may
/// also be centred or at either end, as a pedal is, provided that no button is held.
fn is_at_rest<'a>(
    state: &InputState,
    may_be_guessed: bool,
    mut rests: impl Iterator<Item = &'a Rest>,
) -> bool {
    let mut analog_only = InputState::default();
    analog_only.axes = state.axes;
    analog_only.sliders = state.sliders;
    let axes = state.all_axes();
    let axes_may_rest =
        axes.iter().all(|value| [0, 32768, u16::MAX].contains(value)) && *state == analog_only;
    analog_only.buttons = state.buttons;
    let fits = |rest: &Rest| {
        let is_at_rest_value = |(rest, value): (&AxisRest, u16)| match *rest {
            AxisRest::Returns(home) => value == home,
            _ => true,
        };
        rest.axes.iter().zip(axes).all(is_at_rest_value)
            && state.buttons.iter().all(|button| rest.latched.contains(button))
    };
    *state == InputState::default()
        || (may_be_guessed && axes_may_rest)
        || (*state == analog_only && rests.any(fits))
}

impl SharedChecker {
    pub(super) fn lock(&self) -> MutexGuard<'_, Checker> {
        self.0.lock()
    }
}

impl Checker {
    pub(super) fn peer(&mut self, peer: Fingerprint) -> &mut PeerRecord {
        self.peers.get_mut(&peer).expect("only a paired peer is reported")
    }

    /// Checks what must hold whenever the node is idle.
    pub(super) fn check(&mut self, now: Instant) {
        self.peers.values().for_each(|peer| peer.check(now));
        let devices = || self.peers.values().flat_map(|peer| peer.devices.values());
        let mut players = devices().filter_map(|device| device.player);
        assert!(players.all(|player| self.pads.contains_key(&player)), "a player has no pad");

        if devices().any(|device| device.has_failed) {
            return self.pads.values_mut().for_each(|pad| pad.sourceless_since = None);
        }

        let rests = || self.peers.values().flat_map(|peer| &peer.rests).map(|(_, rest)| rest);

        for (&player, pad) in &mut self.pads {
            let is_resting = is_at_rest(&pad.state, !pad.is_gamepad, rests());
            // Each source's state, and whether it is at rest, as a silent source's is.
            let mut sources = Vec::new();
            for peer in self.peers.values() {
                let seated =
                    peer.devices.iter().filter(|(_, device)| device.player == Some(player));
                sources.extend(
                    seated.map(|(id, device)| (&device.state, device.is_released(id, &peer.rests))),
                );
            }
            if sources.is_empty() {
                assert!(is_resting, "{player} has no source, and shows {:?}", pad.state);
                assert!(now - *pad.sourceless_since.get_or_insert(now) < PAD_LINGER, "a ghost pad");
                continue;
            }
            pad.sourceless_since = None;
            if is_resting && sources.iter().all(|&(_, is_released)| is_released) {
                continue;
            }
            if let [(only, _)] = sources[..] {
                assert_eq!(pad.state, *only, "{player} is out of date");
            }
            // The pad must show the buttons of every active source. It may also show the latched
            // switches of a source that is at rest.
            let mut required = InputState::default().buttons;
            let mut allowed = InputState::default().buttons;
            for (state, is_released) in sources {
                allowed |= state.buttons;
                if !is_released {
                    required |= state.buttons;
                }
            }
            let shown = pad.state.buttons;
            assert!(
                required.iter().all(|button| shown.contains(button))
                    && shown.iter().all(|button| allowed.contains(button)),
                "{player} shows other buttons than its sources"
            );
        }
    }

    fn device(&mut self, peer: Fingerprint, info: &DeviceInfo) -> &mut Device {
        self.peer(peer).devices.get_mut(&info.id).expect("a device is added before it is used")
    }

    fn record_effect(&mut self, peer: Fingerprint, device: &DeviceInfo, effect: &Effect) {
        let key = (device.id.clone(), effect.kind());
        self.peers.values_mut().for_each(|peer| drop(peer.forces.remove(&key)));
        // The node's own user is not a peer, and may also play an effect.
        if let Some(peer) = self.peers.get_mut(&peer).filter(|_| moves_something(effect)) {
            peer.forces.insert(key, effect.clone());
        }
    }
}

impl PeerRecord {
    /// Records the rests in a list with descriptions that the peer is about to send.
    pub(super) fn record_rests(&mut self, payload: &[u8]) {
        let Ok((records, entries)) = descriptions::split(payload) else { return };
        let Ok(mut list) = DeviceList::decode(records) else { return };
        descriptions::apply(entries, &mut list.devices);
        self.rests
            .extend(list.devices.into_iter().filter_map(|device| Some((device.id, device.rest?))));
    }

    fn check(&self, now: Instant) {
        if !self.linked {
            assert!(
                self.devices.is_empty() && self.forces.is_empty(),
                "a device or force outlived its link"
            );
            return;
        }
        assert!(!self.revoked, "a revoked peer is linked");
        assert!(now - self.last_message <= LINK_IDLE, "a silent peer is still linked");
        for (id, device @ Device { state, is_keyboard, .. }) in &self.devices {
            assert!(self.allows_keyboard || !is_keyboard, "a gamepad-only peer has a keyboard");
            let silence = now - self.last_input;
            let is_released = device.is_released(id, &self.rests);
            assert!(
                silence < SILENCE || is_released || !holds_something(state),
                "{state:?} sticks"
            );
            assert!(silence < OFFLINE || is_released, "{state:?} stays");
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
    let touched = state
        .touchpads
        .iter()
        .any(|pad| pad.clicked || pad.fingers.iter().any(|finger| finger.down));
    rest.axes = state.axes;
    rest.touchpads = state.touchpads.clone();
    rest.battery = state.battery;
    rest.own_button_16 = state.own_button_16;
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

impl Observer for SharedChecker {
    fn event(&mut self, event: Event<'_>) {
        let mut checker = self.lock();
        match event {
            Event::Linked { peer, .. } | Event::Unlinked { peer, .. } => {
                let linked = matches!(event, Event::Linked { .. });
                let before = std::mem::replace(&mut checker.peer(peer).linked, linked);
                assert_ne!(before, linked, "{event:?} changes nothing");
            }
            Event::DeviceAdded { peer, device } | Event::DeviceChanged { peer, device } => {
                let devices = &mut checker.peer(peer).devices;
                let added = matches!(event, Event::DeviceAdded { .. });
                assert_ne!(devices.contains_key(&device.id), added, "{event:?}");
                let known = devices.entry(device.id.clone()).or_default();
                known.is_keyboard = device.device_type == device_type::KEYBOARD;
                let is_desktop = known.is_keyboard || device.device_type == device_type::MOUSE;
                known.has_been_controller |= !is_desktop && !device.has_gamepad_layout();
            }
            Event::DeviceRemoved { peer, device } => {
                let peer = checker.peer(peer);
                let removed = peer.devices.remove(&device.id);
                assert!(
                    removed.is_some_and(|known| known.is_released(&device.id, &peer.rests)),
                    "{event:?}"
                );
            }
            Event::Placed { peer, device, placement } => {
                let known = checker.device(peer, device);
                known.player = placement.player();
                known.has_failed = placement == Placement::Failed;
                if let Some(pad) =
                    placement.player().and_then(|player| checker.pads.get_mut(&player))
                {
                    pad.sourceless_since = None;
                }
            }
            Event::Input { peer, device, input } => {
                let before =
                    std::mem::replace(&mut checker.device(peer, device).state, input.clone());
                assert_ne!(before, *input, "an input event for no change");
            }
            Event::Effect { peer, device, effect } => checker.record_effect(peer, device, effect),
            Event::Haptics { peer, .. } => {
                assert!(checker.peer(peer).linked, "haptics outlive their link");
            }
            Event::Confirm(_) | Event::Paired { .. } => panic!("pairing is closed: {event:?}"),
            _ => {}
        }
    }
}

impl VirtualPads for SharedChecker {
    fn create(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        assert!(
            ![device_type::KEYBOARD, device_type::MOUSE].contains(&device.device_type)
                && player.number() <= Player::COUNT
        );
        let is_gamepad = device.has_gamepad_layout();
        let pad =
            Pad { feedback, state: InputState::default(), sourceless_since: None, is_gamepad };
        assert!(self.lock().pads.insert(player, pad).is_none(), "{player} has two pads");
    }

    fn update(&mut self, player: Player, state: &InputState) {
        let mut checker = self.lock();
        checker.pads.get_mut(&player).expect("only a pad is updated").state.clone_from(state);
    }

    fn destroy(&mut self, player: Player) {
        assert!(self.lock().pads.remove(&player).is_some(), "{player} had no pad to destroy");
    }
}

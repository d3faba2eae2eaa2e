//! What the node has shown its user and its games, and the promises that this must keep.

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
    /// Every rest that it has listed, with the id of the device. A change of rest is no event.
    rests: Vec<(String, Rest)>,
    /// What it has set moving, by our device's id and the kind of effect.
    pub(super) forces: BTreeMap<(String, u8), Effect>,
}

#[derive(Default)]
pub(super) struct Device {
    pub(super) state: InputState,
    pub(super) player: Option<Player>,
    is_keyboard: bool,
    /// It has been listed as something other than a gamepad, a keyboard or a mouse.
    has_been_controller: bool,
}

pub(super) struct Pad {
    pub(super) feedback: Arc<dyn PadFeedback>,
    state: InputState,
    unfed_since: Option<Instant>,
    is_gamepad: bool,
}

impl Device {
    /// Whether nothing of it is held. `told` is every rest that its owner has listed.
    fn is_let_go(&self, id: &str, told: &[(String, Rest)]) -> bool {
        let rests = told.iter().filter(|(it, _)| it == id).map(|(_, rest)| rest);
        is_at_rest(&self.state, self.has_been_controller, rests)
    }
}

/// Whether `state` is neutral, or as one of `rests` has it. Where no rest is told, the axes of a
/// wheel or joystick may be guessed to rest at either end, as pedals do, but no button stays.
fn is_at_rest<'a>(
    state: &InputState,
    may_be_guessed: bool,
    mut rests: impl Iterator<Item = &'a Rest>,
) -> bool {
    let mut analog_only = InputState::default();
    (analog_only.axes, analog_only.sliders) = (state.axes, state.sliders);
    let axes = state.all_axes();
    let is_parked =
        axes.iter().all(|it| [0, 32768, u16::MAX].contains(it)) && *state == analog_only;
    analog_only.buttons = state.buttons;
    let fits = |rest: &Rest| {
        let is_home = |(rest, value): (&AxisRest, u16)| match *rest {
            AxisRest::Returns(home) => value == home,
            _ => true,
        };
        rest.axes.iter().zip(axes).all(is_home)
            && state.buttons.iter().all(|button| rest.latched.contains(button))
    };
    *state == InputState::default()
        || (may_be_guessed && is_parked)
        || (*state == analog_only && rests.any(fits))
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

        let rests = || self.peers.values().flat_map(|peer| &peer.rests).map(|(_, rest)| rest);

        for (&player, pad) in &mut self.pads {
            let is_resting = is_at_rest(&pad.state, !pad.is_gamepad, rests());
            // Each source's state, and whether that may only stand in for one that is not heard.
            let mut sources = Vec::new();
            for peer in self.peers.values() {
                let seated = peer.devices.iter().filter(|(_, it)| it.player == Some(player));
                sources.extend(seated.map(|(id, it)| (&it.state, it.is_let_go(id, &peer.rests))));
            }
            if sources.is_empty() {
                assert!(is_resting, "{player} has no source, and shows {:?}", pad.state);
                assert!(now - *pad.unfed_since.get_or_insert(now) < PAD_LINGER, "a ghost pad");
                continue;
            }
            pad.unfed_since = None;
            if is_resting && sources.iter().all(|&(_, is_let_go)| is_let_go) {
                continue;
            }
            if let [(only, _)] = sources[..] {
                assert_eq!(pad.state, *only, "{player} is out of date");
            }
            // The switches of a source that has been let go give way to one that is heard.
            let (mut least, mut most) =
                (InputState::default().buttons, InputState::default().buttons);
            for (state, is_let_go) in sources {
                most |= state.buttons;
                if !is_let_go {
                    least |= state.buttons;
                }
            }
            let shown = pad.state.buttons;
            assert!(
                least.iter().all(|it| shown.contains(it))
                    && shown.iter().all(|it| most.contains(it)),
                "{player} shows other buttons than its sources"
            );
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
    /// Takes a list with descriptions that the peer is about to send.
    pub(super) fn note_rests(&mut self, payload: &[u8]) {
        let Ok((records, entries)) = descriptions::split(payload) else { return };
        let Ok(mut list) = DeviceList::decode(records) else { return };
        descriptions::apply(entries, &mut list.devices);
        self.rests.extend(list.devices.into_iter().filter_map(|it| Some((it.id, it.rest?))));
    }

    fn audit(&self, now: Instant) {
        if !self.linked {
            return assert!(self.devices.is_empty() && self.forces.is_empty(), "left by a link");
        }
        assert!(!self.revoked, "a revoked peer is linked");
        assert!(now - self.last_message <= LINK_IDLE, "a silent peer is still linked");
        for (id, device @ Device { state, is_keyboard, .. }) in &self.devices {
            assert!(self.may_type || !is_keyboard, "a gamepad-only peer has a keyboard");
            let silence = now - self.last_input;
            let is_let_go = device.is_let_go(id, &self.rests);
            assert!(silence < SILENCE || is_let_go || !holds_something(state), "{state:?} sticks");
            assert!(silence < OFFLINE || is_let_go, "{state:?} stays");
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
                let known = devices.entry(device.id.clone()).or_default();
                known.is_keyboard = device.device_type == device_type::KEYBOARD;
                let is_desktop = known.is_keyboard || device.device_type == device_type::MOUSE;
                known.has_been_controller |= !is_desktop && !device.has_gamepad_layout();
            }
            Event::DeviceRemoved { peer, device } => {
                let peer = ledger.peer(peer);
                let removed = peer.devices.remove(&device.id);
                assert!(
                    removed.is_some_and(|it| it.is_let_go(&device.id, &peer.rests)),
                    "{event:?}"
                );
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

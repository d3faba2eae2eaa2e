//! The virtual pads: when each exists, and what the game is playing on it.

use std::collections::BTreeSet;
use std::sync::Arc;

use padlink_core::Instant;

use super::health::{Health, Repair};
use crate::actions::{DeviceCall, PadId};
use crate::controller::{Description, Rest};
use crate::effects::DesiredEffects;
use crate::event::OwnedProblem;
use crate::limits::{MAX_MODELS_PER_PAD, PAD_LINGER};
use crate::outbox::Outbox;
use crate::pacing::earliest;
use crate::player::{Player, PlayerSet};
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;

pub(super) struct Players {
    has_port: bool,
    pads: [Option<VirtualPad>; Player::COUNT as usize],
    last_generation: u64,
}

struct VirtualPad {
    /// Tells its feedback from that of an earlier pad, which may still be on its way.
    generation: u64,
    /// How many devices feed it.
    sources: usize,
    remove_at: Instant,
    /// That of the device that it was made for.
    shape: PadShape,
    /// The USB ids of the gamepads that have fed it.
    fed_by: BTreeSet<[u16; 2]>,
    moves_pointer: bool,
    shows_motion: bool,
    /// Its source's resting positions, as the port was last told.
    rest: Rest,
    /// What it shows while no source is heard.
    resting_state: InputState,
    desired: DesiredEffects,
    health: Health,
    /// The device that it was made for.
    source: Arc<DeviceInfo>,
}

/// What a device must have in common with another to use the same virtual pad.
#[derive(PartialEq)]
pub(super) struct PadShape {
    is_gamepad: bool,
    usb_ids: [u16; 2],
    /// How many axes, buttons and hats it has, unless it is a gamepad.
    counts: Option<[u8; 3]>,
    description: Option<Description>,
}

impl PadShape {
    pub(super) fn of(device: &DeviceInfo) -> Self {
        let is_gamepad = device.has_gamepad_layout();
        Self {
            is_gamepad,
            usb_ids: [device.vendor_id, device.product_id],
            counts: (!is_gamepad)
                .then(|| [device.axis_count(), device.button_count(), device.hats]),
            description: device.description.clone(),
        }
    }
}

impl VirtualPad {
    /// A game that is using a gamepad keeps it, whichever other gamepad takes over. It still does
    /// when that one comes back from a dropout.
    fn suits(&self, device: &DeviceInfo) -> bool {
        let shape = PadShape::of(device);
        let is_in_use = self.sources > 0 || self.fed_by.contains(&shape.usb_ids);
        shape == self.shape || (is_in_use && shape.is_gamepad && self.shape.is_gamepad)
    }
}

impl Players {
    /// Without a port, no pad is ever made.
    pub(super) fn new(has_port: bool) -> Self {
        Self { has_port, pads: Default::default(), last_generation: 0 }
    }

    /// Sets which devices feed `player` now. A pad that loses its last one lingers for a while.
    pub(super) fn set_sources(
        &mut self,
        outbox: &mut Outbox,
        player: Player,
        sources: &[&Arc<DeviceInfo>],
        takes_wheel_frames: bool,
    ) {
        if let Some(first) = sources.first() {
            let suits_none = |pad: &mut VirtualPad| !sources.iter().any(|source| pad.suits(source));
            if self.pads[player.index()].take_if(suits_none).is_some() {
                outbox.call_device(DeviceCall::DestroyPad(player));
            }
            if self.has_port && self.pad(player).is_none() {
                let id = self.add(player, first);
                outbox.call_device(DeviceCall::CreatePad(id, Arc::clone(first)));
            }
        }
        let Some(pad) = self.pad_mut(player) else { return };
        pad.sources = sources.len();
        let room = MAX_MODELS_PER_PAD - pad.fed_by.len();
        pad.fed_by.extend(sources.iter().take(room).map(|it| [it.vendor_id, it.product_id]));
        pad.desired.mixer.plays_rumble_as_wave = takes_wheel_frames;
        pad.remove_at = if sources.is_empty() {
            pad.remove_at.min(outbox.now() + PAD_LINGER)
        } else {
            Instant::NEVER
        };
    }

    /// Sets whether the pad's touchpad may move the desktop's pointer.
    pub(super) fn allow_pointer(&mut self, outbox: &mut Outbox, player: Player, allowed: bool) {
        if let Some(pad) = self.pad_mut(player).filter(|pad| pad.moves_pointer != allowed) {
            pad.moves_pointer = allowed;
            outbox.call_device(DeviceCall::AllowPointer(player, allowed));
        }
    }

    /// Whether several sources feed `player`, so that their states need merging.
    pub(super) fn is_shared(&self, player: Player) -> bool {
        self.pad(player).is_some_and(|pad| pad.sources > 1)
    }

    pub(super) fn show(&self, outbox: &mut Outbox, player: Player, state: Arc<InputState>) {
        if self.pad(player).is_some() {
            outbox.call_device(DeviceCall::UpdatePad(player, state));
        }
    }

    /// Shows the player's pad with nobody touching it.
    pub(super) fn show_at_rest(&self, outbox: &mut Outbox, player: Player) {
        if let Some(pad) = self.pad(player) {
            let state = outbox.share(&pad.resting_state);
            self.show(outbox, player, state);
        }
    }

    /// Passes on the resting positions of the pad's source, if they have changed.
    pub(super) fn set_rest(&mut self, outbox: &mut Outbox, player: Player, rest: &Rest) {
        if let Some(pad) = self.pad_mut(player).filter(|pad| pad.rest != *rest) {
            pad.rest.clone_from(rest);
            outbox.call_device(DeviceCall::SetPadRest(player, Box::new(rest.clone())));
        }
    }

    pub(super) fn rest(&self, player: Player) -> Option<&Rest> {
        self.pad(player).map(|pad| &pad.rest)
    }

    /// Keeps the state in which a source was released, for the pad to show until one is heard.
    ///
    /// That of another kind of device is no use: a gamepad's would press a wheel's pedals.
    pub(super) fn set_resting_state(
        &mut self,
        player: Player,
        source: &DeviceInfo,
        state: &InputState,
    ) {
        if let Some(pad) = self.pad_mut(player).filter(|pad| pad.suits(source)) {
            pad.resting_state.clone_from(state);
        }
    }

    /// Removes the player's pad at once, unless something feeds it.
    pub(super) fn remove_if_unused(&mut self, outbox: &mut Outbox, player: Player) {
        if self.pads[player.index()].take_if(|pad| pad.sources == 0).is_some() {
            outbox.call_device(DeviceCall::DestroyPad(player));
        }
    }

    /// What the game wants of a device that feeds these players: the effects of the lowest whose
    /// pad is playing any. They are not added up, which could be more than the game asked for.
    pub(super) fn desired_effects(&self, players: PlayerSet) -> Option<&DesiredEffects> {
        let desired = || players.iter().filter_map(|player| Some(&self.pad(player)?.desired));
        desired().find(|desired| desired.is_playing()).or_else(|| desired().next())
    }

    /// What the game wants of a pad, unless that pad has gone.
    pub(super) fn desired_effects_mut(&mut self, id: PadId) -> Option<&mut DesiredEffects> {
        self.pad_with_id(id).map(|pad| &mut pad.desired)
    }

    pub(super) fn note_no_motion(&mut self, id: PadId) {
        if let Some(pad) = self.pad_with_id(id) {
            pad.shows_motion = false;
        }
    }

    pub(super) fn any_shows_motion(&self, players: PlayerSet) -> bool {
        players.iter().filter_map(|player| self.pad(player)).any(|pad| pad.shows_motion)
    }

    pub(super) fn is_failing(&self, player: Player) -> bool {
        self.pad(player).is_some_and(|pad| pad.health.is_failing())
    }

    /// Notes that a pad could not be made, or broke. Whatever the game was playing on it is over.
    pub(super) fn handle_failure(&mut self, outbox: &mut Outbox, id: PadId, reason: &str) {
        let player = id.player;
        let Some(pad) = self.pad_with_id(id) else { return };
        pad.desired = DesiredEffects::default();
        if pad.health.handle_failure(outbox.now(), reason) {
            outbox.report(OwnedProblem::PadFailed { player, reason: reason.to_owned() });
        }
    }

    /// Makes the failed pads again that are due. Returns whether any is new, or has recovered.
    pub(super) fn repair(&mut self, outbox: &mut Outbox) -> bool {
        let mut has_changed = false;
        for player in Player::all() {
            let repair = self.pad_mut(player).and_then(|pad| pad.health.poll(outbox.now()));
            if repair == Some(Repair::Remake) {
                self.remake(outbox, player);
            }
            has_changed |= repair.is_some();
        }
        has_changed
    }

    /// Removes the pads whose time is up, and returns the players whose effects have changed.
    pub(super) fn tick(&mut self, outbox: &mut Outbox) -> Vec<Player> {
        let mut changed = Vec::new();
        for player in Player::all() {
            let Some(pad) = self.pad_mut(player) else { continue };
            if outbox.now() >= pad.remove_at {
                self.remove_if_unused(outbox, player);
            } else if pad.desired.mixer.advance(outbox.now()) {
                changed.push(player);
            }
        }
        changed
    }

    pub(super) fn deadline(&self) -> Instant {
        let deadlines =
            |pad: &VirtualPad| [pad.remove_at, pad.desired.mixer.deadline(), pad.health.deadline()];
        earliest(self.pads.iter().flatten().flat_map(deadlines))
    }

    /// Replaces a pad with a new one like it. One that nothing feeds is only removed.
    fn remake(&mut self, outbox: &mut Outbox, player: Player) {
        let Some(failed) = self.pads[player.index()].take() else { return };
        if failed.sources == 0 {
            return outbox.call_device(DeviceCall::DestroyPad(player));
        }
        let id = self.add(player, &failed.source);
        outbox.call_device(DeviceCall::RemakePad(id, failed.source));
        if let Some(pad) = self.pad_mut(player) {
            pad.health = failed.health;
            pad.sources = failed.sources;
        }
    }

    /// Starts to keep a new pad, which the port has yet to make.
    fn add(&mut self, player: Player, device: &Arc<DeviceInfo>) -> PadId {
        self.last_generation += 1;
        let generation = self.last_generation;
        self.pads[player.index()] = Some(VirtualPad {
            generation,
            sources: 0,
            remove_at: Instant::NEVER,
            shape: PadShape::of(device),
            fed_by: BTreeSet::new(),
            moves_pointer: false,
            shows_motion: true,
            rest: Rest::default(),
            resting_state: device.rest.as_ref().map(Rest::untouched).unwrap_or_default(),
            desired: DesiredEffects::default(),
            health: Health::default(),
            source: device.clone(),
        });
        PadId { player, generation }
    }

    fn pad(&self, player: Player) -> Option<&VirtualPad> {
        self.pads[player.index()].as_ref()
    }

    /// `None` if that pad has gone, even if its player has another.
    fn pad_with_id(&mut self, id: PadId) -> Option<&mut VirtualPad> {
        self.pad_mut(id.player).filter(|pad| pad.generation == id.generation)
    }

    fn pad_mut(&mut self, player: Player) -> Option<&mut VirtualPad> {
        self.pads[player.index()].as_mut()
    }
}

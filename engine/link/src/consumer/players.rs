//! The virtual pads: when each exists, and what the game is playing on it.

use std::collections::BTreeSet;
use std::sync::Arc;

use padlink_core::Instant;

use super::health::{Health, Repair};
use crate::actions::{DeviceCall, PadId};
use crate::controller::{ControllerKind, Description, Rest};
use crate::effects::DesiredEffects;
use crate::event::{OwnedEvent, OwnedProblem};
use crate::limits::{MAX_MODELS_PER_PAD, PAD_LINGER};
use crate::map::PadModel;
use crate::outbox::Outbox;
use crate::pacing::earliest;
use crate::player::{Player, PlayerSet};
use crate::trust::Seat;
use crate::wire::device_list::{DeviceInfo, device_type};
use crate::wire::input::InputState;

pub(super) struct Players {
    has_port: bool,
    policy: PadPolicy,
    /// Those whose pad is made ahead, and stays when nothing feeds it.
    kept: PlayerSet,
    pads: [Option<VirtualPad>; Player::COUNT as usize],
    last_generation: u64,
}

/// Which pads are made. [`Config`](crate::Config) describes each field.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct PadPolicy {
    pub(crate) is_enabled: bool,
    pub(crate) model: Option<PadModel>,
    pub(crate) players_ahead: u8,
    pub(crate) makes_stand_ins: bool,
}

/// A device that feeds a pad.
pub(super) struct PadSource<'a> {
    pub(super) info: &'a Arc<DeviceInfo>,
    /// Where its owner says that it rests, after its map.
    pub(super) stated_rest: Option<&'a Rest>,
    /// The model that its map names.
    pub(super) model: Option<PadModel>,
    pub(super) takes_wheel_frames: bool,
}

struct VirtualPad {
    /// Tells its feedback from that of an earlier pad, which may still be on its way.
    generation: u64,
    /// How many devices feed it.
    sources: usize,
    remove_at: Instant,
    /// That of the device that it was made for.
    shape: PadShape,
    model: Option<PadModel>,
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
    /// when that one comes back from a dropout, and always if the pad `is_kept`.
    fn suits(&self, device: &DeviceInfo, is_kept: bool) -> bool {
        let shape = PadShape::of(device);
        let is_in_use = is_kept || self.sources > 0 || self.fed_by.contains(&shape.usb_ids);
        shape == self.shape || (is_in_use && shape.is_gamepad && self.shape.is_gamepad)
    }
}

impl Players {
    /// Without a port, no pad is ever made.
    pub(super) fn new(has_port: bool, policy: PadPolicy) -> Self {
        let kept = PlayerSet::default();
        Self { has_port, policy, kept, pads: Default::default(), last_generation: 0 }
    }

    /// Removes the pads that `policy` would not have made. The next placing makes any new ones.
    pub(super) fn set_policy(&mut self, outbox: &mut Outbox, policy: PadPolicy) {
        let old = std::mem::replace(&mut self.policy, policy);
        let still_kept =
            if policy.model == old.model { self.wanted_ahead() } else { Default::default() };
        for player in Player::all() {
            let is_let_go = self.kept.without(still_kept).contains(player);
            let is_unwanted =
                |pad: &mut VirtualPad| !policy.is_enabled || (is_let_go && pad.sources == 0);
            if self.pads[player.index()].take_if(is_unwanted).is_some() {
                outbox.call_device(DeviceCall::DestroyPad(player));
            }
        }
    }

    /// The players that are to have a pad from the start, whether ours or a local one.
    pub(super) fn wanted_ahead(&self) -> PlayerSet {
        PlayerSet::first_few(if self.makes_pads() { self.policy.players_ahead } else { 0 })
    }

    /// Sets which players have a pad even while nothing feeds it.
    pub(super) fn keep(&mut self, players: PlayerSet) {
        self.kept = players;
    }

    pub(super) fn with_pads(&self) -> PlayerSet {
        Player::all().filter(|&player| self.pad(player).is_some()).collect()
    }

    /// Whether [`Players::set_sources`] would make a pad for these.
    pub(super) fn needs_new_pad(&self, player: Player, sources: &[PadSource<'_>]) -> bool {
        let suits = |pad: &VirtualPad, source: &PadSource<'_>| {
            pad.suits(source.info, self.kept.contains(player))
                && pad.model == self.model_for(source)
        };
        let has_suitable_pad =
            self.pad(player).is_some_and(|pad| sources.iter().any(|source| suits(pad, source)));
        self.makes_pads() && !sources.is_empty() && !has_suitable_pad
    }

    /// Makes an idle pad for an empty player that is kept, or that `is_before_a_new_pad`.
    pub(super) fn hold_place(
        &mut self,
        outbox: &mut Outbox,
        player: Player,
        is_before_a_new_pad: bool,
    ) {
        let is_kept = self.kept.contains(player);
        let is_wanted = is_kept || (is_before_a_new_pad && self.policy.makes_stand_ins);
        if !is_wanted || self.pad(player).is_some() {
            return;
        }
        let info = &Arc::new(plain_gamepad());
        let source = PadSource { info, stated_rest: None, model: None, takes_wheel_frames: false };
        self.create(outbox, player, &source);
        if !is_kept {
            outbox.emit(OwnedEvent::StandIn(player));
        }
    }

    /// Sets which devices feed `player` now. A pad that loses its last one lingers for a while.
    pub(super) fn set_sources(
        &mut self,
        outbox: &mut Outbox,
        player: Player,
        sources: &[PadSource<'_>],
    ) {
        if self.needs_new_pad(player, sources) {
            if self.pads[player.index()].take().is_some() {
                outbox.call_device(DeviceCall::DestroyPad(player));
            }
            self.create(outbox, player, &sources[0]);
        }
        let is_kept = self.kept.contains(player);
        let Some(pad) = self.pad_mut(player) else { return };
        pad.sources = sources.len();
        for &PadSource { info, .. } in sources.iter().take(MAX_MODELS_PER_PAD - pad.fed_by.len()) {
            let is_new = pad.fed_by.insert([info.vendor_id, info.product_id]);
            let has_more =
                (info.gyro && !pad.source.gyro) || (info.touchpad && !pad.source.touchpad);
            let is_dualsense =
                matches!(pad.model, Some(PadModel::Dualsense | PadModel::DualsenseBluetooth));
            if is_kept && is_new && has_more && !is_dualsense {
                outbox.report(OwnedProblem::PadMadeAhead { player, device: info.clone() });
            }
        }
        pad.desired.mixer.plays_rumble_as_wave = sources.iter().any(|it| it.takes_wheel_frames);
        pad.remove_at = if sources.is_empty() && !is_kept {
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
        players: PlayerSet,
        source: &DeviceInfo,
        state: &InputState,
    ) {
        for player in players.iter() {
            let is_kept = self.kept.contains(player);
            if let Some(pad) = self.pad_mut(player).filter(|pad| pad.suits(source, is_kept)) {
                pad.resting_state.clone_from(state);
            }
        }
    }

    /// Removes the player's pad at once, unless something feeds it or it is kept.
    pub(super) fn remove_if_unused(&mut self, outbox: &mut Outbox, player: Player) {
        let is_unused = |pad: &mut VirtualPad| pad.sources == 0 && !self.kept.contains(player);
        if self.pads[player.index()].take_if(is_unused).is_some() {
            outbox.call_device(DeviceCall::DestroyPad(player));
        }
    }

    /// The same for the players of those `seats` whose device `has_left`.
    pub(super) fn remove_unused_of(
        &mut self,
        outbox: &mut Outbox,
        seats: &[Seat],
        has_left: impl Fn(&Seat) -> bool,
    ) {
        for player in seats.iter().filter(|seat| has_left(seat)).filter_map(|seat| seat.player) {
            self.remove_if_unused(outbox, player);
        }
    }

    /// What the game wants of a device that feeds these players: the effects of the lowest whose
    /// pad is playing any. They are not added up, which could be more than the game asked for.
    pub(super) fn desired_effects(&self, players: PlayerSet) -> Option<&DesiredEffects> {
        self.leading(players).map(|(_, desired)| desired)
    }

    /// The same, with the player whose effects they are.
    pub(super) fn leading(&self, players: PlayerSet) -> Option<(Player, &DesiredEffects)> {
        let all = || players.iter().filter_map(|player| Some((player, &self.pad(player)?.desired)));
        all().find(|(_, desired)| desired.is_playing()).or_else(|| all().next())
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
            } else if pad.desired.mixer.tick(outbox.now()) {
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

    fn makes_pads(&self) -> bool {
        self.has_port && self.policy.is_enabled
    }

    /// Only a gamepad has a choice of model. Anything else is a copy of itself.
    fn model_for(&self, source: &PadSource<'_>) -> Option<PadModel> {
        let may_be_gamepad =
            source.info.has_gamepad_layout() || ControllerKind::of(source.info).is_none();
        source.model.or(self.policy.model).filter(|_| may_be_gamepad)
    }

    fn create(&mut self, outbox: &mut Outbox, player: Player, source: &PadSource<'_>) {
        let model = self.model_for(source);
        let resting_state = source.stated_rest.map(Rest::untouched).unwrap_or_default();
        let id = self.add(player, source.info, model, resting_state);
        outbox.call_device(DeviceCall::ChoosePadModel(player, model));
        outbox.call_device(DeviceCall::CreatePad(id, Arc::clone(source.info)));
    }

    /// Replaces a pad with a new one like it. One that is not needed is only removed.
    fn remake(&mut self, outbox: &mut Outbox, player: Player) {
        let Some(failed) = self.pads[player.index()].take() else { return };
        if failed.sources == 0 && !self.kept.contains(player) {
            return outbox.call_device(DeviceCall::DestroyPad(player));
        }
        let id = self.add(player, &failed.source, failed.model, failed.resting_state);
        outbox.call_device(DeviceCall::RemakePad(id, failed.source));
        if let Some(pad) = self.pad_mut(player) {
            pad.health = failed.health;
            pad.sources = failed.sources;
        }
    }

    /// Starts to keep a new pad, which the port has yet to make.
    fn add(
        &mut self,
        player: Player,
        device: &Arc<DeviceInfo>,
        model: Option<PadModel>,
        resting_state: InputState,
    ) -> PadId {
        self.last_generation += 1;
        let generation = self.last_generation;
        self.pads[player.index()] = Some(VirtualPad {
            generation,
            sources: 0,
            remove_at: Instant::NEVER,
            shape: PadShape::of(device),
            model,
            fed_by: BTreeSet::new(),
            moves_pointer: false,
            shows_motion: true,
            rest: Rest::default(),
            resting_state,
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

/// What a pad is made for when no device feeds it yet.
fn plain_gamepad() -> DeviceInfo {
    DeviceInfo {
        name: "Idle pad".into(),
        device_type: device_type::GAMEPAD,
        axes: 6,
        buttons: 11,
        hats: 1,
        rumble: true,
        ..DeviceInfo::default()
    }
}

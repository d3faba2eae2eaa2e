//! What a consumer sends back to one device: effects, sound, and demands for its sensors.

use std::collections::BTreeSet;

use padlink_core::Instant;

use super::haptics::HapticsSender;
use crate::capabilities::Feature;
use crate::effects::{
    Demand, DemandSender, DesiredEffects, EffectEncoder, EffectSender, Playing, is_force,
};
use crate::limits::AUDIO_BLOCK_BYTES;
use crate::map::PadMap;
use crate::models::Fact;
use crate::outbox::Outbox;
use crate::pacing::earliest;
use crate::player::{Placement, Player};
use crate::reports::{SonyModel, dualsense, dualshock4};
use crate::session::{Extension, MessageKind};
use crate::trust::Fingerprint;
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::{InputState, axis};
use crate::wire::output::Effect;

/// Something for a peer's device.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Feedback<'a> {
    /// Plays or shows this until another of its kind replaces it. The node does the repeating.
    Effect(&'a Effect),
    /// Plays this on the device's speaker at once: 48 kHz stereo, as little-endian `i16`.
    Audio(&'a [u8]),
    /// Asks the owner to keep this sensor on (`true`), or stops asking.
    Demand(Demand, bool),
}

/// What one device has been sent, and must be sent again.
#[derive(Default)]
pub(super) struct FeedbackState {
    effects: EffectSender,
    demands: DemandSender,
    haptics: HapticsSender,
    /// The kinds of effect whose latest force a program set, and not a game.
    program_kinds: BTreeSet<u8>,
    /// Where its triggers were when the game's effect was last worked out, if that depends on them.
    encoded_for_zones: Option<[u32; 2]>,
}

impl FeedbackState {
    /// Starts the repeats over, for an owner that may have missed everything.
    pub(super) fn restart_repeats(&mut self, now: Instant) {
        self.effects.restart(now);
    }

    pub(super) fn handle_haptics_notice(&mut self, device_plays_sound: bool) {
        self.haptics.handle_notice(device_plays_sound);
    }

    pub(super) fn playing(&self) -> Playing {
        self.effects.playing()
    }

    /// Whether a trigger has moved so far that the game's effect must be worked out again.
    pub(super) fn is_outdated_by(&self, input: &InputState) -> bool {
        self.encoded_for_zones.is_some_and(|zones| zones != trigger_zones(input))
    }

    pub(super) fn deadline(&self) -> Instant {
        earliest([self.effects.deadline(), self.demands.deadline(), self.haptics.deadline()])
    }
}

/// Sends to one device.
pub(super) struct FeedbackSender<'a, 'b> {
    pub(super) outbox: &'a mut Outbox<'b>,
    pub(super) state: &'a mut FeedbackState,
    pub(super) peer: Fingerprint,
    pub(super) device: &'a DeviceInfo,
    pub(super) input: &'a InputState,
    pub(super) placement: Placement,
    pub(super) map: Option<&'a PadMap>,
}

impl FeedbackSender<'_, '_> {
    /// Sends what a program asks for, at the strength that the user allows.
    pub(super) fn send(&mut self, feedback: Feedback<'_>) {
        match feedback {
            Feedback::Effect(effect) => {
                let effect = self.weakened(effect.clone().in_whole_form(self.device));
                self.send_effect(&effect);
                if is_force(&effect) {
                    self.state.program_kinds.insert(effect.kind());
                }
            }
            // Sound would hold up every effect behind it.
            Feedback::Audio(_) if self.outbox.is_rate_limited(self.peer) => {}
            Feedback::Audio(pcm) => {
                for block in pcm.chunks(AUDIO_BLOCK_BYTES) {
                    self.outbox.send(self.peer, MessageKind::AUDIO, self.device.slot, block);
                }
            }
            Feedback::Demand(demand, on) => {
                self.state.demands.set(demand, on);
                self.send_demands();
            }
        }
    }

    /// Keeps asking for each of the device's sensors that `has_use` accepts.
    pub(super) fn demand_sensors(&mut self, has_use: impl Fn(Demand) -> bool) {
        for demand in Demand::ALL {
            let is_there = self.placement != Placement::Offline && demand.is_found_on(self.device);
            self.state.demands.set_has_use(demand, is_there && has_use(demand));
        }
        self.send_demands();
    }

    /// Sends what a game wants. With no game, it stops whatever is playing.
    pub(super) fn send_desired(&mut self, desired: Option<&DesiredEffects>) {
        for effect in self.effects_for(desired) {
            self.send_for_game(&effect);
        }
    }

    /// Passes on an effect that a game has set. A Sony pad of the right model gets its report
    /// untouched.
    pub(super) fn forward(&mut self, effect: &Effect, desired: &DesiredEffects) {
        // The game's own report would stop the rumble that stands in for its haptics.
        let adds_rumble = desired.mixer.has_haptics() && !self.state.haptics.sends_sound();
        match effect {
            Effect::SonyEffect(report)
                if !adds_rumble && self.encoder().accepts_sony_report(report) =>
            {
                self.send_for_game(effect)
            }
            _ => self.send_desired(Some(desired)),
        }
    }

    /// Passes on a game's haptics: the sound itself if the device can play it, and otherwise the
    /// rumble in `desired`, if that `has_changed`.
    pub(super) fn send_haptics(&mut self, pcm: &[u8], desired: &DesiredEffects, has_changed: bool) {
        let is_new_form = self.state.haptics.choose_form(self.outbox, self.peer);
        let sends_sound = self.state.haptics.sends_sound();
        let has_rumble_to_swap = is_new_form && (has_changed || desired.mixer.has_haptics());
        if has_rumble_to_swap || (has_changed && !sends_sound) {
            self.send_desired(Some(desired));
        }
        if sends_sound {
            let weakened = self.map.map(|map| map.weaken_haptics(pcm));
            let pcm = weakened.as_deref().unwrap_or(pcm);
            self.state.haptics.send(self.outbox, self.peer, self.device.slot, pcm);
        }
    }

    /// Tells a device that has changed place what it should now be doing, and its player number.
    /// There is nothing `desired` if it feeds no virtual pad.
    pub(super) fn restart(&mut self, desired: Option<&DesiredEffects>) {
        self.state.restart_repeats(self.outbox.now());
        // A program's force holds until it is replaced, wherever the device is placed.
        let playing: Vec<_> = self.state.effects.stops().iter().map(Effect::kind).collect();
        self.state.program_kinds.retain(|kind| playing.contains(kind));
        for effect in self.effects_for(desired) {
            if !self.state.program_kinds.contains(&effect.kind()) {
                self.send_effect(&self.weakened(effect));
            }
        }

        let player = self.placement.player().filter(|_| desired.is_some());
        let number = Effect::PlayerIndex(player.map_or(0, Player::number));
        let is_online = self.placement != Placement::Offline;
        let shows_old_number = is_online && self.state.effects.has_sent(number.kind());
        // PadForge expects a number only for some models.
        let takes_number = self.outbox.supports(self.peer, Feature::AnyPlayerNumber)
            || self.device.is(Fact::ShowsPlayerNumber);
        if takes_number && (player.is_some() || shows_old_number) {
            self.send_effect(&number);
        }
    }

    /// Rumbles the device, and leaves its lights as the game has them.
    pub(super) fn start_buzz(&mut self, desired: Option<&DesiredEffects>) {
        self.send_effect(
            &desired.unwrap_or(&DesiredEffects::default()).full_rumble(self.encoder()),
        );
    }

    /// Gives the device back to the game.
    pub(super) fn end_buzz(&mut self, desired: Option<&DesiredEffects>) {
        // The game's forces for a wheel are of another kind, and would not replace the rumble.
        if self.encoder().is_for_wheel() {
            self.send_desired(None);
        }
        self.send_desired(desired);
    }

    /// Ends every force, and repeats whatever may not have arrived. Returns whether it sent anything.
    pub(super) fn stop_forces(&mut self) -> bool {
        for stop in self.state.effects.stops() {
            self.state.effects.set(self.outbox.now(), &stop);
        }
        let unconfirmed: Vec<_> = self.state.effects.unsettled().cloned().collect();
        for effect in &unconfirmed {
            self.transmit(effect);
        }
        !unconfirmed.is_empty()
    }

    /// Sends the repeats that are due.
    pub(super) fn send_repeats(&mut self) {
        let slot = self.device.slot;
        for effect in self.state.effects.poll_repeats(self.outbox.now()) {
            // The last Sony report would not make up for a lost stop before it, but their sum does.
            let sum = self.state.effects.sony_sum();
            match effect {
                Effect::SonyEffect(_) if self.outbox.supports(self.peer, Feature::SonySum) => {
                    self.outbox.send_extension(self.peer, slot, Extension::SonySum(sum));
                }
                Effect::SonyEffect(_) => self.transmit(&Effect::SonyEffect(sum.to_vec())),
                whole => self.transmit(&whole),
            }
        }
        self.state.haptics.flush_if_due(self.outbox, self.peer, slot);
        self.send_demands();
    }

    fn send_demands(&mut self) {
        for demand in self.state.demands.poll(self.outbox.now()) {
            self.outbox.send(
                self.peer,
                MessageKind::SOURCE_DEMAND,
                self.device.slot,
                &[demand as u8],
            );
        }
    }

    fn encoder(&self) -> EffectEncoder {
        EffectEncoder::of(self.device, self.outbox.capabilities(self.peer))
            .for_player(self.placement.player())
            .with_triggers_in(self.device.trigger_rumble.then(|| trigger_zones(self.input)))
    }

    /// The nearest thing that the device can play to what a game wants. With no game, it is the
    /// stops for whatever is playing.
    fn effects_for(&mut self, desired: Option<&DesiredEffects>) -> Vec<Effect> {
        let follows_triggers =
            self.device.trigger_rumble && desired.is_some_and(DesiredEffects::vibrates_a_trigger);
        self.state.encoded_for_zones = follows_triggers.then(|| trigger_zones(self.input));
        let Some(desired) = desired else { return self.state.effects.stops() };
        let (effect, sets_lights) =
            desired.encode(self.encoder(), self.state.haptics.sends_sound());
        // A device that never moved is sent no stop. That would take the owner's lease from a
        // consumer that is really using it.
        let is_needed =
            sets_lights || is_force(&effect) || self.state.effects.has_sent(effect.kind());
        let effect = is_needed.then(|| self.state.effects.replacement(effect));
        effect.into_iter().chain(desired.guide_light(self.encoder())).collect()
    }

    fn send_for_game(&mut self, effect: &Effect) {
        self.state.program_kinds.remove(&effect.kind());
        self.send_effect(&self.weakened(effect.clone()));
    }

    fn weakened(&self, effect: Effect) -> Effect {
        match self.map {
            Some(map) => map.weaken(effect),
            None => effect,
        }
    }

    /// Sends an effect, unless it is the one that was sent last.
    fn send_effect(&mut self, effect: &Effect) {
        if self.state.effects.set(self.outbox.now(), effect) {
            self.transmit(effect);
        }
    }

    fn transmit(&mut self, effect: &Effect) {
        let mut payload = Vec::new();
        match effect {
            Effect::SonyEffect(body) if self.needs_flags_removed(body) => {
                Effect::SonyEffect(self.dualshock_4_fields()).encode(&mut payload);
            }
            effect => effect.encode(&mut payload),
        }
        self.outbox.send(self.peer, MessageKind::OUTPUT, self.device.slot, &payload);
    }

    fn needs_flags_removed(&self, body: &[u8]) -> bool {
        self.device.is(Fact::DualShock4)
            && SonyModel::DualShock4.accepts(body)
            && !self.outbox.supports(self.peer, Feature::DualShock4Flags)
    }

    /// Every field of a DualShock 4's report, as all that it has been sent leaves them.
    fn dualshock_4_fields(&self) -> Vec<u8> {
        let colour = dualshock4::player_colour(self.placement.player().map_or(0, Player::number));
        let mut body = SonyModel::DualShock4.output(None, Some(colour));
        SonyModel::DualShock4.layout().merge(self.state.effects.sony_sum(), &mut body);
        dualshock4::without_flags(&body).to_vec()
    }
}

fn trigger_zones(input: &InputState) -> [u32; 2] {
    [axis::LEFT_TRIGGER, axis::RIGHT_TRIGGER].map(|axis| dualsense::trigger_zone(input.axes[axis]))
}

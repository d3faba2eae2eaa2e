//! One of our own devices: its input going out, and its motors and sensors being driven.

use std::sync::Arc;

use padlink_core::Instant;

use super::access::KnownAccess;
use super::haptics::HapticsPlayer;
use super::rest::RestAnnouncer;
use super::stream::InputStream;
use super::switching::{Chord, Pulses};
use crate::access::Access;
use crate::actions::{DeviceCall, SharedActuator};
use crate::capabilities::Feature;
use crate::devices::DeviceUsage;
use crate::effects::{Arbiter, Demand, DemandLatch, Playing};
use crate::event::OwnedEvent;
use crate::haptics::HapticsBlock;
use crate::limits::AUDIO_FRAME_BYTES;
use crate::models::Fact;
use crate::outbox::Outbox;
use crate::pacing::earliest;
use crate::ports::DeviceKey;
use crate::recipient::Recipient;
use crate::refusal::Refusal;
use crate::reports::dualsense;
use crate::request_error::RequestError;
use crate::trust::Fingerprint;
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;
use crate::wire::output::{Effect, Vibration};

pub(super) struct LocalDevice {
    info: Arc<DeviceInfo>,
    stream: InputStream,
    /// There is none for a device that rests as a gamepad does.
    rest: Option<RestAnnouncer>,
    arbiter: Arbiter,
    demands: DemandLatch,
    access: KnownAccess,
    actuator: SharedActuator,
    /// It is a DualSense whose speaker has not been switched on yet.
    needs_speaker_routing: bool,
    haptics: HapticsPlayer,
    chord: Chord,
    pulses: Option<Pulses>,
}

/// What the status shows of one of our devices. It is cheap to take.
pub(crate) struct LocalDeviceSnapshot {
    pub(crate) info: Arc<DeviceInfo>,
    pub(crate) input: InputState,
    pub(crate) playing: Playing,
    /// The peers that get it, each with the player number that it has given it.
    pub(crate) consumers: Vec<(Fingerprint, Option<u8>)>,
    pub(crate) restrictions: Vec<(Fingerprint, Access)>,
    pub(crate) recipient: Recipient,
}

impl LocalDevice {
    pub(super) fn new(key: DeviceKey, mut info: DeviceInfo, actuator: SharedActuator) -> Self {
        let [epoch, ..] = key.0.to_le_bytes();
        Self {
            stream: InputStream::new(epoch, &info),
            rest: RestAnnouncer::new(&mut info),
            arbiter: Arbiter::default(),
            demands: DemandLatch::default(),
            access: KnownAccess::default(),
            needs_speaker_routing: actuator.uses_own_speaker && info.is(Fact::DualSense),
            info: Arc::new(info),
            actuator,
            haptics: HapticsPlayer::default(),
            chord: Chord::Idle,
            pulses: None,
        }
    }

    pub(super) fn info(&self) -> &DeviceInfo {
        &self.info
    }

    pub(super) fn into_actuator(self) -> SharedActuator {
        self.actuator
    }

    /// Sends `state` if it is a change, and returns the next deadline that follows from it.
    pub(super) fn input(&mut self, outbox: &mut Outbox, state: &InputState) -> Instant {
        self.stream.change(outbox, state);
        let Some(rest) = &mut self.rest else { return self.stream.deadline() };
        rest.observe(outbox.now(), &self.info, state);
        self.stream.deadline().min(rest.deadline())
    }

    /// Follows the switch chord, and returns whether it is complete.
    pub(super) fn watch_for_chord(&mut self, state: &InputState) -> bool {
        if self.info.has_gamepad_layout() {
            self.chord.observe(state);
        }
        self.chord == Chord::Complete
    }

    pub(super) fn take_chord(&mut self) -> bool {
        let is_complete = self.chord == Chord::Complete;
        if is_complete {
            self.chord = Chord::Idle;
        }
        is_complete
    }

    /// Tells the user, and whoever holds the device, where among `consumers` it now goes.
    pub(super) fn announce(
        &mut self,
        outbox: &mut Outbox,
        to: Recipient,
        consumers: &[Fingerprint],
    ) {
        outbox.emit(OwnedEvent::Switched { device: self.info.clone(), to });
        let has_motors = self.info.rumble || self.info.haptic;
        self.pulses = Pulses::telling(outbox.now(), to, consumers).filter(|_| has_motors);
    }

    /// Starts or goes on streaming to `peer`, beginning with the present state.
    pub(super) fn subscribe(&mut self, outbox: &mut Outbox, peer: Fingerprint, slot: u8) {
        let is_new = !self.stream.subscribers().any(|subscriber| subscriber == peer);
        self.stream.subscribe(outbox, peer, slot);
        if is_new {
            self.report_consumers(outbox);
        }
    }

    /// Stops streaming to `peer`, and ends any force that it asked for.
    pub(super) fn unsubscribe(&mut self, outbox: &mut Outbox, peer: Fingerprint) {
        self.stop_forces_of(outbox, peer);
        self.forget_haptics_of(peer);
        self.access.forget(peer);
        if self.stream.unsubscribe(peer) {
            self.report_consumers(outbox);
        }
    }

    /// Takes what a consumer says that it does with the device, and tells the user if that is news.
    pub(super) fn handle_access(
        &mut self,
        outbox: &mut Outbox,
        peer: Fingerprint,
        sent_us: u64,
        access: Access,
    ) -> Result<(), Refusal> {
        let was_used = self.is_used_by(outbox, peer);
        let before = self.access.at(peer).unwrap_or_default();
        self.access.handle_notice(peer, sent_us, access)?;
        if self.is_used_by(outbox, peer) != was_used {
            self.report_consumers(outbox);
        }
        if access != before {
            outbox.emit(OwnedEvent::AccessChanged { peer, device: self.info.clone(), access });
        }
        Ok(())
    }

    pub(super) fn set_takes_motion(&mut self, outbox: &mut Outbox, peer: Fingerprint, takes: bool) {
        self.stream.set_takes_motion(outbox, peer, takes);
    }

    pub(super) fn last_played(&self) -> Option<Instant> {
        self.stream.last_played()
    }

    pub(super) fn stop_forces_of(&mut self, outbox: &mut Outbox, peer: Fingerprint) {
        let stops = self.arbiter.release(peer);
        self.play(outbox, stops);
    }

    pub(super) fn handle_effect(&mut self, outbox: &mut Outbox, peer: Fingerprint, effect: Effect) {
        let is_refreshed = outbox.supports(peer, Feature::ForceRefresh);
        let effects =
            self.arbiter.handle(outbox.now(), peer, is_refreshed, effect.in_whole_form(&self.info));
        self.play(outbox, effects);
    }

    pub(super) fn handle_sony_sum(&mut self, outbox: &mut Outbox, peer: Fingerprint, sum: &[u8]) {
        let effects = self.arbiter.handle_sony_sum(outbox.now(), peer, sum.to_vec());
        self.play(outbox, effects);
    }

    pub(super) fn handle_audio(&mut self, outbox: &mut Outbox, peer: Fingerprint, payload: &[u8]) {
        let pcm = &payload[..payload.len() - payload.len() % AUDIO_FRAME_BYTES];
        if pcm.is_empty() {
            return;
        }
        if std::mem::take(&mut self.needs_speaker_routing) {
            // This report sets no motor or light, so it needs no lease and no stop.
            let routing = Effect::SonyEffect(dualsense::route_audio_to_speaker());
            outbox.call_device(DeviceCall::ApplyEffect(self.actuator.clone(), routing));
        }
        outbox.call_device(DeviceCall::PlayAudio(self.actuator.clone(), pcm.to_vec()));
        outbox.emit(OwnedEvent::Audio { peer, device: self.info.clone(), pcm: pcm.to_vec() });
    }

    pub(super) fn plays_haptics(&self) -> bool {
        self.actuator.plays_haptics()
    }

    pub(super) fn handle_haptics(
        &mut self,
        outbox: &mut Outbox,
        peer: Fingerprint,
        sent_us: u64,
        block: &HapticsBlock<'_>,
    ) -> Result<(), Refusal> {
        let stops = self.arbiter.claim(outbox.now(), peer).ok_or(Refusal::Leased)?;
        self.play(outbox, stops);
        self.haptics.push(outbox.now(), peer, sent_us, block)?;
        self.play_due_haptics(outbox);
        Ok(())
    }

    pub(super) fn forget_haptics_of(&mut self, peer: Fingerprint) {
        self.haptics.forget(peer);
    }

    pub(super) fn handle_demand(
        &mut self,
        outbox: &mut Outbox,
        peer: Fingerprint,
        payload: &[u8],
    ) -> Result<(), Refusal> {
        let demand = Demand::decode(payload).ok_or(Refusal::UnknownSensor)?;
        if self.demands.renew(outbox.now(), peer, demand) {
            outbox.emit(OwnedEvent::Demand { peer, device: self.info.clone(), demand, on: true });
        }
        Ok(())
    }

    /// Rumbles for our own user, who competes for the device like any consumer.
    pub(super) fn buzz(
        &mut self,
        outbox: &mut Outbox,
        ours: Fingerprint,
    ) -> Result<(), RequestError> {
        let buzz = Effect::Vibration(Vibration::rumble(u16::MAX, u16::MAX));
        let effects = self.arbiter.handle(outbox.now(), ours, true, buzz);
        if effects.is_empty() {
            return Err(RequestError::Leased);
        }
        self.play(outbox, effects);
        Ok(())
    }

    /// Returns whether the resting positions in its listing have changed.
    pub(super) fn poll_rest(&mut self, now: Instant) -> bool {
        self.rest.as_mut().is_some_and(|rest| rest.tick(now, &mut self.info))
    }

    pub(super) fn tick(&mut self, outbox: &mut Outbox, ours: Fingerprint) {
        match self.pulses.as_mut().and_then(|pulses| pulses.poll(outbox.now())) {
            // A game that is already rumbling it has the right of way.
            Some(true) => _ = self.buzz(outbox, ours),
            Some(false) => self.stop_forces_of(outbox, ours),
            None => {}
        }
        self.stream.repeat_if_due(outbox);
        self.play_due_haptics(outbox);
        let stops = self.arbiter.poll_lapses(outbox.now());
        self.play(outbox, stops);
        for (peer, demand) in self.demands.poll_lapses(outbox.now()) {
            outbox.emit(OwnedEvent::Demand { peer, device: self.info.clone(), demand, on: false });
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        let rest = self.rest.as_ref().map_or(Instant::NEVER, RestAnnouncer::deadline);
        let pulse = self.pulses.as_ref().map_or(Instant::NEVER, Pulses::deadline);
        let chord = if self.chord == Chord::Complete { Instant::default() } else { Instant::NEVER };
        let streaming = earliest([self.stream.deadline(), rest, chord]);
        let effects = earliest([self.arbiter.deadline(), self.haptics.deadline(), pulse]);
        earliest([streaming, effects, self.demands.deadline()])
    }

    pub(super) fn snapshot(&self, recipient: Recipient) -> LocalDeviceSnapshot {
        LocalDeviceSnapshot {
            info: self.info.clone(),
            input: self.stream.state().clone(),
            playing: self.arbiter.playing(),
            consumers: self
                .stream
                .subscribers()
                .map(|peer| (peer, self.arbiter.player_at(peer)))
                .collect(),
            restrictions: self.access.restrictions(),
            recipient,
        }
    }

    /// A keyboard or pointer that is used gets grabbed. So it counts as used only once a consumer
    /// that is able to say so has.
    fn is_used_by(&self, outbox: &Outbox, peer: Fingerprint) -> bool {
        let awaits_notice = DeviceUsage::reaches_desktop(&self.info)
            && outbox.supports(peer, Feature::AccessNotices);
        self.access.at(peer).map_or(!awaits_notice, |access| access == Access::Allowed)
    }

    fn report_consumers(&self, outbox: &mut Outbox) {
        let consumers =
            self.stream.subscribers().filter(|&peer| self.is_used_by(outbox, peer)).collect();
        outbox.emit(OwnedEvent::ConsumersChanged { device: self.info.clone(), consumers });
    }

    fn play_due_haptics(&mut self, outbox: &mut Outbox) {
        while let Some((peer, pcm)) = self.haptics.poll(outbox.now()) {
            // While the game rumbles a DualSense its haptics are not felt, as at its own computer.
            let is_still = self.arbiter.playing().motors == [0, 0];
            if is_still
                && self.info.is(Fact::DualSense)
                && let Some(report) = self.haptics.leave_rumble_mode(&pcm)
            {
                outbox.call_device(DeviceCall::ApplyEffect(self.actuator.clone(), report));
            }
            outbox.call_device(DeviceCall::PlayHaptics(self.actuator.clone(), pcm.clone()));
            outbox.emit(OwnedEvent::Haptics { peer, device: self.info.clone(), pcm });
        }
    }

    /// Plays each effect, on behalf of the peer that comes with it.
    fn play(&mut self, outbox: &mut Outbox, effects: Vec<(Fingerprint, Effect)>) {
        for (peer, effect) in effects {
            self.haptics.note_effect(&effect);
            outbox.call_device(DeviceCall::ApplyEffect(self.actuator.clone(), effect.clone()));
            outbox.emit(OwnedEvent::Effect { peer, device: self.info.clone(), effect });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ports::NoActuator;
    use crate::test_support::{Outputs, identity};

    /// How many effects are applied when a device is sent two blocks of sound.
    fn effects_applied(product_id: u16, uses_own_speaker: bool) -> usize {
        let info = DeviceInfo { vendor_id: 0x054c, product_id, ..DeviceInfo::default() };
        let mut actuator = SharedActuator::new(Box::new(NoActuator));
        actuator.uses_own_speaker = uses_own_speaker;
        let mut device = LocalDevice::new(DeviceKey(1), info, actuator);
        let mut outputs = Outputs::default();
        for _ in 0..2 {
            device.handle_audio(&mut outputs.at_ms(0), identity(2).fingerprint(), &[0; 4]);
        }
        outputs
            .take_device_calls()
            .iter()
            .filter(|call| matches!(call, DeviceCall::ApplyEffect(..)))
            .count()
    }

    #[test]
    fn only_a_dualsense_that_plays_its_own_sound_is_switched_to_its_speaker_and_only_once() {
        const DUALSENSE: u16 = 0x0ce6;
        const DUALSHOCK_4: u16 = 0x09cc;
        assert_eq!(effects_applied(DUALSENSE, true), 1);
        assert_eq!(effects_applied(DUALSENSE, false), 0);
        assert_eq!(effects_applied(DUALSHOCK_4, true), 0);
    }
}

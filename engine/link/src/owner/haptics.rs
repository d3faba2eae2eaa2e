//! Plays the sound that consumers' games send to one of our devices.

use std::collections::BTreeMap;

use padlink_core::Instant;

use crate::haptics::{HapticsBlock, Sequencer, moves_actuators};
use crate::pacing::earliest;
use crate::refusal::Refusal;
use crate::reports::SonyModel;
use crate::trust::Fingerprint;
use crate::wire::output::Effect;

/// The sound on its way to one device, and whether its actuators are free to play it.
#[derive(Default)]
pub(super) struct HapticsPlayer {
    sequencers: BTreeMap<Fingerprint, Sequencer>,
    /// No rumble has reached the device since its actuators were last given to its sound device.
    has_left_rumble_mode: bool,
}

impl HapticsPlayer {
    pub(super) fn push(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        sent_us: u64,
        block: &HapticsBlock<'_>,
    ) -> Result<(), Refusal> {
        self.sequencers.entry(peer).or_default().push(now, sent_us, block)
    }

    /// The next sound that is due, and whose it is.
    pub(super) fn poll(&mut self, now: Instant) -> Option<(Fingerprint, Vec<u8>)> {
        self.sequencers.iter_mut().find_map(|(&peer, sequencer)| Some((peer, sequencer.poll(now)?)))
    }

    /// Drops whatever of `peer`'s sound has not been played, and starts its order afresh.
    pub(super) fn forget(&mut self, peer: Fingerprint) {
        self.sequencers.remove(&peer);
    }

    /// Notes an effect that the device has played.
    pub(super) fn note_effect(&mut self, effect: &Effect) {
        let sets_motors = match effect {
            Effect::SonyEffect(body) => SonyModel::motor_levels(body).is_some(),
            Effect::PlayerIndex(_) | Effect::GuideLed(_) => false,
            _ => true,
        };
        self.has_left_rumble_mode &= !sets_motors;
    }

    /// The report that a DualSense whose motors are still needs before `pcm` can be felt.
    ///
    /// Any report that sets its motors, even to zero, puts its actuators in rumble mode, in which
    /// they ignore the sound device. A report with no flags ends that mode.
    pub(super) fn leave_rumble_mode(&mut self, pcm: &[u8]) -> Option<Effect> {
        if self.has_left_rumble_mode || !moves_actuators(pcm) {
            return None;
        }
        self.has_left_rumble_mode = true;
        Some(Effect::SonyEffect(SonyModel::DualSense.output(None, None)))
    }

    pub(super) fn deadline(&self) -> Instant {
        earliest(self.sequencers.values().map(Sequencer::deadline))
    }
}

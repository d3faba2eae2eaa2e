//! The consumer's side: repeats effects, because none is acknowledged.

use std::collections::BTreeMap;

use padlink_core::Instant;

use super::Playing;
use super::active::ActiveEffects;
use crate::limits::{
    EFFECT_REPEAT, EFFECT_REPEAT_FIRST, EFFECT_REPEAT_FOR, EFFECT_URGENT_FOR, FORCE_REFRESH,
};
use crate::pacing::Repeater;
use crate::wire::output::Effect;

/// The consumer's feedback for one remote device. Nothing is acknowledged, so it repeats: a force
/// for as long as it plays, and a stop or a light until it has surely arrived.
#[derive(Debug, Default)]
pub(crate) struct EffectSender {
    latest: BTreeMap<u8, (Effect, Repeater)>,
    active: ActiveEffects,
    changed_at: Instant,
}

impl EffectSender {
    /// Makes `effect` the current one of its kind. Returns whether it differs from the last, and so
    /// must be sent now.
    pub(crate) fn set(&mut self, now: Instant, effect: &Effect) -> bool {
        if self.latest.get(&effect.kind()).is_some_and(|(latest, _)| latest == effect) {
            return false;
        }
        self.active.note(effect);
        self.changed_at = now;
        let repeater = Repeater::start(now, EFFECT_REPEAT_FIRST);
        self.latest.insert(effect.kind(), (effect.clone(), repeater));
        true
    }

    /// Whether an effect of this kind has ever been set.
    pub(crate) fn has_sent(&self, kind: u8) -> bool {
        self.latest.contains_key(&kind)
    }

    /// The one Sony report that has the effect of all so far.
    pub(crate) fn sony_sum(&self) -> &[u8] {
        self.active.sony_sum()
    }

    /// `wanted`, with the stops for whatever of its kind it would otherwise leave playing.
    pub(crate) fn replacement(&self, wanted: Effect) -> Effect {
        match wanted {
            Effect::SonyEffect(body) => Effect::SonyEffect(self.active.sony().replacement(body)),
            whole => whole,
        }
    }

    /// The effects that would end all that is playing.
    pub(crate) fn stops(&self) -> Vec<Effect> {
        self.active.all_stops()
    }

    /// Starts the repeats over, for an owner that may have missed everything.
    pub(crate) fn restart(&mut self, now: Instant) {
        self.changed_at = now;
        for (_, repeater) in self.latest.values_mut() {
            *repeater = Repeater::start(now, EFFECT_REPEAT_FIRST);
        }
    }

    pub(crate) fn playing(&self) -> Playing {
        Playing::of(&self.active, self.latest.values().map(|(effect, _)| effect))
    }

    /// Whatever has not finished repeating.
    pub(crate) fn unsettled(&self) -> impl Iterator<Item = &Effect> {
        let repeating =
            self.latest.values().filter(|(_, repeater)| repeater.due() != Instant::NEVER);
        repeating.map(|(effect, _)| effect)
    }

    /// The repeats that are due.
    pub(crate) fn poll_repeats(&mut self, now: Instant) -> Vec<Effect> {
        let mut due = Vec::new();
        let age = now - self.changed_at;
        for (&kind, (effect, repeater)) in &mut self.latest {
            let playing = self.active.is_playing(kind);
            let is_urgent = playing || age < EFFECT_URGENT_FOR;
            let longest_gap = if is_urgent { FORCE_REFRESH } else { EFFECT_REPEAT };
            if repeater.fire(now, longest_gap) {
                due.push(effect.clone());
                if !playing && age >= EFFECT_REPEAT_FOR {
                    *repeater = Repeater::STOPPED;
                }
            }
        }
        due
    }

    pub(crate) fn deadline(&self) -> Instant {
        self.latest.values().map(|(_, repeater)| repeater.due()).min().unwrap_or(Instant::NEVER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;
    use crate::wire::output::Vibration;

    fn repeats(strength: u16, until_ms: u64) -> Vec<u64> {
        let effect = Effect::Vibration(Vibration::rumble(strength, 0));
        let mut sender = EffectSender::default();
        assert!(sender.set(at_ms(0), &effect));
        assert!(!sender.set(at_ms(0), &effect));
        (0..until_ms).filter(|&ms| !sender.poll_repeats(at_ms(ms)).is_empty()).collect()
    }

    #[test]
    fn a_force_is_refreshed_while_it_plays() {
        assert_eq!(repeats(1, 250), [10, 30, 70, 120, 170, 220]);
    }

    #[test]
    fn a_stop_is_repeated_for_longer_than_a_link_can_be_silent() {
        let repeats = repeats(0, 60_000);
        assert_eq!(repeats[..12], [10, 30, 70, 120, 170, 220, 270, 370, 570, 970, 1770, 2770]);
        assert_eq!(repeats[24..], [15_770, 16_770]);
    }
}

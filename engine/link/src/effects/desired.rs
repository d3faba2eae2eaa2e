//! What a game wants of one virtual pad, whichever real devices are behind it.

use padlink_core::Instant;

use super::combined::CombinedFeedback;
use super::encoder::EffectEncoder;
use super::mixer::Mixer;
use super::sony::SonyState;
use crate::wire::output::Effect;

/// All that a game has asked of one virtual pad.
#[derive(Debug, Default)]
pub(crate) struct DesiredEffects {
    pub(crate) mixer: Mixer,
    sony: SonyState,
}

impl DesiredEffects {
    /// Takes motor levels or a Sony report that the game has set outright.
    pub(crate) fn note(&mut self, now: Instant, effect: &Effect) {
        self.mixer.advance(now);
        match effect {
            Effect::Vibration(it) => {
                self.mixer.hold([it.left, it.right, it.left_trigger, it.right_trigger]);
            }
            Effect::SonyEffect(report) => {
                self.sony.note(report);
                let [left, right] = self.sony.motors();
                self.mixer.hold([left, right, 0, 0]);
            }
            _ => {}
        }
    }

    /// The effect that grants them on a device, and whether it sets any light. A device that
    /// `gets_sound` needs no rumble in place of haptics.
    pub(crate) fn encode(&self, encoder: EffectEncoder, gets_sound: bool) -> (Effect, bool) {
        let mixed = if gets_sound { self.mixer.mix_without_haptics() } else { self.mixer.mix() };
        encoder.encode(&mixed, &self.sony)
    }

    /// The lightbar that the game has set, as the Guide light of a device that has no lightbar.
    pub(crate) fn guide_light(&self, encoder: EffectEncoder) -> Option<Effect> {
        encoder.guide_light(self.sony.lightbar()?)
    }

    /// Whether the game is doing anything that can be felt.
    pub(crate) fn is_playing(&self) -> bool {
        self.mixer.mix() != CombinedFeedback::default() || self.sony.has_active_trigger()
    }

    /// Whether the effect depends on how far the triggers are pulled.
    pub(crate) fn vibrates_a_trigger(&self) -> bool {
        self.sony.vibrates_a_trigger()
    }

    /// Full rumble, with the lights left as the game has them.
    pub(crate) fn full_rumble(&self, encoder: EffectEncoder) -> Effect {
        encoder.full_rumble(&self.sony)
    }
}

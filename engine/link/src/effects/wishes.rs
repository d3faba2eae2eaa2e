use padlink_core::Instant;

use super::dialect::Dialect;
use super::mixer::Mixer;
use super::sony::SonyState;
use crate::wire::output::Effect;

/// All that a game has asked of one virtual pad.
#[derive(Debug, Default)]
pub(crate) struct Wishes {
    pub(crate) mixer: Mixer,
    sony: SonyState,
}

impl Wishes {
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

    /// The effect that grants them on a device, and whether it sets any light.
    pub(crate) fn render(&self, dialect: Dialect) -> (Effect, bool) {
        dialect.render(&self.mixer.mix(), &self.sony)
    }

    /// Full rumble, with the lights left as the game has them.
    pub(crate) fn buzz(&self, dialect: Dialect) -> Effect {
        dialect.buzz(&self.sony)
    }
}

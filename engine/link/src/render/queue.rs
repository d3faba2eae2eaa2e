//! Which effects may be dropped while they wait for a device's thread.

use crate::limits::MAX_QUEUED_EFFECTS;
use crate::reports::SonyModel;
use crate::wire::output::Effect;

/// The effects that wait for a [`Renderer`](super::Renderer), without those that a later one
/// undoes.
#[derive(Debug, Default)]
pub struct EffectQueue(Vec<Effect>);

impl EffectQueue {
    /// Adds the latest effect.
    pub fn push(&mut self, effect: &Effect) {
        self.0.retain(|older| !replaces(effect, older));
        if self.0.len() == MAX_QUEUED_EFFECTS {
            // Only Sony reports can pile up.
            let oldest = self.0.iter().position(|it| matches!(it, Effect::SonyEffect(_)));
            self.0.remove(oldest.unwrap_or(0));
        }
        self.0.push(effect.clone());
    }

    /// Takes them all, oldest first.
    pub fn take(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.0)
    }
}

fn replaces(newer: &Effect, older: &Effect) -> bool {
    match (newer, older) {
        (Effect::SonyEffect(newer), Effect::SonyEffect(older)) => {
            SonyModel::set_same_fields(newer, older)
        }
        // A frame that keeps the rotation range relies on the earlier one that set it.
        (Effect::Wheel(newer), Effect::Wheel(older)) => older.keep_range || !newer.keep_range,
        _ => newer.kind() == older.kind(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::output::{Vibration, Wheel};

    fn queue_of(effects: impl IntoIterator<Item = Effect>) -> EffectQueue {
        let mut queue = EffectQueue::default();
        effects.into_iter().for_each(|effect| queue.push(&effect));
        queue
    }

    #[test]
    fn the_latest_effect_of_each_kind_waits_in_order() {
        let rumble = |level| Effect::Vibration(Vibration::rumble(level, 0));
        let mut queue = queue_of([rumble(9), Effect::PlayerIndex(2), rumble(0)]);
        assert_eq!(queue.take(), [Effect::PlayerIndex(2), rumble(0)]);
        assert_eq!(queue.take(), []);
    }

    #[test]
    fn a_sony_report_replaces_only_one_that_set_the_same_fields() {
        let report = |flags, level| Effect::SonyEffect(vec![flags, 0, level]);
        let mut queue = queue_of([report(0x03, 1), report(0x04, 0), report(0x03, 2)]);
        assert_eq!(queue.take(), [report(0x04, 0), report(0x03, 2)]);

        queue.push(&Effect::PlayerIndex(1));
        (0..=255).for_each(|flags| queue.push(&report(flags, 0)));
        let waiting = queue.take();
        assert_eq!(waiting.len(), MAX_QUEUED_EFFECTS);
        assert_eq!(waiting[0], Effect::PlayerIndex(1));
    }

    #[test]
    fn a_change_of_range_is_not_lost_behind_a_frame_that_keeps_it() {
        let wheel =
            |keep_range, force| Effect::Wheel(Wheel { keep_range, force, ..Wheel::default() });
        let mut queue = queue_of([wheel(false, 1), wheel(true, 2), wheel(true, 3)]);
        assert_eq!(queue.take(), [wheel(false, 1), wheel(true, 3)]);
    }
}

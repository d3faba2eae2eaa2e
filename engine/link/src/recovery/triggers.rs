//! A gamepad's triggers, whose quick pulls are recovered as presses are.
//!
//! A trigger has no two states to switch between. So the owner marks how far each swing has gone,
//! and a consumer that has missed a swing shows its mark.

use std::collections::VecDeque;

use crate::limits::{MAX_TRIGGER_MARKS, TRIGGER_SWING};
use crate::wire::input::{InputState, axis};

/// The axis of the left trigger, and of the right.
pub(super) const TRIGGER_AXES: [usize; 2] = [axis::LEFT_TRIGGER, axis::RIGHT_TRIGGER];

/// A position that a trigger reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TriggerMark {
    /// It is the right trigger, and not the left.
    pub is_right: bool,
    /// It was being pulled, and not released.
    pub is_pull: bool,
    /// The value of its axis.
    pub position: u16,
}

impl TriggerMark {
    /// The trigger's place in [`TRIGGER_AXES`].
    pub(super) fn trigger(self) -> usize {
        self.is_right.into()
    }
}

/// The owner's record of both triggers' recent swings.
#[derive(Debug)]
pub(super) struct TriggerJournal {
    /// Each with the timestamp of the frame that showed it, newest first.
    marks: VecDeque<(u64, TriggerMark)>,
    swings: [Swing; 2],
}

/// A trigger's movement in one direction. Turning back by less than [`TRIGGER_SWING`] does not end
/// it, so noise makes no marks.
#[derive(Clone, Copy, Debug, Default)]
struct Swing {
    is_pull: bool,
    furthest: u16,
    /// The position in its latest mark.
    marked: u16,
}

impl TriggerJournal {
    pub(super) fn new() -> Self {
        Self { marks: VecDeque::with_capacity(MAX_TRIGGER_MARKS), swings: Default::default() }
    }

    /// Takes the state in the frame with this timestamp. `last_press_us` is when a button or hat
    /// last changed. Returns whether a trigger has begun a new swing.
    pub(super) fn record(
        &mut self,
        timestamp_us: u64,
        last_press_us: u64,
        state: &InputState,
    ) -> bool {
        let mut has_turned = false;
        for (trigger, axis) in TRIGGER_AXES.into_iter().enumerate() {
            let position = state.axes[axis];
            let swing = &mut self.swings[trigger];
            let is_pull = position > swing.furthest;
            let distance = position.abs_diff(swing.furthest);
            let is_turn = is_pull != swing.is_pull;
            if distance == 0 || (is_turn && distance < TRIGGER_SWING) {
                continue;
            }
            swing.is_pull = is_pull;
            swing.furthest = position;
            has_turned |= is_turn;

            // A swing that goes on moves its mark along, unless that would put it after another
            // control's change. Then it gets a further mark, but only for a real distance.
            let mark = TriggerMark { is_right: trigger == 1, is_pull, position };
            let is_replaced = |(at_us, newest): &mut (u64, TriggerMark)| {
                !is_turn && newest.trigger() == trigger && *at_us > last_press_us
            };
            let has_replaced = self.marks.pop_front_if(is_replaced).is_some();
            let is_far = position.abs_diff(swing.marked) >= TRIGGER_SWING;
            if has_replaced || is_turn || is_far || matches!(position, 0 | u16::MAX) {
                swing.marked = position;
                self.marks.truncate(MAX_TRIGGER_MARKS - 1);
                self.marks.push_front((timestamp_us, mark));
            }
        }
        has_turned
    }

    pub(super) fn marks(&self) -> &VecDeque<(u64, TriggerMark)> {
        &self.marks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The positions that are marked, oldest first, when the left trigger goes through these.
    fn marked(positions: impl IntoIterator<Item = u16>, press_at_us: u64) -> Vec<u16> {
        let mut journal = TriggerJournal::new();
        let mut state = InputState::default();
        for (at_us, position) in (1..).zip(positions) {
            state.axes[axis::LEFT_TRIGGER] = position;
            journal.record(at_us, if at_us >= press_at_us { press_at_us } else { 0 }, &state);
        }
        journal.marks.iter().rev().map(|(_, mark)| mark.position).collect()
    }

    #[test]
    fn a_smooth_pull_and_release_take_one_mark_each() {
        let up = (0..=50_000).step_by(100);
        assert_eq!(marked(up.clone().chain(up.rev()), 0), [50_000, 0]);
    }

    #[test]
    fn noise_makes_none_wherever_the_trigger_is_held() {
        let noisy = |around: u16| [around, around + 700].into_iter().cycle().take(1000);
        assert_eq!(marked(noisy(0), 0), []);
        assert_eq!(marked(noisy(32_000), 0), [32_700]);
    }

    #[test]
    fn a_mark_is_not_moved_past_a_press() {
        assert_eq!(marked([20_000, 21_000, 22_000, 60_000, 61_000], 2), [20_000, 61_000]);
    }
}

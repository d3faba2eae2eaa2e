//! A browser's gamepad, and the input state that it stands for.

use super::message::{Input, Motion};
use crate::wire::input::{InputState, axis, button, hat};

/// Each button of the W3C's standard gamepad that is one of ours, with its number there.
const BUTTONS: [(u32, usize); 11] = [
    (0, button::SOUTH),
    (1, button::EAST),
    (2, button::WEST),
    (3, button::NORTH),
    (4, button::LEFT_SHOULDER),
    (5, button::RIGHT_SHOULDER),
    (8, button::BACK),
    (9, button::START),
    (10, button::LEFT_STICK),
    (11, button::RIGHT_STICK),
    (16, button::GUIDE),
];
/// The numbers of its D-pad's up, right, down and left.
const DPAD: [u32; 4] = [12, 15, 13, 14];
const STICK_AXES: [usize; 4] = [axis::LEFT_X, axis::LEFT_Y, axis::RIGHT_X, axis::RIGHT_Y];
const TRIGGER_AXES: [usize; 2] = [axis::LEFT_TRIGGER, axis::RIGHT_TRIGGER];

/// Far beyond any phone's sensors, in rad/s and in m/s².
const MAX_MOTION: f32 = 1000.0;

/// Where every control of one pad is. The default is at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Controls {
    pub(super) buttons: u32,
    pub(super) sticks: [f32; 4],
    pub(super) triggers: [f32; 2],
    pub(super) motion: Option<Motion>,
}

impl Controls {
    /// Brings each value into its range. Motion is left out unless the pad `has_motion`.
    pub(super) fn of(input: &Input, has_motion: bool) -> Self {
        let bounded = |vector: [f32; 3]| vector.map(|it| it.clamp(-MAX_MOTION, MAX_MOTION));
        let motion = input.motion.filter(|_| has_motion);
        let used_numbers = BUTTONS.into_iter().map(|(number, _)| number).chain(DPAD);
        Self {
            buttons: input.buttons & used_numbers.map(|number| 1 << number).sum::<u32>(),
            sticks: input.sticks.map(|position| position.clamp(-1.0, 1.0)),
            triggers: input.triggers.map(|position| position.clamp(0.0, 1.0)),
            motion: motion.map(|it| Motion { gyro: bounded(it.gyro), accel: bounded(it.accel) }),
        }
    }

    pub(super) fn to_state(self) -> InputState {
        let is_down = |number: u32| self.buttons & (1 << number) != 0;
        let mut state = InputState::default();
        for (number, button) in BUTTONS {
            state.buttons.set(button, is_down(number));
        }
        state.povs[0] = hat::from_dpad(DPAD.map(is_down));
        for (axis, position) in STICK_AXES.into_iter().zip(self.sticks) {
            state.axes[axis] = to_axis((position + 1.0) * f32::from(axis::CENTER));
        }
        for (axis, position) in TRIGGER_AXES.into_iter().zip(self.triggers) {
            state.axes[axis] = to_axis(position * f32::from(u16::MAX));
        }
        state.gyro = self.motion.map(|motion| motion.gyro);
        state.accel = self.motion.map(|motion| motion.accel);
        state
    }
}

#[expect(clippy::cast_possible_truncation, reason = "the cast saturates, as is wanted")]
fn to_axis(value: f32) -> u16 {
    value.round() as u16
}

#[cfg(test)]
mod tests {
    use super::*;

    fn state_of(buttons: u32, sticks: [f32; 4], triggers: [f32; 2]) -> InputState {
        let input = Input { pad: 0, at_ms: 0.0, buttons, sticks, triggers, motion: None };
        Controls::of(&input, false).to_state()
    }

    #[test]
    fn a_pad_at_rest_is_neutral() {
        assert_eq!(state_of(0, [0.0; 4], [0.0; 2]), InputState::default());
    }

    #[test]
    fn sticks_and_triggers_reach_both_ends_and_go_no_further() {
        let state = state_of(0, [-1.0, 1.0, f32::INFINITY, -0.5], [1.0, -3.0]);
        assert_eq!(state.axes[..6], [0, 65535, 65535, 65535, 16384, 0]);
    }

    #[test]
    fn each_standard_button_has_its_place() {
        let pressed = |number: u32| {
            let state = state_of(1 << number, [0.0; 4], [0.0; 2]);
            (state.buttons.iter().next(), state.povs[0])
        };
        let buttons = [0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 16].map(|number| pressed(number).0);
        assert_eq!(buttons, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10].map(Some));
        let hats = [12, 13, 14, 15].map(|number| pressed(number).1);
        assert_eq!(hats, [hat::UP, hat::DOWN, hat::LEFT, hat::RIGHT].map(Some));
        assert_eq!([6, 7, 17, 31].map(pressed), [(None, None); 4]);
    }
}

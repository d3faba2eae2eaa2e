//! An Xbox 360 pad's input report, and its rumble.

use super::queue::QueuedReport;
use super::units::{from_8_bits, pack_bits, to_8_bits};
use crate::wire::input::{InputState, axis, button, hat};
use crate::wire::output::{Effect, Vibration};

/// The pad's controls, as XInput's `XINPUT_GAMEPAD` has them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputReport {
    /// The D-pad and the buttons, with XInput's bits.
    pub buttons: u16,
    /// Left, then right.
    pub triggers: [u8; 2],
    /// Rightward, then upward.
    pub left_stick: [i16; 2],
    /// Rightward, then upward.
    pub right_stick: [i16; 2],
}

impl InputReport {
    /// The report for a gamepad's state.
    pub fn encode(state: &InputState) -> Self {
        let trigger = |index: usize| to_8_bits(state.axes[index]);
        let stick = |x: usize, y: usize| [signed(state.axes[x]), inverted(signed(state.axes[y]))];
        Self {
            buttons: buttons(state),
            triggers: [axis::LEFT_TRIGGER, axis::RIGHT_TRIGGER].map(trigger),
            left_stick: stick(axis::LEFT_X, axis::LEFT_Y),
            right_stick: stick(axis::RIGHT_X, axis::RIGHT_Y),
        }
    }

    /// Its fields in order, little-endian.
    pub fn to_bytes(self) -> [u8; 12] {
        let [left_x, left_y] = self.left_stick.map(i16::to_le_bytes);
        let [right_x, right_y] = self.right_stick.map(i16::to_le_bytes);
        let fields = [self.buttons.to_le_bytes(), self.triggers, left_x, left_y, right_x, right_y];
        std::array::from_fn(|offset| fields.as_flattened()[offset])
    }
}

/// The effect of a game's levels for the two motors.
pub fn rumble(large_motor: u8, small_motor: u8) -> Effect {
    Effect::Vibration(Vibration::rumble(from_8_bits(large_motor), from_8_bits(small_motor)))
}

impl QueuedReport for InputReport {
    /// A trigger counts as a button that is down whenever it is pulled at all.
    fn has_same_buttons(&self, other: &Self) -> bool {
        let pulled = |report: &Self| report.triggers.map(|trigger| trigger > 0);
        self.buttons == other.buttons && pulled(self) == pulled(other)
    }
}

fn buttons(state: &InputState) -> u16 {
    let [up, right, down, left] = hat::to_dpad(state.povs[0]);
    let held = |button| state.buttons.contains(button);
    pack_bits([
        up,
        down,
        left,
        right,
        held(button::START),
        held(button::BACK),
        held(button::LEFT_STICK),
        held(button::RIGHT_STICK),
        held(button::LEFT_SHOULDER),
        held(button::RIGHT_SHOULDER),
        held(button::GUIDE),
        false,
        held(button::SOUTH),
        held(button::EAST),
        held(button::WEST),
        held(button::NORTH),
    ])
}

fn signed(position: u16) -> i16 {
    position.wrapping_sub(axis::CENTER).cast_signed()
}

/// The wire counts downward and XInput upward. Each end of the travel becomes the other.
fn inverted(position: i16) -> i16 {
    if position == i16::MAX { i16::MIN } else { position.saturating_neg() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(state: &InputState) -> [u8; 12] {
        InputReport::encode(state).to_bytes()
    }

    #[test]
    fn neutral_is_all_zeros() {
        assert_eq!(report(&InputState::default()), [0; 12]);
    }

    #[test]
    fn buttons_and_directions_have_xinput_s_bits() {
        let word = |state: &InputState| u16::from_le_bytes([report(state)[0], report(state)[1]]);
        let masks =
            [0x1000, 0x2000, 0x4000, 0x8000, 0x100, 0x200, 0x20, 0x10, 0x40, 0x80, 0x400, 0];
        for (button, mask) in masks.into_iter().enumerate() {
            let mut state = InputState::default();
            state.buttons.set(button, true);
            assert_eq!(word(&state), mask, "button {button}");
        }
        for (direction, mask) in [(hat::UP, 1), (hat::DOWN, 2), (hat::LEFT, 4), (hat::UP_RIGHT, 9)]
        {
            let mut state = InputState::default();
            state.povs[0] = Some(direction);
            assert_eq!(word(&state), mask, "direction {direction}");
        }
    }

    #[test]
    fn sticks_reach_both_ends_and_up_is_positive() {
        let mut state = InputState::default();
        state.axes[..6].copy_from_slice(&[0, 0, 65535, 65535, 65535, 0x4040]);
        assert_eq!(hex::encode(report(&state)), "0000ff400080ff7fff7f0080");
    }

    #[test]
    fn rumble_is_widened_to_full_scale() {
        assert_eq!(rumble(255, 1), Effect::Vibration(Vibration::rumble(65535, 257)));
    }
}

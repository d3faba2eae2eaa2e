//! An Xbox 360 pad's input and rumble.

use padlink_link::wire::input::{InputState, axis, button, hat};
use padlink_link::wire::output::{Effect, Vibration};

use super::bits;
use crate::scale::to_8_bits;

/// XInput's `XINPUT_GAMEPAD`: the buttons, two triggers and four stick axes, little-endian.
pub(super) type Report = [u8; 12];

pub(super) fn report(state: &InputState) -> Report {
    let [up, right, down, left] = hat::to_dpad(state.povs[0]);
    let held = |button| state.buttons.contains(button);
    let buttons = bits([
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
    ]);
    let rightward = |index: usize| state.axes[index].wrapping_sub(axis::CENTER).cast_signed();
    let upward = |index| match rightward(index) {
        i16::MAX => i16::MIN,
        downward => downward.saturating_neg(),
    };
    let fields = [
        buttons.to_le_bytes(),
        [axis::LEFT_TRIGGER, axis::RIGHT_TRIGGER].map(|index| to_8_bits(state.axes[index])),
        rightward(axis::LEFT_X).to_le_bytes(),
        upward(axis::LEFT_Y).to_le_bytes(),
        rightward(axis::RIGHT_X).to_le_bytes(),
        upward(axis::RIGHT_Y).to_le_bytes(),
    ];
    std::array::from_fn(|offset| fields.as_flattened()[offset])
}

/// The buttons, and whether each trigger is at rest.
pub(super) fn switches(report: &Report) -> impl Eq {
    (report[0], report[1], report[2] == 0, report[3] == 0)
}

pub(super) fn effect(large_motor: u8, small_motor: u8) -> Effect {
    let widen = |level| u16::from(level) * 257;
    Effect::Vibration(Vibration::rumble(widen(large_motor), widen(small_motor)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neutral_is_all_zeros() {
        assert_eq!(report(&InputState::default()), [0; 12]);
    }

    #[test]
    fn buttons_and_directions_have_xinputs_bits() {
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
        assert_eq!(effect(255, 1), Effect::Vibration(Vibration::rumble(65535, 257)));
    }
}

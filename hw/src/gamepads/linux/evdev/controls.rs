//! An evdev node's controls, each with its place in a frame.

use std::ops::RangeInclusive;

use evdev::KeyCode;
use libc::input_absinfo;
use padlink_link::controller::{self, Axis, Description, DescriptionError};
use padlink_link::wire::input::{InputState, MAX_AXES, hat};

use crate::capabilities::Capabilities;
use crate::mapping::Codes;

const HAT_CODES: RangeInclusive<u16> = 0x10..=0x17;

/// The keys of a keyboard that a gamepad's Back, Share and Home buttons can be.
const GAMEPAD_KEYS: [KeyCode; 3] = [KeyCode::KEY_BACK, KeyCode::KEY_RECORD, KeyCode::KEY_HOMEPAGE];

/// Controls are numbered as SDL numbers them, so its mappings and games' bindings apply.
pub(super) struct Controls {
    buttons: Vec<u16>,
    axes: Vec<Axis>,
    /// Each half's code, its hat's index, and whether it is at -1, 0 or 1.
    hats: Vec<(u16, usize, i32)>,
}

impl Controls {
    /// Of a node that `can_type`, nothing that a person might type is read.
    pub(super) fn new(node: &Capabilities, ranges: &[input_absinfo], can_type: bool) -> Self {
        let is_read = |&key: &u16| {
            !can_type || key >= KeyCode::BTN_0.0 || GAMEPAD_KEYS.contains(&KeyCode(key))
        };
        let mut buttons: Vec<_> = node.keys.iter().copied().filter(is_read).collect();
        buttons.sort_by_key(|&key| (key == libc::KEY_MAX, key < KeyCode::BTN_TRIGGER.0));
        buttons.truncate(u8::MAX.into());

        let range = |code: u16| &ranges[usize::from(code)];
        let is_hat = |code: &u16| {
            HAT_CODES.contains(code) && (range(*code).minimum, range(*code).maximum) == (-1, 1)
        };
        let (halves, axes): (Vec<u16>, Vec<u16>) = node.axes.iter().copied().partition(is_hat);
        let pairs = halves.chunk_by(|half, next| half / 2 == next / 2).enumerate();
        let hats = pairs.flat_map(|(index, pair)| pair.iter().map(move |&code| (code, index, 0)));
        let axes = axes.into_iter().take(MAX_AXES).map(|code| axis_of(code, range(code)));
        Self { buttons, axes: axes.collect(), hats: hats.collect() }
    }

    pub(super) fn codes(&self) -> Codes {
        Codes {
            buttons: self.buttons.clone(),
            axes: self.axes.iter().map(|axis| axis.code).collect(),
            hats: self.hats.iter().map(|&(code, ..)| code).collect(),
        }
    }

    /// A copy may have fewer buttons than this, and other codes for those that it may not have.
    pub(super) fn describe(&self, node: &Capabilities) -> Result<Description, DescriptionError> {
        let Codes { buttons, axes, hats } = self.codes();
        let axes = self.axes.iter().zip(controller::copy_axis_codes(&axes));
        let axes = axes.map(|(axis, code)| for_a_copy(*axis, code)).collect();
        let ids = (node.bus, node.version);
        let name = Description::safe_name(&node.name);
        Description::new(ids, name, controller::copy_button_codes(&buttons), axes, hats)
    }

    /// A key that is not one of these is ignored.
    pub(super) fn set_key(&self, state: &mut InputState, code: u16, is_down: bool) {
        if let Some(index) = self.buttons.iter().position(|&it| it == code) {
            state.buttons.set(index, is_down);
        }
    }

    /// Says whether the axis is one of these.
    pub(super) fn set_axis(&mut self, state: &mut InputState, code: u16, value: i32) -> bool {
        if let Some(index) = self.axes.iter().position(|axis| axis.code == code) {
            state.set_axis(index, self.axes[index].to_wire(value));
            return true;
        }
        let Some((_, index, position)) = self.hats.iter_mut().find(|half| half.0 == code) else {
            return false;
        };
        *position = value.signum();
        let index = *index;
        let position_of = |code| self.hats.iter().find(|half| half.0 == code).map_or(0, |it| it.2);
        let x = position_of(code & !1);
        let y = position_of(code | 1);
        state.povs[index] = hat::from_dpad([y < 0, x > 0, y > 0, x < 0]);
        true
    }
}

/// Drivers declare empty and backward ranges, which no copy can have.
fn axis_of(code: u16, range: &input_absinfo) -> Axis {
    let minimum = range.minimum.min(range.maximum).min(i32::MAX - 1);
    let mut axis = Axis::new(code, minimum, range.minimum.max(range.maximum).max(minimum + 1));
    axis.flat = range.flat.max(0);
    axis.resolution = range.resolution.max(0);
    // A copy has no fuzz, and without that or a dead zone SDL would take this for a hat.
    if HAT_CODES.contains(&code) && range.fuzz != 0 && (axis.flat, axis.resolution) == (0, 0) {
        axis.flat = 1;
    }
    axis
}

/// uinput refuses a range of more than 31 bits, and a dead zone that is wider than its range.
fn for_a_copy(mut axis: Axis, code: u16) -> Axis {
    if axis.maximum.checked_sub(axis.minimum).is_none() {
        axis.minimum /= 2;
        axis.maximum /= 2;
    }
    axis.code = code;
    axis.flat = axis.flat.min(axis.maximum - axis.minimum);
    axis
}

#[cfg(test)]
mod tests {
    use super::*;

    fn node(keys: &[u16], axes: &[(u16, i32, i32)], can_type: bool) -> (Capabilities, Controls) {
        let mut node = Capabilities::default();
        node.keys.extend(keys);
        let zero =
            input_absinfo { value: 0, minimum: 0, maximum: 0, fuzz: 0, flat: 0, resolution: 0 };
        let mut ranges = [zero; 64];
        for &(code, minimum, maximum) in axes {
            node.axes.insert(code);
            ranges[usize::from(code)] = input_absinfo { minimum, maximum, flat: 15, ..zero };
        }
        let controls = Controls::new(&node, &ranges, can_type);
        (node, controls)
    }

    #[test]
    fn buttons_are_in_sdl_s_order_and_none_of_a_keyboard_s_is_read() {
        let keys = [30, 57, 167, 0x100, 0x130, 0x2c0, 0x2ff];
        assert_eq!(node(&keys, &[], false).1.buttons, [0x130, 0x2c0, 30, 57, 167, 0x100, 0x2ff]);
        assert_eq!(node(&keys, &[], true).1.buttons, [0x130, 0x2c0, 167, 0x100, 0x2ff]);
    }

    #[test]
    fn a_trackpad_on_a_hat_s_codes_is_two_axes_and_the_next_hat_is_the_first() {
        let axes = [(0x10, -32767, 32767), (0x11, -32767, 32767), (0x12, -1, 1), (0x13, -1, 1)];
        let (_, mut controls) = node(&[], &axes, false);
        let mut state = InputState::default();
        for (code, value) in [(0x11, 32767), (0x12, -1), (0x13, 1)] {
            assert!(controls.set_axis(&mut state, code, value));
        }
        assert_eq!((state.axes[1], state.povs[0]), (65535, Some(hat::DOWN_LEFT)));
    }

    #[test]
    fn any_range_that_a_driver_declares_can_be_described() {
        let axes = [(0, 0, 0), (1, 255, 0), (2, i32::MIN, i32::MAX), (3, i32::MAX, i32::MAX)];
        let (node, controls) = node(&[], &axes, false);
        let description = controls.describe(&node).unwrap();
        let ranges: Vec<_> = description.axes().iter().map(|it| (it.minimum, it.maximum)).collect();
        assert_eq!(ranges[..3], [(0, 1), (0, 255), (i32::MIN / 2, i32::MAX / 2)]);
    }
}

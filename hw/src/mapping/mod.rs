//! Turns a controller's numbered controls into a standard gamepad's named ones.

mod by_codes;
mod by_rest;
#[cfg(any(target_os = "linux", test))]
mod sdl_text;
#[cfg(test)]
mod tests;
mod unmapped;

use std::ops::Range;

use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::{InputState, axis, hat};

pub(crate) use by_codes::Codes;
#[cfg(target_os = "linux")]
pub(crate) use by_codes::goes_by_position;

/// The axes of a frame that a standard gamepad leaves free.
pub(crate) const SPARE_AXES: Range<usize> = axis::RIGHT_TRIGGER + 1..axis::NEUTRAL.len();

/// Where each control of a device goes on a gamepad.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mapping {
    bindings: Vec<(Control, Control)>,
}

/// A control on either side of a mapping, by its index in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Control {
    Button(usize),
    /// Part or all of an axis's travel, from released to pressed.
    Axis {
        index: usize,
        from: u16,
        to: u16,
    },
    /// `direction` is 0 for up, and goes clockwise.
    Hat {
        index: usize,
        direction: usize,
    },
}

impl Control {
    pub(crate) const fn whole_axis(index: usize) -> Self {
        Self::Axis { index, from: 0, to: u16::MAX }
    }

    /// How far it is pressed in `state`, from 0 to 65535.
    fn read(self, state: &InputState, axes: &[u16]) -> u16 {
        let level = |is_pressed: bool| u16::from(is_pressed) * u16::MAX;
        match self {
            Self::Button(index) => level(state.buttons.contains(index)),
            Self::Hat { index, direction } => level(hat::to_dpad(state.povs[index])[direction]),
            Self::Axis { index, from, to } => rescale(axes[index], (from, to), (0, u16::MAX)),
        }
    }
}

impl Mapping {
    /// A guess for a controller whose driver gives it a gamepad's buttons. `None` for any other.
    pub(crate) fn of_unlisted_gamepad(device: &DeviceInfo) -> Option<Self> {
        let codes = Codes::of(device.description.as_ref()?);
        codes.is_like_a_gamepad().then(|| Self::by_codes(&codes, device))
    }

    /// `raw` with its buttons, axes and hats moved to their places. It does not allocate.
    pub(crate) fn apply(&self, raw: &InputState) -> InputState {
        let neutral = InputState::default();
        let raw_axes = raw.all_axes();
        let mut pad = raw.clone();
        pad.axes = neutral.axes;
        pad.sliders = neutral.sliders;
        pad.buttons = neutral.buttons;
        pad.povs = neutral.povs;
        let mut dpad = [false; 4];
        for &(source, target) in &self.bindings {
            let level = source.read(raw, &raw_axes);
            let is_pressed = level > u16::MAX / 2;
            match target {
                Control::Button(index) if is_pressed => pad.buttons.set(index, true),
                Control::Button(_) => {}
                Control::Hat { direction, .. } => dpad[direction] |= is_pressed,
                // Of two controls on one axis, such as a D-pad's left and right, the further wins.
                Control::Axis { index, from, to } => {
                    let value = rescale(level, (0, u16::MAX), (from, to));
                    let travel = |value: u16| value.abs_diff(axis::NEUTRAL[index]);
                    if travel(value) > travel(pad.axes[index]) {
                        pad.axes[index] = value;
                    }
                }
            }
        }
        pad.povs[0] = hat::from_dpad(dpad);
        pad
    }

    /// Each source and its target.
    #[cfg(any(target_os = "linux", test))]
    pub(crate) fn bindings(&self) -> impl Iterator<Item = (Control, Control)> + Clone {
        self.bindings.iter().copied()
    }

    fn bind(&mut self, source: Control, target: Control) {
        self.bindings.push((source, target));
    }

    fn bind_dpad_to_hat(&mut self, index: usize) {
        for direction in 0..4 {
            self.bind(Control::Hat { index, direction }, Control::Hat { index: 0, direction });
        }
    }
}

/// Where `value` is along one span, as a place along another. Either may run backward.
fn rescale(value: u16, (from, to): (u16, u16), (new_from, new_to): (u16, u16)) -> u16 {
    let [value, from, to, new_from, new_to] = [value, from, to, new_from, new_to].map(i64::from);
    let length = (to - from).abs().max(1);
    let travelled = ((value - from) * (to - from).signum()).clamp(0, length);
    let moved = (travelled * (new_to - new_from).abs() + length / 2) / length;
    u16::try_from(new_from + moved * (new_to - new_from).signum()).unwrap_or(u16::MAX)
}

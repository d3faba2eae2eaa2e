//! Where each of a gamepad's controls goes on the wire.

use std::collections::BTreeSet;

use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::{axis, button};
use sdl3_sys::gamepad::{SDL_GamepadAxis as Axis, SDL_GamepadButton as Button};
use sdl3_sys::sensor::SDL_SensorType as Sensor;

/// SDL's axes in the order of the wire.
pub(crate) const AXES: [Axis; 6] =
    [Axis::LEFTX, Axis::LEFTY, Axis::LEFT_TRIGGER, Axis::RIGHTX, Axis::RIGHTY, Axis::RIGHT_TRIGGER];

/// SDL's buttons in the order of the wire.
pub(crate) const BUTTONS: [Button; 22] = [
    Button::SOUTH,
    Button::EAST,
    Button::WEST,
    Button::NORTH,
    Button::LEFT_SHOULDER,
    Button::RIGHT_SHOULDER,
    Button::BACK,
    Button::START,
    Button::LEFT_STICK,
    Button::RIGHT_STICK,
    Button::GUIDE,
    Button::MISC1,
    Button::RIGHT_PADDLE1,
    Button::LEFT_PADDLE1,
    Button::RIGHT_PADDLE2,
    Button::LEFT_PADDLE2,
    Button::TOUCHPAD,
    Button::MISC2,
    Button::MISC3,
    Button::MISC4,
    Button::MISC5,
    Button::MISC6,
];

/// The first sensors, then the second. SDL's first are those of a pair's right Joy-Con.
pub(crate) const SENSORS: [Sensor; 4] =
    [Sensor::GYRO, Sensor::ACCEL, Sensor::GYRO_L, Sensor::ACCEL_L];

pub(super) const DPAD: [Button; 4] =
    [Button::DPAD_UP, Button::DPAD_RIGHT, Button::DPAD_DOWN, Button::DPAD_LEFT];

/// Says which controls a gamepad has: those of [`AXES`] and [`BUTTONS`] that are flagged, and its
/// raw ones past them. `info` has the raw counts and the touchpads' fingers already.
pub(crate) fn describe_gamepad(
    info: &mut DeviceInfo,
    axes: [bool; AXES.len()],
    buttons: [bool; BUTTONS.len()],
    mapped_raw_buttons: &BTreeSet<u16>,
) {
    fn flagged(flags: &[bool]) -> impl Iterator<Item = u16> {
        (0..).zip(flags).filter_map(|(index, has)| has.then_some(index))
    }
    info.axes = 6;
    info.buttons = 22;
    info.hats = 1;
    info.extra_axes = info.raw_axes > info.axes;
    let extra = (info.axes..info.raw_axes).filter(|&it| usize::from(it) < axis::NEUTRAL.len());
    info.supported_axes = Some(flagged(&axes).chain(extra.map(u16::from)).collect());
    let extra = (info.buttons..info.raw_buttons).map(u16::from);
    let extra = extra.filter(|index| !mapped_raw_buttons.contains(index));
    info.supported_buttons = Some(flagged(&buttons).chain(extra).collect());
    info.touchpad = !info.touchpad_fingers.is_empty();
    info.touchpad_click = info.touchpad.then_some(buttons[button::TOUCHPAD]);
}

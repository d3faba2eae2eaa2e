//! What a consumer can use each type of device for.

use crate::wire::device_list::DeviceInfo;
use crate::wire::device_list::device_type::{
    DRIVING, FIRST_PERSON, FLIGHT, GAMEPAD, JOYSTICK, KEYBOARD, MEDIA_KEYS, MOUSE, SUPPLEMENTAL,
    TABLET, TOUCHPAD,
};

/// What a consumer can make of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DeviceUsage {
    /// A player's gamepad, joystick or wheel.
    Player,
    /// A keyboard or a mouse.
    Desktop,
    /// Nothing, unless the desktop's port can make its type. Its input reaches the observer.
    Data,
}

impl DeviceUsage {
    pub(crate) fn of(device: &DeviceInfo) -> Self {
        match device.device_type {
            KEYBOARD | MOUSE => Self::Desktop,
            JOYSTICK | GAMEPAD | DRIVING | FLIGHT | FIRST_PERSON | SUPPLEMENTAL => Self::Player,
            _ if device.has_gamepad_layout() => Self::Player,
            _ => Self::Data,
        }
    }

    /// Whether a desktop would take a device of this type for a keyboard or pointer. Analog keys
    /// and macro keys have no driver, so they only ever reach a program that asks for them.
    pub(crate) fn reaches_desktop(device: &DeviceInfo) -> bool {
        [KEYBOARD, MOUSE, MEDIA_KEYS, TOUCHPAD, TABLET].contains(&device.device_type)
    }
}

/// Whether the device may rest somewhere other than at a gamepad's neutral, as pedals do.
pub(crate) fn has_own_rest(device: &DeviceInfo) -> bool {
    let is_controller =
        DeviceUsage::of(device) == DeviceUsage::Player && !device.has_gamepad_layout();
    is_controller || device.rest.is_some()
}

//! What a device is taken for. The owner decides once, and the consumer goes by that.

use padlink_link::controller::Gear;
use padlink_link::wire::device_list::{DeviceInfo, device_type};

/// How a device is shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Class {
    /// A standard gamepad, whose controls cross by their names.
    Gamepad,
    /// Any other controller, which crosses as itself.
    Controller,
    /// No controller, and so not shared.
    None,
}

impl Class {
    /// Gives `device` the type and layout by which a consumer knows its class.
    pub(super) fn mark(self, device: &mut DeviceInfo) {
        if matches!(device.device_type, device_type::GAMEPAD | device_type::JOYSTICK) {
            device.device_type = match Gear::of(device) {
                _ if self == Self::Gamepad => device_type::GAMEPAD,
                Some(Gear::Wheel) => device_type::DRIVING,
                Some(Gear::Flight | Gear::Throttle) => device_type::FLIGHT,
                _ => device_type::JOYSTICK,
            };
        }
        let is_unusual = self == Self::Gamepad && device.device_type != device_type::GAMEPAD;
        device.gamepad_layout = is_unusual.then_some(true);
    }
}

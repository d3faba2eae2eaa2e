//! Whether a device is a gamepad or another controller. The owner decides once, and the consumer
//! goes by that.

use padlink_link::controller::ControllerKind;
use padlink_link::wire::device_list::{DeviceInfo, device_type};

/// How a device is shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Class {
    /// A standard gamepad, whose controls are sent by name: south, left stick and so on.
    Gamepad,
    /// Any other controller, whose controls are sent by number, as it has them.
    Controller,
    /// No controller, and so not shared.
    None,
}

impl Class {
    /// Gives `device` the type and layout by which a consumer knows its class.
    pub(super) fn mark(self, device: &mut DeviceInfo) {
        if matches!(device.device_type, device_type::GAMEPAD | device_type::JOYSTICK) {
            device.device_type = match ControllerKind::of(device) {
                _ if self == Self::Gamepad => device_type::GAMEPAD,
                Some(ControllerKind::Wheel) => device_type::DRIVING,
                Some(ControllerKind::Flight | ControllerKind::Throttle) => device_type::FLIGHT,
                _ => device_type::JOYSTICK,
            };
        }
        let is_unusual = self == Self::Gamepad && device.device_type != device_type::GAMEPAD;
        device.gamepad_layout = is_unusual.then_some(true);
    }
}

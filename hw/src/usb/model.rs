//! The USB devices that a player's pad can be.

use padlink_link::reports::dualsense::Address;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_usb::{Device, JoystickInterface, Serial};

use super::UsbOptions;
use crate::clock;

const JOYSTICK_INTERFACE: JoystickInterface =
    if cfg!(windows) { JoystickInterface::DirectInput } else { JoystickInterface::Evdev };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UsbModel {
    Xbox360,
    DualSense,
    /// Any controller that is not a standard gamepad.
    Joystick,
}

impl UsbModel {
    /// `address` is the player's own, and gives any model its serial number.
    pub(crate) fn device(
        self,
        source: &DeviceInfo,
        address: Address,
        options: UsbOptions,
    ) -> Device {
        let Address([.., rival, player]) = address;
        let serial = Serial(u16::from(rival) * 100 + u16::from(player));
        match self {
            Self::Xbox360 => Device::xbox360(serial),
            Self::DualSense => Device::dualsense(source, address, options.haptics, clock::now()),
            Self::Joystick => Device::joystick(source, serial, JOYSTICK_INTERFACE),
        }
    }
}

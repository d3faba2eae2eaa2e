//! Virtual pads on a system that has no driver for them.

use std::sync::Arc;

use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use crate::{Error, VirtualPadType};

/// Virtual gamepads. No value of this type can be made here.
pub enum VirtualDevices {}

impl VirtualDevices {
    /// Always fails with [`Error::Unsupported`].
    pub fn open(_look: VirtualPadType) -> Result<Self, Error> {
        Err(Error::Unsupported)
    }
}

impl VirtualDevices {
    /// As [`VirtualDevices::open`].
    pub fn open_with_usb(pad_type: VirtualPadType, _: crate::Usb) -> Result<Self, Error> {
        Self::open(pad_type)
    }
}

impl VirtualPads for VirtualDevices {
    fn create(&mut self, _: Player, _: &DeviceInfo, _: Arc<dyn PadFeedback>) {
        match *self {}
    }

    fn update(&mut self, _: Player, _: &InputState) {
        match *self {}
    }

    fn destroy(&mut self, _: Player) {
        match *self {}
    }
}

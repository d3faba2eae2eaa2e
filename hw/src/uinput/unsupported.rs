//! Virtual pads where there is no uinput.

use std::sync::Arc;

use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use crate::Error;

/// Virtual gamepads, which exist only on Linux. No value of this type can be made here.
pub enum Uinput {}

impl Uinput {
    /// Always fails with [`Error::Unsupported`].
    pub fn open() -> Result<Self, Error> {
        Err(Error::Unsupported)
    }
}

impl VirtualPads for Uinput {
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

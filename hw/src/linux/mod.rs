//! Virtual pads on Linux.

mod device;
mod force_feedback;
mod slot;
mod xpad;

use std::sync::Arc;

use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use crate::{Error, Look};
use slot::Slot;
use xpad::Controls;

/// Begins the `phys` of every device that any padlink makes.
pub(crate) const PHYS_PREFIX: &str = "padlink/";

/// Virtual gamepads that look like wired Xbox 360 pads, with the `phys` `padlink/playerN`.
///
/// Dropping it removes them all, and waits for feedback calls that are under way. So do not drop
/// it while holding a lock that a [`PadFeedback`] takes.
pub struct VirtualDevices {
    slots: Vec<Slot>,
}

impl VirtualDevices {
    /// Checks that this user can make pads, and starts a sleeping thread for each player.
    pub fn open(_look: Look) -> Result<Self, Error> {
        device::open_uinput()?;
        let slots = Player::all().map(Slot::start).collect::<Result<_, _>>();
        Ok(Self { slots: slots.map_err(Error::Uinput)? })
    }
}

impl VirtualPads for VirtualDevices {
    fn create(&mut self, player: Player, _device: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        self.slots[player.index()].replace(Some(feedback));
    }

    fn update(&mut self, player: Player, state: &InputState) {
        self.slots[player.index()].show(Controls::from(state));
    }

    fn destroy(&mut self, player: Player) {
        self.slots[player.index()].replace(None);
    }
}

impl Drop for VirtualDevices {
    fn drop(&mut self) {
        // The kernel takes a while over each removal, so start them all before joining any.
        self.slots.iter().for_each(Slot::close);
    }
}

//! Virtual devices on Linux, and its real keyboards and mice.

mod desk;
mod desktop;
mod dualsense;
mod keys;
mod slot;
mod uinput;

use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::Arc;

use padlink_link::models::Fact;
use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

pub use desk::{Desk, ESCAPE_CHORDS};
pub use desktop::VirtualDesk;

use crate::{Error, Look};
use dualsense::{Bus, DualSense};
use slot::{Device, Order, Slot};
use uinput::{Layout, Uinput};

/// Begins the `phys` of every device that any padlink makes.
pub(crate) const PHYS_PREFIX: &str = "padlink/";

/// Virtual gamepads, joysticks and wheels, with the `phys` `padlink/playerN`.
///
/// Dropping it removes them all, and waits for feedback calls that are under way. So do not drop
/// it while holding a lock that a [`PadFeedback`] takes.
pub struct VirtualDevices {
    look: Look,
    slots: Vec<Slot>,
}

impl VirtualDevices {
    /// Checks that this user can make pads, and starts a sleeping thread for each player.
    pub fn open(look: Look) -> Result<Self, Error> {
        uinput::open()?;
        if matches!(look, Look::DualSense | Look::DualSenseBluetooth) {
            dualsense::open_uhid()?;
        }
        let slots = Player::all().map(|player| Slot::start(player.to_string()));
        Ok(Self { look, slots: slots.collect::<Result<_, _>>().map_err(Error::Uinput)? })
    }
}

impl VirtualPads for VirtualDevices {
    fn create(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        let (look, source) = (self.look, device.clone());
        let make = Box::new(move || make_pad(look, player, &source));
        self.slots[player.index()].replace(Some(Order { make, feedback }));
    }

    fn update(&mut self, player: Player, state: &InputState) {
        self.slots[player.index()].show(state);
    }

    fn destroy(&mut self, player: Player) {
        self.slots[player.index()].replace(None);
    }

    fn allow_pointer(&mut self, player: Player, allowed: bool) {
        self.slots[player.index()].allow_pointer(allowed);
    }
}

impl Drop for VirtualDevices {
    fn drop(&mut self) {
        // The kernel takes a while over each removal, so start them all before joining any.
        self.slots.iter().for_each(Slot::close);
    }
}

fn make_pad(look: Look, player: Player, source: &DeviceInfo) -> Result<Arc<dyn Device>, Error> {
    let phys = format!("{PHYS_PREFIX}player{}", player.number());
    if !source.has_gamepad_layout() {
        return Ok(Arc::new(Uinput::create(Layout::joystick(source), &phys)?));
    }
    let dualsense_bus = match look {
        Look::Auto => source.is(Fact::DualSense).then_some(Bus::Usb),
        Look::DualSense => Some(Bus::Usb),
        Look::DualSenseBluetooth => Some(Bus::Bluetooth),
        Look::Xbox => None,
    };
    if let Some(bus) = dualsense_bus {
        match DualSense::create(player, &phys, source, bus) {
            Ok(pad) => return Ok(Arc::new(pad)),
            Err(error) if look != Look::Auto => return Err(error),
            Err(error) => tracing::warn!(
                "{player} is an Xbox 360 pad, without the gyro, touchpad, battery level, adaptive \
                 triggers and lightbar, as padlink {error}"
            ),
        }
    }
    Ok(Arc::new(Uinput::create(Layout::xpad(), &phys)?))
}

/// Why a driver's node did not open.
enum Refusal {
    Missing,
    Denied,
    Other(io::Error),
}

fn open_driver(path: &str) -> Result<File, Refusal> {
    let opened = File::options().read(true).write(true).custom_flags(libc::O_NONBLOCK).open(path);
    opened.map_err(|error| match error.raw_os_error() {
        // The node may exist with no driver behind it.
        Some(libc::ENOENT | libc::ENODEV | libc::ENXIO) => Refusal::Missing,
        Some(libc::EACCES | libc::EPERM) => Refusal::Denied,
        _ => Refusal::Other(error),
    })
}

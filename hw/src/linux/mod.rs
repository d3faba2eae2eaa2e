//! Virtual devices on Linux, and its real keyboards and mice.

mod choice;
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

use padlink_link::controller::Rest;
use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

pub use desk::{Desk, ESCAPE_CHORDS};
pub use desktop::VirtualDesk;

use crate::notices::Notices;
use crate::stand_in::StandIns;
use crate::{Error, Look};
use choice::Choice;
use dualsense::DualSense;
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
    stand_ins: StandIns,
    notices: Notices,
}

impl VirtualDevices {
    /// Checks that this user can make pads, and starts a sleeping thread for each player.
    pub fn open(look: Look) -> Result<Self, Error> {
        uinput::open()?;
        if matches!(look, Look::DualSense | Look::DualSenseBluetooth) {
            dualsense::open_uhid()?;
        }
        let slots = Player::all().map(|player| Slot::start(player.to_string()));
        let slots = slots.collect::<Result<_, _>>().map_err(Error::Uinput)?;
        Ok(Self { look, slots, stand_ins: StandIns::default(), notices: Notices::default() })
    }
}

impl VirtualPads for VirtualDevices {
    fn create(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        let stand_in = choice::stand_in(self.look, device);
        let choice = Choice::of(self.look, device, stand_in.as_ref());
        choice.explain(device, stand_in.as_ref(), &mut self.notices);
        self.stand_ins.set(player, stand_in);
        let (may_fall_back, source) = (self.look == Look::Auto, device.clone());
        let make = Box::new(move || make_pad(choice, may_fall_back, player, &source));
        self.slots[player.index()].replace(Some(Order { make, feedback }));
    }

    fn update(&mut self, player: Player, state: &InputState) {
        self.slots[player.index()].show(&self.stand_ins.state_to_show(player, state));
    }

    fn set_rest(&mut self, player: Player, rest: &Rest) {
        self.stand_ins.set_rest(player, rest);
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

/// With `may_fall_back`, an Xbox pad takes the place of a DualSense that cannot be made.
fn make_pad(
    choice: Choice,
    may_fall_back: bool,
    player: Player,
    source: &DeviceInfo,
) -> Result<Arc<dyn Device>, Error> {
    let phys = format!("{PHYS_PREFIX}player{}", player.number());
    let layout = match choice {
        Choice::Itself => Layout::joystick(source),
        Choice::PlainXbox => Layout::xpad(),
        Choice::XboxWithSpares => Layout::xpad_with_spares(source),
        Choice::DualSense(bus) => match DualSense::create(player, &phys, source, bus) {
            Ok(pad) => return Ok(Arc::new(pad)),
            Err(error) if !may_fall_back => return Err(error),
            Err(error) => {
                tracing::warn!(
                    "{player} is an Xbox pad, without the gyro, battery level, adaptive triggers \
                     and lightbar, as padlink {error}"
                );
                Layout::xpad_with_spares(source)
            }
        },
    };
    Ok(Arc::new(Uinput::create(layout, &phys)?))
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

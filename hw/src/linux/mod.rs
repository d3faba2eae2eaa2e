//! Virtual devices on Linux, and its real devices that are no game controllers.

mod choice;
mod desktop;
mod desktop_input;
mod device_thread;
mod dualsense;
mod keys;
mod midi;
mod named_inputs;
mod uinput;

use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::Arc;

use padlink_core::sync::Mutex;
use padlink_link::controller::Rest;
use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

pub use desktop::VirtualKeyboardsAndMice;
pub use desktop_input::KeyboardsAndMice;
pub use midi::MidiInputs;

use crate::emulation::EmulatedGamepads;
use crate::warnings::Warnings;
use crate::{Error, VirtualPadType};
use choice::VirtualModel;
use device_thread::{Device, DeviceThread, NewDevice};
use dualsense::DualSense;
use uinput::{Layout, Uinput};

/// Begins the `phys` of every device that any padlink makes.
pub(crate) const PHYS_PREFIX: &str = "padlink/";

/// Virtual gamepads, joysticks and wheels, with the `phys` `padlink/playerN`.
///
/// Dropping it removes them all, and waits for feedback calls that are under way. So do not drop
/// it while holding a lock that a [`PadFeedback`] takes.
pub struct VirtualDevices {
    pad_type: VirtualPadType,
    threads: Vec<DeviceThread>,
    emulations: EmulatedGamepads,
    /// Shared with the threads, which find out late that a DualSense cannot be made.
    warnings: Arc<Mutex<Warnings>>,
}

impl VirtualDevices {
    /// Checks that this user can make pads, and starts a sleeping thread for each player.
    pub fn open(pad_type: VirtualPadType) -> Result<Self, Error> {
        uinput::open()?;
        if matches!(pad_type, VirtualPadType::DualSense | VirtualPadType::DualSenseBluetooth) {
            dualsense::open_uhid()?;
        }
        let threads = Player::all().map(|player| DeviceThread::start(&player.to_string()));
        let threads = threads.collect::<Result<_, _>>().map_err(Error::Uinput)?;
        Ok(Self {
            pad_type,
            threads,
            emulations: EmulatedGamepads::default(),
            warnings: Arc::default(),
        })
    }
}

impl VirtualPads for VirtualDevices {
    fn create(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        let emulation = choice::emulation(self.pad_type, device);
        let choice = VirtualModel::of(self.pad_type, device, emulation.as_ref());
        choice.warn_of_omissions(device, emulation.as_ref(), &mut self.warnings.lock());
        self.emulations.set(player, emulation);
        let may_fall_back = self.pad_type == VirtualPadType::Auto;
        let source = device.clone();
        let warnings = Arc::clone(&self.warnings);
        let make = Box::new(move || make_pad(choice, may_fall_back, player, &source, &warnings));
        self.threads[player.index()].replace(Some(NewDevice { make, feedback }));
    }

    fn update(&mut self, player: Player, state: &InputState) {
        self.threads[player.index()].show(&self.emulations.state_to_show(player, state));
    }

    fn set_rest(&mut self, player: Player, rest: &Rest) {
        self.emulations.set_rest(player, rest);
    }

    fn destroy(&mut self, player: Player) {
        self.threads[player.index()].replace(None);
    }

    fn allow_pointer(&mut self, player: Player, allowed: bool) {
        self.threads[player.index()].allow_pointer(allowed);
    }
}

impl Drop for VirtualDevices {
    fn drop(&mut self) {
        // The kernel takes a while over each removal, so start them all before joining any.
        for thread in &self.threads {
            thread.replace(None);
        }
    }
}

/// With `may_fall_back`, an Xbox pad takes the place of a DualSense that cannot be made.
fn make_pad(
    choice: VirtualModel,
    may_fall_back: bool,
    player: Player,
    source: &DeviceInfo,
    warnings: &Mutex<Warnings>,
) -> Result<Arc<dyn Device>, Error> {
    let phys = format!("{PHYS_PREFIX}player{}", player.number());
    let layout = match choice {
        VirtualModel::Joystick => Layout::joystick(source),
        VirtualModel::PlainXbox => Layout::xpad(),
        VirtualModel::XboxWithSpares => Layout::xpad_with_spares(source),
        VirtualModel::DualSense(bus) => match DualSense::create(player, &phys, source, bus) {
            Ok(pad) => return Ok(Arc::new(pad)),
            Err(error) if !may_fall_back => return Err(error),
            Err(error) => {
                let pad = Uinput::create(Layout::xpad_with_spares(source), &phys)?;
                warnings.lock().warn(format!(
                    "{player} is an Xbox pad, without the gyro, battery level, adaptive triggers \
                     and lightbar, as padlink {error}"
                ));
                return Ok(Arc::new(pad));
            }
        },
    };
    Ok(Arc::new(Uinput::create(layout, &phys)?))
}

/// Why a driver's node did not open.
enum OpenError {
    Missing,
    Denied,
    Other(io::Error),
}

fn open_driver(path: &str) -> Result<File, OpenError> {
    let opened = File::options().read(true).write(true).custom_flags(libc::O_NONBLOCK).open(path);
    opened.map_err(|error| match error.raw_os_error() {
        // The node may exist with no driver behind it.
        Some(libc::ENOENT | libc::ENODEV | libc::ENXIO) => OpenError::Missing,
        Some(libc::EACCES | libc::EPERM) => OpenError::Denied,
        _ => OpenError::Other(error),
    })
}

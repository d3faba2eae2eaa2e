//! Virtual devices on Linux, and its real devices that are no game controllers.

mod choice;
mod desktop;
mod desktop_input;
mod dualsense;
pub(crate) mod keys;
mod midi;
mod named_inputs;
mod uinput;
pub(crate) mod usb;

use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::Arc;

use padlink_core::sync::Mutex;
use padlink_link::controller::Rest;
use padlink_link::map::PadModel;
use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

pub use desktop::VirtualKeyboardsAndMice;
pub use desktop_input::KeyboardsAndMice;
pub use midi::MidiInputs;

use crate::device_thread::{Device, DeviceThread, NewDevice};
use crate::emulation::EmulatedGamepads;
use crate::sysfs::PHYS_PREFIX;
use crate::turns::Turns;
use crate::warnings::Warnings;
use crate::{Error, Usb, VirtualPadType};
use choice::VirtualModel;
use dualsense::DualSense;
use uinput::{Layout, Uinput};
use usb::UsbDevice;

/// Virtual gamepads, joysticks and wheels, with the `phys` `padlink/playerN`.
///
/// Dropping it removes them all, and waits for feedback calls that are under way. So do not drop
/// it while holding a lock that a [`PadFeedback`] takes.
pub struct VirtualDevices {
    pad_type: VirtualPadType,
    /// For each player, the type that overrules `pad_type`.
    chosen_types: [Option<VirtualPadType>; Player::COUNT as usize],
    usb: Usb,
    turns: Turns,
    numbers_pads: bool,
    threads: Vec<DeviceThread>,
    emulations: EmulatedGamepads,
    /// Shared with the threads, which find out late that a DualSense cannot be made.
    warnings: Arc<Mutex<Warnings>>,
}

impl VirtualDevices {
    /// Checks that this user can make pads, and starts a sleeping thread for each player.
    pub fn open(pad_type: VirtualPadType) -> Result<Self, Error> {
        Self::open_with_usb(pad_type, Usb::default())
    }

    /// As [`VirtualDevices::open`], making USB devices where `usb` says to.
    pub fn open_with_usb(pad_type: VirtualPadType, usb: Usb) -> Result<Self, Error> {
        if !usb.options.everything {
            uinput::open()?;
        }
        let needs_uhid = match pad_type {
            VirtualPadType::DualSense => !usb.options.is_wanted(),
            other => other == VirtualPadType::DualSenseBluetooth,
        };
        if needs_uhid {
            dualsense::open_uhid()?;
        }
        let threads = Player::all().map(|player| DeviceThread::start(&player.to_string()));
        let threads = threads.collect::<Result<_, _>>().map_err(Error::Uinput)?;
        Ok(Self {
            pad_type,
            chosen_types: Default::default(),
            usb,
            turns: Turns::default(),
            numbers_pads: false,
            threads,
            emulations: EmulatedGamepads::default(),
            warnings: Arc::default(),
        })
    }

    /// Sets whether later Xbox pads have their player's number in their name, from player 2 on.
    /// Programs know those by their USB ids. Other devices are known by name, and keep theirs.
    pub fn set_numbers_pads(&mut self, numbers_pads: bool) {
        self.numbers_pads = numbers_pads;
    }
}

impl VirtualPads for VirtualDevices {
    fn choose_model(&mut self, player: Player, model: Option<PadModel>) {
        self.chosen_types[player.index()] = model.map(VirtualPadType::from);
    }

    fn create(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        let pad_type = self.chosen_types[player.index()].unwrap_or(self.pad_type);
        let emulation = choice::emulation(pad_type, device);
        let choice = VirtualModel::of(pad_type, device, emulation.as_ref());
        let choice = choice.over_usb(self.usb.options);
        choice.warn_of_omissions(device, emulation.as_ref(), &mut self.warnings.lock());
        self.emulations.set(player, emulation);
        let pad = NewPad {
            choice,
            may_fall_back: pad_type == VirtualPadType::Auto,
            is_numbered: self.numbers_pads && player.number() > 1,
            player,
            source: device.clone(),
            usb: self.usb.clone(),
        };
        let warnings = Arc::clone(&self.warnings);
        let make = Box::new(move || pad.make(&warnings));
        let turn = self.turns.take();
        self.threads[player.index()].replace(Some(NewDevice { make, feedback, turn }));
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

/// A pad that is yet to be made.
struct NewPad {
    choice: VirtualModel,
    /// An Xbox pad takes the place of a DualSense that cannot be made.
    may_fall_back: bool,
    is_numbered: bool,
    player: Player,
    source: DeviceInfo,
    usb: Usb,
}

impl NewPad {
    fn make(self, warnings: &Mutex<Warnings>) -> Result<Arc<dyn Device>, Error> {
        let Self { player, ref source, .. } = self;
        let phys = format!("{PHYS_PREFIX}player{}", player.number());
        let make_xbox = |mut layout: Layout| {
            if self.is_numbered {
                layout.add_to_name(&format!(" ({player})"));
            }
            Uinput::create(layout, &phys)
        };
        let pad = match self.choice {
            VirtualModel::Usb(model) => {
                return Ok(Arc::new(UsbDevice::pad(&self.usb, model, player, source)?));
            }
            VirtualModel::Joystick => Uinput::create(Layout::joystick(source), &phys)?,
            VirtualModel::PlainXbox => make_xbox(Layout::xpad())?,
            VirtualModel::XboxWithSpares => make_xbox(Layout::xpad_with_spares(source))?,
            VirtualModel::DualSense(bus) => match DualSense::create(player, &phys, source, bus) {
                Ok(pad) => return Ok(Arc::new(pad)),
                Err(error) if !self.may_fall_back => return Err(error),
                Err(error) => {
                    let pad = make_xbox(Layout::xpad_with_spares(source))?;
                    warnings.lock().warn(format!(
                        "{player} is an Xbox pad, without the gyro, battery level, adaptive \
                         triggers and lightbar, as padlink {error}"
                    ));
                    pad
                }
            },
        };
        Ok(Arc::new(pad))
    }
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

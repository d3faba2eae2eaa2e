//! The players' pads, each made by whichever driver suits it.

use std::sync::Arc;

use padlink_link::controller::Rest;
use padlink_link::map::PadModel;
use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use super::pad_thread::PadThread;
use super::route::{Drivers, Route};
use super::usbip::UsbDevice;
use super::vigem;
use crate::device_thread::{Device, DeviceThread, NewDevice};
use crate::emulation::{EmulatedGamepad, EmulatedGamepads};
use crate::turns::Turns;
use crate::usb::UsbModel;
use crate::warnings::Warnings;
use crate::{Error, Usb, VirtualPadType};

const WITHOUT_USBIP: &str = "A DualSense, a wheel or a joystick arrives whole with usbip-win2, \
    which `padlink doctor --fix` installs.";

/// Virtual gamepads, joysticks and wheels.
///
/// Dropping it removes them all, and waits for feedback calls that are under way. So do not drop
/// it while holding a lock that a [`PadFeedback`] takes.
pub struct VirtualDevices {
    pad_type: VirtualPadType,
    /// For each player, the type that overrules `pad_type`.
    chosen_types: [Option<VirtualPadType>; Player::COUNT as usize],
    usb: Usb,
    turns: Turns,
    /// One for each player, or none without ViGEmBus.
    vigem_threads: Vec<PadThread>,
    /// One for each player, or none without usbip-win2.
    usb_threads: Vec<DeviceThread>,
    routes: [Option<Route>; Player::COUNT as usize],
    emulations: EmulatedGamepads,
    warnings: Warnings,
}

impl VirtualDevices {
    /// Connects to ViGEmBus, and starts a sleeping thread for each player. That driver has no
    /// DualSense, so [`VirtualPadType::DualSense`] gives a DualShock 4.
    pub fn open(pad_type: VirtualPadType) -> Result<Self, Error> {
        Self::open_with_usb(pad_type, Usb::default())
    }

    /// As [`VirtualDevices::open`]. If `usb` has connected, it makes whatever ViGEmBus cannot, and
    /// everything if that is missing.
    pub fn open_with_usb(pad_type: VirtualPadType, usb: Usb) -> Result<Self, Error> {
        let has_usbip = usb.driver().is_some();
        let client = match vigem::connect() {
            Ok(client) => Some(Arc::new(client)),
            Err(_) if has_usbip => None,
            Err(error) => return Err(error),
        };
        let start_vigem = |player| Some(PadThread::start(player, Arc::clone(client.as_ref()?)));
        let start_usb =
            |player: Player| has_usbip.then(|| DeviceThread::start(&player.to_string()));
        let vigem_threads = Player::all().filter_map(start_vigem).collect::<Result<_, _>>();
        let usb_threads = Player::all().filter_map(start_usb).collect::<Result<_, _>>();
        Ok(Self {
            pad_type,
            chosen_types: Default::default(),
            usb,
            turns: Turns::default(),
            vigem_threads: vigem_threads.map_err(|error| Error::Vigem(error.to_string()))?,
            usb_threads: usb_threads.map_err(|error| Error::Usb(error.to_string()))?,
            routes: Default::default(),
            emulations: EmulatedGamepads::default(),
            warnings: Warnings::default(),
        })
    }

    fn drivers(&self) -> Drivers {
        let usb = (!self.usb_threads.is_empty()).then_some(self.usb.options);
        Drivers { has_vigem: !self.vigem_threads.is_empty(), usb }
    }
}

impl VirtualPads for VirtualDevices {
    fn choose_model(&mut self, player: Player, model: Option<PadModel>) {
        self.chosen_types[player.index()] = model.map(VirtualPadType::from);
    }

    fn create(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        self.destroy(player);
        let pad_type = self.chosen_types[player.index()].unwrap_or(self.pad_type);
        let route = Route::choose(self.drivers(), pad_type, device);
        let is_itself = route == Route::Usb(UsbModel::Joystick);
        let emulation = EmulatedGamepad::of(device).filter(|_| !is_itself);
        let missing =
            emulation.as_ref().map_or_else(|| route.missing(device), EmulatedGamepad::missing);
        let advice = if self.drivers().usb.is_none() { WITHOUT_USBIP } else { "" };
        self.warnings.warn_of_missing(device, route.name(), &missing, advice);
        self.emulations.set(player, emulation);
        self.routes[player.index()] = Some(route);

        let turn = self.turns.take();
        match route {
            Route::Vigem(model) => self.vigem_threads[player.index()].plug(model, feedback, turn),
            Route::Usb(model) => {
                let (usb, source) = (self.usb.clone(), device.clone());
                let make = Box::new(move || {
                    let pad = UsbDevice::pad(&usb, model, player, &source)?;
                    Ok(pad as Arc<dyn Device>)
                });
                self.usb_threads[player.index()].replace(Some(NewDevice { make, feedback, turn }));
            }
        }
    }

    fn update(&mut self, player: Player, state: &InputState) {
        let state = self.emulations.state_to_show(player, state);
        match self.routes[player.index()] {
            Some(Route::Vigem(_)) => self.vigem_threads[player.index()].show(&state),
            Some(Route::Usb(_)) => self.usb_threads[player.index()].show(&state),
            None => {}
        }
    }

    fn set_rest(&mut self, player: Player, rest: &Rest) {
        self.emulations.set_rest(player, rest);
    }

    fn destroy(&mut self, player: Player) {
        match self.routes[player.index()].take() {
            Some(Route::Vigem(_)) => self.vigem_threads[player.index()].unplug(),
            Some(Route::Usb(_)) => self.usb_threads[player.index()].replace(None),
            None => {}
        }
    }
}

impl Drop for VirtualDevices {
    fn drop(&mut self) {
        // Each removal takes a while, so start them all before joining any.
        Player::all().for_each(|player| self.destroy(player));
    }
}

//! Where remote input goes: virtual pads, and emulators by DSU. Either can be opened while the node
//! runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Context;
use padlink_core::sync::Mutex;
use padlink_hw::{DsuServer, Usb, UsbOptions, VirtualDevices};
use padlink_link::controller::Rest;
use padlink_link::map::PadModel;
use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use crate::home::Settings;
use crate::output::Console;

/// The node's port for virtual pads. Clones are handles to the same sinks.
#[derive(Clone)]
pub(super) struct Sinks {
    open: Arc<Mutex<Open>>,
    usb: Usb,
}

#[derive(Default)]
struct Open {
    virtual_pads: Option<VirtualDevices>,
    /// With the port that was asked for.
    dsu: Option<(u16, DsuServer)>,
    /// The pads that exist, for a DSU server that is started later.
    made: BTreeMap<Player, (DeviceInfo, Arc<dyn PadFeedback>)>,
}

impl Sinks {
    /// Opens none yet. With `may_ask` it may ask for a password, which a node that is running cannot.
    pub(super) fn new(settings: &Settings, may_ask: bool) -> anyhow::Result<Self> {
        let mut options = UsbOptions::default();
        options.everything = settings.usb;
        options.haptics = settings.haptics;
        let usb = Usb::new(options);
        if makes_devices(settings) && (settings.usb || settings.haptics) {
            usb.connect(may_ask)?;
        }
        Ok(Self { open: Arc::default(), usb })
    }

    /// Opens and closes sinks as `settings` say. If it fails, input goes where it went before.
    pub(super) fn follow(&self, settings: &Settings, console: &Console) -> anyhow::Result<()> {
        let port = settings.dsu.filter(|_| settings.role.consumes());
        if makes_devices(settings) && !self.has_virtual_pads() {
            self.usb.connect(false)?;
            match VirtualDevices::open_with_usb(settings.model.into(), self.usb.clone()) {
                Ok(virtual_pads) => self.open.lock().virtual_pads = Some(virtual_pads),
                Err(error) if port.is_none() => return Err(error.into()),
                Err(_) => console.warn(
                    "No virtual gamepads can be made, so only DSU serves. See `padlink doctor`.",
                ),
            }
        }
        if self.open.lock().dsu.as_ref().map(|&(port, _)| port) != port {
            self.replace_dsu(port, console)?;
        }
        #[cfg(target_os = "linux")]
        if let Some(virtual_pads) = &mut self.open.lock().virtual_pads {
            virtual_pads.set_numbers_pads(settings.number_pads);
        }
        Ok(())
    }

    #[cfg(any(target_os = "linux", windows))]
    pub(super) fn usb(&self) -> Usb {
        self.usb.clone()
    }

    pub(super) fn has_virtual_pads(&self) -> bool {
        self.open.lock().virtual_pads.is_some()
    }

    pub(super) fn close(&self) {
        let open = std::mem::take(&mut *self.open.lock());
        // Outside the lock, since each sink waits for its threads, which may be calling the node.
        drop(open);
    }

    fn replace_dsu(&self, port: Option<u16>, console: &Console) -> anyhow::Result<()> {
        let bind = |port| {
            let server = DsuServer::bind(port).with_context(|| {
                format!(
                    "cannot serve DSU on UDP port {port}. Stop the other server, or use --dsu=PORT"
                )
            })?;
            console.say(&format!("Emulators get players 1 to 4 by DSU at {}.", server.address()));
            anyhow::Ok((port, server))
        };
        let mut dsu = port.map(bind).transpose()?;
        let mut open = self.open.lock();
        if let Some((_, server)) = &mut dsu {
            for (&player, (device, feedback)) in &open.made {
                server.create(player, device, feedback.clone());
            }
        }
        let replaced = std::mem::replace(&mut open.dsu, dsu);
        drop(open);
        drop(replaced);
        Ok(())
    }

    /// Passes a call on to any virtual pads, and then to any DSU server.
    fn each(&self, mut call: impl FnMut(&mut dyn VirtualPads)) {
        let mut open = self.open.lock();
        if let Some(virtual_pads) = &mut open.virtual_pads {
            call(virtual_pads);
        }
        if let Some((_, server)) = &mut open.dsu {
            call(server);
        }
    }
}

fn makes_devices(settings: &Settings) -> bool {
    settings.role.consumes() && !settings.print
}

impl VirtualPads for Sinks {
    fn choose_model(&mut self, player: Player, model: Option<PadModel>) {
        self.each(|pads| pads.choose_model(player, model));
    }

    fn create(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        self.each(|pads| pads.create(player, device, feedback.clone()));
        self.open.lock().made.insert(player, (device.clone(), feedback));
    }

    fn update(&mut self, player: Player, state: &InputState) {
        self.each(|pads| pads.update(player, state));
    }

    fn destroy(&mut self, player: Player) {
        self.open.lock().made.remove(&player);
        self.each(|pads| pads.destroy(player));
    }

    /// The DSU server never fails, and an emulator must not lose its pad at every try.
    fn remake(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        if let Some(virtual_pads) = &mut self.open.lock().virtual_pads {
            virtual_pads.remake(player, device, feedback);
        }
    }

    fn set_rest(&mut self, player: Player, rest: &Rest) {
        self.each(|pads| pads.set_rest(player, rest));
    }

    fn allow_pointer(&mut self, player: Player, allowed: bool) {
        self.each(|pads| pads.allow_pointer(player, allowed));
    }
}

//! The calls to ViGEmBus.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use padlink_core::sync::Mutex;
use padlink_link::controller::Rest;
use padlink_link::map::PadModel;
use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::reports::xbox360;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use vigem_rust::{BusError, Client, ClientError, NotificationReceiver, Ready, TargetHandle};
use vigem_rust::{Ds4ReportEx, DualShock4, X360Button, X360Report, Xbox360};

use super::feedback::{DualShockFeedback, xbox_effect};
use super::model::{Model, Report};
use super::pad_thread::{Bus, PadThread, Submitted};
use crate::emulation::{EmulatedGamepad, EmulatedGamepads};
use crate::priority::{self, Urgency};
use crate::turns::Turns;
use crate::warnings::Warnings;
use crate::{Error, VirtualPadType};

const NO_OTHER_MODEL: &str = "On Windows, padlink can make only Xbox 360 and DualShock 4 pads.";

/// The Xbox pads of this process. It stays locked while one is plugged in, so that nobody can see
/// a pad before it is listed.
static XBOX_PADS: Mutex<Vec<TargetHandle<Xbox360, Ready>>> = Mutex::new(Vec::new());

/// Virtual gamepads that look like wired Xbox 360 or DualShock 4 pads.
///
/// Dropping it removes them all, and waits for feedback calls that are under way. So do not drop
/// it while holding a lock that a [`PadFeedback`] takes.
pub struct VirtualDevices {
    pad_type: VirtualPadType,
    /// For each player, the type that overrules `pad_type`.
    chosen_types: [Option<VirtualPadType>; Player::COUNT as usize],
    turns: Turns,
    threads: Vec<PadThread>,
    emulations: EmulatedGamepads,
    warnings: Warnings,
}

impl VirtualDevices {
    /// Connects to the driver, and starts a sleeping thread for each player. The driver has no
    /// DualSense, so [`VirtualPadType::DualSense`] gives a DualShock 4.
    pub fn open(pad_type: VirtualPadType) -> Result<Self, Error> {
        let client = Arc::new(connect()?);
        let threads = Player::all().map(|player| PadThread::start(player, Arc::clone(&client)));
        let threads = threads.collect::<Result<_, _>>();
        let threads = threads.map_err(|error| Error::Vigem(error.to_string()))?;
        Ok(Self {
            pad_type,
            chosen_types: Default::default(),
            turns: Turns::default(),
            threads,
            emulations: EmulatedGamepads::default(),
            warnings: Warnings::default(),
        })
    }
}

impl VirtualPads for VirtualDevices {
    fn choose_model(&mut self, player: Player, model: Option<PadModel>) {
        self.chosen_types[player.index()] = model.map(VirtualPadType::from);
    }

    fn create(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        let pad_type = self.chosen_types[player.index()].unwrap_or(self.pad_type);
        let model = Model::choose(pad_type, device);
        let emulation = EmulatedGamepad::of(device);
        let missing =
            emulation.as_ref().map_or_else(|| model.missing(device), EmulatedGamepad::missing);
        self.warnings.warn_of_missing(device, model.name(), &missing, NO_OTHER_MODEL);
        self.emulations.set(player, emulation);
        self.threads[player.index()].plug(model, feedback, self.turns.take());
    }

    fn update(&mut self, player: Player, state: &InputState) {
        self.threads[player.index()].show(&self.emulations.state_to_show(player, state));
    }

    fn set_rest(&mut self, player: Player, rest: &Rest) {
        self.emulations.set_rest(player, rest);
    }

    fn destroy(&mut self, player: Player) {
        self.threads[player.index()].unplug();
    }
}

pub(crate) fn connect() -> Result<Client, Error> {
    Client::connect().map_err(|error| match error {
        ClientError::Bus(BusError::BusNotFound { .. }) => Error::VigemMissing,
        error => Error::Vigem(error.to_string()),
    })
}

/// Whether this process made the pad that XInput numbers `user_index`.
pub(crate) fn is_our_xinput_pad(user_index: u32) -> bool {
    let pads = XBOX_PADS.lock();
    pads.iter().any(|pad| pad.user_index().is_ok_and(|index| index == user_index))
}

pub(super) struct Pad {
    target: Target,
    listener: Option<JoinHandle<()>>,
}

enum Target {
    Xbox360(TargetHandle<Xbox360, Ready>),
    DualShock4(TargetHandle<DualShock4, Ready>),
}

impl Bus for Client {
    type Pad = Pad;

    fn plug(&self, model: Model, feedback: Arc<dyn PadFeedback>) -> Result<Pad, String> {
        let mut pad = Pad { target: Target::plug(self, model).map_err(explain)?, listener: None };
        pad.listener = Some(match &pad.target {
            Target::Xbox360(target) => {
                let written = target.register_notification().map_err(explain)?;
                listen(written, feedback, |it| xbox_effect(it.large_motor, it.small_motor))?
            }
            Target::DualShock4(target) => {
                let mut output = DualShockFeedback::default();
                listen(target.register_notification().map_err(explain)?, feedback, move |it| {
                    let colour = [it.lightbar.red, it.lightbar.green, it.lightbar.blue];
                    output.effect(it.large_motor, it.small_motor, colour)
                })?
            }
        });
        Ok(pad)
    }

    fn submit(&self, pad: &Pad, report: &Report) -> Result<Submitted, String> {
        let submitted = match (&pad.target, report) {
            (Target::Xbox360(target), Report::Xbox360(report)) => {
                target.update(&x360_report(report))
            }
            (Target::DualShock4(target), Report::DualShock4(report)) => {
                target.update_ex(&Ds4ReportEx::from_bytes(report.to_bytes()))
            }
            _ => unreachable!("a pad thread drops its reports when its model changes"),
        };
        match submitted {
            Ok(()) => Ok(Submitted::Taken),
            Err(ClientError::Bus(BusError::TargetNotReady { .. })) => Ok(Submitted::TryAgain),
            Err(error) => Err(explain(error)),
        }
    }
}

impl Target {
    fn plug(client: &Client, model: Model) -> Result<Self, ClientError> {
        match model {
            Model::Xbox360 => {
                let mut pads = XBOX_PADS.lock();
                let target = client.new_x360_target().plug()?.wait_for_ready()?;
                pads.push(target.clone());
                Ok(Self::Xbox360(target))
            }
            Model::DualShock4 => {
                client.new_ds4_target().plug()?.wait_for_ready().map(Self::DualShock4)
            }
        }
    }
}

impl Drop for Pad {
    fn drop(&mut self) {
        let unplugged = match &self.target {
            Target::Xbox360(target) => {
                let mut pads = XBOX_PADS.lock();
                pads.retain(|pad| pad.serial_no() != target.serial_no());
                target.unplug()
            }
            Target::DualShock4(target) => target.unplug(),
        };
        // Only unplugging ends the listener.
        match unplugged {
            Ok(()) => drop(self.listener.take().map(JoinHandle::join)),
            Err(error) => tracing::debug!("cannot unplug a virtual gamepad: {error}"),
        }
    }
}

/// Passes on what games write to a pad, until it is unplugged.
fn listen<N: Send + 'static>(
    written: NotificationReceiver<N>,
    feedback: Arc<dyn PadFeedback>,
    mut translate: impl FnMut(N) -> Effect + Send + 'static,
) -> Result<JoinHandle<()>, String> {
    let pass_on = move || {
        priority::raise_this_thread(Urgency::Input);
        while let Ok(notification) = written.recv() {
            feedback.effect(&translate(notification));
        }
    };
    thread::Builder::new().name("feedback".into()).spawn(pass_on).map_err(explain)
}

fn x360_report(report: &xbox360::InputReport) -> X360Report {
    X360Report {
        buttons: X360Button::from_bits_retain(report.buttons),
        left_trigger: report.triggers[0],
        right_trigger: report.triggers[1],
        thumb_lx: report.left_stick[0],
        thumb_ly: report.left_stick[1],
        thumb_rx: report.right_stick[0],
        thumb_ry: report.right_stick[1],
    }
}

fn explain(error: impl ToString) -> String {
    Error::Vigem(error.to_string()).to_string()
}

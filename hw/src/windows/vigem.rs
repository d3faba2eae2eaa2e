//! The calls to ViGEmBus.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use padlink_link::controller::Rest;
use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use parking_lot::Mutex;
use vigem_rust::{BusError, Client, ClientError, NotificationReceiver, Ready, TargetHandle};
use vigem_rust::{Ds4ReportEx, DualShock4, X360Button, X360Report, Xbox360};

use super::model::{Model, Report};
use super::slot::{Bus, Slot, Submitted};
use super::{dualshock, xbox};
use crate::notices::Notices;
use crate::stand_in::{StandIn, StandIns};
use crate::{Error, Look};

const NO_OTHER_MODEL: &str = "On Windows, padlink can make only Xbox 360 and DualShock 4 pads.";

/// The Xbox pads of this process. It stays locked while one is plugged in, so that nobody can see
/// a pad before it is listed.
static XBOX_PADS: Mutex<Vec<TargetHandle<Xbox360, Ready>>> = Mutex::new(Vec::new());

/// Virtual gamepads that look like wired Xbox 360 or DualShock 4 pads.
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
    /// Connects to the driver, and starts a sleeping thread for each player. The driver has no
    /// DualSense, so [`Look::DualSense`] gives a DualShock 4.
    pub fn open(look: Look) -> Result<Self, Error> {
        let client = Arc::new(connect()?);
        let slots = Player::all().map(|player| Slot::start(player, Arc::clone(&client)));
        let slots = slots.collect::<Result<_, _>>();
        let slots = slots.map_err(|error| Error::Vigem(error.to_string()))?;
        Ok(Self { look, slots, stand_ins: StandIns::default(), notices: Notices::default() })
    }
}

impl VirtualPads for VirtualDevices {
    fn create(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        let (model, stand_in) = (Model::choose(self.look, device), StandIn::of(device));
        let missing = stand_in.as_ref().map_or_else(|| model.missing(device), StandIn::missing);
        self.notices.name_missing(device, model.name(), &missing, NO_OTHER_MODEL);
        self.stand_ins.set(player, stand_in);
        self.slots[player.index()].plug(model, feedback);
    }

    fn update(&mut self, player: Player, state: &InputState) {
        self.slots[player.index()].show(&self.stand_ins.state_to_show(player, state));
    }

    fn set_rest(&mut self, player: Player, rest: &Rest) {
        self.stand_ins.set_rest(player, rest);
    }

    fn destroy(&mut self, player: Player) {
        self.slots[player.index()].unplug();
    }
}

pub(crate) fn connect() -> Result<Client, Error> {
    Client::connect().map_err(|error| match error {
        ClientError::Bus(BusError::BusNotFound { .. }) => Error::VigemMissing,
        error => Error::Vigem(error.to_string()),
    })
}

/// Whether this process made the pad that XInput numbers `user_index`.
pub(super) fn is_our_xinput_pad(user_index: u32) -> bool {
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
                listen(written, feedback, |it| xbox::effect(it.large_motor, it.small_motor))?
            }
            Target::DualShock4(target) => {
                let mut output = dualshock::Output::default();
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
            (Target::Xbox360(target), Report::Xbox360(bytes)) => target.update(&x360_report(bytes)),
            (Target::DualShock4(target), Report::DualShock4(bytes)) => {
                target.update_ex(&Ds4ReportEx::from_bytes(*bytes))
            }
            _ => unreachable!("a slot drops its reports when its model changes"),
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
        while let Ok(notification) = written.recv() {
            feedback.effect(&translate(notification));
        }
    };
    thread::Builder::new().name("feedback".into()).spawn(pass_on).map_err(explain)
}

fn x360_report(bytes: &xbox::Report) -> X360Report {
    let word = |at: usize| i16::from_le_bytes([bytes[at], bytes[at + 1]]);
    X360Report {
        buttons: X360Button::from_bits_retain(word(0).cast_unsigned()),
        left_trigger: bytes[2],
        right_trigger: bytes[3],
        thumb_lx: word(4),
        thumb_ly: word(6),
        thumb_rx: word(8),
        thumb_ry: word(10),
    }
}

fn explain(error: impl ToString) -> String {
    Error::Vigem(error.to_string()).to_string()
}

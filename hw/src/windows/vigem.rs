//! The calls to ViGEmBus.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use padlink_core::sync::Mutex;
use padlink_link::ports::PadFeedback;
use padlink_link::reports::xbox360;
use padlink_link::wire::output::Effect;
use vigem_rust::{BusError, Client, ClientError, NotificationReceiver, Ready, TargetHandle};
use vigem_rust::{Ds4ReportEx, DualShock4, X360Button, X360Report, Xbox360};

use super::feedback::DualShockFeedback;
use super::model::{Model, Report};
use super::pad_thread::{Bus, Submitted};
use crate::Error;
use crate::priority::{self, Urgency};

/// The Xbox pads of this process. It stays locked while one is plugged in, so that nobody can see
/// a pad before it is listed.
static XBOX_PADS: Mutex<Vec<TargetHandle<Xbox360, Ready>>> = Mutex::new(Vec::new());

pub(crate) fn connect() -> Result<Client, Error> {
    Client::connect().map_err(|error| match error {
        ClientError::Bus(BusError::BusNotFound { .. }) => Error::VigemMissing,
        error => Error::Vigem(error.to_string()),
    })
}

/// Whether this process made the pad that XInput numbers `user_index`.
pub(super) fn has_xinput_index(user_index: u32) -> bool {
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
                listen(written, feedback, |it| xbox360::rumble(it.large_motor, it.small_motor))?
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

//! Virtual keyboards and mice.

use std::sync::Arc;
use std::time::Duration;

use padlink_link::ports::{DeviceKey, PadFeedback, RumbleCommand, VirtualDesktop};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;

use super::PHYS_PREFIX;
use super::device_thread::{Device, DeviceThread, NewDevice};
use super::uinput::{Layout, Uinput};

/// The node does not hear of a keyboard or mouse that fails, so it is tried again from here.
const RETRY_AFTER: Duration = Duration::from_secs(2);

/// Makes keyboards and mice through uinput. Dropping it removes them all.
#[derive(Default)]
pub struct VirtualKeyboardsAndMice {
    /// A thread outlives its device and is reused, since joining it would keep the node waiting.
    threads: Vec<(Option<DeviceKey>, DeviceThread)>,
}

impl VirtualKeyboardsAndMice {
    fn thread_of(
        &mut self,
        key: Option<DeviceKey>,
    ) -> Option<&mut (Option<DeviceKey>, DeviceThread)> {
        self.threads.iter_mut().find(|(owner, _)| *owner == key)
    }
}

impl VirtualDesktop for VirtualKeyboardsAndMice {
    fn create(&mut self, key: DeviceKey, device: &DeviceInfo) {
        if self.thread_of(None).is_none() {
            match DeviceThread::start("virtual input") {
                Ok(thread) => self.threads.push((None, thread)),
                Err(error) => FailureLogger.failed(&error.to_string()),
            }
        }
        let Some((owner, thread)) = self.thread_of(None) else { return };
        let layout =
            if device.device_type == device_type::MOUSE { Layout::mouse } else { Layout::keyboard };
        let make = Box::new(move || {
            let made = Uinput::create(layout(), &format!("{PHYS_PREFIX}desk"))?;
            Ok(Arc::new(made) as Arc<dyn Device>)
        });
        *owner = Some(key);
        let feedback = Arc::new(FailureLogger);
        thread.replace(Some(NewDevice { make, feedback, retry_after: Some(RETRY_AFTER) }));
    }

    fn update(&mut self, key: DeviceKey, state: &InputState) {
        if let Some((_, thread)) = self.thread_of(Some(key)) {
            thread.show(state);
        }
    }

    fn destroy(&mut self, key: DeviceKey) {
        if let Some((owner, thread)) = self.thread_of(Some(key)) {
            *owner = None;
            thread.replace(None);
        }
    }
}

/// A keyboard or mouse has nothing to send back but a failure.
struct FailureLogger;

impl PadFeedback for FailureLogger {
    fn rumble(&self, _: RumbleCommand) {}

    fn effect(&self, _: &Effect) {}

    fn failed(&self, reason: &str) {
        tracing::warn!("a remote keyboard or mouse does nothing here: {reason}");
    }
}

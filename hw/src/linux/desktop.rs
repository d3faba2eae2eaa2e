//! Virtual keyboards and mice.

use std::sync::Arc;

use padlink_link::ports::{DesktopFeedback, DeviceKey, PadFeedback, RumbleCommand, VirtualDesktop};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;

use super::PHYS_PREFIX;
use super::device_thread::{Device, DeviceThread, NewDevice};
use super::uinput::{Layout, Uinput};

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
        self.create_watched(key, device, Arc::new(FailureLogger));
    }

    fn create_watched(
        &mut self,
        key: DeviceKey,
        device: &DeviceInfo,
        feedback: Arc<dyn DesktopFeedback>,
    ) {
        if self.thread_of(None).is_none() {
            match DeviceThread::start("virtual input") {
                Ok(thread) => self.threads.push((None, thread)),
                Err(error) => feedback.failed(&error.to_string()),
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
        thread.replace(Some(NewDevice { make, feedback: Arc::new(FailuresOnly(feedback)) }));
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
struct FailuresOnly(Arc<dyn DesktopFeedback>);

impl PadFeedback for FailuresOnly {
    fn rumble(&self, _: RumbleCommand) {}

    fn effect(&self, _: &Effect) {}

    fn failed(&self, reason: &str) {
        self.0.failed(reason);
    }
}

/// For a caller that does not ask to hear of failures.
struct FailureLogger;

impl DesktopFeedback for FailureLogger {
    fn failed(&self, reason: &str) {
        tracing::warn!("a remote keyboard or mouse does nothing here: {reason}");
    }
}

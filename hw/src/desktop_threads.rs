//! A thread for each virtual device that belongs to no player.

use std::sync::Arc;

use padlink_link::ports::{DesktopFeedback, DeviceKey, PadFeedback, RumbleCommand};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;

use crate::Error;
use crate::device_thread::{Device, DeviceThread, NewDevice};
use crate::turns::Turn;

/// Dropping it removes every device.
#[derive(Default)]
pub(crate) struct DesktopThreads {
    /// A thread outlives its device and is reused, since joining it would keep the node waiting.
    threads: Vec<(Option<DeviceKey>, DeviceThread)>,
}

impl DesktopThreads {
    /// `make` runs on the device's thread, and gets a number that no other thread has.
    pub(crate) fn create(
        &mut self,
        key: DeviceKey,
        feedback: Arc<dyn DesktopFeedback>,
        make: impl FnOnce(usize) -> Result<Arc<dyn Device>, Error> + Send + 'static,
    ) {
        if self.position(None).is_none() {
            match DeviceThread::start("virtual input") {
                Ok(thread) => self.threads.push((None, thread)),
                Err(error) => feedback.failed(&error.to_string()),
            }
        }
        let Some(number) = self.position(None) else { return };
        let (owner, thread) = &mut self.threads[number];
        *owner = Some(key);
        let make = Box::new(move || make(number));
        let feedback = Arc::new(FailuresOnly(feedback));
        thread.replace(Some(NewDevice { make, feedback, turn: Turn::default() }));
    }

    pub(crate) fn update(&self, key: DeviceKey, state: &InputState) {
        if let Some(number) = self.position(Some(key)) {
            self.threads[number].1.show(state);
        }
    }

    pub(crate) fn destroy(&mut self, key: DeviceKey) {
        if let Some(number) = self.position(Some(key)) {
            let (owner, thread) = &mut self.threads[number];
            *owner = None;
            thread.replace(None);
        }
    }

    fn position(&self, key: Option<DeviceKey>) -> Option<usize> {
        self.threads.iter().position(|(owner, _)| *owner == key)
    }
}

/// A device on the desktop has nothing to send back but a failure.
struct FailuresOnly(Arc<dyn DesktopFeedback>);

impl PadFeedback for FailuresOnly {
    fn rumble(&self, _: RumbleCommand) {}

    fn effect(&self, _: &Effect) {}

    fn failed(&self, reason: &str) {
        self.0.failed(reason);
    }
}

/// For a caller that does not ask to hear of failures.
pub(crate) struct FailureLogger;

impl DesktopFeedback for FailureLogger {
    fn failed(&self, reason: &str) {
        tracing::warn!("a remote keyboard or mouse does nothing here: {reason}");
    }
}

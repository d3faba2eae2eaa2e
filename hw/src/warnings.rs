//! Tells the user what a game will not get of a device, once.

use std::collections::VecDeque;

use padlink_link::wire::device_list::DeviceInfo;

/// Far more than any set of controllers causes. Beyond this, the oldest warning may be repeated.
const REMEMBERED: usize = 128;

/// The warnings that have been given, so that a device which comes and goes does not repeat them.
#[derive(Default)]
pub(crate) struct Warnings(VecDeque<String>);

impl Warnings {
    /// Warns that games get `device` as `model`, without the `missing` features, if there are any.
    pub(crate) fn warn_of_missing(
        &mut self,
        device: &DeviceInfo,
        model: &str,
        missing: &[String],
        advice: &str,
    ) {
        if !missing.is_empty() {
            let name = &device.name;
            let missing = missing.join("; ");
            let warning = format!("Games get {name:?} as {model}, without: {missing}. {advice}");
            self.warn(warning.trim_end().into());
        }
    }

    pub(crate) fn warn(&mut self, warning: String) {
        if self.0.contains(&warning) {
            return;
        }
        tracing::warn!("{warning}");
        if self.0.len() == REMEMBERED {
            self.0.pop_front();
        }
        self.0.push_back(warning);
    }
}

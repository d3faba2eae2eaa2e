//! Tells the user what a game will not get of a device, once.

use std::collections::VecDeque;

use padlink_link::wire::device_list::DeviceInfo;

/// Far more than a houseful of controllers gives rise to. Beyond it, the oldest may be said again.
const REMEMBERED: usize = 128;

/// What has been said, so that a device which comes and goes does not repeat it.
#[derive(Default)]
pub(crate) struct Notices(VecDeque<String>);

impl Notices {
    /// Says that games get `device` as `model`, unless nothing is `missing` from that.
    pub(crate) fn name_missing(
        &mut self,
        device: &DeviceInfo,
        model: &str,
        missing: &[String],
        advice: &str,
    ) {
        if !missing.is_empty() {
            let (name, missing) = (&device.name, missing.join("; "));
            let notice = format!("Games get {name:?} as {model}, without: {missing}. {advice}");
            self.say(notice.trim_end().into());
        }
    }

    pub(crate) fn say(&mut self, notice: String) {
        if self.0.contains(&notice) {
            return;
        }
        tracing::warn!("{notice}");
        if self.0.len() == REMEMBERED {
            self.0.pop_front();
        }
        self.0.push_back(notice);
    }
}

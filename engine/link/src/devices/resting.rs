//! Keeps consumers up to date with where one of our controllers rests.

use padlink_core::Instant;

use super::Role;
use crate::controller::{Basis, RestTracker};
use crate::limits::REST_NOTICE;
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;

/// Learns a device's rest as it is played, and says when its listing must change.
#[derive(Debug)]
pub(crate) struct RestAnnouncer {
    tracker: RestTracker,
    /// The input path only notes a change, since making a new list allocates.
    announce_at: Instant,
}

/// Whether a frame's neutral, which is a gamepad's, may be wrong for the device.
pub(super) fn has_own_rest(device: &DeviceInfo) -> bool {
    let is_controller = Role::of(device) == Role::Player && !device.has_gamepad_layout();
    is_controller || device.rest.is_some()
}

impl RestAnnouncer {
    /// Gives `None` for a device that rests at neutral.
    pub(crate) fn new(device: &DeviceInfo) -> Option<Self> {
        let basis = if device.rest.is_some() { Basis::Device } else { Basis::Feed };
        let tracker = has_own_rest(device).then(|| RestTracker::new(device, basis))?;
        Some(Self { tracker, announce_at: Instant::NEVER })
    }

    pub(crate) fn observe(&mut self, now: Instant, device: &DeviceInfo, state: &InputState) {
        self.tracker.observe(now, state);
        if self.has_news_for(device) {
            self.announce_at = self.announce_at.min(now + REST_NOTICE);
        }
    }

    /// Gives `device` its new rest if that is due, and says whether it did.
    pub(crate) fn tick(&mut self, now: Instant, device: &mut DeviceInfo) -> bool {
        if now < self.deadline() {
            return false;
        }
        self.tracker.tick(now);
        self.announce_at = Instant::NEVER;
        let has_news = self.has_news_for(device);
        if has_news {
            device.rest = self.tracker.rest().cloned();
        }
        has_news
    }

    pub(crate) fn deadline(&self) -> Instant {
        self.announce_at.min(self.tracker.deadline())
    }

    fn has_news_for(&self, device: &DeviceInfo) -> bool {
        self.tracker.rest().is_some_and(|rest| Some(rest) != device.rest.as_ref())
    }
}

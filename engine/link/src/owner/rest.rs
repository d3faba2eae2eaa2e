//! Keeps consumers up to date with where one of our controllers rests.

use std::sync::Arc;

use padlink_core::Instant;

use crate::controller::{RestTracker, StateSource};
use crate::devices::has_own_rest;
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

impl RestAnnouncer {
    /// Gives `None` for a device that rests at neutral.
    pub(crate) fn new(device: &DeviceInfo) -> Option<Self> {
        let source = if device.rest.is_some() { StateSource::Device } else { StateSource::Feed };
        let tracker = has_own_rest(device).then(|| RestTracker::new(device, source))?;
        Some(Self { tracker, announce_at: Instant::NEVER })
    }

    pub(crate) fn observe(&mut self, now: Instant, device: &DeviceInfo, state: &InputState) {
        self.tracker.observe(now, state);
        if self.differs_from(device) {
            self.announce_at = self.announce_at.min(now + REST_NOTICE);
        }
    }

    /// Gives `device` its new rest if that is due, and says whether it did.
    pub(crate) fn tick(&mut self, now: Instant, device: &mut Arc<DeviceInfo>) -> bool {
        if now < self.deadline() {
            return false;
        }
        self.tracker.tick(now);
        self.announce_at = Instant::NEVER;
        let has_changed = self.differs_from(device);
        if has_changed {
            Arc::make_mut(device).rest = self.tracker.rest().cloned();
        }
        has_changed
    }

    pub(crate) fn deadline(&self) -> Instant {
        self.announce_at.min(self.tracker.deadline())
    }

    fn differs_from(&self, device: &DeviceInfo) -> bool {
        self.tracker.rest().is_some_and(|rest| Some(rest) != device.rest.as_ref())
    }
}

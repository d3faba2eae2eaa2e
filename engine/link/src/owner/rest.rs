//! Keeps consumers up to date with where one of our controllers rests.

use std::sync::Arc;

use padlink_core::Instant;

use crate::controller::{AxisRest, RestTracker, StateSource};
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
    /// The rest mask is kept true as well. It is all that a PadForge is told.
    keeps_mask: bool,
}

impl RestAnnouncer {
    /// Gives `None` for a device that rests at neutral.
    pub(crate) fn new(device: &mut DeviceInfo) -> Option<Self> {
        let source = if device.rest.is_some() { StateSource::Device } else { StateSource::Feed };
        let tracker = has_own_rest(device).then(|| RestTracker::new(device, source))?;
        let keeps_mask =
            device.rest.is_some() && device.rest_mask.is_none() && !device.has_gamepad_layout();
        if keeps_mask {
            device.rest_mask = rest_mask(device);
        }
        Some(Self { tracker, announce_at: Instant::NEVER, keeps_mask })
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
            let device = Arc::make_mut(device);
            device.rest = self.tracker.rest().cloned();
            if self.keeps_mask {
                device.rest_mask = rest_mask(device);
            }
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

/// Which of the device's first eight axes spring back to 0, if any does.
fn rest_mask(device: &DeviceInfo) -> Option<u8> {
    let axes = device.rest.as_ref()?.axes.iter().take(device.axis_count().min(8).into());
    let bits =
        axes.enumerate().map(|(index, rest)| u8::from(*rest == AxisRest::Returns(0)) << index);
    Some(bits.sum()).filter(|&mask| mask != 0)
}

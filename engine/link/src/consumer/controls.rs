//! The controls of one of a peer's devices: where they are, where they rest, and what a game sees
//! of both after the device's map.

use std::sync::Arc;

use padlink_core::Instant;

use super::mapper::Mapper;
use crate::controller::{Rest, RestTracker, StateSource};
use crate::devices::has_own_rest;
use crate::map::PadMap;
use crate::outbox::Outbox;
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;

pub(super) struct Controls {
    /// Shared with the callbacks that show it, so that showing it copies nothing. Follow any change
    /// of it with [`Controls::update_shown`].
    pub(super) real: Arc<InputState>,
    /// Estimates where a controller rests, for as long as its owner does not say.
    pub(super) rest_tracker: Option<Box<RestTracker>>,
    mapper: Option<Box<Mapper>>,
}

impl Controls {
    pub(super) fn new(device: &DeviceInfo) -> Self {
        Self { real: Arc::default(), rest_tracker: new_rest_tracker(device), mapper: None }
    }

    pub(super) fn shown(&self) -> &Arc<InputState> {
        self.mapper.as_deref().map_or(&self.real, Mapper::state)
    }

    /// Where they rest, unless that is a gamepad's neutral or is not known yet.
    pub(super) fn real_rest<'a>(&'a self, device: &'a DeviceInfo) -> Option<&'a Rest> {
        rest_of(device, self.rest_tracker.as_deref())
    }

    /// The same, as a game sees it.
    pub(super) fn shown_rest<'a>(&'a self, device: &'a DeviceInfo) -> Option<&'a Rest> {
        self.mapper.as_deref().map_or_else(|| self.real_rest(device), Mapper::rest)
    }

    /// `None` if it changes nothing.
    pub(super) fn map(&self) -> Option<&PadMap> {
        self.mapper.as_deref().map(Mapper::map)
    }

    /// Uses this map from the next [`Controls::update_shown`] on. Returns whether it is new.
    pub(super) fn replace_map(&mut self, map: &PadMap) -> bool {
        let is_new = self.map().unwrap_or(&PadMap::default()) != map;
        if is_new {
            self.mapper = Mapper::new(map, self.shown().clone());
        }
        is_new
    }

    /// Follows a change of the real state. Returns whether a game sees one too.
    pub(super) fn update_shown(&mut self, outbox: &mut Outbox, device: &DeviceInfo) -> bool {
        let Some(mapper) = &mut self.mapper else { return true };
        let rest = rest_of(device, self.rest_tracker.as_deref());
        mapper.update(outbox, device, rest, &self.real)
    }

    /// Learns from the real state where they rest, unless the owner says.
    pub(super) fn learn_rest(&mut self, now: Instant, device: &DeviceInfo) {
        if let Some(tracker) = self.rest_tracker.as_mut().filter(|_| device.rest.is_none()) {
            tracker.observe(now, &self.real);
        }
    }

    /// Starts afresh, for a device that has become another kind.
    pub(super) fn forget_rest(&mut self, device: &DeviceInfo) {
        self.rest_tracker = new_rest_tracker(device);
    }

    /// Puts them at rest. Returns whether a game sees that as a change.
    pub(super) fn release(
        &mut self,
        outbox: &mut Outbox,
        device: &DeviceInfo,
        heard_at: Instant,
    ) -> bool {
        if let Some(tracker) = &mut self.rest_tracker {
            // Only the time for which it was heard counts toward an estimate.
            tracker.tick(outbox.now().min(heard_at));
        }
        let released = self.real_rest(device).map(|rest| rest.after_release(&self.real));
        let released = released.unwrap_or_default();
        if released == *self.real {
            return false;
        }
        *outbox.make_mut(&mut self.real) = released;
        self.update_shown(outbox, device)
    }
}

fn rest_of<'a>(device: &'a DeviceInfo, tracker: Option<&'a RestTracker>) -> Option<&'a Rest> {
    device.rest.as_ref().or_else(|| tracker?.rest())
}

fn new_rest_tracker(device: &DeviceInfo) -> Option<Box<RestTracker>> {
    let is_needed = has_own_rest(device) && !device.has_gamepad_layout();
    is_needed.then(|| Box::new(RestTracker::new(device, StateSource::Peer)))
}

//! Virtual keyboards and mice.

use std::collections::BTreeMap;

use padlink_link::ports::{DeviceKey, VirtualDesktop};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use crate::trace::{Recorder, TraceEvent};

/// The virtual keyboards and mice of one process.
pub(crate) struct Desktop {
    pub(crate) recorder: Recorder,
    pub(crate) ids: BTreeMap<DeviceKey, String>,
}

impl VirtualDesktop for Desktop {
    fn create(&mut self, key: DeviceKey, device: &DeviceInfo) {
        assert!(self.ids.insert(key, device.id.clone()).is_none(), "{key:?} is in use");
        self.recorder.record(TraceEvent::PeripheralCreated(device.id.clone()));
    }

    fn update(&mut self, key: DeviceKey, state: &InputState) {
        let id = self.ids[&key].clone();
        let state = self.recorder.share(state);
        self.recorder.record(TraceEvent::PeripheralUpdated(id, state));
    }

    fn destroy(&mut self, key: DeviceKey) {
        let id = self.ids.remove(&key).expect("only a device that exists is destroyed");
        self.recorder.record(TraceEvent::PeripheralDestroyed(id));
    }
}

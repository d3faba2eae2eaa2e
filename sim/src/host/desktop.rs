use std::collections::BTreeMap;

use padlink_link::ports::{DeviceKey, VirtualDesktop};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use crate::trace::{Happening, Recorder};

/// The virtual keyboards and mice of one process.
pub(super) struct Desktop {
    pub(super) recorder: Recorder,
    pub(super) ids: BTreeMap<DeviceKey, String>,
}

impl VirtualDesktop for Desktop {
    fn create(&mut self, key: DeviceKey, device: &DeviceInfo) {
        assert!(self.ids.insert(key, device.id.clone()).is_none(), "{key:?} is in use");
        self.recorder.record(Happening::PeripheralCreated(device.id.clone()));
    }

    fn update(&mut self, key: DeviceKey, state: &InputState) {
        let (id, state) = (self.ids[&key].clone(), self.recorder.keep(state));
        self.recorder.record(Happening::PeripheralShowed(id, state));
    }

    fn destroy(&mut self, key: DeviceKey) {
        let id = self.ids.remove(&key).expect("only a device that exists is destroyed");
        self.recorder.record(Happening::PeripheralDestroyed(id));
    }
}

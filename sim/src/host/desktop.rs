//! Virtual keyboards and mice.

use std::collections::BTreeMap;
use std::sync::Arc;

use padlink_link::ports::{DesktopFeedback, DeviceKey, VirtualDesktop};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::InputState;
use parking_lot::Mutex;

use super::pads::DRIVER_FAILURE;
use crate::trace::{Recorder, TraceEvent};

/// The virtual keyboards and mice of one computer.
#[derive(Clone)]
pub(crate) struct Desktop {
    driver: Arc<Mutex<Driver>>,
    recorder: Recorder,
}

#[derive(Default)]
struct Driver {
    is_failing: bool,
    /// A device that is broken is `None`, until the node destroys it.
    devices: BTreeMap<DeviceKey, Option<Device>>,
}

struct Device {
    id: String,
    feedback: Arc<dyn DesktopFeedback>,
}

impl Desktop {
    pub(crate) fn new(recorder: Recorder) -> Self {
        Self { driver: Arc::default(), recorder }
    }

    /// Breaks every device and each new one, or lets new ones work again.
    pub(crate) fn set_failing(&self, is_failing: bool) {
        let mut driver = self.driver.lock();
        driver.is_failing = is_failing;
        let devices = driver.devices.values_mut().filter(|_| is_failing);
        let broken: Vec<_> = devices.filter_map(Option::take).collect();
        drop(driver);
        for Device { id, feedback } in broken {
            self.recorder.record(TraceEvent::PeripheralDestroyed(id));
            feedback.failed(DRIVER_FAILURE);
        }
    }

    /// What the kernel does when the process that made them dies.
    pub(crate) fn destroy_all(&self) {
        self.driver.lock().devices.clear();
    }
}

impl VirtualDesktop for Desktop {
    fn more_device_types(&self) -> Vec<u16> {
        vec![device_type::MEDIA_KEYS, device_type::TOUCHPAD, device_type::TABLET, device_type::MIDI]
    }

    fn create(&mut self, _: DeviceKey, _: &DeviceInfo) {
        unreachable!("a node calls create_watched");
    }

    fn create_watched(
        &mut self,
        key: DeviceKey,
        device: &DeviceInfo,
        feedback: Arc<dyn DesktopFeedback>,
    ) {
        let mut driver = self.driver.lock();
        assert!(driver.devices.insert(key, None).is_none(), "{key:?} is in use");
        if driver.is_failing {
            drop(driver);
            return feedback.failed(DRIVER_FAILURE);
        }
        driver.devices.insert(key, Some(Device { id: device.id.clone(), feedback }));
        self.recorder.record(TraceEvent::PeripheralCreated(device.id.clone()));
    }

    fn update(&mut self, key: DeviceKey, state: &InputState) {
        if let Some(Device { id, .. }) = &self.driver.lock().devices[&key] {
            let state = self.recorder.share(state);
            self.recorder.record(TraceEvent::PeripheralUpdated(id.clone(), state));
        }
    }

    fn destroy(&mut self, key: DeviceKey) {
        let device = self.driver.lock().devices.remove(&key);
        if let Some(Device { id, .. }) = device.expect("only a device that exists is destroyed") {
            self.recorder.record(TraceEvent::PeripheralDestroyed(id));
        }
    }
}

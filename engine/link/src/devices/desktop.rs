use std::sync::Arc;

use parking_lot::Mutex;

use super::mouse::Integrator;
use crate::ports::{DeviceKey, VirtualDesktop};
use crate::wire::device_list::{DeviceInfo, device_type};
use crate::wire::input::InputState;

type Port = Arc<Mutex<Box<dyn VirtualDesktop>>>;

/// Makes the virtual keyboards and mice.
pub(crate) struct Desktop {
    port: Option<Port>,
    made: u64,
}

/// One virtual keyboard or mouse, which lasts until this is dropped.
pub(crate) struct Peripheral {
    port: Port,
    key: DeviceKey,
    mouse: Option<Integrator>,
}

impl Desktop {
    /// Without a port, nothing is ever made.
    pub(crate) fn new(port: Option<Box<dyn VirtualDesktop>>) -> Self {
        Self { port: port.map(|port| Arc::new(port.into())), made: 0 }
    }

    pub(crate) fn attach(&mut self, device: &DeviceInfo) -> Option<Peripheral> {
        let port = self.port.clone()?;
        self.made += 1;
        let key = DeviceKey(self.made);
        port.lock().create(key, device);
        let mouse = (device.device_type == device_type::MOUSE).then(Integrator::default);
        Some(Peripheral { port, key, mouse })
    }

    /// Gives up the port, so that it can be dropped outside the node's lock.
    pub(crate) fn shut_down(&mut self) -> Option<Port> {
        self.port.take()
    }
}

impl Peripheral {
    /// Shows a state whose mouse counts are distances.
    pub(super) fn show(&self, state: &InputState) {
        self.port.lock().update(self.key, state);
    }

    /// Shows a PadForge's frame, whose mouse counts are rates.
    pub(super) fn show_rates(&mut self, timestamp_us: u64, frame: &InputState) {
        match self.mouse.as_mut().map(|mouse| mouse.report(timestamp_us, frame)) {
            Some(report) => self.show(&report),
            None => self.show(frame),
        }
    }
}

impl Drop for Peripheral {
    fn drop(&mut self) {
        self.port.lock().destroy(self.key);
    }
}

//! The virtual keyboards and mice.

use std::sync::Arc;

use crate::actions::DeviceCall;
use crate::devices::Integrator;
use crate::outbox::Outbox;
use crate::ports::DeviceKey;
use crate::wire::device_list::{DeviceInfo, device_type};
use crate::wire::input::InputState;

pub(super) struct Desktop {
    has_port: bool,
    last_key: u64,
}

/// One virtual keyboard or mouse. It exists until [`DesktopDevice::destroy`].
pub(super) struct DesktopDevice {
    key: DeviceKey,
    mouse: Option<Integrator>,
}

impl Desktop {
    pub(super) fn new(has_port: bool) -> Self {
        Self { has_port, last_key: 0 }
    }

    /// Makes a virtual device like `device`, unless the node has no port for that.
    pub(super) fn create(
        &mut self,
        outbox: &mut Outbox,
        device: &Arc<DeviceInfo>,
    ) -> Option<DesktopDevice> {
        if !self.has_port {
            return None;
        }
        self.last_key += 1;
        let key = DeviceKey(self.last_key);
        outbox.call_device(DeviceCall::CreateDesktopDevice(key, device.clone()));
        let mouse = (device.device_type == device_type::MOUSE).then(Integrator::default);
        Some(DesktopDevice { key, mouse })
    }
}

impl DesktopDevice {
    /// Shows a state whose mouse counts are distances.
    pub(super) fn show(&self, outbox: &mut Outbox, state: Arc<InputState>) {
        outbox.call_device(DeviceCall::UpdateDesktopDevice(self.key, state));
    }

    /// Shows a PadForge's frame, whose mouse counts are rates.
    pub(super) fn show_rates(
        &mut self,
        outbox: &mut Outbox,
        timestamp_us: u64,
        frame: &InputState,
    ) {
        let state = match &mut self.mouse {
            Some(mouse) => outbox.share(&mouse.report(timestamp_us, frame)),
            None => outbox.share(frame),
        };
        self.show(outbox, state);
    }

    pub(super) fn destroy(self, outbox: &mut Outbox) {
        outbox.call_device(DeviceCall::DestroyDesktopDevice(self.key));
    }
}

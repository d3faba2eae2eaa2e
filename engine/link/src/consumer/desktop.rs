//! The virtual devices that belong to no player: keyboards, pointers and MIDI ports.

use std::sync::Arc;

use padlink_core::Instant;

use super::health::{Health, Repair};
use crate::actions::DeviceCall;
use crate::devices::{DeviceUsage, Integrator};
use crate::outbox::Outbox;
use crate::ports::{DeviceKey, VirtualDesktop};
use crate::wire::device_list::{DeviceInfo, device_type};
use crate::wire::input::InputState;

pub(crate) struct Desktop {
    /// The device types that the port can make.
    types: Vec<u16>,
    /// Otherwise it is as if there were no port.
    pub(super) is_enabled: bool,
    last_key: u64,
}

/// One such device. It exists until [`DesktopDevice::destroy`].
pub(super) struct DesktopDevice {
    key: DeviceKey,
    mouse: Option<Integrator>,
    health: Health,
}

impl Desktop {
    pub(crate) fn new(port: Option<&dyn VirtualDesktop>) -> Self {
        let mut types = port.map(VirtualDesktop::more_device_types).unwrap_or_default();
        types.extend(port.iter().flat_map(|_| [device_type::KEYBOARD, device_type::MOUSE]));
        Self { types, is_enabled: true, last_key: 0 }
    }

    /// Whether `device` belongs here. A keyboard or mouse does even if it is only observed.
    pub(super) fn takes(&self, device: &DeviceInfo) -> bool {
        match DeviceUsage::of(device) {
            DeviceUsage::Desktop => true,
            DeviceUsage::Data => self.can_make(device),
            DeviceUsage::Player => false,
        }
    }

    /// Whether a peer that is gamepad-only must not have `device` here.
    pub(super) fn needs_permission(&self, device: &DeviceInfo) -> bool {
        DeviceUsage::reaches_desktop(device) || self.takes(device)
    }

    /// Makes a virtual device like `device`, unless the node has no port for that.
    pub(super) fn create(
        &mut self,
        outbox: &mut Outbox,
        device: &Arc<DeviceInfo>,
    ) -> Option<DesktopDevice> {
        if !self.can_make(device) {
            return None;
        }
        let key = self.make(outbox, device);
        let mouse = (device.device_type == device_type::MOUSE).then(Integrator::default);
        Some(DesktopDevice { key, mouse, health: Health::default() })
    }

    fn can_make(&self, device: &DeviceInfo) -> bool {
        self.is_enabled && self.types.contains(&device.device_type)
    }

    fn make(&mut self, outbox: &mut Outbox, device: &Arc<DeviceInfo>) -> DeviceKey {
        self.last_key += 1;
        let key = DeviceKey(self.last_key);
        outbox.call_device(DeviceCall::CreateDesktopDevice(key, device.clone()));
        key
    }
}

impl DesktopDevice {
    pub(super) fn is_failing(&self) -> bool {
        self.health.is_failing()
    }

    /// Notes a failure, if `key` is its own. Returns whether the user should be told.
    pub(super) fn handle_failure(&mut self, now: Instant, key: DeviceKey, reason: &str) -> bool {
        key == self.key && self.health.handle_failure(now, reason)
    }

    /// Makes it again if that is due, with the keys of `state` held. Returns whether it is new, or
    /// has recovered.
    pub(super) fn repair(
        &mut self,
        outbox: &mut Outbox,
        desktop: &mut Desktop,
        device: &Arc<DeviceInfo>,
        state: &InputState,
    ) -> bool {
        let repair = self.health.poll(outbox.now());
        if repair == Some(Repair::Remake) {
            outbox.call_device(DeviceCall::DestroyDesktopDevice(self.key));
            self.key = desktop.make(outbox, device);
            let mut held = state.clone();
            held.set_mouse_travel([0; 4]);
            let held = outbox.share(&held);
            self.show(outbox, held);
        }
        repair.is_some()
    }

    pub(super) fn deadline(&self) -> Instant {
        self.health.deadline()
    }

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

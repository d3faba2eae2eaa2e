//! Virtual keyboards and mice.

use std::sync::Arc;

use padlink_link::ports::{DeviceKey, PadFeedback, RumbleCommand, VirtualDesktop};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;

use super::PHYS_PREFIX;
use super::slot::{Device, Order, Slot};
use super::uinput::{Layout, Uinput};

/// Makes keyboards and mice through uinput. Dropping it removes them all.
#[derive(Default)]
pub struct VirtualDesk {
    /// A slot outlives its device, since ending its thread would keep the node waiting.
    slots: Vec<(Option<DeviceKey>, Slot)>,
}

impl VirtualDesk {
    fn slot(&mut self, key: Option<DeviceKey>) -> Option<&mut (Option<DeviceKey>, Slot)> {
        self.slots.iter_mut().find(|(holder, _)| *holder == key)
    }
}

impl VirtualDesktop for VirtualDesk {
    fn create(&mut self, key: DeviceKey, device: &DeviceInfo) {
        if self.slot(None).is_none() {
            match Slot::start("desk".into()) {
                Ok(slot) => self.slots.push((None, slot)),
                Err(error) => Logged.failed(&error.to_string()),
            }
        }
        let Some((holder, slot)) = self.slot(None) else { return };
        let layout =
            if device.device_type == device_type::MOUSE { Layout::mouse } else { Layout::keyboard };
        let make = Box::new(move || {
            let made = Uinput::create(layout(), &format!("{PHYS_PREFIX}desk"))?;
            Ok(Arc::new(made) as Arc<dyn Device>)
        });
        *holder = Some(key);
        slot.replace(Some(Order { make, feedback: Arc::new(Logged) }));
    }

    fn update(&mut self, key: DeviceKey, state: &InputState) {
        if let Some((_, slot)) = self.slot(Some(key)) {
            slot.show(state);
        }
    }

    fn destroy(&mut self, key: DeviceKey) {
        if let Some((holder, slot)) = self.slot(Some(key)) {
            *holder = None;
            slot.replace(None);
        }
    }
}

/// A keyboard or mouse has nothing to send back but a failure.
struct Logged;

impl PadFeedback for Logged {
    fn rumble(&self, _: RumbleCommand) {}

    fn effect(&self, _: &Effect) {}

    fn failed(&self, reason: &str) {
        tracing::warn!("a remote keyboard or mouse does nothing here: {reason}");
    }
}

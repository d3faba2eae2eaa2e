//! All that makes a program take a virtual device for a DualSense, however it is attached.

mod address;
mod clock;
mod descriptor;
mod features;
mod model;
mod output;

use std::time::Duration;

use padlink_core::Instant;

pub use address::Address;
pub use model::Bus;

use super::{INPUT_REPORT_BYTES, InputEncoder};
use crate::models::UsbId;
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;
use crate::wire::output::Effect;
use clock::SensorClock;
use model::Model;

/// One virtual DualSense's names, descriptor and reports.
pub struct Replica {
    model: Model,
    bus: Bus,
    address: Address,
    encoder: InputEncoder,
    sensor_us: Option<u64>,
    clock: SensorClock,
}

impl Replica {
    /// Its maker's name.
    pub const MANUFACTURER: &str = "Sony Interactive Entertainment";

    /// A real pad never stops reporting. A reader learns the state no other way, and SDL takes a
    /// pad that is silent for 16 ms after opening for one on Bluetooth. This is twice a real pad's
    /// interval, so that a steady stream gets no repeats.
    pub const REPEAT_AFTER: Duration = Duration::from_millis(8);

    /// A pad at rest, of the model that suits `source`.
    pub fn new(source: &DeviceInfo, bus: Bus, address: Address, now: Instant) -> Self {
        let model = Model::for_source(source);
        let encoder = model.encoder(bus);
        Self { model, bus, address, encoder, sensor_us: None, clock: SensorClock::new(now) }
    }

    /// Whether the replica for `source` has room for this wire button.
    pub fn shows_button(source: &DeviceInfo, button: usize) -> bool {
        Model::for_source(source).encoder(Bus::Usb).has_button(button)
    }

    /// Its model's ids.
    pub fn usb_id(&self) -> UsbId {
        self.model.usb_id()
    }

    /// Its model's name.
    pub fn product(&self) -> &'static str {
        self.model.product()
    }

    /// Its HID report descriptor.
    pub fn report_descriptor(&self) -> Vec<u8> {
        descriptor::of(self.model, self.bus)
    }

    /// The feature report `id`, if the pad has one.
    pub fn feature_report(&self, id: u8) -> Option<Vec<u8>> {
        features::report(id, self.address, self.bus)
    }

    /// What the real pad is to play for an output report that a program wrote, if anything.
    pub fn effect(&self, report: &[u8]) -> Option<Effect> {
        output::effect_body(self.bus, report).map(Effect::SonyEffect)
    }

    /// Sets what the following input reports say.
    pub fn set_state(&mut self, state: &InputState) {
        self.encoder.set_state(state);
        self.sensor_us = state.sensor_us;
    }

    /// The input report to send now, in its USB form. Without `with_touch`, nothing touches or
    /// clicks the touchpad.
    pub fn next_report(&mut self, now: Instant, with_touch: bool) -> [u8; INPUT_REPORT_BYTES] {
        let time_us = self.clock.stamp_us(self.sensor_us, now);
        self.encoder.next_report(time_us, with_touch)
    }

    /// The number of the latest input report. It wraps.
    pub fn counter(&self) -> u8 {
        self.encoder.counter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::input::button;

    fn shown(product_id: u16, supported_buttons: Option<&[u16]>) -> Vec<usize> {
        let source = DeviceInfo {
            vendor_id: UsbId::DUALSENSE.vendor,
            product_id,
            supported_buttons: supported_buttons.map(|it| it.iter().copied().collect()),
            ..DeviceInfo::default()
        };
        (0..256).filter(|&button| Replica::shows_button(&source, button)).collect()
    }

    #[test]
    fn there_is_room_for_paddles_if_the_source_lists_one_or_is_an_edge() {
        let standard: Vec<_> = (0..=button::MISC1).chain([button::TOUCHPAD]).collect();
        assert_eq!(shown(0x0ce6, None), standard);
        assert_eq!(shown(0x0ce6, Some(&[0, 11, 16, 17])), standard);

        let edge: Vec<_> = (0..=button::TOUCHPAD).collect();
        assert_eq!(shown(0x0df2, None), edge);
        for paddle in 12..=15 {
            assert_eq!(shown(0x0001, Some(&[0, paddle])), edge, "paddle {paddle}");
        }
    }
}

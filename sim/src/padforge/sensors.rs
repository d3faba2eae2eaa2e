//! The sensors that PadForge keeps off until a consumer asks for them.

use std::collections::BTreeMap;
use std::time::Duration;

use padlink_core::Instant;
use padlink_link::Demand;
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::InputState;

use super::Generation;
use crate::time::seconds;

const ARMED_FOR: Duration = seconds(10);

/// The sensors of `device` that this generation asks for, or waits to be asked for.
pub(super) fn on_demand(generation: Generation, device: &DeviceInfo) -> Vec<Demand> {
    let has_right_joy_con =
        matches!((device.vendor_id, device.product_id), (0x057E, 0x2007 | 0x2008));
    let sensors = [
        (Demand::Nfc, device.nfc_reader),
        (Demand::RingCon, has_right_joy_con),
        (Demand::IrCamera, has_right_joy_con),
        (Demand::Midi, device.device_type == device_type::MIDI),
    ];
    let is_known =
        |&(demand, is_there): &(Demand, bool)| is_there && generation.knows_demand(demand);
    sensors.into_iter().filter(is_known).map(|(demand, _)| demand).collect()
}

/// Until when each sensor of one device is on.
#[derive(Default)]
pub(super) struct ArmedSensors(BTreeMap<Demand, Instant>);

impl ArmedSensors {
    /// Returns whether the sensor was off.
    pub(super) fn arm(&mut self, now: Instant, demand: Demand) -> bool {
        self.0.insert(demand, now + ARMED_FOR).is_none_or(|until| now >= until)
    }

    /// What the device reports, with those of `sensors` silent that are off.
    pub(super) fn read(&self, now: Instant, sensors: &[Demand], real: &InputState) -> InputState {
        let mut state = real.clone();
        for sensor in sensors.iter().filter(|it| self.0.get(it).is_none_or(|until| now >= *until)) {
            match sensor {
                Demand::Nfc => state.nfc = Default::default(),
                Demand::RingCon => state.ring_con = 0.0,
                Demand::IrCamera => state.joycon_ir = 0.0,
                _ => state.midi = None,
            }
        }
        state
    }
}

//! What SDL cannot set: a wheel's range and rev lights, and the lamps of a pad that it reads
//! through the kernel. They go to the driver's own controls, or else to the device as reports.

use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::output::Wheel;

use crate::gamepads::Controls;
use crate::gamepads::hid::Writer;
use crate::gamepads::worker::Worker;

const LOGITECH: u16 = 0x046d;

/// The G29, the G923 for PlayStation and the G27.
const WITH_REV_LIGHTS: [u16; 3] = [0xc24f, 0xc266, 0xc29b];

/// The G25 and the Driving Force GT.
const WITH_RANGE_ONLY: [u16; 2] = [0xc299, 0xc29a];

/// One thing to set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    RangeDegrees(u16),
    /// From bit 0.
    RevLights(u16),
    /// From 1. 0 is unassigned.
    Player(u8),
    GuidePercent(u8),
}

/// Writes each setting when it changes, from a thread of its own.
pub(super) struct Panel {
    wanted: Vec<Setting>,
    worker: Worker<Vec<Setting>>,
}

impl Panel {
    /// Gives `None` for a device with nothing to set.
    pub(super) fn open(
        info: &DeviceInfo,
        controls: Option<Controls>,
        hid_paths: &[String],
    ) -> Option<Self> {
        let writer = takes_wheel_reports(info.vendor_id, info.product_id)
            .then(|| Writer::open(hid_paths))
            .flatten();
        if controls.is_none() && writer.is_none() {
            return None;
        }
        let (product_id, mut shown) = (info.product_id, Vec::new());
        let worker = Worker::start("lights and range", move |wanted: &Vec<Setting>| {
            for &setting in wanted.iter().filter(|it| !shown.contains(*it)) {
                if !controls.as_ref().is_some_and(|controls| controls.set(setting))
                    && let Some((writer, report)) =
                        writer.as_ref().zip(logitech_report(product_id, setting))
                {
                    writer.write(&report);
                }
            }
            shown.clone_from(wanted);
            None
        });
        Some(Self { wanted: Vec::new(), worker })
    }

    pub(super) fn set(&mut self, setting: Setting) {
        if !self.wanted.contains(&setting) {
            self.wanted.retain(|it| std::mem::discriminant(it) != std::mem::discriminant(&setting));
            self.wanted.push(setting);
            self.worker.order(self.wanted.clone());
        }
    }

    pub(super) fn put_out_rev_lights(&mut self) {
        if self.wanted.iter().any(|it| matches!(it, Setting::RevLights(1..))) {
            self.set(Setting::RevLights(0));
        }
    }
}

impl Setting {
    pub(super) fn of_wheel(it: &Wheel) -> impl Iterator<Item = Self> {
        let range =
            (!it.keep_range && it.range_degrees != 0).then(|| it.range_degrees.clamp(40, 2520));
        let lights = Self::RevLights(if it.leds_valid { it.led_mask } else { 0 });
        range.map(Self::RangeDegrees).into_iter().chain([lights])
    }
}

/// Whether this is a wheel whose reports are known.
pub(crate) fn takes_wheel_reports(vendor_id: u16, product_id: u16) -> bool {
    vendor_id == LOGITECH
        && WITH_REV_LIGHTS.iter().chain(&WITH_RANGE_ONLY).any(|&it| it == product_id)
}

/// The leading 0 says that the wheel does not number its reports.
fn logitech_report(product_id: u16, setting: Setting) -> Option<[u8; 8]> {
    let (command, value) = match setting {
        Setting::RangeDegrees(degrees) => (0x81, degrees.min(900)),
        Setting::RevLights(mask) if WITH_REV_LIGHTS.contains(&product_id) => (0x12, mask & 0x1f),
        _ => return None,
    };
    let [low, high] = value.to_le_bytes();
    Some([0, 0xf8, command, low, high, 0, 0, 0])
}

#[cfg(test)]
mod tests {
    use super::Setting::{RangeDegrees, RevLights};
    use super::*;

    #[test]
    fn a_frame_sets_the_range_and_the_lights_as_its_flags_say() {
        let mut frame = Wheel::default();
        (frame.range_degrees, frame.led_mask) = (9000, 7);
        assert_eq!(Vec::from_iter(Setting::of_wheel(&frame)), [RangeDegrees(2520), RevLights(0)]);
        (frame.keep_range, frame.leds_valid) = (true, true);
        assert_eq!(Vec::from_iter(Setting::of_wheel(&frame)), [RevLights(7)]);
    }

    #[test]
    fn a_logitech_wheel_is_sent_only_what_it_has() {
        let g29 = |setting| logitech_report(0xc24f, setting);
        assert_eq!(g29(RangeDegrees(1080)), Some([0, 0xf8, 0x81, 0x84, 0x03, 0, 0, 0]));
        assert_eq!(g29(RevLights(0xffff)), Some([0, 0xf8, 0x12, 0x1f, 0, 0, 0, 0]));
        assert_eq!(logitech_report(0xc299, RevLights(1)), None);
    }
}

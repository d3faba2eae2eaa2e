//! What SDL cannot set: a wheel's range and rev lights, and the lamps of a pad that it reads
//! through the kernel. They go to the driver's own controls, or else to the device as reports.

use padlink_link::models::Fact;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::output::Wheel;

use crate::gamepads::Controls;
use crate::gamepads::hid::Writer;
use crate::gamepads::worker::Worker;

/// The lamps that a Switch lights for players 1 to 8.
const SWITCH_PLAYER_LAMPS: [u8; 8] = [0x1, 0x3, 0x7, 0xf, 0x9, 0x5, 0xd, 0x6];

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
        let takes_reports = info.is(Fact::LogitechRange) || info.is(Fact::JoyConPair);
        let writer = takes_reports.then(|| Writer::open(hid_paths)).flatten();
        if controls.is_none() && writer.is_none() {
            return None;
        }
        let (model, mut shown) = (info.clone(), Vec::new());
        let worker = Worker::start("lights and range", move |wanted: &Vec<Setting>| {
            for &setting in wanted.iter().filter(|it| !shown.contains(*it)) {
                if !controls.as_ref().is_some_and(|controls| controls.set(setting))
                    && let Some((writer, report)) = writer.as_ref().zip(report(&model, setting))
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

fn report(model: &DeviceInfo, setting: Setting) -> Option<Vec<u8>> {
    match setting {
        // SDL lights the lamps of every Switch pad but a pair.
        Setting::Player(number) if model.is(Fact::JoyConPair) => Some(switch_lamps_report(number)),
        Setting::RangeDegrees(degrees) if model.is(Fact::LogitechRange) => {
            Some(logitech_report(0x81, degrees.min(900)))
        }
        Setting::RevLights(mask) if model.is(Fact::LogitechRevLights) => {
            Some(logitech_report(0x12, mask & 0x1f))
        }
        _ => None,
    }
}

/// The leading 0 says that the wheel does not number its reports.
fn logitech_report(command: u8, value: u16) -> Vec<u8> {
    let [low, high] = value.to_le_bytes();
    vec![0, 0xf8, command, low, high, 0, 0, 0]
}

/// A subcommand follows a count and both actuators' silence, and is padded as Bluetooth wants it.
fn switch_lamps_report(number: u8) -> Vec<u8> {
    const SET_PLAYER_LAMPS: u8 = 0x30;
    let index = usize::from(number).checked_sub(1);
    let lamps = index.map_or(0, |index| SWITCH_PLAYER_LAMPS[index % SWITCH_PLAYER_LAMPS.len()]);
    let mut report = vec![0x01, 0, 0, 1, 0x40, 0x40, 0, 1, 0x40, 0x40, SET_PLAYER_LAMPS, lamps];
    report.resize(49, 0);
    report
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

    fn report_for(vendor_id: u16, product_id: u16, setting: Setting) -> Option<Vec<u8>> {
        let mut model = DeviceInfo::default();
        (model.vendor_id, model.product_id) = (vendor_id, product_id);
        report(&model, setting)
    }

    #[test]
    fn a_logitech_wheel_is_sent_only_what_it_has() {
        let g29 = |setting| report_for(0x046d, 0xc24f, setting).unwrap();
        assert_eq!(g29(RangeDegrees(1080)), [0, 0xf8, 0x81, 0x84, 0x03, 0, 0, 0]);
        assert_eq!(g29(RevLights(0xffff)), [0, 0xf8, 0x12, 0x1f, 0, 0, 0, 0]);
        assert_eq!(report_for(0x046d, 0xc299, RevLights(1)), None);
    }

    #[test]
    fn only_a_pair_of_joy_cons_is_sent_its_player_lamps() {
        let lamps = |number| report_for(0x057e, 0x2008, Setting::Player(number)).unwrap();
        assert_eq!(
            [0, 3, 9].map(|number| lamps(number)[10..12].to_vec()),
            [[0x30, 0], [0x30, 7], [0x30, 1]]
        );
        assert_eq!(report_for(0x057e, 0x2009, Setting::Player(1)), None);
    }
}

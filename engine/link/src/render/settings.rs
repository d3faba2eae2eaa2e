//! A device's lights and rotation range.

use crate::models::Fact;
use crate::reports::{logitech, switch};
use crate::wire::device_list::DeviceInfo;
use crate::wire::output::Wheel;

/// Something that a device keeps until it is set again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// A wheel's rotation from lock to lock.
    RangeDegrees(u16),
    /// A wheel's rev lights, from bit 0.
    RevLights(u16),
    /// The player number to show, from 1. 0 is unassigned.
    Player(u8),
    /// The brightness of the Guide button's light.
    GuidePercent(u8),
}

impl Setting {
    /// Whether [`Setting::hid_report`] has a report for any setting of `device`.
    pub fn has_hid_reports(device: &DeviceInfo) -> bool {
        device.is(Fact::LogitechRange) || device.is(Fact::JoyConPair)
    }

    /// The report that applies it to `device`, for when the device's driver cannot.
    pub fn hid_report(self, device: &DeviceInfo) -> Option<Vec<u8>> {
        match self {
            // SDL sets the player lights of every Switch pad but a pair of Joy-Cons.
            Self::Player(number) if device.is(Fact::JoyConPair) => {
                Some(switch::player_lights(number))
            }
            Self::RangeDegrees(degrees) if device.is(Fact::LogitechRange) => {
                Some(logitech::range(degrees))
            }
            Self::RevLights(mask) if device.is(Fact::LogitechRevLights) => {
                Some(logitech::rev_lights(mask))
            }
            _ => None,
        }
    }

    pub(super) fn of_wheel(wheel: &Wheel) -> impl Iterator<Item = Self> {
        let sets_range = !wheel.keep_range && wheel.range_degrees != 0;
        let range = sets_range.then(|| Self::RangeDegrees(wheel.range_degrees.clamp(40, 2520)));
        let lights = Self::RevLights(if wheel.leds_valid { wheel.led_mask } else { 0 });
        range.into_iter().chain([lights])
    }
}

#[cfg(test)]
mod tests {
    use super::Setting::{RangeDegrees, RevLights};
    use super::*;

    fn report_for(vendor_id: u16, product_id: u16, setting: Setting) -> Option<Vec<u8>> {
        setting.hid_report(&DeviceInfo { vendor_id, product_id, ..DeviceInfo::default() })
    }

    #[test]
    fn a_frame_sets_the_range_and_the_lights_as_its_flags_say() {
        let frame = Wheel { range_degrees: 9000, led_mask: 7, ..Wheel::default() };
        assert_eq!(Vec::from_iter(Setting::of_wheel(&frame)), [RangeDegrees(2520), RevLights(0)]);
        let frame = Wheel { keep_range: true, leds_valid: true, ..frame };
        assert_eq!(Vec::from_iter(Setting::of_wheel(&frame)), [RevLights(7)]);
    }

    #[test]
    fn a_logitech_wheel_is_sent_only_what_it_has() {
        let g29 = |setting| report_for(0x046d, 0xc24f, setting).unwrap();
        assert_eq!(g29(RangeDegrees(1080)), [0, 0xf8, 0x81, 0x84, 0x03, 0, 0, 0]);
        assert_eq!(g29(RevLights(0xffff)), [0, 0xf8, 0x12, 0x1f, 0, 0, 0, 0]);
        assert_eq!(report_for(0x046d, 0xc299, RevLights(1)), None);
    }

    #[test]
    fn only_a_pair_of_joy_cons_is_sent_its_player_lights() {
        let lights = |number| report_for(0x057e, 0x2008, Setting::Player(number)).unwrap();
        assert_eq!(
            [0, 3, 9].map(|number| lights(number)[10..12].to_vec()),
            [[0x30, 0], [0x30, 7], [0x30, 1]]
        );
        assert_eq!(report_for(0x057e, 0x2009, Setting::Player(1)), None);
    }
}

//! The files in sysfs through which a driver sets a device's range and LEDs.

use std::fs;
use std::path::{Path, PathBuf};

use crate::sysfs::Hardware;
use padlink_link::render::Setting;

pub(crate) struct SysfsControls(Vec<(SysfsControl, PathBuf)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SysfsControl {
    Range,
    /// LEDs count from 0.
    RevLight(u8),
    PlayerLed(u8),
    /// The four LEDs of an Xbox 360 pad, which take the number of a pattern.
    XboxRing,
    Guide {
        max_brightness: u32,
    },
}

impl SysfsControls {
    /// Gives `None` if there are none. SDL sets the LEDs of a pad that it reads through hidraw.
    pub(super) fn of(hardware: &Hardware, sdl_sets_leds: bool) -> Option<Self> {
        let range = Some(hardware.path().join("range")).filter(|path| path.exists());
        let leds = hardware.leds().filter_map(|led| {
            let max_brightness = fs::read_to_string(led.join("max_brightness")).ok()?;
            let name = led.file_name()?.to_str()?;
            let control = SysfsControl::of_led(name, max_brightness.trim().parse().ok()?)?;
            let is_ours = !sdl_sets_leds || matches!(control, SysfsControl::RevLight(_));
            is_ours.then(|| (control, led.join("brightness")))
        });
        let all: Vec<_> =
            range.map(|path| (SysfsControl::Range, path)).into_iter().chain(leds).collect();
        (!all.is_empty()).then_some(Self(all))
    }

    /// Says whether the driver took it. This can block.
    pub(crate) fn set(&self, setting: Setting) -> bool {
        let mut taken = false;
        for (control, path) in self.files() {
            if let Some(value) = control.value_for(setting) {
                taken |= fs::write(path, value.to_string()).is_ok();
            }
        }
        taken
    }

    pub(super) fn files(&self) -> impl Iterator<Item = (SysfsControl, &Path)> {
        self.0.iter().map(|(control, path)| (*control, path.as_path()))
    }
}

impl SysfsControl {
    /// An LED's name ends in its function.
    fn of_led(name: &str, max_brightness: u32) -> Option<Self> {
        let function = name.rsplit(':').next()?;
        let led = |prefix| function.strip_prefix(prefix)?.parse::<u8>().ok()?.checked_sub(1);
        // The light of a Switch pad's Home button is named like a fifth player LED.
        if name.ends_with(":blue:player-5") || (name.starts_with("gip") && function == "status") {
            Some(Self::Guide { max_brightness })
        } else if name.starts_with("xpad") {
            Some(Self::XboxRing)
        } else {
            led("RPM").map(Self::RevLight).or_else(|| led("player-").map(Self::PlayerLed))
        }
    }

    fn value_for(self, setting: Setting) -> Option<u32> {
        Some(match (self, setting) {
            (Self::Range, Setting::RangeDegrees(degrees)) => degrees.into(),
            (Self::RevLight(led), Setting::RevLights(mask)) => {
                u32::from(mask).unbounded_shr(led.into()) & 1
            }
            (Self::PlayerLed(led), Setting::Player(number)) => (led < number).into(),
            (Self::XboxRing, Setting::Player(0)) => 0,
            // Patterns 6 to 9 light one quarter each.
            (Self::XboxRing, Setting::Player(number)) => 6 + u32::from(number - 1) % 4,
            (Self::Guide { max_brightness }, Setting::GuidePercent(percent)) => {
                max_brightness.saturating_mul(percent.min(100).into()).div_ceil(100)
            }
            _ => return None,
        })
    }

    /// What a person calls it.
    pub(super) fn feature(self) -> &'static str {
        match self {
            Self::Range => "rotation range",
            Self::RevLight(_) => "rev lights",
            Self::PlayerLed(_) | Self::XboxRing => "player lights",
            Self::Guide { .. } => "guide light",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_driver_s_leds_get_their_own_values() {
        for (name, setting, expected) in [
            ("0003:046D:C24F.0001::RPM3", Setting::RevLights(0b100), Some(1)),
            ("0003:046D:C24F.0001::RPM2", Setting::RevLights(0b100), Some(0)),
            ("0003:0EB7:0005.0001::RPM200", Setting::RevLights(0xffff), Some(0)),
            ("0005:057E:2009.0002:green:player-2", Setting::Player(2), Some(1)),
            ("0005:057E:2009.0002:green:player-3", Setting::Player(2), Some(0)),
            ("0005:057E:2009.0002:blue:player-5", Setting::GuidePercent(50), Some(8)),
            ("0005:057E:2009.0002:blue:player-5", Setting::Player(5), None),
            ("gip0.0:white:status", Setting::GuidePercent(100), Some(15)),
            ("xpad0", Setting::Player(6), Some(7)),
            ("input7:rgb:indicator", Setting::Player(1), None),
        ] {
            let value =
                SysfsControl::of_led(name, 15).and_then(|control| control.value_for(setting));
            assert_eq!(value, expected, "{name}");
        }
    }
}

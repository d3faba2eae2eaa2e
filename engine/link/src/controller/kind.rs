//! Tells wheels, pedals and the like apart. No driver reports this, but makers put it in the name.

use crate::wire::device_list::{DeviceInfo, device_type};

/// A kind of controller whose controls are not a gamepad's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ControllerKind {
    /// A steering wheel, with any pedals that plug into it.
    Wheel,
    /// Pedals, a rudder or a handbrake.
    Pedals,
    /// A gear lever, which holds one button down for each gear.
    Shifter,
    /// A flight stick or a yoke, with any throttle that is part of it.
    Flight,
    /// A throttle by itself, whose first axes may be levers too.
    Throttle,
    /// A guitar, a drum kit or a dance mat.
    Instrument,
}

/// The first row with a word in the name decides, so "Flight Rudder Pedals" are pedals.
const KEYWORDS: [(ControllerKind, &[&str]); 7] = [
    // A trim wheel stays where it is left.
    (ControllerKind::Throttle, &["trim wheel"]),
    (ControllerKind::Wheel, &["wheel"]),
    (ControllerKind::Pedals, &["pedal", "rudder", "brake"]),
    (ControllerKind::Shifter, &["shifter"]),
    (ControllerKind::Throttle, &["throttle", "quadrant", "collective"]),
    (ControllerKind::Flight, &["flight", "hotas", "yoke"]),
    (
        ControllerKind::Instrument,
        &["guitar", "drum", "dance", "ddr", "turntable", "keytar", "rock band"],
    ),
];

impl ControllerKind {
    /// What `device` is, by its name or else its type. `None` is a gamepad, or anything unknown.
    pub fn of(device: &DeviceInfo) -> Option<Self> {
        // SDL's name for a device can leave out what its driver's says.
        let mut names = device.name.clone();
        if let Some(description) = &device.description {
            names.push(' ');
            names.push_str(&String::from_utf8_lossy(description.name()));
        }
        Self::from_name(&names).or(Self::from_device_type(device.device_type))
    }

    fn from_name(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let row = KEYWORDS.iter().find(|(_, words)| words.iter().any(|word| name.contains(word)));
        row.map(|&(kind, _)| kind)
    }

    fn from_device_type(number: u16) -> Option<Self> {
        match number {
            device_type::DRIVING => Some(Self::Wheel),
            device_type::FLIGHT => Some(Self::Flight),
            device_type::SUPPLEMENTAL => Some(Self::Instrument),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_takes_priority_over_the_type() {
        let kind = |name: &str, device_type| {
            ControllerKind::of(&DeviceInfo {
                name: name.into(),
                device_type,
                ..DeviceInfo::default()
            })
        };
        assert_eq!(
            kind("Pro Flight Rudder Pedals", device_type::FLIGHT),
            Some(ControllerKind::Pedals)
        );
        assert_eq!(
            kind("Xbox360 DANCEPAD", device_type::GAMEPAD),
            Some(ControllerKind::Instrument)
        );
        assert_eq!(kind("R12 Base", device_type::DRIVING), Some(ControllerKind::Wheel));
        assert_eq!(kind("USB Gamepad", device_type::JOYSTICK), None);
    }
}

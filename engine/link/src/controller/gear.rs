//! What a controller is for. No driver says, but makers put it in the name.

use crate::wire::device_list::{DeviceInfo, device_type};

/// A kind of controller whose controls are not a gamepad's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Gear {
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
const WORDS: [(Gear, &[&str]); 7] = [
    // A trim wheel stays where it is left.
    (Gear::Throttle, &["trim wheel"]),
    (Gear::Wheel, &["wheel"]),
    (Gear::Pedals, &["pedal", "rudder", "brake"]),
    (Gear::Shifter, &["shifter"]),
    (Gear::Throttle, &["throttle", "quadrant", "collective"]),
    (Gear::Flight, &["flight", "hotas", "yoke"]),
    (Gear::Instrument, &["guitar", "drum", "dance", "ddr", "turntable", "keytar", "rock band"]),
];

impl Gear {
    /// What `device` is, by its name or else its type. `None` is a gamepad, or anything unknown.
    pub fn of(device: &DeviceInfo) -> Option<Self> {
        // SDL's name for a device can leave out what its driver's says.
        let described = device.description.iter().map(|it| String::from_utf8_lossy(it.name()));
        let names = described.fold(device.name.clone(), |names, name| names + " " + &name);
        let names = names.to_lowercase();
        let named = WORDS.iter().find(|(_, words)| words.iter().any(|word| names.contains(word)));
        named.map(|(gear, _)| *gear).or(match device.device_type {
            device_type::DRIVING => Some(Self::Wheel),
            device_type::FLIGHT => Some(Self::Flight),
            device_type::SUPPLEMENTAL => Some(Self::Instrument),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_says_more_than_the_type() {
        let gear = |name: &str, device_type| {
            Gear::of(&DeviceInfo { name: name.into(), device_type, ..DeviceInfo::default() })
        };
        assert_eq!(gear("Pro Flight Rudder Pedals", device_type::FLIGHT), Some(Gear::Pedals));
        assert_eq!(gear("Xbox360 DANCEPAD", device_type::GAMEPAD), Some(Gear::Instrument));
        assert_eq!(gear("R12 Base", device_type::DRIVING), Some(Gear::Wheel));
        assert_eq!(gear("USB Gamepad", device_type::JOYSTICK), None);
    }
}

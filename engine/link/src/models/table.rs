//! Every USB id that padlink knows.

use std::ops::RangeInclusive;

use super::{Fact, UsbId};

const ATMEL: u16 = 0x03eb;
const EIGHTBITDO: u16 = 0x2dc8;
const FANATEC: u16 = 0x0eb7;
const LOGITECH: u16 = 0x046d;
const MICROSOFT: u16 = 0x045e;
const NINTENDO: u16 = 0x057e;
const RASPBERRY_PI: u16 = 0x2e8a;
const SIMUCUBE: u16 = 0x16d0;
const SONY: u16 = 0x054c;
const THRUSTMASTER: u16 = 0x044f;
const VALVE: u16 = 0x28de;
const VIRPIL: u16 = 0x3344;
const VKB: u16 = 0x231d;

const DUALSENSE: u16 = 0x0ce6;
const DUALSENSE_EDGE: u16 = 0x0df2;

/// The models that virtual pads imitate.
impl UsbId {
    /// A DualSense.
    pub const DUALSENSE: Self = Self { vendor: SONY, product: DUALSENSE };
    /// A DualSense Edge.
    pub const DUALSENSE_EDGE: Self = Self { vendor: SONY, product: DUALSENSE_EDGE };
    /// A wired Xbox 360 pad.
    pub const XBOX_360: Self = Self { vendor: MICROSOFT, product: 0x028e };
    /// An Xbox Elite Series 2 pad, over USB.
    pub const XBOX_ELITE_2: Self = Self { vendor: MICROSOFT, product: 0x0b00 };
    /// Any joystick. The V-USB project lends these three ids to devices that have a serial number,
    /// and no system has a driver of its own for them.
    pub const PLAIN_JOYSTICK: Self = Self { vendor: 0x16c0, product: 0x27dc };
    /// Any keyboard.
    pub const PLAIN_KEYBOARD: Self = Self { vendor: 0x16c0, product: 0x27db };
    /// Any mouse.
    pub const PLAIN_MOUSE: Self = Self { vendor: 0x16c0, product: 0x27da };
}

type Products = &'static [RangeInclusive<u16>];

const EVERY_PRODUCT: Products = &[0..=u16::MAX];

/// Lists products, each one id or a range of them.
macro_rules! products {
    (@range $only:tt) => { $only..=$only };
    (@range $first:tt $last:tt) => { $first..=$last };
    ($($first:tt $(..= $last:tt)?),*) => { &[$(products!(@range $first $($last)?)),*] };
}

/// A vendor, some of its products, and what is true of those. A model can be in several rows.
#[rustfmt::skip]
pub(super) const MODELS: &[(u16, Products, &[Fact])] = &[
    (SONY, EVERY_PRODUCT, &[Fact::Sony]),
    (SONY, products![DUALSENSE, DUALSENSE_EDGE], &[Fact::DualSense]),
    (SONY, products![DUALSENSE_EDGE], &[Fact::DualSenseEdge]),
    (SONY, products![0x05c4, 0x09cc, 0x0ba0], &[Fact::DualShock4]),
    // The DualShock 3 and the Move.
    (SONY, products![0x0268, 0x03d5], &[Fact::ShowsPlayerNumber]),

    (NINTENDO, EVERY_PRODUCT, &[Fact::Nintendo, Fact::ShowsPlayerNumber]),
    (NINTENDO, products![0x2006], &[Fact::JoyConLeft, Fact::HdRumble]),
    (NINTENDO, products![0x2007], &[Fact::JoyConRight, Fact::HdRumble]),
    (NINTENDO, products![0x2008], &[Fact::JoyConPair, Fact::HdRumble]),
    (NINTENDO, products![0x200e], &[Fact::JoyConGrip, Fact::HdRumble]),
    // The Pro Controller.
    (NINTENDO, products![0x2009], &[Fact::HdRumble]),

    (VALVE, EVERY_PRODUCT, &[Fact::Valve]),
    (VALVE, products![0x1205], &[Fact::SteamDeck]),
    (VALVE, products![0x11ff], &[Fact::SteamVirtualPad]),

    (MICROSOFT, products![0x02e0, 0x02fd, 0x0b05, 0x0b0c, 0x0b13, 0x0b20..=0x0b22], &[Fact::XboxBluetooth]),

    // The G29 and the G923 for PlayStation.
    (LOGITECH, products![0xc24f, 0xc260, 0xc266, 0xc267], &[Fact::TakesWheelFrames]),
    // The Formula Force GP, the Driving Force series, MOMO, G25 and G27.
    (LOGITECH, products![0xc293..=0xc295, 0xc298..=0xc29b, 0xca03], &[Fact::TakesWheelFrames]),
    // The G920, the G923 for Xbox and the PRO.
    (LOGITECH, products![0xc261, 0xc262, 0xc268, 0xc26d, 0xc26e, 0xc272], &[Fact::UnlistedForceWheel]),
    // The G29, the G923 for PlayStation and the G27.
    (LOGITECH, products![0xc24f, 0xc266, 0xc29b], &[Fact::LogitechRange, Fact::LogitechRevLights]),
    // The G25 and the Driving Force GT.
    (LOGITECH, products![0xc299, 0xc29a], &[Fact::LogitechRange]),
    // The G29, G920, both G923s, G25, Driving Force GT and G27.
    (LOGITECH, products![0xc24f, 0xc262, 0xc266, 0xc26e, 0xc299..=0xc29b], &[Fact::PedalsRestHigh]),
    // The G29, the G923 for PlayStation, the G25 and the G27.
    (LOGITECH, products![0xc24f, 0xc266, 0xc299, 0xc29b], &[Fact::ClutchFirst]),

    (THRUSTMASTER, EVERY_PRODUCT, &[Fact::MayTakeWheelFrames, Fact::PlaysWaves]),
    (THRUSTMASTER, products![0xb669, 0xb66d..=0xb66f, 0xb689, 0xb692, 0xb696], &[Fact::TakesWheelFrames]),
    // The T.16000M, the rudder and the TWCS throttle.
    (THRUSTMASTER, products![0xb10a, 0xb679, 0xb687], &[Fact::WineNeedsHidraw]),

    (FANATEC, EVERY_PRODUCT, &[Fact::MayTakeWheelFrames]),
    (FANATEC, products![0x0001, 0x0004..=0x0007, 0x0011, 0x0020, 0x0197, 0x0e03], &[Fact::TakesWheelFrames]),
    // ClubSport pedals.
    (FANATEC, products![0x1839, 0x183b], &[Fact::WineNeedsHidraw]),

    // Pads that speak SInput.
    (RASPBERRY_PI, products![0x10c6, 0x10dd, 0x10df, 0x10e0, 0x10e5], &[Fact::ShowsPlayerNumber]),
    (0x38d2, products![0x1014], &[Fact::ShowsPlayerNumber]),

    (SIMUCUBE, products![0x0d5a, 0x0d5f..=0x0d61], &[Fact::WineNeedsHidraw]),
    (VIRPIL, EVERY_PRODUCT, &[Fact::WineNeedsHidraw]),
    (VKB, products![0x0126, 0x0127, 0x0200, 0x0201], &[Fact::WineNeedsHidraw]),
    (VKB, EVERY_PRODUCT, &[Fact::WineNeedsHidrawWithButtons(128)]),
    // Virpil's older firmware keeps the ids of its chip's maker.
    (ATMEL, products![0x2055], &[Fact::WineNeedsHidraw]),
    (ATMEL, EVERY_PRODUCT, &[
        Fact::WineNeedsHidrawWithButtons(32),
        Fact::WineNeedsHidrawWithButtons(50),
        Fact::WineNeedsHidrawWithButtons(64),
    ]),

    // The SF30 Pro and SN30 Pro, by USB and by Bluetooth.
    (EIGHTBITDO, products![0x6000, 0x6001, 0x6100, 0x6101], &[Fact::EightBitDoProtocol]),
    // The Pro 2, Pro 3, Ultimate 2 Wireless and Ultimate 3.
    (EIGHTBITDO, products![0x6003, 0x6006, 0x6009, 0x6012, 0x202f], &[Fact::EightBitDoProtocol]),
    // Both Joy-Con 2s, the Pro Controller 2 and the GameCube controller.
    (NINTENDO, products![0x2066, 0x2067, 0x2069, 0x2073], &[Fact::Switch2]),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_has_the_facts_of_every_row_that_it_is_in_and_no_others() {
        let facts = [Fact::Nintendo, Fact::JoyConLeft, Fact::HdRumble, Fact::JoyConRight];
        assert_eq!(facts.map(|fact| fact.holds_for(NINTENDO, 0x2006)), [true, true, true, false]);
        assert!(!Fact::DualSense.holds_for(NINTENDO, 0x0ce6));
    }

    #[test]
    fn a_range_includes_both_its_ends() {
        let products = [0x0d5e, 0x0d5f, 0x0d61, 0x0d62];
        let listed = products.map(|product| Fact::WineNeedsHidraw.holds_for(SIMUCUBE, product));
        assert_eq!(listed, [false, true, true, false]);
    }
}

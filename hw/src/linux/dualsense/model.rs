//! Which DualSense a virtual pad is, and how it seems to be connected.

use padlink_link::models::Fact;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::button;

use crate::spares::PADDLES;

pub(super) const SONY: u16 = 0x054c;

/// Each wire button, and its bit in the input report's button word. Bits 0 to 3 are the D-pad.
const BUTTON_BITS: [(usize, u32); 12] = [
    (button::WEST, 4),
    (button::SOUTH, 5),
    (button::EAST, 6),
    (button::NORTH, 7),
    (button::LEFT_SHOULDER, 8),
    (button::RIGHT_SHOULDER, 9),
    (button::BACK, 12),
    (button::START, 13),
    (button::LEFT_STICK, 14),
    (button::RIGHT_STICK, 15),
    (button::GUIDE, 16),
    (button::MISC1, 18),
];

/// An Edge has two paddles. SDL takes its two function buttons for a second pair.
const PADDLE_BITS: [(usize, u32); 4] = [
    (button::LEFT_PADDLE2, 20),
    (button::RIGHT_PADDLE2, 21),
    (button::LEFT_PADDLE1, 22),
    (button::RIGHT_PADDLE1, 23),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Model {
    Standard,
    Edge,
}

/// Programs go by the bus to choose the form of the reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::linux) enum Bus {
    Usb,
    Bluetooth,
}

impl Model {
    /// More games know the standard model, so only a source with paddles gets an Edge.
    pub(super) fn for_source(source: &DeviceInfo) -> Self {
        // A source that lists no buttons claims all of them, which says nothing about paddles.
        let mut listed = source.supported_buttons.iter().flatten();
        let has_paddles = listed.any(|&index| PADDLES.contains(&index.into()));
        if has_paddles || source.is(Fact::DualSenseEdge) { Self::Edge } else { Self::Standard }
    }

    pub(super) fn product_id(self) -> u16 {
        match self {
            Self::Standard => 0x0ce6,
            Self::Edge => 0x0df2,
        }
    }

    /// The name that Linux gives a real one. Over USB it begins with the maker's.
    pub(super) fn name(self, bus: Bus) -> String {
        let product = match self {
            Self::Standard => "DualSense Wireless Controller",
            Self::Edge => "DualSense Edge Wireless Controller",
        };
        match bus {
            Bus::Usb => format!("Sony Interactive Entertainment {product}"),
            Bus::Bluetooth => product.to_owned(),
        }
    }

    /// The wire buttons that it has, less the touchpad's click, and the bit of each.
    pub(super) fn button_bits(self) -> impl Iterator<Item = (usize, u32)> {
        let paddles = match self {
            Self::Standard => &[][..],
            Self::Edge => &PADDLE_BITS,
        };
        BUTTON_BITS.iter().chain(paddles).copied()
    }
}

//! Which DualSense a virtual pad is, and how it seems to be connected.

use padlink_link::models::{Fact, UsbId};
use padlink_link::reports::dualsense::InputEncoder;
use padlink_link::wire::device_list::DeviceInfo;

use crate::spares::PADDLES;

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

    pub(super) fn usb_id(self) -> UsbId {
        match self {
            Self::Standard => UsbId::DUALSENSE,
            Self::Edge => UsbId::DUALSENSE_EDGE,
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

    pub(super) fn encoder(self, bus: Bus) -> InputEncoder {
        let wired = match self {
            Self::Standard => InputEncoder::standard(),
            Self::Edge => InputEncoder::edge(),
        };
        match bus {
            Bus::Usb => wired,
            Bus::Bluetooth => wired.over_bluetooth(),
        }
    }
}

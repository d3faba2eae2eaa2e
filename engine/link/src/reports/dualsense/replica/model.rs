//! Which DualSense a virtual pad is, and how it seems to be connected.

use crate::models::{Fact, UsbId};
use crate::reports::dualsense::InputEncoder;
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::button;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Model {
    Standard,
    Edge,
}

/// How a pad is connected. Programs go by it to choose the form of the reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bus {
    /// By cable.
    Usb,
    /// By radio.
    Bluetooth,
}

impl Model {
    /// More games know the standard model, so only a source with paddles gets an Edge.
    pub(super) fn for_source(source: &DeviceInfo) -> Self {
        let paddles = button::RIGHT_PADDLE1..=button::LEFT_PADDLE2;
        // A source that lists no buttons claims all of them, which says nothing about paddles.
        let mut listed = source.supported_buttons.iter().flatten();
        let has_paddles = listed.any(|&index| paddles.contains(&index.into()));
        if has_paddles || source.is(Fact::DualSenseEdge) { Self::Edge } else { Self::Standard }
    }

    pub(super) fn usb_id(self) -> UsbId {
        match self {
            Self::Standard => UsbId::DUALSENSE,
            Self::Edge => UsbId::DUALSENSE_EDGE,
        }
    }

    pub(super) fn product(self) -> &'static str {
        match self {
            Self::Standard => "DualSense Wireless Controller",
            Self::Edge => "DualSense Edge Wireless Controller",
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

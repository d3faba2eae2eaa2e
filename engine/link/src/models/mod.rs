//! What is known of a device from its USB ids alone, in one table.
//!
//! Nothing here decides whether a device is shared. A device that is not listed is shared all the
//! same, as its own description says.

mod table;

use crate::wire::device_list::DeviceInfo;
use table::MODELS;

/// The ids by which USB and Bluetooth name a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UsbId {
    /// The maker.
    pub vendor: u16,
    /// The model, among the maker's.
    pub product: u16,
}

/// Something that is true of some device models: who made them, what they are, or a quirk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fact {
    /// Sony made it.
    Sony,
    /// A DualSense or a DualSense Edge.
    DualSense,
    /// A DualSense Edge, which has paddles.
    DualSenseEdge,
    /// A DualShock 4, or its wireless adapter.
    DualShock4,
    /// Nintendo made it.
    Nintendo,
    /// A left Joy-Con.
    JoyConLeft,
    /// A right Joy-Con.
    JoyConRight,
    /// The charging grip, which has one interface for each Joy-Con.
    JoyConGrip,
    /// Two Joy-Cons that SDL has joined. No real device has these ids.
    JoyConPair,
    /// It has a Switch pad's linear actuators, which play tones.
    HdRumble,
    /// Valve made it.
    Valve,
    /// The Steam Deck's own controls.
    SteamDeck,
    /// The pad that Steam Input makes in place of a real one.
    SteamVirtualPad,
    /// An Xbox pad over Bluetooth. Linux gives it the axes of an Android pad.
    XboxBluetooth,
    /// PadForge sends it a player number.
    ShowsPlayerNumber,
    /// PadForge plays wheel frames on it, whatever type it claims, and drops them for any other.
    TakesWheelFrames,
    /// A padlink owner is sent wheel frames for it, if it says that it is a wheel.
    MayTakeWheelFrames,
    /// PadForge has it play waves by itself, and does not sample them.
    PlaysWaves,
    /// It takes Logitech's report that sets the rotation range.
    LogitechRange,
    /// It takes Logitech's report that sets the rev lights.
    LogitechRevLights,
    /// A wheel whose pedals give their highest value when they are up.
    PedalsRestHigh,
    /// A wheel whose pedals come in the order clutch, throttle, brake.
    ClutchFirst,
    /// Wine reads it only through hidraw, and discards any other device with these ids.
    WineNeedsHidraw,
    /// As [`Fact::WineNeedsHidraw`], if it has this many buttons.
    WineNeedsHidrawWithButtons(u8),
    /// An 8BitDo pad that SDL has a driver for. On Linux, that driver needs hidraw.
    EightBitDoProtocol,
    /// A Switch 2 pad. SDL's driver for those needs libusb, which padlink is built without.
    Switch2,
    /// A wheel with force feedback that PadForge drives by vibration frames. A padlink owner is
    /// sent wheel frames for it, whatever type it claims.
    UnlistedForceWheel,
}

impl Fact {
    /// Whether it is true of the model with these USB ids.
    pub fn holds_for(self, vendor_id: u16, product_id: u16) -> bool {
        MODELS.iter().any(|(vendor, products, facts)| {
            *vendor == vendor_id
                && facts.contains(&self)
                && products.iter().any(|range| range.contains(&product_id))
        })
    }
}

impl DeviceInfo {
    /// Whether `fact` is true of its model.
    pub fn is(&self, fact: Fact) -> bool {
        fact.holds_for(self.vendor_id, self.product_id)
    }
}

//! The device list: what an owner offers.

mod decode;
pub mod device_type;
mod encode;
mod layout;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::description::{Description, DescriptionError, Rest};

/// Every device that an owner shares.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceList {
    /// Whether the optional sections follow the devices' records. The oldest peers know only the
    /// records.
    pub extended: bool,
    /// The owner's name for itself, or empty.
    pub machine_name: String,
    /// The devices. At most 255 are sent.
    pub devices: Vec<DeviceInfo>,
}

/// How large a list may grow before its optional parts are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ListBudget {
    /// For the list in the handshake.
    Handshake,
    /// For a later list, to a peer that reads extended ones.
    Update,
}

impl ListBudget {
    /// The size in bytes.
    pub const fn bytes(self) -> usize {
        match self {
            Self::Handshake => 3800,
            Self::Update => 65477,
        }
    }
}

/// What a device is and what it can do. The fields from `serial` on travel only in an extended list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The number that stands for this device in datagram headers. It is not a player slot.
    pub slot: u8,
    /// An id that stays the same across restarts. The consumer saves its mappings under it.
    pub id: String,
    /// The product's name.
    pub name: String,
    /// The USB vendor.
    pub vendor_id: u16,
    /// The USB product.
    pub product_id: u16,
    /// The kind of device: see [`device_type`].
    pub device_type: u16,
    /// How many axes it has. Every gamepad says 6.
    pub axes: u8,
    /// How many buttons it has. Every gamepad says 22.
    pub buttons: u8,
    /// How many hats it has. Every gamepad says 1.
    pub hats: u8,
    /// It has rumble motors.
    pub rumble: bool,
    /// It has trigger motors.
    pub trigger_rumble: bool,
    /// It has a gyro.
    pub gyro: bool,
    /// It has an accelerometer.
    pub accel: bool,
    /// It has a touchpad.
    pub touchpad: bool,
    /// It has force feedback.
    pub haptic: bool,
    /// It is plugged in.
    pub online: bool,
    /// It has a second accelerometer.
    pub accel_aux: bool,
    /// Its serial number.
    pub serial: String,
    /// How many fingers each touchpad tracks.
    pub touchpad_fingers: Vec<u8>,
    /// Names for its inputs. If there are any, they replace all of the consumer's own.
    pub objects: Vec<DeviceObject>,
    /// Its buttons as a raw joystick: see [`DeviceInfo::button_count`].
    pub raw_buttons: u8,
    /// It reads NFC tags.
    pub nfc_reader: bool,
    /// It has a second gyro.
    pub gyro_aux: bool,
    /// It is a gamepad whose axes from 6 up carry its raw axes.
    pub extra_axes: bool,
    /// Whether its touchpad senses pressure, if stated.
    pub touchpad_pressure: Option<bool>,
    /// Whether its touchpad clicks, if stated.
    pub touchpad_click: Option<bool>,
    /// Overrides what its type implies: see [`DeviceInfo::has_gamepad_layout`].
    pub gamepad_layout: Option<bool>,
    /// Its axes as a raw joystick: see [`DeviceInfo::axis_count`].
    pub raw_axes: u8,
    /// The buttons that exist. `None` is every index below the count.
    pub supported_buttons: Option<BTreeSet<u16>>,
    /// The axes that exist. `None` is every index below the count.
    pub supported_axes: Option<BTreeSet<u16>>,
    /// SDL's GUID as 32 hex digits.
    pub sdl_guid: String,
    /// The codes of an analog keyboard's keys.
    pub analog_key_order: Option<Vec<u16>>,
    /// Bit `n` says that raw axis `n` rests at 0.
    pub rest_mask: Option<u8>,
    /// Which DualShock 3 this is, in at most 64 UTF-16 units.
    pub ds3_identity: String,
    /// Bit `n` says that it has capacitive channel `n`.
    pub cap_sense_mask: u8,
    /// It reports spoken phrases.
    pub voice_phrases: bool,
    /// How it is connected to its owner.
    pub link_type: LinkType,
    /// The version of its firmware, in at most 64 UTF-16 units.
    pub firmware: String,
    /// The revision of its hardware, likewise.
    pub revision: String,
    /// Its evdev codes and ranges, if it is not a gamepad and was read on Linux. Like `rest`, it is
    /// not in the list's payload or JSON. Between padlinks it follows the list.
    pub description: Option<Description>,
    /// Where its controls rest, if its owner has said.
    pub rest: Option<Rest>,
    /// Why the description and rest that its owner sent were refused.
    pub(crate) refusal: Option<DescriptionError>,
}

impl DeviceInfo {
    /// How many buttons it really has.
    pub fn button_count(&self) -> u8 {
        self.buttons.max(self.raw_buttons)
    }

    /// How many axes it really has.
    pub fn axis_count(&self) -> u8 {
        self.axes.max(self.raw_axes)
    }

    /// Whether its axes and buttons are numbered as a gamepad's.
    pub fn has_gamepad_layout(&self) -> bool {
        self.gamepad_layout.unwrap_or(self.device_type == device_type::GAMEPAD)
    }
}

/// How a device is connected to its owner. The value is its byte in a list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LinkType {
    /// Its owner does not say.
    #[default]
    Unstated = 0,
    /// By a cable.
    Wired = 1,
    /// By Bluetooth.
    Bluetooth = 2,
}

/// The name of one input, in DirectInput's terms.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceObject {
    /// What to call it.
    pub name: String,
    /// Its index among the inputs of its kind.
    pub index: u16,
    /// By convention, four times its position in the list.
    pub offset: u16,
    /// 1 relative axis, 2 absolute axis, 4 push button, 8 toggle button, 16 hat.
    pub type_flags: u32,
    /// DirectInput's GUID for its kind, as Windows lays one out in memory.
    pub guid: [u8; 16],
}

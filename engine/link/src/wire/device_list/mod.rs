//! The device list: what an owner offers.

/// What a device is and what it can do.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The slot in this device's datagram headers.
    pub slot: u8,
    /// A stable identity.
    pub id: String,
    /// The product's name.
    pub name: String,
    /// The USB vendor.
    pub vendor_id: u16,
    /// The USB product.
    pub product_id: u16,
    /// The kind of device.
    pub device_type: u16,
    /// How many axes it has.
    pub axes: u8,
    /// How many buttons it has.
    pub buttons: u8,
    /// How many hats it has.
    pub hats: u8,
    /// It has rumble motors.
    pub rumble: bool,
    /// It has trigger motors.
    pub trigger_rumble: bool,
    /// It is plugged in.
    pub online: bool,
    /// Its serial number.
    pub serial: String,
    /// SDL's GUID as 32 hex digits.
    pub sdl_guid: String,
}

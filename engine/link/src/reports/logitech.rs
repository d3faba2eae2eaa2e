//! The output reports that set up a Logitech wheel.

const SET_RANGE: u8 = 0x81;
const SET_REV_LIGHTS: u8 = 0x12;

const MAX_RANGE_DEGREES: u16 = 900;
const ALL_REV_LIGHTS: u16 = 0x1f;

/// Sets the rotation from lock to lock.
pub(crate) fn range(degrees: u16) -> Vec<u8> {
    extended_command(SET_RANGE, degrees.min(MAX_RANGE_DEGREES))
}

/// Sets the five rev lights, from bit 0.
pub(crate) fn rev_lights(mask: u16) -> Vec<u8> {
    extended_command(SET_REV_LIGHTS, mask & ALL_REV_LIGHTS)
}

fn extended_command(command: u8, value: u16) -> Vec<u8> {
    /// The wheel does not number its reports.
    const NO_REPORT_ID: u8 = 0;
    const EXTENDED: u8 = 0xf8;

    let [low, high] = value.to_le_bytes();
    vec![NO_REPORT_ID, EXTENDED, command, low, high, 0, 0, 0]
}

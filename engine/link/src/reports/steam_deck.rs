//! The little of a Steam Deck's reports that SDL leaves alone.

/// The length of every report, without the id that it does not have.
pub const REPORT_BYTES: usize = 64;

/// The capacitive channels that a Deck has: the tops of its left and right sticks.
pub const STICK_TOUCH_CHANNELS: u8 = 0b11;

/// The type of the report with the controls, after the two bytes of its version.
const CONTROLS: u8 = 0x09;
const STICK_TOUCH_OFFSET: usize = 13;

/// The feature report, after an id of 0, that turns the motion sensors on.
pub fn sensors_on() -> [u8; 1 + REPORT_BYTES] {
    // "Set settings", three bytes long: the sensors' mode is raw acceleration and raw rotation.
    const START: [u8; 6] = [0x00, 0x87, 0x03, 0x30, 0x18, 0x00];
    let mut report = [0; _];
    report[..START.len()].copy_from_slice(&START);
    report
}

/// Whether a thumb is on the left stick and on the right one. `None` for any other report.
pub fn stick_touch(report: &[u8]) -> Option<[bool; 2]> {
    let [1, 0, CONTROLS, ..] = report else { return None };
    let bits = report.get(STICK_TOUCH_OFFSET)?;
    Some([0x40, 0x80].map(|bit| bits & bit != 0))
}

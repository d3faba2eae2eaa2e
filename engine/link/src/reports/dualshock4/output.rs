//! The output report: motors and lightbar.

use crate::reports::sony_common::{Field, OutputLayout};

/// The id that comes before the body over USB.
pub(in crate::reports) const OUTPUT_REPORT_ID: u8 = 0x05;
/// The second byte says that a checksum follows, and asks for input every 4 ms, as SDL does.
pub(in crate::reports) const BLUETOOTH_OUTPUT_HEADER: &[u8] = &[0x11, 0xc4, 0x00];
/// The length of the output report without its id.
pub const OUTPUT_BODY_BYTES: usize = 31;

const MOTORS: Field = Field::new(0, 0x01, 3..5);
const LIGHTBAR: Field = Field::new(0, 0x02, 5..8);
const BLINKING: Field = Field::new(0, 0x04, 8..10);

pub(in crate::reports) static OUTPUT_LAYOUT: OutputLayout = OutputLayout {
    length: OUTPUT_BODY_BYTES,
    motors: MOTORS,
    rumble_mode: None,
    lightbar: LIGHTBAR,
    triggers: &[],
    others: &[BLINKING],
};

/// The motors, colour and blinking of an output report, without its flags. This is the form that
/// SDL takes. It is empty if `body` is too short.
pub fn output_fields(body: &[u8]) -> &[u8] {
    body.get(MOTORS.bytes.start..BLINKING.bytes.end).unwrap_or_default()
}

/// A body without its flags, as a PadForge owner takes it. SDL adds flags of its own there, which
/// set the motors and the lightbar, so `body` must state both.
pub(crate) fn without_flags(body: &[u8]) -> &[u8] {
    body.get(MOTORS.bytes.start..).unwrap_or_default()
}

/// Makes a whole body of one that is too short to have its flags, as PadForge 6.0 sends it.
pub(crate) fn restore_flags(body: &mut Vec<u8>) {
    if body.len() < OUTPUT_BODY_BYTES {
        let flags = MOTORS.flag.mask | LIGHTBAR.flag.mask | BLINKING.flag.mask;
        body.splice(..0, [flags, 0, 0]);
        body.resize(OUTPUT_BODY_BYTES, 0);
    }
}

/// The dim colour that a PlayStation gives the lightbar of player `number`. 0 gets player 1's.
pub(crate) fn player_colour(number: u8) -> [u8; 3] {
    const COLOURS: [[u8; 3]; 4] = [[0, 0, 0x40], [0x40, 0, 0], [0, 0x40, 0], [0x20, 0, 0x20]];
    COLOURS[usize::from(number.saturating_sub(1)) % COLOURS.len()]
}

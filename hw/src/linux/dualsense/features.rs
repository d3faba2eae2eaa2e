//! What a wired DualSense says about itself: its report descriptor and its feature reports.

use super::address::Address;
use super::report::{COUNTS_PER_DEGREE_PER_S, COUNTS_PER_G};

const CALIBRATION: u8 = 0x05;
const PAIRING: u8 = 0x09;
const FIRMWARE: u8 = 0x20;

/// From 0x0224 on, games drive the motors at their full range, and do not halve the levels.
const UPDATE_VERSION: u16 = 0x0458;

/// Wine gives the descriptor to Windows games, which find the controls and report sizes in it.
#[rustfmt::skip]
const INPUT_AND_OUTPUT: &[u8] = &[
    0x05, 0x01, 0x09, 0x05, 0xa1, 0x01,             // A gamepad.
    0x85, 0x01,                                     // Input report 1 has
    0x09, 0x30, 0x09, 0x31, 0x09, 0x32, 0x09, 0x35, // the sticks as X, Y, Z and Rz,
    0x09, 0x33, 0x09, 0x34,                         // the triggers as Rx and Ry,
    0x15, 0x00, 0x26, 0xff, 0x00,                   //   from 0 to 255,
    0x75, 8, 0x95, 6, 0x81, 0x02,                   //   a byte each,
    0x06, 0x00, 0xff, 0x09, 0x20,                   // a counter,
    0x95, 1, 0x81, 0x02,
    0x05, 0x01, 0x09, 0x39, 0x15, 0x00, 0x25, 0x07, // a hat with eight directions,
    0x35, 0x00, 0x46, 0x3b, 0x01, 0x65, 0x14,       //   from 0 to 315 degrees,
    0x75, 4, 0x95, 1, 0x81, 0x42, 0x65, 0x00,       //   or none,
    0x05, 0x09, 0x19, 1, 0x29, 15,                  // 15 buttons,
    0x15, 0x00, 0x25, 0x01, 0x75, 1, 0x95, 15, 0x81, 0x02,
    0x06, 0x00, 0xff, 0x09, 0x21,                   // 13 spare bits,
    0x95, 13, 0x81, 0x02,
    0x06, 0x00, 0xff, 0x09, 0x22,                   // and 52 bytes of Sony's own.
    0x15, 0x00, 0x26, 0xff, 0x00, 0x75, 8, 0x95, 52, 0x81, 0x02,
    0x85, 0x02, 0x09, 0x23, 0x95, 47, 0x91, 0x02,   // Output report 2 has 47 bytes.
];

/// Each feature report's id, its usage, and its size without the id.
#[rustfmt::skip]
const FEATURES: [(u8, u8, u8); 20] = [
    (CALIBRATION, 0x33, 40), (0x08, 0x34, 47), (PAIRING, 0x24, 19), (0x0a, 0x25, 26),
    (FIRMWARE, 0x26, 63), (0x21, 0x27, 4), (0x22, 0x40, 63), (0x80, 0x28, 63),
    (0x81, 0x29, 63), (0x82, 0x2a, 9), (0x83, 0x2b, 63), (0x84, 0x2c, 63),
    (0x85, 0x2d, 2), (0xa0, 0x2e, 1), (0xe0, 0x2f, 63), (0xf0, 0x30, 63),
    (0xf1, 0x31, 63), (0xf2, 0x32, 15), (0xf4, 0x35, 63), (0xf5, 0x36, 3),
];

pub(super) fn descriptor() -> Vec<u8> {
    let features =
        FEATURES.map(|(id, usage, size)| [0x85, id, 0x09, usage, 0x95, size, 0xb1, 0x02]);
    [INPUT_AND_OUTPUT, features.as_flattened(), &[0xc0]].concat()
}

/// The feature report `id`, if the pad has one. Those that games have no use for are blank.
pub(super) fn report(id: u8, address: Address) -> Option<Vec<u8>> {
    let (_, _, size) = FEATURES.into_iter().find(|feature| feature.0 == id)?;
    let mut report = vec![0; 1 + usize::from(size)];
    let mut put = |at: usize, bytes: &[u8]| report[at..][..bytes.len()].copy_from_slice(bytes);
    put(0, &[id]);
    match id {
        CALIBRATION => put(1, calibration().map(i16::to_le_bytes).as_flattened()),
        PAIRING => {
            let mut lowest_first = address.0;
            lowest_first.reverse();
            put(1, &lowest_first);
        }
        FIRMWARE => {
            let (hardware, firmware) = (0x0000_0414_u32, 0x0110_002a_u32);
            put(1, b"Jan  1 202400:00:00");
            put(24, [hardware, firmware].map(u32::to_le_bytes).as_flattened());
            put(44, &UPDATE_VERSION.to_le_bytes());
        }
        _ => {}
    }
    Some(report)
}

/// Ideal sensors, so that a reader gets the same values whether or not it applies this.
#[rustfmt::skip]
fn calibration() -> [i16; 17] {
    let degrees_per_s = 540;
    let (turn, gravity) = (degrees_per_s * COUNTS_PER_DEGREE_PER_S, COUNTS_PER_G);
    [
        0, 0, 0,                                                 // Each gyro axis at rest,
        turn, -turn, turn, -turn, turn, -turn,                   // and turned each way
        degrees_per_s, degrees_per_s,                            // at these speeds.
        gravity, -gravity, gravity, -gravity, gravity, -gravity, // Each accel axis up and down.
    ]
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    const ADDRESS: Address = Address([0x72, 0x70, 0x6c, 0, 1, 16]);

    /// Walks the descriptor's items, and adds up the bits of each kind and id of report.
    fn declared_bits() -> BTreeMap<(u8, u8), usize> {
        let (descriptor, mut bits) = (descriptor(), BTreeMap::new());
        let (mut rest, mut id, mut size, mut count) = (&descriptor[..], 0, 0, 0);
        while let [item, data @ ..] = rest {
            match item {
                0x85 => id = data[0],
                0x75 => size = usize::from(data[0]),
                0x95 => count = usize::from(data[0]),
                0x81 | 0x91 | 0xb1 => *bits.entry((*item, id)).or_default() += size * count,
                _ => {}
            }
            rest = &data[usize::from(item & 3)..];
        }
        bits
    }

    #[test]
    fn the_descriptor_declares_the_sizes_that_drivers_insist_on() {
        let bits = declared_bits();
        let reports = [(0x81, 0x01), (0x91, 0x02), (0xb1, 0x05), (0xb1, 0x09), (0xb1, 0x20)];
        assert_eq!(reports.map(|it| bits[&it] + 8), [64, 48, 41, 20, 64].map(|bytes| bytes * 8));
        assert_eq!(descriptor().len(), 273);
    }

    #[test]
    fn feature_reports_have_the_address_calibration_and_version() {
        assert_eq!(report(0x09, ADDRESS).unwrap()[..8], [0x09, 16, 1, 0, 0x6c, 0x70, 0x72, 0]);
        assert_eq!(report(0x20, ADDRESS).unwrap()[44..46], [0x58, 0x04]);
        let (gyro, accel) = ("c02140de".repeat(3), "002000e0".repeat(3));
        let expected = format!("05000000000000{gyro}1c021c02{accel}000000000000");
        assert_eq!(hex::encode(report(0x05, ADDRESS).unwrap()), expected);
        assert_eq!(report(0x03, ADDRESS), None);
    }
}

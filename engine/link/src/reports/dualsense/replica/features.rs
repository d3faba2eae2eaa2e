//! A DualSense's feature reports: its address, its calibration and its versions.

use crate::reports::dualsense::{COUNTS_PER_DEGREE_PER_S, COUNTS_PER_G, bluetooth};

use super::Bus;
use super::address::Address;

const CALIBRATION: u8 = 0x05;
const PAIRING: u8 = 0x09;
const FIRMWARE: u8 = 0x20;

/// From 0x0224 on, games drive the motors at their full range, and do not halve the levels.
const UPDATE_VERSION: u16 = 0x0458;

/// Each feature report's id, its usage, and its size without the id.
#[rustfmt::skip]
const FEATURES: [(u8, u8, u8); 20] = [
    (CALIBRATION, 0x33, 40), (0x08, 0x34, 47), (PAIRING, 0x24, 19), (0x0a, 0x25, 26),
    (FIRMWARE, 0x26, 63), (0x21, 0x27, 4), (0x22, 0x40, 63), (0x80, 0x28, 63),
    (0x81, 0x29, 63), (0x82, 0x2a, 9), (0x83, 0x2b, 63), (0x84, 0x2c, 63),
    (0x85, 0x2d, 2), (0xa0, 0x2e, 1), (0xe0, 0x2f, 63), (0xf0, 0x30, 63),
    (0xf1, 0x31, 63), (0xf2, 0x32, 15), (0xf4, 0x35, 63), (0xf5, 0x36, 3),
];
const USB_ONLY: [u8; 8] = [0x0a, 0x21, 0x84, 0x85, 0xa0, 0xe0, 0xf4, 0xf5];

/// The reports that a pad on this bus has.
pub(super) fn declared(bus: Bus) -> impl Iterator<Item = (u8, u8, u8)> {
    FEATURES.into_iter().filter(move |(id, ..)| bus == Bus::Usb || !USB_ONLY.contains(id))
}

/// The feature report `id`, if the pad has one. Those that games have no use for are blank.
pub(super) fn report(id: u8, address: Address, bus: Bus) -> Option<Vec<u8>> {
    let (_, _, size) = declared(bus).find(|feature| feature.0 == id)?;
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
            let hardware = 0x0000_0414_u32;
            let firmware = 0x0110_002a_u32;
            put(1, b"Jan  1 202400:00:00");
            put(24, [hardware, firmware].map(u32::to_le_bytes).as_flattened());
            put(44, &UPDATE_VERSION.to_le_bytes());
        }
        _ => {}
    }
    if bus == Bus::Bluetooth {
        bluetooth::sign_feature(&mut report);
    }
    Some(report)
}

/// Ideal sensors, so that a reader gets the same values whether or not it applies this.
#[rustfmt::skip]
fn calibration() -> [i16; 17] {
    let degrees_per_s = 540;
    let turn = degrees_per_s * COUNTS_PER_DEGREE_PER_S;
    let gravity = COUNTS_PER_G;
    [
        0, 0, 0,                                                 // Each gyro axis at rest,
        turn, -turn, turn, -turn, turn, -turn,                   // and turned each way
        degrees_per_s, degrees_per_s,                            // at these speeds.
        gravity, -gravity, gravity, -gravity, gravity, -gravity, // Each accel axis up and down.
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    const ADDRESS: Address = Address([0x72, 0x70, 0x6c, 0, 1, 16]);

    #[test]
    fn feature_reports_have_the_address_calibration_and_version() {
        assert_eq!(
            report(0x09, ADDRESS, Bus::Usb).unwrap()[..8],
            [0x09, 16, 1, 0, 0x6c, 0x70, 0x72, 0]
        );
        assert_eq!(report(0x20, ADDRESS, Bus::Usb).unwrap()[44..46], [0x58, 0x04]);
        let gyro = "c02140de".repeat(3);
        let accel = "002000e0".repeat(3);
        let expected = format!("05000000000000{gyro}1c021c02{accel}000000000000");
        assert_eq!(hex::encode(report(0x05, ADDRESS, Bus::Usb).unwrap()), expected);
        assert_eq!(report(0x03, ADDRESS, Bus::Usb), None);
    }

    #[test]
    fn on_bluetooth_each_is_the_same_but_for_a_checksum() {
        for (id, ..) in declared(Bus::Bluetooth) {
            let mut expected = report(id, ADDRESS, Bus::Usb).unwrap();
            assert!(expected.ends_with(&[0; 4]), "the checksum would hide part of {id:#x}");
            bluetooth::sign_feature(&mut expected);
            assert_eq!(report(id, ADDRESS, Bus::Bluetooth), Some(expected));
        }
        assert_eq!(report(0xa0, ADDRESS, Bus::Bluetooth), None);
    }
}

//! A DualSense's report descriptor.
//!
//! Wine gives it to Windows games, which find the controls and the reports' sizes in it.

use super::features;
use super::model::{Bus, Model};

const BEGIN_GAMEPAD: &[u8] = &[0x05, 0x01, 0x09, 0x05, 0xa1, 0x01];
const END: &[u8] = &[0xc0];

#[rustfmt::skip]
const HAT: &[u8] = &[
    0x09, 0x39, 0x15, 0x00, 0x25, 0x07,             // Eight directions,
    0x35, 0x00, 0x46, 0x3b, 0x01, 0x65, 0x14,       // from 0 to 315 degrees,
    0x75, 4, 0x95, 1, 0x81, 0x42, 0x65, 0x00,       // or none.
];

pub(super) fn of(model: Model, bus: Bus) -> Vec<u8> {
    let mut descriptor = BEGIN_GAMEPAD.to_vec();
    descriptor.extend(match bus {
        Bus::Usb => usb_reports(model),
        Bus::Bluetooth => bluetooth_reports(),
    });
    for (id, usage, size) in features::declared(bus) {
        descriptor.extend([0x85, id, 0x09, usage, 0x95, size, 0xb1, 0x02]);
    }
    descriptor.extend(END);
    descriptor
}

#[rustfmt::skip]
fn usb_reports(model: Model) -> Vec<u8> {
    let output_bytes = match model {
        Model::Standard => 47,
        Model::Edge => 63,
    };
    [
        &[0x85, 0x01][..],                                 // Input report 1 has
        &[0x09, 0x30, 0x09, 0x31, 0x09, 0x32, 0x09, 0x35], // the sticks as X, Y, Z and Rz,
        &[0x09, 0x33, 0x09, 0x34],                         // the triggers as Rx and Ry,
        &[0x15, 0x00, 0x26, 0xff, 0x00],                   //   from 0 to 255,
        &[0x75, 8, 0x95, 6, 0x81, 0x02],                   //   a byte each,
        &[0x06, 0x00, 0xff, 0x09, 0x20],                   // a counter,
        &[0x95, 1, 0x81, 0x02],
        &[0x05, 0x01], HAT,                                // a hat,
        &[0x05, 0x09, 0x19, 1, 0x29, 15],                  // 15 buttons,
        &[0x15, 0x00, 0x25, 0x01, 0x75, 1, 0x95, 15, 0x81, 0x02],
        &[0x06, 0x00, 0xff, 0x09, 0x21],                   // 13 more bits,
        &[0x95, 13, 0x81, 0x02],
        &[0x06, 0x00, 0xff, 0x09, 0x22],                   // and 52 bytes of Sony's own.
        &[0x15, 0x00, 0x26, 0xff, 0x00, 0x75, 8, 0x95, 52, 0x81, 0x02],
        &[0x85, 0x02, 0x09, 0x23],                         // Output report 2 is all Sony's own.
        &[0x95, output_bytes, 0x91, 0x02],
    ].concat()
}

/// We never send report 1. Wine cuts report 0x31 down to it, for a game that has not asked for
/// more.
#[rustfmt::skip]
fn bluetooth_reports() -> Vec<u8> {
    [
        &[0x85, 0x01][..],                                 // Input report 1 has
        &[0x09, 0x30, 0x09, 0x31, 0x09, 0x32, 0x09, 0x35], // the sticks as X, Y, Z and Rz,
        &[0x15, 0x00, 0x26, 0xff, 0x00, 0x75, 8, 0x95, 4, 0x81, 0x02],
        HAT,                                               // a hat,
        &[0x05, 0x09, 0x19, 1, 0x29, 14],                  // 14 buttons,
        &[0x15, 0x00, 0x25, 0x01, 0x75, 1, 0x95, 14, 0x81, 0x02],
        &[0x75, 6, 0x95, 1, 0x81, 0x01],                   // 6 bits of padding,
        &[0x05, 0x01, 0x09, 0x33, 0x09, 0x34],             // and the triggers as Rx and Ry.
        &[0x15, 0x00, 0x26, 0xff, 0x00, 0x75, 8, 0x95, 2, 0x81, 0x02],
        &[0x06, 0x00, 0xff, 0x85, 0x31, 0x95, 77],         // Report 0x31 is 77 bytes of Sony's own,
        &[0x09, 0x31, 0x91, 0x02],                         // as output
        &[0x09, 0x3b, 0x81, 0x02],                         // and as input.
        &[0x06, 0x80, 0xff],                               // The features have a page to themselves.
    ].concat()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    const INPUT: u8 = 0x81;
    const OUTPUT: u8 = 0x91;
    const FEATURE: u8 = 0xb1;

    /// Walks the descriptor's items, and adds up the bits of each kind and id of report.
    fn declared_bits(descriptor: &[u8]) -> BTreeMap<(u8, u8), usize> {
        let mut bits = BTreeMap::new();
        let mut rest = descriptor;
        let mut id = 0;
        let mut size = 0;
        let mut count = 0;
        while let [item, data @ ..] = rest {
            match item {
                0x85 => id = data[0],
                0x75 => size = usize::from(data[0]),
                0x95 => count = usize::from(data[0]),
                &(INPUT | OUTPUT | FEATURE) => {
                    *bits.entry((*item, id)).or_default() += size * count
                }
                _ => {}
            }
            rest = &data[usize::from(item & 3)..];
        }
        bits
    }

    /// Checks each report's size in bytes, with its id.
    #[track_caller]
    fn expect_sizes(model: Model, bus: Bus, reports: &[(u8, u8, usize)]) {
        let bits = declared_bits(&of(model, bus));
        let features = [(FEATURE, 0x05, 41), (FEATURE, 0x09, 20), (FEATURE, 0x20, 64)];
        for &(kind, id, bytes) in reports.iter().chain(&features) {
            assert_eq!(bits[&(kind, id)] + 8, bytes * 8, "item {kind:#x}, report {id:#x}");
        }
    }

    #[test]
    fn it_declares_the_sizes_that_drivers_insist_on() {
        expect_sizes(Model::Standard, Bus::Usb, &[(INPUT, 0x01, 64), (OUTPUT, 0x02, 48)]);
        expect_sizes(Model::Edge, Bus::Usb, &[(INPUT, 0x01, 64), (OUTPUT, 0x02, 64)]);
        let bluetooth = [(INPUT, 0x01, 10), (INPUT, 0x31, 78), (OUTPUT, 0x31, 78)];
        expect_sizes(Model::Standard, Bus::Bluetooth, &bluetooth);
    }

    #[test]
    fn the_wired_one_is_as_long_as_a_real_pads() {
        assert_eq!(of(Model::Standard, Bus::Usb).len(), 273);
    }
}

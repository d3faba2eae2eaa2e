//! The output reports of Sony's own pads, as they go down a cable or over Bluetooth.

use padlink_link::reports::{SonyModel, dualsense};

const BLUETOOTH_REPORT_BYTES: usize = 78;
/// The checksum also covers the byte that Bluetooth sends before an output report.
const CHECKSUM_SEED: u8 = 0xa2;

const DUALSHOCK_4_USB_HEADER: &[u8] = &[0x05];
/// The second byte says that a checksum follows, and asks for input every 4 ms, as SDL does.
const DUALSHOCK_4_BLUETOOTH_HEADER: &[u8] = &[0x11, 0xc4, 0x00];
const DUALSENSE_USB_HEADER: &[u8] = &[dualsense::OUTPUT_REPORT_ID];
const DUALSENSE_BLUETOOTH_HEADER: &[u8] = &[0x31, 0x00, 0x10];

/// The offset and mask of the flag for each of a DualSense's two rumble modes.
const LEGACY_RUMBLE: (usize, u8) = (0, 0x01);
const IMPROVED_RUMBLE: (usize, u8) = (38, 0x04);
const FIRST_FIRMWARE_WITH_IMPROVED_RUMBLE: u16 = 0x0224;

/// What decides the form of one pad's reports.
#[derive(Clone, Copy)]
pub(super) struct ReportFormat {
    pub(super) model: SonyModel,
    pub(super) is_bluetooth: bool,
    pub(super) has_improved_rumble: bool,
}

/// A `firmware` of 0 is unknown, and is taken to be up to date.
pub(super) fn has_improved_rumble(firmware: u16) -> bool {
    firmware == 0 || firmware >= FIRST_FIRMWARE_WITH_IMPROVED_RUMBLE
}

impl ReportFormat {
    /// The body that runs the left and right motors as strongly as an Xbox pad's at these levels.
    pub(super) fn rumble_body(self, levels: [u16; 2]) -> Vec<u8> {
        if self.model != SonyModel::DualSense {
            return self.model.output(Some(levels), None);
        }
        if !self.has_improved_rumble {
            // The legacy mode is twice as strong.
            return self.model.output(Some(levels.map(|level| level.div_ceil(2))), None);
        }
        let mut body = self.model.output(Some(levels), None);
        body[LEGACY_RUMBLE.0] &= !LEGACY_RUMBLE.1;
        body[IMPROVED_RUMBLE.0] |= IMPROVED_RUMBLE.1;
        body
    }

    /// The whole report for `body`, which is padded or cut to the length that the model takes.
    pub(super) fn report(self, body: &[u8]) -> Vec<u8> {
        let header = match (self.model, self.is_bluetooth) {
            (SonyModel::DualShock4, false) => DUALSHOCK_4_USB_HEADER,
            (SonyModel::DualShock4, true) => DUALSHOCK_4_BLUETOOTH_HEADER,
            (_, false) => DUALSENSE_USB_HEADER,
            (_, true) => DUALSENSE_BLUETOOTH_HEADER,
        };
        let body_bytes = self.model.output(None, None).len();
        let mut report = [header, body].concat();
        report.resize(header.len() + body_bytes, 0);
        if self.is_bluetooth {
            report.resize(BLUETOOTH_REPORT_BYTES - size_of::<u32>(), 0);
            let checksum = crc32fast::hash(&[&[CHECKSUM_SEED], &report[..]].concat());
            report.extend(checksum.to_le_bytes());
        }
        report
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format(model: SonyModel, is_bluetooth: bool) -> ReportFormat {
        ReportFormat { model, is_bluetooth, has_improved_rumble: true }
    }

    /// The checksums are from Python's `zlib.crc32`.
    #[test]
    fn each_model_and_bus_gets_its_own_header_length_and_checksum() {
        for (model, is_bluetooth, length, start, end) in [
            (SonyModel::DualSense, false, 48, "0202001ec8", "00000000"),
            (SonyModel::DualSense, true, 78, "31001002001ec8", "64b90cdd"),
            (SonyModel::DualShock4, false, 32, "050100001ec8", "00000000"),
            (SonyModel::DualShock4, true, 78, "11c4000100001ec8", "53441b87"),
        ] {
            let format = format(model, is_bluetooth);
            let report = format.report(&format.rumble_body([200 * 257, 30 * 257]));
            let text = hex::encode(&report);
            assert_eq!(report.len(), length, "{text}");
            assert!(text.starts_with(start) && text.ends_with(end), "{text}");
        }
    }

    #[test]
    fn old_firmware_gets_the_legacy_mode_at_half_the_level() {
        let has_improved_rumble = has_improved_rumble(0x0223);
        let old = ReportFormat { has_improved_rumble, ..format(SonyModel::DualSense, false) };
        let body = old.rumble_body([200 * 257, 30 * 257]);
        assert_eq!((&body[..4], body[38]), (&[0x03, 0, 15, 100][..], 0));
    }
}

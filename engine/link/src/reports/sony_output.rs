//! Whole output reports for one of Sony's own pads, as they go down a cable or over Bluetooth.

use super::sony_bluetooth::{self, ReportKind};
use super::{SonyModel, dualsense, dualshock4};

/// Makes the output reports for one pad.
#[derive(Clone, Copy, Debug)]
pub struct SonyOutput {
    model: SonyModel,
    is_bluetooth: bool,
    has_improved_rumble: bool,
}

impl SonyOutput {
    /// `firmware` decides a DualSense's rumble mode. Without one, the pad gets the newest.
    pub fn new(model: SonyModel, is_bluetooth: bool, firmware: Option<u16>) -> Self {
        let has_improved_rumble = firmware.is_none_or(dualsense::has_improved_rumble);
        Self { model, is_bluetooth, has_improved_rumble }
    }

    /// The bodies, in order, that run the left and right motors as strongly as an Xbox pad's.
    pub fn rumble_bodies(self, levels: [u16; 2]) -> Vec<Vec<u8>> {
        if self.model != SonyModel::DualSense {
            return vec![self.model.output(Some(levels), None)];
        }
        let mut bodies = vec![dualsense::rumble(levels, None, self.has_improved_rumble)];
        if levels == [0, 0] {
            // A report with no flags gives the motors back to the pad's sound device.
            bodies.push(self.model.output(None, None));
        }
        bodies
    }

    /// The whole report for `body`, which is padded or cut to the length that the model takes.
    pub fn report(self, body: &[u8]) -> Vec<u8> {
        let header = match (self.model, self.is_bluetooth) {
            (SonyModel::DualShock4, false) => &[dualshock4::OUTPUT_REPORT_ID],
            (SonyModel::DualShock4, true) => dualshock4::BLUETOOTH_OUTPUT_HEADER,
            (SonyModel::DualSense, false) => &[dualsense::OUTPUT_REPORT_ID],
            (SonyModel::DualSense, true) => dualsense::bluetooth::OUTPUT_HEADER,
        };
        let mut report = [header, body].concat();
        report.resize(header.len() + self.model.layout().length, 0);
        if self.is_bluetooth {
            report.resize(sony_bluetooth::REPORT_BYTES, 0);
            ReportKind::Output.sign(&mut report);
        }
        report
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The checksums are from Python's `zlib.crc32`.
    #[test]
    fn each_model_and_bus_gets_its_own_header_length_and_checksum() {
        for (model, is_bluetooth, length, start, end) in [
            (SonyModel::DualSense, false, 48, "0202001ec8", "00000000"),
            (SonyModel::DualSense, true, 78, "31001002001ec8", "64b90cdd"),
            (SonyModel::DualShock4, false, 32, "050100001ec8", "00000000"),
            (SonyModel::DualShock4, true, 78, "11c4000100001ec8", "53441b87"),
        ] {
            let output = SonyOutput::new(model, is_bluetooth, None);
            let report = output.report(&output.rumble_bodies([200 * 257, 30 * 257])[0]);
            let text = hex::encode(&report);
            assert_eq!(report.len(), length, "{text}");
            assert!(text.starts_with(start) && text.ends_with(end), "{text}");
        }
    }

    #[test]
    fn old_firmware_gets_the_legacy_mode_at_half_the_level() {
        let old = SonyOutput::new(SonyModel::DualSense, false, Some(0x0223));
        let body = &old.rumble_bodies([200 * 257, 30 * 257])[0];
        assert_eq!((&body[..4], body[38]), (&[0x03, 0, 15, 100][..], 0));
    }
}

//! What Bluetooth puts around a DualSense's reports: a header, and a checksum at the end.

use super::{INPUT_REPORT_BYTES, OUTPUT_BODY_BYTES};
pub use crate::reports::sony_bluetooth::REPORT_BYTES;
use crate::reports::sony_bluetooth::ReportKind;

/// What we put before the body of an output report.
pub(in crate::reports) const OUTPUT_HEADER: &[u8] = &[REPORT_ID, 0x00, BODY_TAG];

const REPORT_ID: u8 = 0x31;

/// In an output report's second byte, it says that the body comes next. SDL2 writes this form.
const BODY_FOLLOWS: u8 = 0x02;
/// Otherwise the body follows this tag, in the third byte. The kernel and SDL3 write this form.
const BODY_TAG: u8 = 0x10;

/// The report that says what `wired` does. `sequence` counts reports, and may wrap.
pub fn input_report(wired: &[u8; INPUT_REPORT_BYTES], sequence: u8) -> [u8; REPORT_BYTES] {
    let [_id, body @ ..] = wired;
    let mut report = [0; REPORT_BYTES];
    report[0] = REPORT_ID;
    report[1] = sequence << 4;
    report[2..][..body.len()].copy_from_slice(body);
    ReportKind::Input.sign(&mut report);
    report
}

/// Overwrites the end of a feature report with its checksum.
pub fn sign_feature(report: &mut [u8]) {
    ReportKind::Feature.sign(report);
}

/// The body of an output report, unless a real pad would ignore it.
pub fn output_body(report: &[u8]) -> Option<&[u8]> {
    // Windows programs may pad what they write.
    let report = report.get(..REPORT_BYTES)?;
    // SDL leaves the checksum out on purpose, when it only checks that the pad is still there.
    match ReportKind::Output.verify(report)? {
        [REPORT_ID, BODY_FOLLOWS, rest @ ..] | [REPORT_ID, _, BODY_TAG, rest @ ..] => {
            Some(&rest[..OUTPUT_BODY_BYTES])
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It starts like the tag, which must not be taken for one.
    const BODY: [u8; OUTPUT_BODY_BYTES] = [BODY_TAG; _];

    fn output(header: &[u8], body: &[u8]) -> Vec<u8> {
        let mut report = [header, body].concat();
        report.resize(REPORT_BYTES, 0);
        ReportKind::Output.sign(&mut report);
        report
    }

    /// The checksums here are from zlib.
    #[test]
    fn input_and_feature_reports_end_in_their_checksums() {
        let expected = format!("3130{}{}1d13ab17", "07".repeat(63), "00".repeat(9));
        assert_eq!(hex::encode(input_report(&[7; _], 0x13)), expected);

        let mut feature = [9, 1, 2, 0, 0, 0, 0];
        sign_feature(&mut feature);
        assert_eq!(hex::encode(feature), "09010215025e86");
    }

    #[test]
    fn both_forms_of_output_have_the_same_body_even_when_padded() {
        for header in [&[0x31, 0x02][..], &[0x31, 0x00, 0x10], &[0x31, 0xf0, 0x10]] {
            let mut report = output(header, &BODY);
            assert_eq!(output_body(&report), Some(&BODY[..]), "{header:?}");
            report.resize(547, 0);
            assert_eq!(output_body(&report), Some(&BODY[..]), "{header:?}");
        }
    }

    #[test]
    fn output_that_is_damaged_short_or_of_another_kind_is_ignored() {
        let mut damaged = output(&[0x31, 0x02], &BODY);
        damaged[5] ^= 1;
        assert_eq!(output_body(&damaged), None);
        assert_eq!(output_body(&output(&[0x31, 0x02], &BODY)[..77]), None);
        assert_eq!(output_body(&output(&[0x32, 0x02], &BODY)), None);
        assert_eq!(output_body(&output(&[0x31, 0x00, 0x11], &BODY)), None);
    }
}

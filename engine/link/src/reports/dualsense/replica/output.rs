//! Takes the body out of an output report that a program wrote to a virtual DualSense.

use crate::reports::dualsense::{
    OUTPUT_BODY_BYTES, OUTPUT_REPORT_ID, bluetooth, is_lightbar_reset,
};

use super::Bus;

/// The body to send to the real pad, if `report` is one that should reach it.
pub(super) fn effect_body(bus: Bus, report: &[u8]) -> Option<Vec<u8>> {
    let body = match bus {
        Bus::Usb => report.strip_prefix(&[OUTPUT_REPORT_ID]).filter(|body| !body.is_empty()),
        Bus::Bluetooth => bluetooth::output_body(report),
    };
    let mut body = body?.to_vec();
    body.resize(OUTPUT_BODY_BYTES, 0);
    // Linux's driver resets the lightbar of each new pad, and the owner's has already done that.
    (!is_lightbar_reset(&body)).then_some(body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_output_report_of_any_length_becomes_47_bytes() {
        let effect_body = |report: &[u8]| effect_body(Bus::Usb, report);
        let mut report = [7; 63];
        report[0] = 2;
        assert_eq!(effect_body(&report), Some(vec![7; 47]));
        assert_eq!(effect_body(&[2, 0]), Some(vec![0; 47]));
        assert_eq!([&[][..], &[2], &[0x31, 1]].map(effect_body), [None, None, None]);

        let mut lightbar_reset = [0; 63];
        for offset in [0, 39, 42] {
            lightbar_reset[offset] = 2;
        }
        assert_eq!(effect_body(&lightbar_reset), None);
    }
}

//! A USB DualSense made with uhid. The kernel's own driver binds to it, and gives it a hidraw node.

use crate::uhid::Uhid;

pub const ADDRESS: &str = "12:22:33:44:55:66";

#[rustfmt::skip]
const DESCRIPTOR: &[u8] = &[
    0x05, 0x01, 0x09, 0x05, 0xa1, 0x01,                         // a gamepad
    0x06, 0x00, 0xff, 0x15, 0x00, 0x26, 0xff, 0x00, 0x75, 0x08, // whose reports are plain bytes:
    0x85, 0x01, 0x09, 0x01, 0x95, 63, 0x81, 0x02,               // input
    0x85, 0x02, 0x09, 0x02, 0x95, 47, 0x91, 0x02,               // output
    0x85, 0x05, 0x09, 0x03, 0x95, 40, 0xb1, 0x02,               // calibration
    0x85, 0x09, 0x09, 0x04, 0x95, 19, 0xb1, 0x02,               // address
    0x85, 0x20, 0x09, 0x05, 0x95, 63, 0xb1, 0x02,               // firmware
    0xc0,
];

/// Dropping it unplugs the pad.
pub struct DualSense(Uhid);

impl DualSense {
    pub fn plug() -> Self {
        let name = "DualSense Wireless Controller";
        Self(Uhid::plug(name, [0x054c, 0x0ce6], DESCRIPTOR, feature_report))
    }

    pub fn uhid(&self) -> &Uhid {
        &self.0
    }

    /// Sends a report with the sticks centred and the battery at 75%.
    pub fn report(&self, cross: bool, touchpad_click: bool) {
        self.send_input(|report| {
            report[8] |= u8::from(cross) << 5;
            report[10] = u8::from(touchpad_click) << 1;
        });
    }

    /// Sends a report with this raw yaw rate, sampled at this time on the pad's clock.
    pub fn turn(&self, yaw: i16, sensor_us: u32) {
        self.send_input(|report| {
            report[18..20].copy_from_slice(&yaw.to_le_bytes());
            report[28..32].copy_from_slice(&(sensor_us * 3).to_le_bytes());
        });
    }

    /// Sends a report of a pad at rest, as changed by `fill`.
    pub fn send_input(&self, fill: impl FnOnce(&mut [u8; 64])) {
        let mut report = [0; 64];
        report[..5].copy_from_slice(&[0x01, 0x80, 0x80, 0x80, 0x80]);
        report[8] = 0x08;
        report[33] = 0x80;
        report[37] = 0x80;
        report[53] = 7;
        fill(&mut report);
        self.0.input(&report);
    }

    /// The low- and high-frequency motors, from the last output report.
    pub fn motors(&self) -> [u8; 2] {
        self.effects().last().map_or([0; 2], |body| [body[3], body[2]])
    }

    /// The colour that was last set.
    pub fn lightbar(&self) -> Option<[u8; 3]> {
        let body = self.effects().into_iter().rfind(|body| body[1] & 0x04 != 0)?;
        Some([body[44], body[45], body[46]])
    }

    /// The body of every output report so far.
    pub fn effects(&self) -> Vec<Vec<u8>> {
        self.0.outputs().into_iter().map(|report| report[1..].to_vec()).collect()
    }
}

fn feature_report(id: u8) -> Vec<u8> {
    let (mut report, length) = match id {
        0x05 => (vec![id], 41),
        0x09 => (vec![id, 0x66, 0x55, 0x44, 0x33, 0x22, 0x12], 20),
        _ => (vec![id], 64),
    };
    report.resize(length, 0);
    report
}

//! A USB DualSense made with uhid. The kernel's own driver binds to it, and gives it a hidraw node.

use std::fs::File;
use std::io::{Read, Write};
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;

use crate::wait;

const UHID_DESTROY: u32 = 1;
const UHID_OUTPUT: u32 = 6;
const UHID_GET_REPORT: u32 = 9;
const UHID_GET_REPORT_REPLY: u32 = 10;
const UHID_CREATE2: u32 = 11;
const UHID_INPUT2: u32 = 12;
const UHID_EVENT_BYTES: usize = 4380;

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
pub struct DualSense(Arc<Shared>);

struct Shared {
    uhid: File,
    /// The low- and high-frequency motors, from the last output report.
    motors: Mutex<[u8; 2]>,
}

impl DualSense {
    pub fn plug() -> Self {
        let uhid = File::options().read(true).write(true).open("/dev/uhid").unwrap();
        let shared = Arc::new(Shared { uhid, motors: Mutex::default() });

        let mut names = b"DualSense Wireless Controller".to_vec();
        names.resize(128 + 64 + 64, 0);
        let size_and_bus = [u16::try_from(DESCRIPTOR.len()).unwrap(), 3].map(u16::to_ne_bytes);
        let ids = [0x054c, 0x0ce6, 0x0100, 0].map(u32::to_ne_bytes);
        shared.send(
            UHID_CREATE2,
            &[&names, size_and_bus.as_flattened(), ids.as_flattened(), DESCRIPTOR],
        );

        let weak = Arc::downgrade(&shared);
        thread::spawn(move || {
            while let Some(shared) = weak.upgrade() {
                shared.serve();
            }
        });
        Self(shared)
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

    fn send_input(&self, fill: impl FnOnce(&mut [u8; 64])) {
        let mut report = [0; 64];
        report[..5].copy_from_slice(&[0x01, 0x80, 0x80, 0x80, 0x80]);
        (report[8], report[33], report[37], report[53]) = (0x08, 0x80, 0x80, 7);
        fill(&mut report);
        self.0.send(UHID_INPUT2, &[&64_u16.to_ne_bytes(), &report]);
    }

    pub fn motors(&self) -> [u8; 2] {
        *self.0.motors.lock()
    }
}

impl Drop for DualSense {
    fn drop(&mut self) {
        self.0.send(UHID_DESTROY, &[]);
    }
}

impl Shared {
    fn send(&self, kind: u32, fields: &[&[u8]]) {
        (&self.uhid).write_all(&[&kind.to_ne_bytes(), &fields.concat()[..]].concat()).unwrap();
    }

    fn serve(&self) {
        let mut event = [0; UHID_EVENT_BYTES];
        if !wait::readable(&self.uhid) || (&self.uhid).read(&mut event).is_err() {
            return;
        }
        let (kind, body) = event.split_first_chunk().unwrap();
        match u32::from_ne_bytes(*kind) {
            UHID_OUTPUT => *self.motors.lock() = [body[4], body[3]],
            UHID_GET_REPORT => {
                let (request, report) = (&body[..4], feature_report(body[4]));
                let size = u16::try_from(report.len()).unwrap().to_ne_bytes();
                self.send(UHID_GET_REPORT_REPLY, &[request, &[0, 0], &size, &report]);
            }
            _ => {}
        }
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

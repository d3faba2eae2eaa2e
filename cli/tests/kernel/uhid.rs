//! A USB HID device made with uhid, without any of padlink's code.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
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
const UHID_DATA_BYTES: usize = 4096;
const UHID_EVENT_BYTES: usize = 4380;

/// Dropping it unplugs the device.
pub struct Uhid(Arc<Shared>);

struct Shared {
    uhid: File,
    feature_report: fn(u8) -> Vec<u8>,
    outputs: Mutex<Vec<Vec<u8>>>,
}

/// Waits for the hidraw node of the device with this Bluetooth address.
pub fn hidraw_node(address: &str) -> PathBuf {
    let node = |entry: fs::DirEntry| {
        let properties = fs::read_to_string(entry.path().join("device/uevent")).ok()?;
        let node = Path::new("/dev").join(entry.file_name());
        (properties.contains(&format!("HID_UNIQ={address}")) && node.exists()).then_some(node)
    };
    let find = || fs::read_dir("/sys/class/hidraw").unwrap().flatten().find_map(node);
    wait::until(&format!("{address} has a hidraw node"), true, || find().is_some());
    find().unwrap()
}

impl Uhid {
    pub fn plug(
        name: &str,
        [vendor, product]: [u32; 2],
        descriptor: &[u8],
        feature_report: fn(u8) -> Vec<u8>,
    ) -> Self {
        let uhid = File::options().read(true).write(true).open("/dev/uhid").unwrap();
        let shared = Arc::new(Shared { uhid, feature_report, outputs: Mutex::default() });

        let mut names = name.as_bytes().to_vec();
        names.resize(128 + 64 + 64, 0);
        let size_and_bus = [u16::try_from(descriptor.len()).unwrap(), 3].map(u16::to_ne_bytes);
        let ids = [vendor, product, 0x0100, 0].map(u32::to_ne_bytes);
        shared.send(
            UHID_CREATE2,
            &[&names, size_and_bus.as_flattened(), ids.as_flattened(), descriptor],
        );

        let weak = Arc::downgrade(&shared);
        thread::spawn(move || {
            while let Some(shared) = weak.upgrade() {
                shared.serve();
            }
        });
        Self(shared)
    }

    /// Two axes and sixteen buttons, under any ids.
    pub fn plain_gamepad(name: &str, ids: [u32; 2]) -> Self {
        const DESCRIPTOR: &[u8] = &[
            0x05, 0x01, 0x09, 0x05, 0xa1, 0x01, 0x09, 0x30, 0x09, 0x31, 0x15, 0x81, 0x25, 0x7f,
            0x75, 0x08, 0x95, 0x02, 0x81, 0x02, 0x05, 0x09, 0x19, 0x01, 0x29, 0x10, 0x15, 0x00,
            0x25, 0x01, 0x75, 0x01, 0x95, 0x10, 0x81, 0x02, 0xc0,
        ];
        Self::plug(name, ids, DESCRIPTOR, |_| Vec::new())
    }

    pub fn input(&self, report: &[u8]) {
        self.0.send(UHID_INPUT2, &[&u16::try_from(report.len()).unwrap().to_ne_bytes(), report]);
    }

    /// Every output report so far, the oldest first.
    pub fn outputs(&self) -> Vec<Vec<u8>> {
        self.0.outputs.lock().clone()
    }
}

impl Drop for Uhid {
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
            UHID_OUTPUT => {
                let size = u16::from_ne_bytes(*body[UHID_DATA_BYTES..].first_chunk().unwrap());
                self.outputs.lock().push(body[..size.into()].to_vec());
            }
            UHID_GET_REPORT => {
                let request = &body[..4];
                let report = (self.feature_report)(body[4]);
                let size = u16::try_from(report.len()).unwrap().to_ne_bytes();
                // The device may have been unplugged since it was asked.
                let reply =
                    [&UHID_GET_REPORT_REPLY.to_ne_bytes(), request, &[0, 0], &size, &report];
                (&self.uhid).write_all(&reply.concat()).ok();
            }
            _ => {}
        }
    }
}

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
const UHID_SET_REPORT: u32 = 13;
const UHID_SET_REPORT_REPLY: u32 = 14;
const UHID_OUTPUT_REPORT: u8 = 1;
const UHID_DATA_BYTES: usize = 4096;
const UHID_EVENT_BYTES: usize = 4380;

const PLAIN_GAMEPAD: &[u8] = &[
    0x05, 0x01, 0x09, 0x05, 0xa1, 0x01, 0x09, 0x30, 0x09, 0x31, 0x15, 0x81, 0x25, 0x7f, 0x75, 0x08,
    0x95, 0x02, 0x81, 0x02, 0x05, 0x09, 0x19, 0x01, 0x29, 0x10, 0x15, 0x00, 0x25, 0x01, 0x75, 0x01,
    0x95, 0x10, 0x81, 0x02, 0xc0,
];

/// Dropping it unplugs the device.
pub struct Uhid(Arc<Shared>);

struct Shared {
    uhid: File,
    feature_report: fn(u8) -> Vec<u8>,
    outputs: Mutex<Vec<Vec<u8>>>,
    /// While the device is stalled, the replies that it holds back.
    held_replies: Mutex<Option<Vec<Vec<u8>>>>,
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
        ids: [u32; 2],
        descriptor: &[u8],
        feature_report: fn(u8) -> Vec<u8>,
    ) -> Self {
        let device = Self::open(feature_report);
        device.create(name, ids, descriptor);
        device
    }

    fn open(feature_report: fn(u8) -> Vec<u8>) -> Self {
        let uhid = File::options().read(true).write(true).open("/dev/uhid").unwrap();
        let held_replies = Mutex::default();
        Self(Arc::new(Shared { uhid, feature_report, outputs: Mutex::default(), held_replies }))
    }

    fn create(&self, name: &str, [vendor, product]: [u32; 2], descriptor: &[u8]) {
        let mut names = name.as_bytes().to_vec();
        names.resize(128 + 64 + 64, 0);
        let size_and_bus = [u16::try_from(descriptor.len()).unwrap(), 3].map(u16::to_ne_bytes);
        let ids = [vendor, product, 0x0100, 0].map(u32::to_ne_bytes);
        self.0.send(
            UHID_CREATE2,
            &[&names, size_and_bus.as_flattened(), ids.as_flattened(), descriptor],
        );

        let weak = Arc::downgrade(&self.0);
        thread::spawn(move || {
            while let Some(shared) = weak.upgrade() {
                shared.serve();
            }
        });
    }

    /// Two axes and sixteen buttons, under any ids.
    pub fn plain_gamepad(name: &str, ids: [u32; 2]) -> Self {
        Self::plug(name, ids, PLAIN_GAMEPAD, |_| Vec::new())
    }

    /// The same, and stalled from the start.
    pub fn stalled_gamepad(name: &str, ids: [u32; 2]) -> Self {
        let device = Self::open(|_| Vec::new());
        device.stall();
        device.create(name, ids, PLAIN_GAMEPAD);
        device
    }

    /// Leaves requests unanswered, so that whoever sends one is blocked.
    pub fn stall(&self) {
        *self.0.held_replies.lock() = Some(Vec::new());
    }

    /// How many requests have come since the stall began.
    pub fn stalled_requests(&self) -> usize {
        self.0.held_replies.lock().as_ref().map_or(0, Vec::len)
    }

    pub fn resume(&self) {
        let held = self.0.held_replies.lock().take();
        held.into_iter().flatten().for_each(|reply| self.0.reply(reply));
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

    fn reply(&self, reply: Vec<u8>) {
        match &mut *self.held_replies.lock() {
            Some(held) => held.push(reply),
            // The device may have been unplugged since it was asked.
            None => drop((&self.uhid).write_all(&reply)),
        }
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
                let reply =
                    [&UHID_GET_REPORT_REPLY.to_ne_bytes(), request, &[0, 0], &size, &report];
                self.reply(reply.concat());
            }
            UHID_SET_REPORT => {
                let size = u16::from_ne_bytes([body[6], body[7]]);
                if body[5] == UHID_OUTPUT_REPORT {
                    self.outputs.lock().push(body[8..][..size.into()].to_vec());
                }
                self.reply([&UHID_SET_REPORT_REPLY.to_ne_bytes(), &body[..4], &[0, 0]].concat());
            }
            _ => {}
        }
    }
}

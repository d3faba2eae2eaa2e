//! What the kernel says of an input device, which is enough to rebuild it on another computer.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::{fs, io};

use evdev::raw_stream::RawDevice;
use padlink_link::wire::device_list::DeviceInfo;

use crate::capabilities::Capabilities;
use crate::sysfs::{Entry, all_evdev_nodes};

/// An evdev node of a real device, which need not be a controller.
#[derive(Clone, Debug)]
pub struct InputNode {
    path: PathBuf,
    capabilities: Capabilities,
}

/// An [`InputNode`] in the kernel's terms. It holds no serial number, address or port.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Snapshot {
    /// Its bus, vendor, product and version.
    pub ids: [u16; 4],
    /// It need not be UTF-8.
    pub name: Vec<u8>,
    /// The codes of its keys and buttons.
    pub keys: BTreeSet<u16>,
    /// The buttons that were down, if it is a controller.
    pub held: BTreeSet<u16>,
    /// Its absolute axes, by code.
    pub axes: BTreeMap<u16, AxisSnapshot>,
    /// The codes of its relative axes.
    pub relative_axes: BTreeSet<u16>,
    /// The codes of its force-feedback features.
    pub forces: BTreeSet<u16>,
    /// Its `INPUT_PROP_` numbers.
    pub properties: BTreeSet<u16>,
    /// Empty unless it is a HID device.
    pub hid_descriptor: Vec<u8>,
    /// The kernel driver that serves it, if any.
    pub driver: Option<String>,
}

/// An absolute axis, as the kernel's `input_absinfo`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are the kernel's")]
pub struct AxisSnapshot {
    pub value: i32,
    pub minimum: i32,
    pub maximum: i32,
    pub fuzz: i32,
    pub flat: i32,
    pub resolution: i32,
}

impl InputNode {
    /// All that are present, in order of arrival, except those that a padlink made. None is opened.
    pub fn all() -> Vec<Self> {
        let is_ours = |entry: Entry| entry.is_made_by_padlink();
        let mut paths: Vec<_> =
            all_evdev_nodes().filter(|path| !is_ours(Entry::of(path))).collect();
        paths.sort_by_key(|path| Entry::of(path).number());
        let node = |path: PathBuf| Self { capabilities: Capabilities::of(&Entry::of(&path)), path };
        paths.into_iter().map(node).collect()
    }

    /// Its name and USB ids.
    pub fn outline(&self) -> DeviceInfo {
        let mut outline = DeviceInfo::default();
        outline.name = self.capabilities.readable_name();
        outline.vendor_id = self.capabilities.vendor_id;
        outline.product_id = self.capabilities.product_id;
        outline
    }

    /// Whether padlink takes it for a controller, unless it is told otherwise.
    pub fn is_controller(&self) -> bool {
        self.capabilities.is_controller()
    }

    /// Whether the user can have it shared as a controller.
    pub fn has_game_controls(&self) -> bool {
        self.capabilities.has_game_controls()
    }

    /// Opens it only if it has axes or is a controller, and reads no event.
    pub fn snapshot(&self) -> io::Result<Snapshot> {
        let entry = Entry::of(&self.path);
        let node = self.capabilities.clone();
        let mut axes = BTreeMap::new();
        let mut held = BTreeSet::new();
        if self.is_controller() || !node.axes.is_empty() {
            let device = RawDevice::open(&self.path)?;
            let ranges = device.get_abs_state()?;
            axes.extend(node.axes.iter().map(|&code| (code, axis(&ranges[usize::from(code)]))));
            if self.is_controller() {
                held.extend(device.get_key_state()?.iter().map(|key| key.0));
            }
        }
        let hardware = entry.hardware();
        let file = |name| Some(hardware.as_ref()?.path().join(name));
        let driver = file("driver").and_then(|link| fs::read_link(link).ok());
        Ok(Snapshot {
            ids: [node.bus, node.vendor_id, node.product_id, node.version],
            name: without_serial(node.name, entry.attribute("uniq")),
            keys: node.keys,
            held,
            axes,
            relative_axes: node.relative_axes,
            forces: node.forces,
            properties: node.properties,
            hid_descriptor: file("report_descriptor")
                .and_then(|it| fs::read(it).ok())
                .unwrap_or_default(),
            driver: driver.and_then(|path| Some(path.file_name()?.to_str()?.to_owned())),
        })
    }
}

fn axis(range: &libc::input_absinfo) -> AxisSnapshot {
    let libc::input_absinfo { value, minimum, maximum, fuzz, flat, resolution } = *range;
    AxisSnapshot { value, minimum, maximum, fuzz, flat, resolution }
}

/// Some devices have their serial number in their name. A short one is a placeholder, such as `1`.
fn without_serial(mut name: Vec<u8>, serial: Option<String>) -> Vec<u8> {
    let Some(serial) = serial.filter(|serial| serial.len() >= 6) else { return name };
    let is_serial = |part: &[u8]| part.eq_ignore_ascii_case(serial.as_bytes());
    if let Some(start) = name.windows(serial.len()).position(is_serial) {
        name[start..start + serial.len()].fill(b'0');
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_serial_in_a_name_is_blanked() {
        let name = |serial: &str| without_serial(b"Pad A4:C1:38 v1".into(), Some(serial.into()));
        assert_eq!(name("a4:c1:38"), b"Pad 00000000 v1");
        assert_eq!(name("1"), b"Pad A4:C1:38 v1");
    }
}

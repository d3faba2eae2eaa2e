//! What sysfs says about an evdev or hidraw node, which needs no permission to open it.

use std::collections::BTreeSet;
use std::ffi::c_ulong;
use std::fs;
use std::path::{Path, PathBuf};

use evdev::PropType;
use padlink_usb::Serial;

use crate::identity::is_padlink_address;

/// Begins the `phys` of every device that any padlink makes through uinput or uhid.
pub(crate) const PHYS_PREFIX: &str = "padlink/";

/// The directory of the input or HID device behind a node.
pub(crate) struct Entry {
    directory: PathBuf,
    pub(crate) is_hidraw: bool,
}

impl Entry {
    pub(crate) fn of(node: &Path) -> Self {
        let name = node.file_name().unwrap_or_default();
        let is_hidraw = name.as_encoded_bytes().starts_with(b"hidraw");
        let class = Path::new(if is_hidraw { "/sys/class/hidraw" } else { "/sys/class/input" });
        Self { directory: class.join(name).join("device"), is_hidraw }
    }

    /// The hardware, which a pad's evdev and hidraw nodes have in common.
    pub(crate) fn hardware(&self) -> Option<Hardware> {
        self.directory
            .join(if self.is_hidraw { "." } else { "device" })
            .canonicalize()
            .ok()
            .map(Hardware)
    }

    /// The text of the file at `path` under the directory, unless it is blank.
    pub(crate) fn attribute(&self, path: &str) -> Option<String> {
        // A device's name need not be UTF-8, and is part of several files.
        let bytes = fs::read(self.directory.join(path)).ok()?;
        Some(String::from_utf8_lossy(&bytes).trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// An input device's name, byte for byte.
    pub(crate) fn name(&self) -> Vec<u8> {
        let line = fs::read(self.directory.join("name")).unwrap_or_default();
        line.strip_suffix(b"\n").unwrap_or(&line).into()
    }

    /// The number in an input device's own name, such as `input12`.
    pub(crate) fn number(&self) -> Option<u32> {
        let directory = self.directory.canonicalize().ok()?;
        directory.file_name()?.to_str()?.strip_prefix("input")?.parse().ok()
    }

    /// The codes in one of its bitmaps.
    pub(crate) fn bits(&self, bitmap: &str) -> BTreeSet<u16> {
        let bitmap = self.attribute(bitmap).unwrap_or_default();
        (0..=libc::KEY_MAX).filter(|&bit| has_bit(&bitmap, bit)).collect()
    }

    pub(crate) fn hid_property(&self, key: &str) -> Option<String> {
        let properties = self.attribute("uevent")?;
        let value = properties.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
        value.filter(|value| !value.is_empty()).map(str::to_owned)
    }

    /// Whether any padlink made it, through uinput, uhid or USB/IP.
    pub(crate) fn is_made_by_padlink(&self) -> bool {
        let (phys, uniq) = match self.is_hidraw {
            true => (self.hid_property("HID_PHYS"), self.hid_property("HID_UNIQ")),
            false => (self.attribute("phys"), self.attribute("uniq")),
        };
        phys.is_some_and(|phys| phys.starts_with(PHYS_PREFIX))
            || uniq.is_some_and(|uniq| is_padlink_address(&uniq))
            || self.has_our_usb_mark()
    }

    /// Whether it is part of the device at `directory`, which must have no links in it.
    pub(crate) fn is_within(&self, directory: &Path) -> bool {
        self.directory.canonicalize().is_ok_and(|own| own.starts_with(directory))
    }

    fn has_our_usb_mark(&self) -> bool {
        let directory = self.directory.canonicalize().unwrap_or_default();
        let usb_device = directory.ancestors().find(|it| it.join("idVendor").exists());
        let texts =
            usb_device.into_iter().flat_map(|it| [it.join("serial"), it.join("configuration")]);
        texts.flat_map(fs::read_to_string).any(|text| text.starts_with(Serial::PREFIX))
    }

    pub(crate) fn is_motion_sensor(&self) -> bool {
        self.has("properties", PropType::ACCELEROMETER.0)
    }

    pub(crate) fn has(&self, bitmap: &str, bit: u16) -> bool {
        self.attribute(bitmap).is_some_and(|bitmap| has_bit(&bitmap, bit))
    }
}

/// The directory of the HID device or USB interface that a driver is bound to.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Hardware(PathBuf);

impl Hardware {
    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// A HID device's vendor and product, from a name such as `0003:054C:0CE6.0001`.
    pub(crate) fn usb_ids(&self) -> Option<(u16, u16)> {
        let fields = self.0.file_name()?.to_str()?.split([':', '.']);
        let mut ids = fields.skip(1).map(|field| u16::from_str_radix(field, 16).ok());
        ids.next()?.zip(ids.next()?)
    }

    pub(crate) fn hidraw_nodes(&self) -> impl Iterator<Item = PathBuf> + use<> {
        children(&self.0.join("hidraw"))
            .filter_map(|it| Some(Path::new("/dev").join(it.file_name()?)))
    }

    pub(crate) fn evdev_nodes(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let entries = children(&self.0.join("input")).flat_map(|input| children(&input));
        let nodes = entries.filter_map(|it| Some(Path::new("/dev/input").join(it.file_name()?)));
        nodes.filter(|path| is_evdev_node(path))
    }

    pub(crate) fn motion_node(&self) -> Option<PathBuf> {
        self.evdev_nodes().find(|path| Entry::of(path).is_motion_sensor())
    }

    /// xpad attaches its LEDs to the USB device, above the interface.
    pub(crate) fn leds(&self) -> impl Iterator<Item = PathBuf> + use<> {
        children(&self.0.join("leds")).chain(children(&self.0.join("../leds")))
    }
}

/// Every evdev node that is present, in no order.
pub(crate) fn all_evdev_nodes() -> impl Iterator<Item = PathBuf> {
    children(Path::new("/dev/input")).filter(|path| is_evdev_node(path))
}

pub(crate) fn is_evdev_node(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().starts_with(b"/dev/input/event")
}

/// Nothing, for a directory that cannot be read.
pub(crate) fn children(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Looks in a bitmap that is written as hex words, the highest first.
fn has_bit(bitmap: &str, bit: u16) -> bool {
    let word = bitmap.rsplit(' ').nth(usize::from(bit) / c_ulong::BITS as usize);
    let word = word.and_then(|word| c_ulong::from_str_radix(word, 16).ok());
    word.is_some_and(|word| word >> (u32::from(bit) % c_ulong::BITS) & 1 == 1)
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use evdev::KeyCode;

    use super::*;

    #[test]
    fn a_pad_has_the_south_button_and_a_mouse_does_not() {
        assert!(has_bit("7cdb000000000000 0 0 0 0", KeyCode::BTN_SOUTH.0));
        assert!(!has_bit("1f0000 0 0 0 0", KeyCode::BTN_SOUTH.0));
        assert!(!has_bit("0", KeyCode::BTN_SOUTH.0));
    }
}

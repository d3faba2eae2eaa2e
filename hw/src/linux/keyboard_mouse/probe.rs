//! Finds keyboards and mice in sysfs, so that one which is not wanted is never opened.

use std::path::Path;

use evdev::{KeyCode, RelativeAxisCode as Rel};
use padlink_link::wire::device_list::{DeviceInfo, device_type};

use super::decoder::Kind;
use crate::linux::PHYS_PREFIX;
use crate::sysfs::Entry;

/// What is behind one evdev node. A keyboard with a trackpad is both kinds.
pub(super) struct Probed {
    /// Where it is plugged in, which tells twins apart.
    pub(super) port: String,
    /// Their ids are left empty.
    pub(super) functions: Vec<(Kind, DeviceInfo)>,
}

pub(super) fn probe(node: &Path) -> Probed {
    let entry = Entry::of(node);
    let port = entry.attribute("phys").unwrap_or_default();
    let has_key = |key: KeyCode| entry.has("capabilities/key", key.0);
    let has_axis = |axis: Rel| entry.has("capabilities/rel", axis.0);
    let is_keyboard = [KeyCode::KEY_A, KeyCode::KEY_ESC].into_iter().all(has_key);
    let is_mouse = has_axis(Rel::REL_X) && has_key(KeyCode::BTN_LEFT);
    let mouse = Kind::Mouse { fine_wheel: has_axis(Rel::REL_WHEEL_HI_RES) };
    let kinds =
        [is_keyboard.then_some(Kind::Keyboard), is_mouse.then_some(mouse)].into_iter().flatten();
    let kinds = kinds.filter(|_| !port.starts_with(PHYS_PREFIX));
    Probed { functions: kinds.map(|kind| (kind, describe(&entry, kind))).collect(), port }
}

fn describe(entry: &Entry, kind: Kind) -> DeviceInfo {
    let usb_id = |name| u16::from_str_radix(&entry.attribute(name)?, 16).ok();
    let mut device = DeviceInfo::default();
    device.name = entry.attribute("name").unwrap_or_default();
    device.serial = entry.attribute("uniq").unwrap_or_default();
    device.vendor_id = usb_id("id/vendor").unwrap_or_default();
    device.product_id = usb_id("id/product").unwrap_or_default();
    (device.device_type, device.axes, device.buttons) = match kind {
        Kind::Keyboard => (device_type::KEYBOARD, 0, u8::MAX),
        Kind::Mouse { .. } => (device_type::MOUSE, 3, 5),
    };
    device
}

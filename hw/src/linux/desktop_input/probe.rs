//! Finds desktop input devices in sysfs, so that one which is not wanted is never opened.

use std::path::Path;

use evdev::{AbsoluteAxisCode as Abs, KeyCode as Key, PropType, RelativeAxisCode as Rel};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::button;

use crate::bus::link_type_of;
use crate::linux::keys::MOUSE_BUTTONS;
use crate::linux::named_inputs::{MEDIA_KEYS, PEN_BUTTONS, TOUCHPAD_FINGERS, describe_tilt};
use crate::sysfs::Entry;

/// One function of a device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Keyboard,
    MediaKeys,
    Mouse,
    Touchpad,
    Pen,
}

/// What is behind one evdev node. A keyboard with a pointing stick has two functions.
pub(super) struct Probed {
    /// Where it is plugged in, which tells twins apart.
    pub(super) port: String,
    /// Their ids are left empty.
    pub(super) functions: Vec<(Kind, DeviceInfo)>,
}

pub(super) fn probe(node: &Path) -> Probed {
    let entry = Entry::of(node);
    let port = entry.attribute("phys").unwrap_or_default();
    let kinds = if entry.is_made_by_padlink() { Vec::new() } else { kinds_of(&entry) };
    Probed {
        functions: kinds.into_iter().map(|kind| (kind, describe(&entry, kind))).collect(),
        port,
    }
}

fn kinds_of(entry: &Entry) -> Vec<Kind> {
    let keys = entry.bits("capabilities/key");
    let has_key = |key: Key| keys.contains(&key.0);
    let is_keyboard = has_key(Key::KEY_A) && has_key(Key::KEY_ESC);
    let is_mouse = entry.has("capabilities/rel", Rel::REL_X.0) && has_key(Key::BTN_LEFT);
    let has_surface = entry.has("capabilities/abs", Abs::ABS_X.0) && has_key(Key::BTN_TOUCH);
    let is_pen = has_surface && has_key(Key::BTN_TOOL_PEN);
    let is_touchscreen = entry.has("properties", PropType::DIRECT.0);
    let is_touchpad = has_surface && has_key(Key::BTN_TOOL_FINGER) && !is_pen && !is_touchscreen;
    // A keyboard carries its own media keys.
    let has_media_keys = !is_keyboard && MEDIA_KEYS.keys().any(has_key);
    let stands_alone = (is_touchpad || has_media_keys) && !is_part_of_controller(entry);
    let kinds = [
        (Kind::Keyboard, is_keyboard),
        (Kind::Mouse, is_mouse),
        (Kind::Pen, is_pen),
        (Kind::Touchpad, is_touchpad && stands_alone),
        (Kind::MediaKeys, has_media_keys && stands_alone),
    ];
    kinds.into_iter().filter(|&(_, is_there)| is_there).map(|(kind, _)| kind).collect()
}

/// A pad's touchpad and its Share button have nodes with the pad's name, but cross with the pad.
fn is_part_of_controller(entry: &Entry) -> bool {
    let is_controller = |node: &Entry| {
        let keys = node.bits("capabilities/key");
        // The buttons on the edge of a tablet can have a controller's codes.
        keys.range(Key::BTN_TRIGGER.0..=Key::BTN_THUMBR.0).next().is_some()
            && !keys.contains(&Key::BTN_STYLUS.0)
    };
    let mut siblings = entry.hardware().into_iter().flat_map(|hardware| hardware.evdev_nodes());
    is_controller(entry) || siblings.any(|node| is_controller(&Entry::of(&node)))
}

fn describe(entry: &Entry, kind: Kind) -> DeviceInfo {
    let id = |name| u16::from_str_radix(&entry.attribute(name)?, 16).ok();
    let has_key = |key: Key| entry.has("capabilities/key", key.0);
    let mut device = DeviceInfo::default();
    device.name = entry.attribute("name").unwrap_or_default();
    device.serial = entry.attribute("uniq").unwrap_or_default();
    device.vendor_id = id("id/vendor").unwrap_or_default();
    device.product_id = id("id/product").unwrap_or_default();
    device.link_type = link_type_of(id("id/bustype").unwrap_or_default());
    match kind {
        Kind::Keyboard => (device.device_type, device.buttons) = (device_type::KEYBOARD, u8::MAX),
        Kind::Mouse => {
            (device.device_type, device.axes, device.buttons) = (device_type::MOUSE, 3, 5)
        }
        Kind::MediaKeys => {
            device.device_type = device_type::MEDIA_KEYS;
            MEDIA_KEYS.describe(&mut device, has_key);
        }
        Kind::Touchpad => {
            device.device_type = device_type::TOUCHPAD;
            describe_surface(&mut device, TOUCHPAD_FINGERS, false);
            device.touchpad_click = Some(true);
            let others = (0..).zip(MOUSE_BUTTONS).skip(1).filter(|&(_, key)| has_key(key));
            let click = u8::try_from(button::TOUCHPAD).unwrap_or_default();
            device.buttons = click + 1;
            device.supported_buttons =
                Some(others.map(|(index, _)| index).chain([click.into()]).collect());
        }
        Kind::Pen => {
            device.device_type = device_type::TABLET;
            describe_surface(&mut device, 1, entry.has("capabilities/abs", Abs::ABS_PRESSURE.0));
            if entry.has("capabilities/abs", Abs::ABS_TILT_X.0) {
                describe_tilt(&mut device);
            }
            PEN_BUTTONS.describe(&mut device, has_key);
        }
    }
    device
}

fn describe_surface(device: &mut DeviceInfo, fingers: u8, senses_pressure: bool) {
    device.touchpad = true;
    device.touchpad_fingers = vec![fingers];
    device.touchpad_pressure = Some(senses_pressure);
    device.touchpad_click = Some(false);
}

//! Whether an evdev node is a controller, judged from sysfs so that a keyboard is never opened.
//!
//! udev's classification is not reliable enough. It calls pedals accelerometers, and the power keys
//! of many keyboards joysticks.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use evdev::{AbsoluteAxisCode as Abs, BusType, KeyCode as Key, RelativeAxisCode as Rel};

use crate::sysfs::Entry;

/// The digits, the three rows of letters, and the digits of the keypad.
const TYPING_KEYS: [RangeInclusive<u16>; 7] =
    [2..=11, 16..=25, 30..=38, 44..=50, 71..=73, 75..=77, 79..=82];
/// Those of joysticks and gamepads, the D-pad, and the kernel's overflow.
const CONTROLLER_BUTTONS: [RangeInclusive<u16>; 3] = [0x120..=0x13f, 0x220..=0x227, 0x2c0..=0x2ff];
/// `BTN_0` and on, and the gear buttons. Remote controls and tablets have the first too.
const PLAIN_BUTTONS: [RangeInclusive<u16>; 2] = [0x100..=0x10f, 0x150..=0x151];
/// A keyboard's "System Control" node has these among its power keys.
const SYSTEM_BUTTONS: [u16; 2] = [Key::BTN_SELECT.0, Key::BTN_START.0];
/// The buttons of pens and of touch surfaces.
const DIGITISER_BUTTONS: RangeInclusive<u16> = 0x140..=0x14f;
/// The axes of sticks, wheels and pedals. Those of hats, pens and volume knobs come after.
const CONTROLLER_AXES: RangeInclusive<u16> = 0..=0x0f;

/// Older drivers give sensors a node of bare axes, and tell what it is only in its name.
const SENSOR_WORDS: [&str; 6] = ["accelerometer", "gyro", "gyroscope", "imu", "motion", "sensor"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Capabilities {
    pub(crate) bus: u16,
    pub(crate) vendor_id: u16,
    pub(crate) product_id: u16,
    pub(crate) version: u16,
    /// It need not be UTF-8.
    pub(crate) name: Vec<u8>,
    pub(crate) keys: BTreeSet<u16>,
    pub(crate) axes: BTreeSet<u16>,
    pub(crate) relative_axes: BTreeSet<u16>,
    pub(crate) forces: BTreeSet<u16>,
    /// Each says that it points, is touched or senses motion.
    pub(crate) properties: BTreeSet<u16>,
}

/// What an evdev node is, judged by its capabilities.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeKind {
    Controller,
    /// It can type, whatever else it can do.
    Keyboard,
    /// A mouse, a tablet, a touchpad or a sensor.
    Pointer,
    /// Power keys, media keys, or something with no sign of being a controller.
    Other,
}

impl Capabilities {
    pub(crate) fn of(entry: &Entry) -> Self {
        let id = |name| entry.attribute(name).and_then(|id| u16::from_str_radix(&id, 16).ok());
        let [bus, vendor_id, product_id, version] =
            ["id/bustype", "id/vendor", "id/product", "id/version"].map(|it| id(it).unwrap_or(0));
        Self {
            bus,
            vendor_id,
            product_id,
            version,
            name: entry.name(),
            keys: entry.bits("capabilities/key"),
            axes: entry.bits("capabilities/abs"),
            relative_axes: entry.bits("capabilities/rel"),
            forces: entry.bits("capabilities/ff"),
            properties: entry.bits("properties"),
        }
    }

    /// Whether it is a controller, ignoring udev's rules and the user's choice.
    pub(crate) fn is_controller(&self) -> bool {
        self.node_kind(false) == NodeKind::Controller
    }

    /// `is_udev_joystick` decides only the unclear cases, so that a user's own udev rule counts.
    pub(crate) fn node_kind(&self, is_udev_joystick: bool) -> NodeKind {
        let is_controller_button =
            |key: &u16| is_among(&CONTROLLER_BUTTONS, *key) && !SYSTEM_BUTTONS.contains(key);
        let has_controller_buttons = self.keys.iter().any(is_controller_button);
        if self.keys.iter().any(|&key| is_among(&TYPING_KEYS, key)) {
            NodeKind::Keyboard
        } else if self.points_or_senses(has_controller_buttons) {
            NodeKind::Pointer
        } else if has_controller_buttons || self.is_bare_controller(is_udev_joystick) {
            NodeKind::Controller
        } else {
            NodeKind::Other
        }
    }

    /// Whether it has anything that a game could take for a controller's.
    pub(crate) fn has_game_controls(&self) -> bool {
        let count = |ranges| self.keys.iter().filter(|&&key| is_among(ranges, key)).count();
        let has_axes_or_hats = self.axes.range(..=Abs::ABS_HAT3Y.0).count() > 0;
        // The media keys of most keyboards come with one plain button.
        has_axes_or_hats || count(&CONTROLLER_BUTTONS) > 0 || count(&PLAIN_BUTTONS) > 1
    }

    /// Whether SDL takes it for a joystick with no help from udev.
    pub(crate) fn is_plain_joystick(&self) -> bool {
        let has_mouse_buttons = self.keys.range(Key::BTN_LEFT.0..Key::BTN_TRIGGER.0).count() > 0;
        self.has_stick() && self.has_first_button() && !has_mouse_buttons
    }

    /// Whether it has the first button code of a joystick, or of a gamepad.
    pub(crate) fn has_first_button(&self) -> bool {
        self.has_key(Key::BTN_TRIGGER) || self.has_key(Key::BTN_SOUTH)
    }

    pub(crate) fn has_stick(&self) -> bool {
        [Abs::ABS_X, Abs::ABS_Y].iter().all(|axis| self.axes.contains(&axis.0))
    }

    pub(crate) fn has_key(&self, key: Key) -> bool {
        self.keys.contains(&key.0)
    }

    /// Its name as text, with single spaces.
    pub(crate) fn readable_name(&self) -> String {
        Vec::from_iter(String::from_utf8_lossy(&self.name).split_whitespace()).join(" ")
    }

    fn points_or_senses(&self, has_controller_buttons: bool) -> bool {
        let moves = [Rel::REL_X, Rel::REL_Y].iter().all(|it| self.relative_axes.contains(&it.0));
        let has_pen_or_touch = self.keys.range(DIGITISER_BUTTONS).count() > 0;
        // With enough buttons, a mouse's codes overflow into the joystick range, and a gamepad's
        // into the pen range.
        let runs_on = self.keys.contains(&(Key::BTN_TRIGGER.0 - 1));
        // Some throttles and gamepads have a little mouse in the same node.
        let is_controller_too = has_controller_buttons && self.has_stick() && !runs_on;
        let is_mouse =
            self.has_key(Key::BTN_LEFT) && (moves || !has_controller_buttons) && !is_controller_too;
        let has_every_gamepad_button = (0x130..=0x13f).all(|key| self.keys.contains(&key));
        let is_plain_panel = !moves && (0x100..=0x10f).all(|key| self.keys.contains(&key));
        let name = self.readable_name().to_lowercase();
        let is_sensor = name.split(' ').any(|word| SENSOR_WORDS.contains(&word));
        !self.properties.is_empty()
            || (is_mouse && !is_plain_panel)
            || (has_pen_or_touch && !has_every_gamepad_button)
            || (is_sensor && self.keys.is_empty())
    }

    /// Pedals, a handbrake or a home-made panel: axes, and no keys but unnamed buttons.
    fn is_bare_controller(&self, is_udev_joystick: bool) -> bool {
        let is_button = |key: &u16| is_among(&PLAIN_BUTTONS, *key) || (0x110..=0x13f).contains(key);
        let has_axes = self.axes.range(CONTROLLER_AXES).count() > 0;
        // What is built in, with no buttons, is the sensor of a laptop's lid or disk.
        let is_plugged_in = [BusType::BUS_USB, BusType::BUS_BLUETOOTH, BusType::BUS_GAMEPORT]
            .contains(&BusType(self.bus));
        let has_controls = has_axes || (is_udev_joystick && !self.keys.is_empty());
        self.keys.iter().all(is_button) && has_controls && (is_plugged_in || !self.keys.is_empty())
    }
}

fn is_among(ranges: &[RangeInclusive<u16>], code: u16) -> bool {
    ranges.iter().any(|range| range.contains(&code))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usb(keys: impl IntoIterator<Item = u16>, axes: &[u16]) -> Capabilities {
        let keys = keys.into_iter().collect();
        let axes = axes.iter().copied().collect();
        Capabilities { bus: BusType::BUS_USB.0, keys, axes, ..Capabilities::default() }
    }

    #[test]
    fn buttons_without_axes_and_axes_without_buttons_are_controllers() {
        let controllers = [
            usb(0x120..0x12a, &[]),
            usb([], &[0, 1, 2]),
            usb([], &[5]),
            usb(0x100..0x103, &[0, 1]),
            // A panel of 40 buttons, which run through a mouse's.
            usb(0x100..0x128, &[0, 1]),
            // A gamepad with Android's back and home keys.
            usb([158, 172, 0x130, 0x131], &[0, 1]),
            // A throttle with a mouse nub.
            Capabilities { relative_axes: [0, 1].into(), ..usb([0x110, 0x120, 0x121], &[0, 1]) },
            // A gamepad with 20 buttons, as older kernels numbered them.
            usb(0x130..0x144, &[0, 1]),
        ];
        for node in controllers {
            assert_eq!(node.node_kind(false), NodeKind::Controller, "{node:?}");
        }
    }

    #[test]
    fn one_letter_or_digit_makes_a_keyboard_of_anything() {
        for key in [2, 30, 50, 82] {
            assert_eq!(usb([key, 0x120, 0x130], &[0, 1]).node_kind(true), NodeKind::Keyboard);
        }
    }

    #[test]
    fn the_other_nodes_of_a_keyboard_are_no_controllers_whatever_udev_says() {
        let system_control = usb([116, 142, 143, 0x13a, 0x13b], &[0, 1, 2, 0x10, 0x11]);
        let consumer_control = usb([113, 114, 115, 0x100], &[0x20]);
        for node in [system_control, consumer_control, usb([], &[0x28]), usb([], &[0x10, 0x11])] {
            assert_eq!(node.node_kind(true), NodeKind::Other, "{node:?}");
        }
    }

    #[test]
    fn pointers_and_sensors_are_no_controllers() {
        let bare = usb([], &[0, 1, 2]);
        let pointers = [
            Capabilities { relative_axes: [0, 1].into(), ..usb(0x110..0x124, &[]) },
            usb(0x110..0x113, &[0, 1]),
            usb([0x100, 0x101, 0x14b], &[0, 1, 8]),
            Capabilities { properties: [6].into(), ..bare.clone() },
            Capabilities { name: b"Wii Remote Motion Plus".into(), ..bare.clone() },
        ];
        for node in pointers {
            assert_eq!(node.node_kind(true), NodeKind::Pointer, "{node:?}");
        }
        assert_eq!(
            Capabilities { bus: BusType::BUS_HOST.0, ..bare }.node_kind(false),
            NodeKind::Other
        );
    }

    #[test]
    fn a_user_s_udev_rule_makes_a_controller_of_a_box_of_unnamed_buttons() {
        let natures =
            [false, true].map(|is_joystick| usb(0x100..0x108, &[]).node_kind(is_joystick));
        assert_eq!(natures, [NodeKind::Other, NodeKind::Controller]);
    }
}

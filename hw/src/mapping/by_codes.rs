//! The mapping that Linux's gamepad specification gives to each evdev code.

use padlink_link::controller::Description;
use padlink_link::models::Fact;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::{axis, button};

use super::{Control, Mapping};

const KEY_BACK: u16 = 158;
const KEY_RECORD: u16 = 167;
const KEY_HOMEPAGE: u16 = 172;
const BTN_SOUTH: u16 = 0x130;
const BTN_EAST: u16 = 0x131;
#[cfg(any(target_os = "linux", test))]
const BTN_C: u16 = 0x132;
const BTN_NORTH: u16 = 0x133;
const BTN_WEST: u16 = 0x134;
const BTN_Z: u16 = 0x135;
/// The left and right triggers, where they are buttons or click.
const TRIGGER_BUTTONS: [u16; 2] = [0x138, 0x139];
/// Up, right, down and left.
const DPAD_BUTTONS: [u16; 4] = [0x220, 0x223, 0x221, 0x222];

const ABS_X: u16 = 0;
const ABS_Y: u16 = 1;
const ABS_Z: u16 = 2;
const ABS_RX: u16 = 3;
const ABS_RY: u16 = 4;
const ABS_RZ: u16 = 5;
const ABS_GAS: u16 = 9;
const ABS_BRAKE: u16 = 10;
const ABS_HAT0X: u16 = 0x10;
const ABS_HAT2X: u16 = 0x14;
const ABS_HAT2Y: u16 = 0x15;

/// The codes that mean one thing on every pad.
const BUTTONS: [(u16, usize); 20] = [
    (BTN_SOUTH, button::SOUTH),
    (BTN_EAST, button::EAST),
    (0x136, button::LEFT_SHOULDER),
    (0x137, button::RIGHT_SHOULDER),
    (0x13a, button::BACK),
    (0x13b, button::START),
    (0x13c, button::GUIDE),
    (0x13d, button::LEFT_STICK),
    (0x13e, button::RIGHT_STICK),
    (KEY_BACK, button::BACK),
    (KEY_HOMEPAGE, button::GUIDE),
    (KEY_RECORD, button::MISC1),
    // `BTN_GRIPL` and on, which paddles have had since Linux 6.17.
    (0x224, button::LEFT_PADDLE1),
    (0x225, button::RIGHT_PADDLE1),
    (0x226, button::LEFT_PADDLE2),
    (0x227, button::RIGHT_PADDLE2),
    // `BTN_TRIGGER_HAPPY5` and on, which they had before.
    (0x2c4, button::RIGHT_PADDLE1),
    (0x2c5, button::RIGHT_PADDLE2),
    (0x2c6, button::LEFT_PADDLE1),
    (0x2c7, button::LEFT_PADDLE2),
];

/// The evdev code of each of a frame's buttons and axes, and of each half of a hat.
#[derive(Clone, Debug, Default)]
pub(crate) struct Codes {
    pub(crate) buttons: Vec<u16>,
    pub(crate) axes: Vec<u16>,
    pub(crate) hats: Vec<u16>,
}

impl Codes {
    pub(super) fn of(description: &Description) -> Self {
        Self {
            buttons: description.buttons().into(),
            axes: description.axes().iter().map(|axis| axis.code).collect(),
            hats: description.hats().into(),
        }
    }

    pub(crate) fn is_like_a_gamepad(&self) -> bool {
        self.buttons.contains(&BTN_SOUTH)
    }

    fn button(&self, code: u16) -> Option<Control> {
        self.buttons.iter().position(|&it| it == code).map(Control::Button)
    }

    fn axis(&self, code: u16) -> Option<Control> {
        self.axes.iter().position(|&it| it == code).map(Control::whole_axis)
    }

    fn has_axes(&self, codes: &[u16]) -> bool {
        codes.iter().all(|code| self.axes.contains(code))
    }
}

#[cfg(any(target_os = "linux", test))]
impl Codes {
    /// Whether a driver that was written for the device chose these codes, so that each means what
    /// the specification says.
    ///
    /// The generic driver counts buttons off in order, and so gives the third one `BTN_C`.
    pub(crate) fn follow_the_specification(&self, device: &DeviceInfo) -> bool {
        let has_button = |code| self.buttons.contains(&code);
        if device.is(Fact::XboxBluetooth) && self.has_axes(&[ABS_GAS, ABS_BRAKE]) {
            return true;
        }
        let has_face = [BTN_SOUTH, BTN_EAST, BTN_NORTH, BTN_WEST].into_iter().all(has_button);
        // xpad makes buttons of the arrows only for a dance mat.
        let has_dpad = self.hats.contains(&ABS_HAT0X)
            || (goes_by_position(device) && DPAD_BUTTONS.into_iter().all(has_button));
        has_face && !has_button(BTN_C) && has_dpad && self.has_axes(&[ABS_X, ABS_Y, ABS_RX, ABS_RY])
    }

    /// Whether the button is one that its driver calls a direction of a D-pad.
    pub(crate) fn is_dpad_button(&self, index: usize) -> bool {
        self.buttons.get(index).is_some_and(|code| DPAD_BUTTONS.contains(code))
    }

    /// Whether the button, if nothing is bound to it, only repeats a trigger or the hat.
    pub(crate) fn is_duplicate(&self, index: usize, has_analog_triggers: bool) -> bool {
        /// xpad reports a wireless pad's D-pad twice.
        const XPAD_DPAD_BUTTONS: [u16; 4] = [0x2c0, 0x2c1, 0x2c2, 0x2c3];
        let code = self.buttons[index];
        let repeats_the_hat = self.buttons.ends_with(&XPAD_DPAD_BUTTONS)
            && self.hats.contains(&ABS_HAT0X)
            && !self.buttons.contains(&BTN_C)
            && XPAD_DPAD_BUTTONS.contains(&code);
        repeats_the_hat || (has_analog_triggers && TRIGGER_BUTTONS.contains(&code))
    }
}

impl Mapping {
    pub(crate) fn by_codes(codes: &Codes, device: &DeviceInfo) -> Self {
        let mut mapping = Self::default();
        mapping.bind_buttons(codes, device);
        mapping.bind_axes(codes);
        if codes.hats.contains(&ABS_HAT0X) {
            mapping.bind_dpad_to_hat(0);
        }
        for (direction, code) in DPAD_BUTTONS.into_iter().enumerate() {
            mapping.bind_if_present(codes.button(code), Control::Hat { index: 0, direction });
        }
        mapping
    }

    fn bind_buttons(&mut self, codes: &Codes, device: &DeviceInfo) {
        // Most drivers go by an Xbox pad's letters, and the kernel's `BTN_X` is its `BTN_NORTH`.
        let [north, west] =
            if goes_by_position(device) { [BTN_NORTH, BTN_WEST] } else { [BTN_WEST, BTN_NORTH] };
        let capture = device.is(Fact::Nintendo).then_some((BTN_Z, button::MISC1));
        let face = [(north, button::NORTH), (west, button::WEST)];
        for (code, target) in BUTTONS.into_iter().chain(face).chain(capture) {
            // An Xbox pad over Bluetooth declares both codes for a button, and uses either.
            let is_taken = self.bindings.iter().any(|(_, it)| *it == Control::Button(target));
            if !is_taken || device.is(Fact::XboxBluetooth) {
                self.bind_if_present(codes.button(code), Control::Button(target));
            }
        }
    }

    /// Android's layout has the right stick where an Xbox pad has its triggers.
    fn bind_axes(&mut self, codes: &Codes) {
        let is_android = !codes.has_axes(&[ABS_RX, ABS_RY]);
        let [right_x, right_y] = if is_android { [ABS_Z, ABS_RZ] } else { [ABS_RX, ABS_RY] };
        let sticks = [
            (ABS_X, axis::LEFT_X),
            (ABS_Y, axis::LEFT_Y),
            (right_x, axis::RIGHT_X),
            (right_y, axis::RIGHT_Y),
        ];
        for (code, target) in sticks {
            self.bind_if_present(codes.axis(code), Control::whole_axis(target));
        }
        let triggers = [
            ([ABS_HAT2Y, ABS_BRAKE, ABS_Z], TRIGGER_BUTTONS[0], axis::LEFT_TRIGGER),
            ([ABS_HAT2X, ABS_GAS, ABS_RZ], TRIGGER_BUTTONS[1], axis::RIGHT_TRIGGER),
        ];
        for (axis_codes, button_code, target) in triggers {
            let free = axis_codes.into_iter().filter(|code| ![right_x, right_y].contains(code));
            let analog = free.filter_map(|code| codes.axis(code)).next();
            self.bind_if_present(analog.or(codes.button(button_code)), Control::whole_axis(target));
        }
    }

    fn bind_if_present(&mut self, source: Option<Control>, target: Control) {
        self.bindings.extend(source.map(|source| (source, target)));
    }
}

/// Whether its driver names the face buttons by where they are, as the specification asks.
pub(crate) fn goes_by_position(device: &DeviceInfo) -> bool {
    device.is(Fact::Sony) || device.is(Fact::Nintendo)
}

//! One open device.

use std::collections::BTreeSet;
use std::ffi::{CString, c_int};
use std::ptr::{self, NonNull};
use std::rc::Rc;

use padlink_link::models::Fact;
use padlink_link::reports::SonyModel;
use padlink_link::wire::device_list::{DeviceInfo, LinkType};
use padlink_link::wire::input::MAX_AXES;
use sdl3_sys::everything::*;

use super::Running;
use crate::bus::link_type_of;
use crate::gamepads::Class;
use crate::gamepads::report::{self, Change, Touch};
use crate::sdl::{copy_text, last_error, set_hint};

/// The longest rumble that SDL plays. Only a timed one is resent to pads that need that.
const LONGEST_RUMBLE_MS: u32 = 0xffff;

/// An open joystick, which may be a gamepad too. SDL keeps it valid until it is closed, even once
/// the device has gone.
pub(crate) struct Joystick {
    raw: NonNull<SDL_Joystick>,
    /// Null for a device with no gamepad mapping. SDL then says that it has nothing.
    gamepad: *mut SDL_Gamepad,
    id: SDL_JoystickID,
    _running: Rc<Running>,
}

#[derive(Clone, Copy)]
enum Capability {
    Rumble,
    TriggerRumble,
}

impl Joystick {
    pub(super) fn open(
        id: SDL_JoystickID,
        class: Class,
        running: Rc<Running>,
    ) -> Result<Self, String> {
        // SAFETY: SDL is running, and checks the id.
        unsafe {
            let raw = NonNull::new(SDL_OpenJoystick(id)).ok_or_else(last_error)?;
            let mut joystick = Self { raw, gamepad: ptr::null_mut(), id, _running: running };
            if class == Class::Gamepad && SDL_IsGamepad(id) {
                joystick.gamepad =
                    NonNull::new(SDL_OpenGamepad(id)).ok_or_else(last_error)?.as_ptr();
            }
            Ok(joystick)
        }
    }

    /// Whether it was opened with one of SDL's mappings.
    pub(crate) fn is_gamepad(&self) -> bool {
        !self.gamepad.is_null()
    }

    /// Gives 0 if the device does not say.
    pub(crate) fn firmware(&self) -> u16 {
        // SAFETY: it is open.
        unsafe { SDL_GetJoystickFirmwareVersion(self.raw()) }
    }

    /// The controls for which a frame has no place, in words.
    pub(crate) fn left_out(&self, info: &DeviceInfo) -> Vec<String> {
        let mut left_out = Vec::new();
        if usize::from(info.raw_axes) > MAX_AXES {
            left_out.push(format!("its axes past the first {MAX_AXES}"));
        }
        // SDL's own drivers map every button that exists, and count some that do not.
        if self.is_gamepad() && !super::drives_directly(self.id) {
            let mapped = self.mapped_raw_buttons();
            let named = info.raw_buttons.min(info.buttons);
            let unmapped = (0..named.into()).filter(|button| !mapped.contains(button)).count();
            if unmapped > 0 {
                left_out.push(format!(
                    "{unmapped} buttons that its mapping has no name for. To share it as itself, \
                     add --class {:04x}:{:04x}=controller",
                    info.vendor_id, info.product_id
                ));
            }
        }
        left_out
    }

    pub(crate) fn serial(&self) -> Option<String> {
        // SAFETY: it is open, and SDL returns a string or null.
        unsafe { copy_text(SDL_GetJoystickSerial(self.raw())) }
    }

    pub(crate) fn sony_model(&self) -> Option<SonyModel> {
        match self.gamepad_type() {
            SDL_GamepadType::PS5 => Some(SonyModel::DualSense),
            SDL_GamepadType::PS4 => Some(SonyModel::DualShock4),
            _ => None,
        }
    }

    /// Adds its controls, sensors and motors to its outline.
    pub(crate) fn describe(&self, info: &mut DeviceInfo) {
        // SAFETY: it is open.
        unsafe {
            info.raw_axes = count(SDL_GetNumJoystickAxes(self.raw()));
            info.raw_buttons = count(SDL_GetNumJoystickButtons(self.raw()));
            info.hats = count(SDL_GetNumJoystickHats(self.raw()));
            info.haptic = SDL_IsJoystickHaptic(self.raw());
        }
        self.describe_hardware(info);
        info.rumble = self.has(Capability::Rumble);
        info.trigger_rumble = self.has(Capability::TriggerRumble);
        if self.gamepad.is_null() {
            info.axes = info.raw_axes;
            info.buttons = info.raw_buttons;
        } else {
            self.describe_gamepad(info);
        }
    }

    fn describe_hardware(&self, info: &mut DeviceInfo) {
        // SAFETY: it is open.
        let (guid, connection, firmware) = unsafe {
            let raw = self.raw();
            (
                SDL_GetJoystickGUID(raw),
                SDL_GetJoystickConnectionState(raw),
                SDL_GetJoystickFirmwareVersion(raw),
            )
        };
        info.link_type = match link_type_of(u16::from_le_bytes([guid.data[0], guid.data[1]])) {
            // A receiver of its own is on USB, and the wire has no word for that.
            LinkType::Wired if connection == SDL_JoystickConnectionState::WIRELESS => {
                LinkType::Unstated
            }
            link_type => link_type,
        };
        if firmware != 0 {
            info.firmware = format!("{firmware:04x}");
        }
    }

    fn describe_gamepad(&self, info: &mut DeviceInfo) {
        // SAFETY: the gamepad is open.
        let (axes, buttons, sensors) = unsafe {
            let pads = 0..SDL_GetNumGamepadTouchpads(self.gamepad);
            info.touchpad_fingers = pads
                .map(|pad| count(SDL_GetNumGamepadTouchpadFingers(self.gamepad, pad)))
                .collect();
            (
                report::AXES.map(|axis| SDL_GamepadHasAxis(self.gamepad, axis)),
                report::BUTTONS.map(|button| SDL_GamepadHasButton(self.gamepad, button)),
                report::SENSORS.map(|sensor| SDL_GamepadHasSensor(self.gamepad, sensor)),
            )
        };
        [info.gyro, info.accel, info.gyro_aux, info.accel_aux] = sensors;
        report::describe_gamepad(info, axes, buttons, &self.mapped_raw_buttons());
    }

    fn mapped_raw_buttons(&self) -> BTreeSet<u16> {
        let mut length = 0;
        // SAFETY: the gamepad is open. SDL gives a list of `length` bindings that is ours to free,
        // and each says which member of its union is in use.
        unsafe {
            let list = SDL_GetGamepadBindings(self.gamepad, &raw mut length);
            let bindings = (0..usize::try_from(length).unwrap_or(0)).map(|at| **list.add(at));
            let buttons = bindings.filter(|it| it.input_type == SDL_GamepadBindingType::BUTTON);
            let buttons = buttons.filter_map(|it| it.input.button.try_into().ok()).collect();
            SDL_free(list.cast());
            buttons
        }
    }

    /// Turns on the sensors that it has. This writes to some pads.
    pub(crate) fn enable_sensors(&self) {
        for sensor in report::SENSORS {
            // SAFETY: the gamepad is open or null.
            unsafe { SDL_SetGamepadSensorEnabled(self.gamepad, sensor, true) };
        }
    }

    /// The value of every control, as of the last update.
    pub(crate) fn state(&self, info: &DeviceInfo) -> Vec<Change> {
        let mut state: Vec<_> = self.raw_axes(info.raw_axes).collect();
        // SAFETY: it is open, the gamepad is asked only if there is one, and SDL checks indices.
        unsafe {
            let button =
                |at: u8| Change::RawButton(at, SDL_GetJoystickButton(self.raw(), at.into()));
            state.extend((0..info.raw_buttons).map(button));
            let hat = |at: u8| Change::RawHat(at, SDL_GetJoystickHat(self.raw(), at.into()));
            state.extend((0..info.hats).map(hat));
            let mut percent = -1;
            let power = SDL_GetJoystickPowerInfo(self.raw(), &raw mut percent);
            state.push(Change::Battery { power, percent });
            if !self.gamepad.is_null() {
                let axis = |it| Change::Axis(it, SDL_GetGamepadAxis(self.gamepad, it));
                state.extend(report::AXES.map(axis));
                let button = |it| Change::Button(it, SDL_GetGamepadButton(self.gamepad, it));
                state.extend((0..SDL_GamepadButton::COUNT.0).map(SDL_GamepadButton).map(button));
            }
        }
        for (pad, &fingers) in (0..).zip(&info.touchpad_fingers) {
            state.extend((0..fingers).map(|finger| Change::Touch(self.touch(pad, finger))));
        }
        state
    }

    /// The first `count` axes as of the last update.
    pub(crate) fn raw_axes(&self, count: u8) -> impl Iterator<Item = Change> {
        // SAFETY: it is open, and SDL checks the index.
        (0..count)
            .map(|at| Change::RawAxis(at, unsafe { SDL_GetJoystickAxis(self.raw(), at.into()) }))
    }

    /// Whether it has told where its axes are, if it has any.
    pub(crate) fn has_reported(&self) -> bool {
        // SAFETY: it is open, and SDL allows a null place for the value.
        unsafe {
            SDL_GetNumJoystickAxes(self.raw()) == 0
                || SDL_GetJoystickAxisInitialState(self.raw(), 0, ptr::null_mut())
        }
    }

    fn touch(&self, pad: u8, finger: u8) -> Touch {
        let mut it = Touch { pad, finger, ..Touch::default() };
        let down = &raw mut it.down;
        let x = &raw mut it.x;
        let y = &raw mut it.y;
        let pad = pad.into();
        let finger = finger.into();
        let pressure = &raw mut it.pressure;
        // SAFETY: the gamepad is open, SDL checks the indices, and the four places can be written.
        unsafe { SDL_GetGamepadTouchpadFinger(self.gamepad, pad, finger, down, x, y, pressure) };
        it
    }

    /// Sets the motors that it has.
    pub(crate) fn rumble(&self, [low, high]: [u16; 2], [left, right]: [u16; 2]) {
        // SAFETY: it is open.
        unsafe {
            SDL_RumbleJoystick(self.raw(), low, high, LONGEST_RUMBLE_MS);
            SDL_RumbleJoystickTriggers(self.raw(), left, right, LONGEST_RUMBLE_MS);
        }
    }

    /// Returns whether it takes effects.
    pub(crate) fn send_effect(&self, effect: &[u8]) -> bool {
        let Ok(length) = c_int::try_from(effect.len()) else { return false };
        // SAFETY: it is open, and SDL reads `length` bytes.
        unsafe { SDL_SendJoystickEffect(self.raw(), effect.as_ptr().cast(), length) }
    }

    /// Lights the player LEDs, counting from 0, if it has them.
    pub(crate) fn set_player_index(&self, index: Option<u8>) {
        // SAFETY: it is open.
        unsafe { SDL_SetJoystickPlayerIndex(self.raw(), index.map_or(-1, c_int::from)) };
    }

    /// Dims the Guide button. SDL has one setting for all the open pads of a family.
    pub(crate) fn set_guide_light(&self, percent: u8) {
        use SDL_GamepadType as Type;
        let hint = match self.gamepad_type() {
            Type::XBOXONE => c"SDL_JOYSTICK_HIDAPI_XBOX_ONE_HOME_LED",
            Type::NINTENDO_SWITCH_PRO => c"SDL_JOYSTICK_HIDAPI_SWITCH_HOME_LED",
            Type::NINTENDO_SWITCH_JOYCON_RIGHT | Type::NINTENDO_SWITCH_JOYCON_PAIR => {
                c"SDL_JOYSTICK_HIDAPI_JOYCON_HOME_LED"
            }
            // SAFETY: it is open.
            _ if Fact::Valve.holds_for(unsafe { SDL_GetJoystickVendor(self.raw()) }, 0) => {
                c"SDL_JOYSTICK_HIDAPI_STEAM_HOME_LED"
            }
            _ => return,
        };
        let fraction = format!("{:.2}", f32::from(percent) / 100.0);
        set_hint(hint, &CString::new(fraction).expect("a number has no NUL"));
    }

    fn gamepad_type(&self) -> SDL_GamepadType {
        // SAFETY: the gamepad is open or null.
        unsafe { SDL_GetRealGamepadType(self.gamepad) }
    }

    fn has(&self, capability: Capability) -> bool {
        let property = match capability {
            Capability::Rumble => SDL_PROP_JOYSTICK_CAP_RUMBLE_BOOLEAN,
            Capability::TriggerRumble => SDL_PROP_JOYSTICK_CAP_TRIGGER_RUMBLE_BOOLEAN,
        };
        // SAFETY: it is open, and the property's name is one of SDL's own strings.
        unsafe { SDL_GetBooleanProperty(SDL_GetJoystickProperties(self.raw()), property, false) }
    }

    pub(super) fn raw(&self) -> *mut SDL_Joystick {
        self.raw.as_ptr()
    }
}

impl Drop for Joystick {
    fn drop(&mut self) {
        // SAFETY: the gamepad is open or null, the joystick is open, and this is their last use.
        unsafe {
            SDL_CloseGamepad(self.gamepad);
            SDL_CloseJoystick(self.raw());
        }
    }
}

fn count(count: c_int) -> u8 {
    u8::try_from(count.max(0)).unwrap_or(u8::MAX)
}

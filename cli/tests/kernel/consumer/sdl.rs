//! A game that reads one device through SDL, with SDL's own drivers and no hints.

#![allow(unsafe_code, reason = "the test asks SDL itself, not padlink's reading of it")]

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::path::Path;
use std::ptr;

use sdl3_sys::everything::*;

use crate::game::named_controls;
use crate::wait;

pub struct Game {
    joystick: *mut SDL_Joystick,
    /// Null for a plain joystick.
    pad: *mut SDL_Gamepad,
}

/// Every control of a joystick, by index.
#[derive(Debug, PartialEq)]
pub struct Controls {
    pub axes: Vec<i16>,
    pub hats: Vec<u8>,
    pub button_count: i32,
    pub held: Vec<i32>,
}

impl Game {
    /// Opens the only controller, which must exist already.
    pub fn start() -> Self {
        Self::start_with(|_| true)
    }

    /// Opens the controller at `node`, and leaves any other alone.
    pub fn start_at(node: &Path) -> Self {
        Self::start_with(|path| Path::new(path) == node)
    }

    fn start_with(is_wanted: impl Fn(&str) -> bool) -> Self {
        let mut game = Self { joystick: ptr::null_mut(), pad: ptr::null_mut() };
        // SAFETY: the tests run one at a time.
        assert!(unsafe { SDL_Init(SDL_INIT_GAMEPAD) });
        wait::until("SDL opens a controller", true, || game.open(&is_wanted));
        game
    }

    pub fn controls(&self) -> Controls {
        let stick = self.joystick;
        // SAFETY: the joystick is open.
        unsafe {
            SDL_PumpEvents();
            let axes =
                (0..SDL_GetNumJoystickAxes(stick)).map(|index| SDL_GetJoystickAxis(stick, index));
            let hats =
                (0..SDL_GetNumJoystickHats(stick)).map(|index| SDL_GetJoystickHat(stick, index));
            let button_count = SDL_GetNumJoystickButtons(stick);
            let held =
                (0..button_count).filter(|&index| SDL_GetJoystickButton(stick, index)).collect();
            Controls { axes: axes.collect(), hats: hats.collect(), button_count, held }
        }
    }

    pub fn named(&self) -> BTreeMap<String, i16> {
        named_controls(self.pad)
    }

    pub fn is_a_dualsense(&self) -> bool {
        // SAFETY: SDL checks its handles.
        unsafe { SDL_GetGamepadType(self.pad) == SDL_GamepadType::PS5 }
    }

    pub fn serial(&self) -> Option<String> {
        // SAFETY: SDL gives null or a string that ends in NUL.
        unsafe {
            let serial = SDL_GetJoystickSerial(self.joystick).as_ref()?;
            Some(CStr::from_ptr(serial).to_string_lossy().into_owned())
        }
    }

    /// To two decimal places.
    pub fn sensor(&self, sensor: SDL_SensorType) -> [f32; 3] {
        let mut values = [0.0; 3];
        // SAFETY: there is room for three values.
        unsafe {
            assert!(SDL_SetGamepadSensorEnabled(self.pad, sensor, true));
            SDL_PumpEvents();
            assert!(SDL_GetGamepadSensorData(self.pad, sensor, values.as_mut_ptr(), 3));
        }
        values.map(rounded)
    }

    /// Where the first finger touches, to two decimal places.
    pub fn touch(&self) -> Option<[f32; 2]> {
        self.finger(0)
    }

    pub fn finger(&self, slot: i32) -> Option<[f32; 2]> {
        let mut down = false;
        let mut x = 0.0;
        let mut y = 0.0;
        // SAFETY: each pointer is valid or null.
        unsafe {
            SDL_PumpEvents();
            let down = &raw mut down;
            let x = &raw mut x;
            let y = &raw mut y;
            assert!(SDL_GetGamepadTouchpadFinger(self.pad, 0, slot, down, x, y, ptr::null_mut()));
        }
        down.then(|| [x, y].map(rounded))
    }

    pub fn battery(&self) -> (SDL_PowerState, i32) {
        let mut percent = 0;
        // SAFETY: the pointer is valid.
        unsafe {
            SDL_PumpEvents();
            (SDL_GetGamepadPowerInfo(self.pad, &raw mut percent), percent)
        }
    }

    pub fn rumble(&self, [low, high]: [u16; 2]) {
        // SAFETY: SDL checks its handles.
        assert!(unsafe { SDL_RumbleJoystick(self.joystick, low, high, 0) });
    }

    pub fn set_lightbar(&self, [red, green, blue]: [u8; 3]) {
        // SAFETY: SDL checks its handles.
        assert!(unsafe { SDL_SetJoystickLED(self.joystick, red, green, blue) });
    }

    pub fn send_effect(&self, body: &[u8; 47]) {
        // SAFETY: that is the body's length.
        assert!(unsafe { SDL_SendGamepadEffect(self.pad, body.as_ptr().cast(), 47) });
    }

    fn open(&mut self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let mut count = 0;
        // SAFETY: SDL is running, and gives a list of `count` ids that is ours to free.
        // On Linux each has a path.
        unsafe {
            SDL_PumpEvents();
            let list = SDL_GetJoysticks(&raw mut count);
            let mut ids = std::slice::from_raw_parts(list, count.try_into().unwrap()).to_vec();
            ids.retain(|&id| {
                is_wanted(CStr::from_ptr(SDL_GetJoystickPathForID(id)).to_str().unwrap())
            });
            if let [id] = ids[..] {
                self.joystick = SDL_OpenJoystick(id);
                self.pad = SDL_OpenGamepad(id);
            }
            SDL_free(list.cast());
        }
        !self.joystick.is_null()
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        // SAFETY: this closes the controller, which is not used again.
        unsafe { SDL_Quit() }
    }
}

fn rounded(value: f32) -> f32 {
    (value * 100.0).round() / 100.0
}

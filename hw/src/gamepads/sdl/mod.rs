//! Safe calls for the part of SDL that is used. Only [`Effects`] can leave the thread that made it.

mod event;
mod haptic;
mod joystick;

use std::ffi::CStr;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use padlink_link::wire::device_list::{DeviceInfo, device_type};
use sdl3_sys::everything::*;

pub(super) use event::Event;
pub(super) use haptic::{Effects, Haptic};
pub(super) use joystick::Joystick;

use crate::Error;
use crate::sdl::{copy_text, set_hint, start_subsystem, stop_subsystem};

const HINTS: [(&CStr, &CStr); 3] = [
    (c"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", c"1"),
    // Have SDL watch /dev itself. That works without udevd, and our own watch sees the same.
    (c"SDL_JOYSTICK_DISABLE_UDEV", c"1"),
    (c"SDL_HIDAPI_UDEV", c"0"),
];

/// SDL has one event queue for the whole process.
static RUNNING: AtomicBool = AtomicBool::new(false);

/// SDL's gamepad subsystem, which runs until this and every [`Joystick`] are dropped.
pub(super) struct Sdl(Rc<Running>);

struct Running(PhantomData<*mut ()>);

impl Sdl {
    pub(super) fn start() -> Result<Self, Error> {
        if RUNNING.swap(true, Ordering::Acquire) {
            return Err(Error::Sdl("this process is reading them already".into()));
        }
        for (name, value) in HINTS {
            set_hint(name, value);
        }
        if let Err(reason) = start_subsystem(SDL_INIT_GAMEPAD) {
            RUNNING.store(false, Ordering::Release);
            return Err(Error::Sdl(reason));
        }
        Ok(Self(Rc::new(Running(PhantomData))))
    }

    /// Reads every pad and looks for new ones, without waiting.
    pub(super) fn update(&self) {
        // SAFETY: SDL is running.
        unsafe { SDL_UpdateJoysticks() }
    }

    /// The next event of those that updates have queued.
    pub(super) fn next_event(&self) -> Option<(SDL_JoystickID, Event)> {
        let mut raw = SDL_Event::default();
        let (first, last) = (SDL_EVENT_FIRST.0, SDL_EVENT_LAST.0);
        // SAFETY: SDL is running, and there is room for the one event asked for.
        while unsafe { SDL_PeepEvents(&raw mut raw, 1, SDL_GETEVENT, first, last) } == 1 {
            if let Some(event) = event::translate(&raw) {
                return Some(event);
            }
        }
        None
    }

    /// The pad's device node, or whatever stands for one on this system.
    pub(super) fn path(&self, id: SDL_JoystickID) -> String {
        // SAFETY: SDL is running, checks the id, and returns a string or null.
        unsafe { copy_text(SDL_GetJoystickPathForID(id)) }.unwrap_or_default()
    }

    /// Whether SDL speaks the pad's own protocol. It then sets the lights as it opens the pad.
    pub(super) fn drives_directly(&self, id: SDL_JoystickID) -> bool {
        const DRIVER_BYTE: usize = 14;
        // SAFETY: SDL is running, and checks the id.
        unsafe { SDL_GetJoystickGUIDForID(id) }.data[DRIVER_BYTE] == b'h'
    }

    /// What is known of a pad without opening it.
    pub(super) fn outline(&self, id: SDL_JoystickID) -> DeviceInfo {
        let mut info = DeviceInfo::default();
        // SAFETY: SDL is running, checks the id, and returns a string or null for a name.
        let is_gamepad = unsafe {
            let is_gamepad = SDL_IsGamepad(id);
            let name =
                if is_gamepad { SDL_GetGamepadNameForID(id) } else { SDL_GetJoystickNameForID(id) };
            info.name = copy_text(name).unwrap_or_else(|| "Controller".into());
            info.vendor_id = SDL_GetJoystickVendorForID(id);
            info.product_id = SDL_GetJoystickProductForID(id);
            info.sdl_guid = hex::encode(SDL_GetJoystickGUIDForID(id).data);
            info.device_type = device_type_of(SDL_GetJoystickTypeForID(id));
            is_gamepad
        };
        info.gamepad_layout = (is_gamepad != info.has_gamepad_layout()).then_some(is_gamepad);
        info
    }

    pub(super) fn open(&self, id: SDL_JoystickID) -> Result<Joystick, String> {
        Joystick::open(id, Rc::clone(&self.0))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // SAFETY: it was started, and every joystick is closed.
        unsafe { stop_subsystem(SDL_INIT_GAMEPAD) };
        RUNNING.store(false, Ordering::Release);
    }
}

fn device_type_of(joystick: SDL_JoystickType) -> u16 {
    use SDL_JoystickType as Type;
    match joystick {
        Type::GAMEPAD | Type::ARCADE_PAD => device_type::GAMEPAD,
        Type::WHEEL => device_type::DRIVING,
        Type::FLIGHT_STICK | Type::THROTTLE => device_type::FLIGHT,
        Type::DANCE_PAD | Type::GUITAR | Type::DRUM_KIT => device_type::SUPPLEMENTAL,
        _ => device_type::JOYSTICK,
    }
}

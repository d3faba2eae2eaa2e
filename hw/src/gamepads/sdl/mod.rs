//! Safe calls for the part of SDL that is used. Only force feedback can leave the thread that made
//! it.

mod event;
#[cfg(target_os = "linux")]
mod guid;
mod haptic;
mod joystick;
mod source;

use std::ffi::CStr;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use padlink_link::wire::device_list::{DeviceInfo, device_type};
use sdl3_sys::everything::*;

pub(super) use event::Event;
#[cfg(target_os = "linux")]
pub(super) use guid::Guid;
pub(super) use haptic::Haptic;
pub(super) use joystick::Joystick;
pub(super) use source::SdlSource;

use super::Class;
use crate::Error;
use crate::sdl::{copy_text, set_hint, start_subsystem, stop_subsystem};

const HINTS: [(&CStr, &CStr); 4] = [
    (c"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", c"1"),
    // Have SDL watch /dev itself. That works without udevd, and our own watch sees the same.
    (c"SDL_JOYSTICK_DISABLE_UDEV", c"1"),
    (c"SDL_HIDAPI_UDEV", c"0"),
    // SDL's own driver for Logitech's wheels changes their range and centring, weakens their
    // springs, and writes to them while no pad can be read.
    (c"SDL_JOYSTICK_HIDAPI_LG4FF", c"0"),
];

/// Steam sets these for what it starts: a list of real pads to hide, and permission to see its
/// virtual copies of them.
const STEAM_IGNORE_LIST: &CStr = c"SDL_GAMECONTROLLER_IGNORE_DEVICES";
const STEAM_ALLOWS_VIRTUAL_PADS: &str = "SDL_GAMECONTROLLER_ALLOW_STEAM_VIRTUAL_GAMEPAD";

/// One interface of a HID device, which need not be a joystick of SDL's.
#[derive(Clone)]
pub(super) struct HidDevice {
    pub(super) path: String,
    pub(super) serial: String,
    pub(super) vendor_id: u16,
    pub(super) product_id: u16,
    pub(super) interface: i32,
}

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
        if cfg!(target_os = "linux") {
            prefer_real_devices();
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
        let first = SDL_EVENT_FIRST.0;
        let last = SDL_EVENT_LAST.0;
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
        drives_directly(id)
    }

    pub(super) fn joysticks(&self) -> Vec<SDL_JoystickID> {
        let mut count = 0;
        // SAFETY: SDL is running, and gives null or a list of `count` ids that is ours to free.
        unsafe {
            let list = SDL_GetJoysticks(&raw mut count);
            let ids = (0..usize::try_from(count).unwrap_or(0)).map(|at| *list.add(at)).collect();
            SDL_free(list.cast());
            ids
        }
    }

    /// One vendor's HID devices, in the order in which SDL takes them up.
    pub(super) fn hid_devices(&self, vendor_id: u16) -> Vec<HidDevice> {
        let mut devices = Vec::new();
        // SAFETY: SDL is running. It gives a linked list that is ours to free, in which each path
        // is a string, and each serial is null or a wide string.
        unsafe {
            let list = SDL_hid_enumerate(vendor_id, 0);
            let mut next = list;
            while let Some(it) = next.as_ref() {
                let length = it.serial_number.as_ref().map_or(0, |serial| SDL_wcslen(serial));
                let units = (0..length).map(|at| u8::try_from(*it.serial_number.add(at)));
                devices.push(HidDevice {
                    path: copy_text(it.path).unwrap_or_default(),
                    serial: units.flatten().map(char::from).collect(),
                    vendor_id,
                    product_id: it.product_id,
                    interface: it.interface_number,
                });
                next = it.next;
            }
            SDL_hid_free_enumeration(list);
        }
        devices
    }

    /// Whether SDL leaves out the real pads that Steam has made copies of.
    pub(super) fn is_steam_hiding_real_pads() -> bool {
        // SAFETY: the name ends in NUL, and SDL returns a string or null.
        unsafe { copy_text(SDL_GetHint(STEAM_IGNORE_LIST.as_ptr())) }.is_some()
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

    pub(super) fn open(&self, id: SDL_JoystickID, class: Class) -> Result<Joystick, String> {
        Joystick::open(id, class, Rc::clone(&self.0))
    }
}

/// What SDL is asked about the devices that are read without it.
#[cfg(target_os = "linux")]
impl Sdl {
    /// The line that SDL's database, or the user's `SDL_GAMECONTROLLERCONFIG`, has for a device.
    pub(super) fn listed_mapping(&self, guid: &str) -> Option<String> {
        let mut data = [0; 16];
        hex::decode_to_slice(guid, &mut data).ok()?;
        // SAFETY: SDL is running, and gives null or a string that is ours to free.
        unsafe {
            // SDL adds its guesses to the database as it finds devices. This takes them out.
            SDL_ReloadGamepadMappings();
            let line = SDL_GetGamepadMappingForGUID(SDL_GUID { data });
            let copy = copy_text(line);
            SDL_free(line.cast());
            copy
        }
    }

    /// The joysticks with these USB ids whose own protocol SDL speaks.
    pub(super) fn driven_directly(&self, vendor_id: u16, product_id: u16) -> Vec<SDL_JoystickID> {
        // SAFETY: SDL is running, and checks the id.
        let ids_of =
            |id| unsafe { (SDL_GetJoystickVendorForID(id), SDL_GetJoystickProductForID(id)) };
        let mut joysticks = self.joysticks();
        joysticks.retain(|&id| drives_directly(id) && ids_of(id) == (vendor_id, product_id));
        joysticks
    }
}

fn drives_directly(id: SDL_JoystickID) -> bool {
    const DRIVER_BYTE: usize = 14;
    // SAFETY: SDL checks the id, and that it is running.
    unsafe { SDL_GetJoystickGUIDForID(id) }.data[DRIVER_BYTE] == b'h'
}

/// On Linux, the real device can always be had, and has more controls than any virtual copy.
fn prefer_real_devices() {
    // SDL's driver for GameCube adapters makes a hat of a dance mat's arrows.
    set_hint(c"SDL_JOYSTICK_HIDAPI_GAMECUBE", c"0");
    // Steam's copy of a Deck has no gyro, grips or trackpads.
    if std::env::var_os(STEAM_ALLOWS_VIRTUAL_PADS).is_some() {
        // SAFETY: the strings end in NUL.
        unsafe {
            SDL_SetHintWithPriority(STEAM_IGNORE_LIST.as_ptr(), c"".as_ptr(), SDL_HINT_OVERRIDE)
        };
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

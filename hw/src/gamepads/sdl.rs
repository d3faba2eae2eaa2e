//! Safe calls for the part of SDL that is used. Nothing here can leave the thread that made it.

use std::ffi::{CStr, c_char, c_int};
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use sdl3_sys::everything::*;

use super::report::Change;
use super::sony::SonyModel;
use crate::Error;
use crate::sdl_lock::SUBSYSTEMS;

const HINTS: [(&CStr, &CStr); 4] = [
    (c"SDL_NO_SIGNAL_HANDLERS", c"1"),
    (c"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", c"1"),
    // Have SDL watch /dev itself. That works without udevd, and our own watch sees the same.
    (c"SDL_JOYSTICK_DISABLE_UDEV", c"1"),
    (c"SDL_HIDAPI_UDEV", c"0"),
];

/// The longest rumble that SDL plays. Only a timed one is resent to pads that need that.
const LONGEST_RUMBLE_MS: u32 = 0xffff;

/// SDL has one event queue for the whole process.
static RUNNING: AtomicBool = AtomicBool::new(false);

/// SDL's gamepad subsystem, which runs until this and every [`Gamepad`] are dropped.
pub(super) struct Sdl(Rc<Running>);

struct Running(PhantomData<*mut ()>);

pub(super) enum Event {
    Added,
    Removed,
    Changed { timestamp_ns: u64, change: Change },
}

impl Sdl {
    pub(super) fn start() -> Result<Self, Error> {
        if RUNNING.swap(true, Ordering::Acquire) {
            return Err(Error::Sdl("this process is reading them already".into()));
        }
        let running = Running(PhantomData);
        // SAFETY: the strings end in NUL, and the lock is held.
        let started = unsafe {
            let _lock = SUBSYSTEMS.lock();
            for (name, value) in HINTS {
                SDL_SetHint(name.as_ptr(), value.as_ptr());
            }
            SDL_InitSubSystem(SDL_INIT_GAMEPAD)
        };
        if started { Ok(Self(Rc::new(running))) } else { Err(Error::Sdl(last_error())) }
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
            if let Some(event) = translate(&raw) {
                return Some(event);
            }
        }
        None
    }

    /// The pad's device node, or whatever stands for one on this system.
    pub(super) fn path(&self, id: SDL_JoystickID) -> String {
        // SAFETY: SDL is running, checks the id, and returns a string or null.
        unsafe { copy_text(SDL_GetGamepadPathForID(id)) }.unwrap_or_default()
    }

    pub(super) fn open(&self, id: SDL_JoystickID) -> Result<Gamepad, String> {
        // SAFETY: SDL is running, and checks the id.
        let raw = NonNull::new(unsafe { SDL_OpenGamepad(id) }).ok_or_else(last_error)?;
        Ok(Gamepad { raw, id, _running: Rc::clone(&self.0) })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _lock = SUBSYSTEMS.lock();
        // SAFETY: every gamepad is closed. SDL allows this after a failed start too.
        unsafe { SDL_QuitSubSystem(SDL_INIT_GAMEPAD) };
        RUNNING.store(false, Ordering::Release);
    }
}

fn translate(raw: &SDL_Event) -> Option<(SDL_JoystickID, Event)> {
    // SAFETY: SDL filled in the event, and each arm reads the member that its type names.
    unsafe {
        let (id, change) = match SDL_EventType(raw.r#type) {
            SDL_EVENT_GAMEPAD_ADDED => return Some((raw.gdevice.which, Event::Added)),
            SDL_EVENT_JOYSTICK_REMOVED => return Some((raw.jdevice.which, Event::Removed)),
            SDL_EVENT_GAMEPAD_AXIS_MOTION => {
                let event = raw.gaxis;
                (event.which, Change::Axis(SDL_GamepadAxis(event.axis.into()), event.value))
            }
            SDL_EVENT_GAMEPAD_BUTTON_DOWN | SDL_EVENT_GAMEPAD_BUTTON_UP => {
                let event = raw.gbutton;
                (event.which, Change::Button(SDL_GamepadButton(event.button.into()), event.down))
            }
            SDL_EVENT_GAMEPAD_SENSOR_UPDATE => {
                let SDL_GamepadSensorEvent { which, sensor, data, sensor_timestamp, .. } =
                    raw.gsensor;
                let sensor = SDL_SensorType(sensor);
                (which, Change::Motion { sensor, data, sensor_ns: sensor_timestamp })
            }
            SDL_EVENT_JOYSTICK_BATTERY_UPDATED => {
                let event = raw.jbattery;
                (event.which, Change::Battery { power: event.state, percent: event.percent })
            }
            _ => return None,
        };
        Some((id, Event::Changed { timestamp_ns: raw.common.timestamp, change }))
    }
}

/// An open gamepad. SDL keeps it valid until it is closed, even once the device has gone.
pub(super) struct Gamepad {
    raw: NonNull<SDL_Gamepad>,
    id: SDL_JoystickID,
    _running: Rc<Running>,
}

impl Gamepad {
    pub(super) fn id(&self) -> SDL_JoystickID {
        self.id
    }

    pub(super) fn name(&self) -> String {
        // SAFETY: the pad is open, and SDL returns a string or null.
        unsafe { copy_text(SDL_GetGamepadName(self.raw())) }.unwrap_or_else(|| "Gamepad".into())
    }

    pub(super) fn serial(&self) -> Option<String> {
        // SAFETY: the pad is open, and SDL returns a string or null.
        unsafe { copy_text(SDL_GetGamepadSerial(self.raw())) }
    }

    pub(super) fn guid(&self) -> String {
        // SAFETY: the pad is open.
        hex::encode(unsafe { SDL_GetJoystickGUID(self.joystick()) }.data)
    }

    /// The vendor and the product.
    pub(super) fn usb_ids(&self) -> (u16, u16) {
        // SAFETY: the pad is open.
        unsafe { (SDL_GetGamepadVendor(self.raw()), SDL_GetGamepadProduct(self.raw())) }
    }

    pub(super) fn joystick_type(&self) -> SDL_JoystickType {
        // SAFETY: the pad is open.
        unsafe { SDL_GetJoystickType(self.joystick()) }
    }

    pub(super) fn sony_model(&self) -> Option<SonyModel> {
        // SAFETY: the pad is open.
        match unsafe { SDL_GetRealGamepadType(self.raw()) } {
            SDL_GamepadType::PS5 => Some(SonyModel::DualSense),
            SDL_GamepadType::PS4 => Some(SonyModel::DualShock4),
            _ => None,
        }
    }

    pub(super) fn raw_axes_and_buttons(&self) -> (u8, u8) {
        let saturate = |count: c_int| u8::try_from(count.max(0)).unwrap_or(u8::MAX);
        // SAFETY: the pad is open.
        let (axes, buttons) = unsafe {
            (SDL_GetNumJoystickAxes(self.joystick()), SDL_GetNumJoystickButtons(self.joystick()))
        };
        (saturate(axes), saturate(buttons))
    }

    pub(super) fn has_axis(&self, axis: SDL_GamepadAxis) -> bool {
        // SAFETY: the pad is open.
        unsafe { SDL_GamepadHasAxis(self.raw(), axis) }
    }

    pub(super) fn has_button(&self, button: SDL_GamepadButton) -> bool {
        // SAFETY: the pad is open.
        unsafe { SDL_GamepadHasButton(self.raw(), button) }
    }

    pub(super) fn has_rumble_and_trigger_rumble(&self) -> (bool, bool) {
        // SAFETY: the pad is open, and the names are SDL's own strings.
        unsafe {
            let has =
                |name| SDL_GetBooleanProperty(SDL_GetGamepadProperties(self.raw()), name, false);
            let rumble = has(SDL_PROP_GAMEPAD_CAP_RUMBLE_BOOLEAN);
            (rumble, has(SDL_PROP_GAMEPAD_CAP_TRIGGER_RUMBLE_BOOLEAN))
        }
    }

    /// Whether the pad has `sensor` in the same reports as its buttons. Through evdev a sensor is
    /// a device of its own, whose samples would not wake the reader.
    pub(super) fn has_sensor(&self, sensor: SDL_SensorType) -> bool {
        const DRIVER_BYTE: usize = 14;
        // SAFETY: the pad is open.
        unsafe {
            SDL_GetJoystickGUID(self.joystick()).data[DRIVER_BYTE] == b'h'
                && SDL_GamepadHasSensor(self.raw(), sensor)
        }
    }

    /// This writes to some pads, so it waits until the pad is known to be shared.
    pub(super) fn enable_sensor(&self, sensor: SDL_SensorType) {
        // SAFETY: the pad is open.
        unsafe { SDL_SetGamepadSensorEnabled(self.raw(), sensor, true) };
    }

    /// The value of every control, as of the last update.
    pub(super) fn state(&self) -> impl Iterator<Item = Change> {
        let axes = (0..SDL_GamepadAxis::COUNT.0).map(SDL_GamepadAxis).map(|axis| {
            // SAFETY: the pad is open.
            Change::Axis(axis, unsafe { SDL_GetGamepadAxis(self.raw(), axis) })
        });
        let buttons = (0..SDL_GamepadButton::COUNT.0).map(SDL_GamepadButton).map(|button| {
            // SAFETY: the pad is open.
            Change::Button(button, unsafe { SDL_GetGamepadButton(self.raw(), button) })
        });
        axes.chain(buttons).chain([self.battery()])
    }

    fn battery(&self) -> Change {
        let mut percent = -1;
        // SAFETY: the pad is open, and `percent` can be written.
        let power = unsafe { SDL_GetGamepadPowerInfo(self.raw(), &raw mut percent) };
        Change::Battery { power, percent }
    }

    /// Sets the motors that the pad has.
    pub(super) fn rumble(&self, [low, high]: [u16; 2], [left, right]: [u16; 2]) {
        // SAFETY: the pad is open.
        unsafe {
            SDL_RumbleGamepad(self.raw(), low, high, LONGEST_RUMBLE_MS);
            SDL_RumbleGamepadTriggers(self.raw(), left, right, LONGEST_RUMBLE_MS);
        }
    }

    /// Returns whether the pad takes effects.
    pub(super) fn send_effect(&self, effect: &[u8]) -> bool {
        let Ok(length) = c_int::try_from(effect.len()) else { return false };
        // SAFETY: the pad is open, and SDL reads `length` bytes.
        unsafe { SDL_SendGamepadEffect(self.raw(), effect.as_ptr().cast(), length) }
    }

    /// Lights the player lamps, counting from 0, if the pad has them.
    pub(super) fn set_player_index(&self, index: Option<u8>) {
        // SAFETY: the pad is open.
        unsafe { SDL_SetGamepadPlayerIndex(self.raw(), index.map_or(-1, c_int::from)) };
    }

    fn raw(&self) -> *mut SDL_Gamepad {
        self.raw.as_ptr()
    }

    fn joystick(&self) -> *mut SDL_Joystick {
        // SAFETY: the pad is open.
        unsafe { SDL_GetGamepadJoystick(self.raw()) }
    }
}

impl Drop for Gamepad {
    fn drop(&mut self) {
        // SAFETY: the pad is open, and this is the last use of it.
        unsafe { SDL_CloseGamepad(self.raw()) }
    }
}

fn last_error() -> String {
    // SAFETY: SDL returns this thread's error string.
    unsafe { copy_text(SDL_GetError()) }.unwrap_or_else(|| "SDL gave no reason".into())
}

/// Gives `None` for a null or empty string.
///
/// # Safety
///
/// `text` must be null, or point to a string that ends in NUL.
unsafe fn copy_text(text: *const c_char) -> Option<String> {
    // SAFETY: the caller vouches for a pointer that is not null.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })?;
    (!text.is_empty()).then(|| text.to_string_lossy().into_owned())
}

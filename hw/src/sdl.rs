//! The calls to SDL that gamepads and sound both make.

use std::ffi::{CStr, c_char};

use padlink_core::sync::Mutex;
use sdl3_sys::error::SDL_GetError;
use sdl3_sys::hints::SDL_SetHint;
use sdl3_sys::init::{SDL_InitFlags, SDL_InitSubSystem, SDL_QuitSubSystem};

/// SDL counts the users of each subsystem without a lock of its own, and we use it from several
/// threads.
static SUBSYSTEMS: Mutex<()> = Mutex::new(());

pub(crate) fn start_subsystem(subsystem: SDL_InitFlags) -> Result<(), String> {
    let _lock = SUBSYSTEMS.lock();
    // Otherwise SDL takes over SIGINT and SIGTERM.
    set_hint(c"SDL_NO_SIGNAL_HANDLERS", c"1");
    // SAFETY: the lock is held.
    if !unsafe { SDL_InitSubSystem(subsystem) } {
        return Err(last_error());
    }
    #[cfg(target_os = "macos")]
    if subsystem == sdl3_sys::init::SDL_INIT_GAMEPAD {
        crate::system::wait_for_gamepads();
    }
    Ok(())
}

/// # Safety
///
/// The caller must have started `subsystem`, and have closed what it opened with it.
pub(crate) unsafe fn stop_subsystem(subsystem: SDL_InitFlags) {
    let _lock = SUBSYSTEMS.lock();
    // SAFETY: the lock is held, and the caller vouches for the rest.
    unsafe { SDL_QuitSubSystem(subsystem) }
}

pub(crate) fn set_hint(name: &CStr, value: &CStr) {
    // SAFETY: the strings end in NUL.
    unsafe { SDL_SetHint(name.as_ptr(), value.as_ptr()) };
}

pub(crate) fn last_error() -> String {
    // SAFETY: SDL returns this thread's error string.
    unsafe { copy_text(SDL_GetError()) }.unwrap_or_else(|| "SDL gave no reason".into())
}

/// Gives `None` for a null or empty string.
///
/// # Safety
///
/// `text` must be null, or point to a string that ends in NUL.
pub(crate) unsafe fn copy_text(text: *const c_char) -> Option<String> {
    // SAFETY: the caller vouches for a pointer that is not null.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })?;
    (!text.is_empty()).then(|| text.to_string_lossy().into_owned())
}

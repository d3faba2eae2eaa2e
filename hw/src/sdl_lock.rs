//! SDL counts the users of each subsystem without a lock of its own, and we use it from several
//! threads.

use parking_lot::Mutex;

/// Held around every `SDL_InitSubSystem` and `SDL_QuitSubSystem`.
pub(crate) static SUBSYSTEMS: Mutex<()> = Mutex::new(());

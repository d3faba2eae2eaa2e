//! This computer's keyboards and mice. The engine's [`grab`](padlink_link::grab) module decides when
//! they are kept from the desktop.
//!
//! Without a driver, only a low-level hook can keep input from the desktop, and a hook is not told
//! which device it came from. Raw Input is told, but never gets a key that a hook has kept back. So
//! all keyboards are shared as one, and so are all mice. Keys, buttons and wheels come from the
//! hooks. Movement comes from Raw Input, because a hook sees it only after acceleration and within
//! the screen's edges.

mod capture;
#[cfg(windows)]
mod hooks;
mod movement;
#[cfg(windows)]
mod raw_input;
#[cfg(windows)]
mod thread;

#[cfg(windows)]
pub use thread::KeyboardsAndMice;

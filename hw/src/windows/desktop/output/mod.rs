//! Peers' keyboards and mice, played through `SendInput`, which needs no driver.

mod frames;
#[cfg(windows)]
mod port;
mod presser;
#[cfg(windows)]
mod send_input;

#[cfg(windows)]
pub use port::VirtualKeyboardsAndMice;

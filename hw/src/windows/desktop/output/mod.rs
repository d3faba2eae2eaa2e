//! Peers' keyboards and mice: as USB devices, or through `SendInput`, which needs no driver.

#[cfg(windows)]
mod foreground;
mod frames;
#[cfg(windows)]
mod injector;
#[cfg(windows)]
mod port;
mod presser;
#[cfg(windows)]
mod send_input;

#[cfg(windows)]
pub use port::VirtualKeyboardsAndMice;

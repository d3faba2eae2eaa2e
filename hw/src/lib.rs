//! padlink's device ports on a real machine, for a [`Node`](padlink_link::Node).
//!
//! - To share real pads, give the node to [`Gamepads::start`]. On macOS, do it inside
//!   `system::with_run_loop`. On Linux and Windows, `KeyboardsAndMice` shares keyboards and
//!   pointers. On Linux, `MidiInputs` shares MIDI devices.
//! - To show remote pads to games, give [`VirtualDevices`] or a [`DsuServer`] to
//!   [`Ports::with_pads`](padlink_link::Ports::with_pads). `VirtualKeyboardsAndMice`
//!   makes the others. A [`LocalPadWatcher`] tells the node which players are real pads.
//! - [`Usb`] makes those virtual devices USB devices, through USB/IP.
//! - [`checks`] finds missing drivers and permissions, and [`audio`] plays and records sound.
//!
//! This crate only translates. The node decides when an effect ends or a pad goes away. The
//! engine's `render` module decides what a device plays, `grab` when a keyboard is grabbed, and
//! `reports` what each byte of a report means.

#![allow(unsafe_code, reason = "SDL and the systems' own calls are C interfaces")]

pub mod audio;
mod bus;
#[cfg(target_os = "linux")]
mod capabilities;
pub mod checks;
#[cfg(any(target_os = "linux", windows))]
mod clock;
#[cfg(any(target_os = "linux", windows))]
mod desktop_threads;
#[cfg(any(target_os = "linux", windows))]
mod device_thread;
mod dsu;
#[cfg(any(target_os = "linux", windows))]
mod emulation;
mod error;
mod gamepads;
mod identity;
#[cfg(target_os = "linux")]
mod linux;
mod local_pads;
mod mapping;
mod pad_type;
#[cfg(target_os = "linux")]
mod permissions;
pub mod priority;
mod sdl;
#[cfg(target_os = "linux")]
mod snapshot;
#[cfg(any(target_os = "linux", windows))]
mod spares;
#[cfg(target_os = "linux")]
mod sysfs;
#[cfg(any(windows, target_os = "macos"))]
pub mod system;
#[cfg(any(target_os = "linux", windows))]
mod turns;
#[cfg(target_os = "linux")]
mod udev;
#[cfg(not(any(target_os = "linux", windows)))]
mod unsupported;
mod usb;
mod wakeup;
#[cfg(any(target_os = "linux", windows))]
mod warnings;
#[cfg(any(windows, all(test, target_os = "linux")))]
mod windows;
mod worker;

pub use dsu::DsuServer;
pub use error::Error;
pub use gamepads::{
    Claims, Class, ClassChoice, DeviceFilter, Exclusivity, GamepadOptions, Gamepads,
};
#[cfg(target_os = "linux")]
pub use linux::{KeyboardsAndMice, MidiInputs, VirtualDevices, VirtualKeyboardsAndMice};
pub use local_pads::LocalPadWatcher;
pub use pad_type::VirtualPadType;
#[cfg(target_os = "linux")]
pub use snapshot::{AxisSnapshot, InputNode, Snapshot};
#[cfg(not(any(target_os = "linux", windows)))]
pub use unsupported::VirtualDevices;
pub use usb::{Usb, UsbOptions};
#[cfg(windows)]
pub use windows::{KeyboardsAndMice, VirtualDevices, VirtualKeyboardsAndMice};

/// Another name for [`KeyboardsAndMice`].
#[cfg(target_os = "linux")]
pub use KeyboardsAndMice as Desk;
/// Another name for [`VirtualKeyboardsAndMice`].
#[cfg(target_os = "linux")]
pub use VirtualKeyboardsAndMice as VirtualDesk;
/// Another name for [`VirtualPadType`].
pub use VirtualPadType as Look;

/// The chords that give shared keyboards and mice back, and send them away again.
#[cfg(any(target_os = "linux", windows))]
pub const ESCAPE_CHORDS: &str = padlink_link::grab::ESCAPE_CHORDS;

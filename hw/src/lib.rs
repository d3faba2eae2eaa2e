//! padlink's device ports on a real machine, for a [`Node`](padlink_link::Node).
//!
//! - To share real pads, give the node to [`Gamepads::start`]. On Linux, `Desk` does the same for
//!   keyboards and mice. On macOS, do it inside `system::with_run_loop`.
//! - To show remote pads to games, give [`VirtualDevices`] or a [`DsuServer`] to
//!   [`Ports::with_pads`](padlink_link::Ports::with_pads). On Linux, `VirtualDesk` makes keyboards
//!   and mice.
//! - [`checks`] finds missing drivers and permissions, and [`audio`] plays and records sound.
//!
//! This crate only translates. When an effect ends or a pad goes away is for the node to decide.

#![allow(unsafe_code, reason = "SDL and the systems' own calls are C interfaces")]

pub mod audio;
#[cfg(target_os = "linux")]
mod capabilities;
pub mod checks;
mod dsu;
mod error;
mod gamepads;
mod identity;
#[cfg(target_os = "linux")]
mod linux;
mod look;
mod mapping;
#[cfg(any(target_os = "linux", windows))]
mod notices;
#[cfg(target_os = "linux")]
mod permissions;
#[cfg(any(target_os = "linux", windows, test))]
mod scale;
mod sdl;
#[cfg(target_os = "linux")]
mod snapshot;
#[cfg(any(target_os = "linux", windows))]
mod spares;
#[cfg(any(target_os = "linux", windows))]
mod stand_in;
#[cfg(target_os = "linux")]
mod sysfs;
#[cfg(any(windows, target_os = "macos"))]
pub mod system;
#[cfg(not(any(target_os = "linux", windows)))]
mod unsupported;
#[cfg(target_os = "linux")]
mod wakeup;
#[cfg(any(windows, test))]
mod windows;

pub use dsu::DsuServer;
pub use error::Error;
pub use gamepads::{
    Claims, Class, ClassChoice, DeviceFilter, Exclusivity, GamepadOptions, Gamepads,
};
#[cfg(target_os = "linux")]
pub use linux::{Desk, ESCAPE_CHORDS, VirtualDesk, VirtualDevices};
pub use look::Look;
#[cfg(target_os = "linux")]
pub use snapshot::{AxisSnapshot, InputNode, Snapshot};
#[cfg(not(any(target_os = "linux", windows)))]
pub use unsupported::VirtualDevices;
#[cfg(windows)]
pub use windows::VirtualDevices;

/// One g, the unit in which drivers and emulators give acceleration.
const GRAVITY_M_S2: f32 = 9.806_65;

//! padlink's device ports on a real machine: [`Gamepads`] reads real pads, and
//! [`VirtualDevices`] makes virtual ones.
//!
//! This crate only translates. When an effect ends or a pad goes away is for the node to decide.

#![allow(unsafe_code, reason = "SDL and the kernel's ioctls are C interfaces")]

mod error;
mod gamepads;
#[cfg(target_os = "linux")]
mod linux;
mod look;
#[cfg(target_os = "linux")]
mod permissions;
mod sdl_lock;
#[cfg(not(target_os = "linux"))]
mod unsupported;
#[cfg(target_os = "linux")]
mod wakeup;

pub use error::Error;
pub use gamepads::*;
#[cfg(target_os = "linux")]
pub use linux::VirtualDevices;
pub use look::Look;
#[cfg(not(target_os = "linux"))]
pub use unsupported::VirtualDevices;

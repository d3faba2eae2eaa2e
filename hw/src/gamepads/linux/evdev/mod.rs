//! Controllers that the kernel's own drivers serve, read straight from their evdev nodes.
//!
//! SDL would renumber their controls, guess at gamepad mappings, and miss any that udev does not
//! call a joystick. It is asked only for what it knows: its names, its types and its mappings.

mod battery;
mod controls;
mod device;
mod forces;
mod gamepad;
mod motion;
mod scanner;
mod source;
mod thread;

pub(crate) use scanner::{Scanner, is_read_without_sdl};
pub(crate) use thread::{EvdevDevice, EvdevThread};

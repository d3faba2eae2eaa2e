//! What Linux adds to SDL: reading evdev nodes without it, sleeping on the devices' own
//! descriptors, grabs, and the drivers' own controls.

mod access;
mod controls;
mod driver;
mod evdev;
mod grab;
mod motors;
mod node;
mod waiter;

pub(super) use crate::wakeup::Wakeup;
pub(super) use controls::Controls;
pub(super) use driver::Driver;
pub(super) use evdev::{Scanner, is_read_without_sdl};
pub(super) use motors::Motors;
pub(super) use node::Node;
pub(super) use waiter::Waiter;

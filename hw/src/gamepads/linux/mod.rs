//! What Linux adds to SDL: reading evdev nodes without it, sleeping on the devices' own
//! descriptors, grabs, and the drivers' own controls in sysfs.

mod access;
mod driver;
mod evdev;
mod grab;
mod motors;
mod node;
mod sysfs_controls;
mod waiter;

pub(super) use driver::Driver;
pub(super) use evdev::{EvdevDevice, EvdevThread, Scanner, is_read_without_sdl};
pub(super) use motors::Motors;
pub(super) use node::Node;
pub(super) use sysfs_controls::SysfsControls;
pub(super) use waiter::Waiter;

//! What Linux adds to SDL: sleeping on the pads' own descriptors, and rumble outside SDL's lock.

mod access;
mod motors;
mod node;
mod sysfs;
mod waiter;

pub(super) use crate::wakeup::Wakeup;
pub(super) use motors::Motors;
pub(super) use node::Node;
pub(super) use waiter::Waiter;

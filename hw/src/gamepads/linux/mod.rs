//! What Linux adds to SDL: sleeping on the pads' own descriptors, rumble outside SDL's lock,
//! grabs, and the drivers' own controls.

mod access;
mod battery;
mod controls;
mod driver;
mod grab;
mod motors;
mod node;
mod waiter;

pub(super) use crate::wakeup::Wakeup;
pub(super) use controls::Controls;
pub(super) use driver::Driver;
pub(super) use motors::Motors;
pub(super) use node::Node;
pub(super) use waiter::Waiter;

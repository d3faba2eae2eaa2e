//! Controllers that are not standard gamepads: wheels, pedals, flight gear, guitars and panels.
//!
//! Remote Link carries only how many axes and buttons such a device has. Between padlinks its
//! owner adds a [`Description`], from which Linux makes an exact copy, and its [`Rest`], which says
//! what the game should see while no input arrives.
//!
//! This module works out what kind of controller a device is, and where its controls rest. The
//! types that travel in the device list are defined with the other wire formats.

mod kind;
mod rest;

pub use crate::wire::description::{
    Axis, AxisRest, Description, DescriptionError, Rest, copy_axis_codes, copy_button_codes,
};
pub use kind::ControllerKind;
pub(crate) use rest::{RestTracker, StateSource};

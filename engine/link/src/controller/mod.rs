//! Controllers that are not standard gamepads: wheels, pedals, flight gear, guitars and panels.
//!
//! Remote Link carries only how many axes and buttons such a device has. Between padlinks its
//! owner adds a [`Description`], from which Linux makes a true copy, and its [`Rest`], which says
//! what to show while nothing is heard from it.

pub(crate) mod codec;
mod codes;
mod description;
mod gear;
mod rest;

pub use codes::{copy_axis_codes, copy_button_codes};
pub use description::{Axis, Description, DescriptionError};
pub use gear::Gear;
pub use rest::{AxisRest, Rest};
pub(crate) use rest::{Basis, RestTracker};

use crate::wire::input::MAX_AXES;

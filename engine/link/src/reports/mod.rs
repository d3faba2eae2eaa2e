//! The HID reports of real controllers: one module for each layout, with no I/O.
//!
//! An *input report* carries a pad's controls to the computer. Virtual pads are made of those. An
//! *output report* sets a pad's motors and lights. The *body* of a report is all but its leading
//! id, and is what [`Effect::SonyEffect`](crate::wire::output::Effect::SonyEffect) holds.

pub mod dualsense;
pub mod dualshock4;
pub(crate) mod logitech;
mod queue;
mod sony_bluetooth;
mod sony_common;
mod sony_model;
mod sony_output;
pub mod steam_deck;
pub(crate) mod switch;
mod units;
pub mod xbox360;

pub use queue::{QueuedReport, ReportQueue};
pub(crate) use sony_common::{Field, OutputLayout};
pub use sony_model::SonyModel;
#[cfg(test)]
pub(crate) use sony_model::padded_body;
pub use sony_output::SonyOutput;
pub use units::{GRAVITY_M_S2, from_8_bits, to_8_bits};

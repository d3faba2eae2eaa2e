//! A DualShock 4's reports, in their USB form.

mod input;
mod output;

pub use input::{InputEncoder, InputReport};
pub(super) use output::OUTPUT_LAYOUT;
pub(crate) use output::player_colour;
pub use output::{OUTPUT_BODY_BYTES, output_fields};

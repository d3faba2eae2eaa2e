//! A DualShock 4's reports, in their USB form.

mod input;
mod output;

pub use input::{InputEncoder, InputReport};
pub(crate) use output::player_colour;
pub(super) use output::{BLUETOOTH_OUTPUT_HEADER, OUTPUT_LAYOUT, OUTPUT_REPORT_ID};
pub use output::{OUTPUT_BODY_BYTES, output_fields};
pub(crate) use output::{restore_flags, without_flags};

//! What the program prints: JSON for scripts, and sentences for people.

pub(crate) mod cells;
mod console;
mod format;
mod invitation;
mod json;
pub(crate) mod outline;
mod presenter;
mod problems;
mod progress;
mod table;
mod words;

pub(crate) use console::Console;
pub(crate) use format::{Format, may_colour, print};
pub(crate) use invitation::{Invitation, time_left};
pub(crate) use presenter::Presenter;
pub(crate) use problems::{SCRIPT_PATIENCE, bind_remedy, explain_bind, no_discovery, no_pads};
pub(crate) use progress::while_waiting;
pub(crate) use table::table;
pub(crate) use words::{Narrator, describe_device, describe_nat, describe_path, question, waiting};

//! What the program prints: sentences for people, and JSON for scripts.

mod console;
mod describe;
mod error_chain;
mod escape;
pub(crate) mod escaped_json;
mod event_printer;
mod format;
pub(crate) mod history;
mod invitation;
mod json;
pub(crate) mod log;
pub(crate) mod outline;
mod pad_link;
mod problems;
mod progress;
mod qr;
mod queue;
mod sentences;
mod table;
mod writer;

pub(crate) use console::{Console, OpenQuestion};
pub(crate) use describe::{
    class_name, describe_device, describe_map, describe_nat, describe_path, enabled_labels,
    time_ago, time_left,
};
pub(crate) use error_chain::error_chain;
pub(crate) use escape::{printable, printable_lines};
pub(crate) use event_printer::EventPrinter;
pub(crate) use format::{Format, check_written, colour_allowed, print};
pub(crate) use invitation::Invitation;
pub(crate) use pad_link::PadLink;
pub(crate) use problems::{
    SCRIPT_DIAL_TIMEOUT, bind_remedy, exit_with_usage_error, explain_bind, explain_no_discovery,
    explain_no_pads, explain_several_games, require_internet_feature,
};
pub(crate) use progress::with_progress;
pub(crate) use sentences::{EventFormatter, PROMPT_WITHDRAWN, awaiting_approval, pairing_question};
pub(crate) use table::table;
pub(crate) use writer::NonBlockingWriter;

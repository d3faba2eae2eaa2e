//! The output of a command that prints one answer and exits.

use std::io::{self, Write};

use anyhow::Context;
use serde::Serialize;

use super::escaped_json;

/// The `--json` of a command that answers and ends.
#[derive(Clone, Copy, Debug, clap::Args)]
pub(crate) struct Format {
    /// Write JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

impl Format {
    /// Prints `value` with `--json`, and otherwise `text`, which must already be escaped for a
    /// terminal.
    pub(crate) fn show(self, value: &impl Serialize, text: &str) -> anyhow::Result<()> {
        let output = if self.json { &escaped_json::to_string(value)? } else { text };
        print(format!("{output}\n").as_bytes())
    }
}

pub(crate) fn print(bytes: &[u8]) -> anyhow::Result<()> {
    check_written(io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()))
}

/// Judges a write to standard output. A reader that has gone, such as `head`, is no error.
pub(crate) fn check_written(result: io::Result<()>) -> anyhow::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

pub(crate) fn colour_allowed() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

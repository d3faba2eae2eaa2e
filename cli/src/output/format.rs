//! The output of a command that prints one answer and exits.

use std::io::{self, Write};

use serde::Serialize;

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
        let output = if self.json { &serde_json::to_string(value)? } else { text };
        print(format!("{output}\n").as_bytes())
    }
}

/// Writes to standard output. A reader that has gone, such as `head`, is no error.
pub(crate) fn print(bytes: &[u8]) -> anyhow::Result<()> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

pub(crate) fn colour_allowed() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

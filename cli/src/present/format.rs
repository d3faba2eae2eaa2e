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
    /// Prints one form or the other. `words` must already be safe for a terminal.
    pub(crate) fn show(self, value: &impl Serialize, words: &str) -> anyhow::Result<()> {
        let text = if self.json { &serde_json::to_string(value)? } else { words };
        print(format!("{text}\n").as_bytes())
    }
}

/// Writes to standard output. A reader that has gone, such as `head`, is no error.
pub(crate) fn print(bytes: &[u8]) -> anyhow::Result<()> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

pub(crate) fn may_colour() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty())
}

//! `padlink decode`: explains captured frames, one to a line.

mod assignments;
mod beacon;
mod code;
mod device_list;
mod drpc;
mod explanation;
mod input;
mod output;
mod pasted_hex;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use serde::Serialize;

use padlink_drpc::Version;
use padlink_link::internet::Code;
use padlink_link::wire::assignments::Message;
use padlink_link::wire::beacon::Beacon;
use padlink_link::wire::device_list::DeviceList;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;

pub(crate) use drpc::spoken_version;
use explanation::Explanation;

use crate::lines;
use crate::output::escaped_json;

/// Room for the largest daRPC frame in the wordiest spelling of hex.
const MAX_LINE_BYTES: usize = 32 << 20;

/// Explain captured frames, given on standard input as one line of hex each, or codes
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// What the frames are
    kind: Kind,
    /// Answer each line with one JSON object
    #[arg(long)]
    json: bool,
    /// The version of daRPC that the two ends had agreed on. The newest DLL speaks 1.10
    #[arg(long, value_name = "VERSION", default_value = "1.9", value_parser = spoken_version)]
    protocol: Version,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Kind {
    /// The state of a device
    Input,
    /// Rumble, forces or lights
    Output,
    /// The devices that a computer shares
    DeviceList,
    /// A computer announcing itself on the LAN
    Beacon,
    /// A request or reply about which players a device feeds
    Assignments,
    /// A code from --internet: as pasted, or with --json as a JSON string
    Code,
    /// A daRPC frame, with its header
    Drpc,
}

/// Something that `decode` can read from a line and explain.
trait Frame: Serialize + Sized {
    fn from_line(line: &str, args: &Args) -> anyhow::Result<Self>;

    /// The frame as padlink would write it.
    fn to_line(&self) -> String;

    fn explain(&self, explanation: &mut Explanation);
}

/// Answers every line of standard input. A refused frame fails the run only without `--json`,
/// where there is no `ok` to look at.
pub(crate) fn run(args: &Args) -> anyhow::Result<ExitCode> {
    if io::stdin().is_terminal() && !args.json {
        let what =
            if matches!(args.kind, Kind::Code) { "code a line" } else { "frame a line, as hex" };
        writeln!(io::stderr(), "Paste one {what}. Press Ctrl-C to stop.")?;
    }
    let all_accepted = match args.kind {
        Kind::Input => answer_lines::<InputState>(args),
        Kind::Output => answer_lines::<Effect>(args),
        Kind::DeviceList => answer_lines::<DeviceList>(args),
        Kind::Beacon => answer_lines::<Beacon>(args),
        Kind::Assignments => answer_lines::<Message>(args),
        Kind::Code => answer_lines::<Code>(args),
        Kind::Drpc => answer_lines::<drpc::Versioned>(args),
    }?;
    Ok(if all_accepted || args.json { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Returns whether every frame was accepted.
fn answer_lines<F: Frame>(args: &Args) -> anyhow::Result<bool> {
    let mut stdout = io::stdout().lock();
    let mut all_accepted = true;
    for (number, line) in (1..).zip(lines::bounded(io::stdin().lock(), MAX_LINE_BYTES)) {
        let line = line.context("cannot read standard input")?;
        let frame = text_of(&line).and_then(|text| F::from_line(text, args));
        all_accepted &= frame.is_ok();
        let answer = if args.json { to_json(&frame)? } else { to_text(number, &frame) };
        match writeln!(stdout, "{answer}").and_then(|()| stdout.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            written => written.context("cannot write to standard output")?,
        }
    }
    Ok(all_accepted)
}

fn text_of(line: &[u8]) -> anyhow::Result<&str> {
    ensure!(line.len() <= MAX_LINE_BYTES, "the line is longer than {MAX_LINE_BYTES} bytes");
    let text = str::from_utf8(line).context("the line is not UTF-8 text")?;
    Ok(text.trim_start_matches('\u{feff}').trim())
}

fn to_json<F: Frame>(frame: &anyhow::Result<F>) -> serde_json::Result<String> {
    #[derive(Serialize)]
    #[serde(untagged)]
    enum Answer<'a, F> {
        Accepted { ok: bool, value: &'a F, reencoded: String },
        Refused { ok: bool, error: String },
    }
    escaped_json::to_string(&match frame {
        Ok(value) => Answer::Accepted { ok: true, value, reencoded: value.to_line() },
        Err(error) => Answer::Refused { ok: false, error: format!("{error:#}") },
    })
}

fn to_text<F: Frame>(number: u64, frame: &anyhow::Result<F>) -> String {
    let mut explanation = Explanation::default();
    match frame {
        Ok(frame) => frame.explain(&mut explanation),
        Err(error) => explanation.heading(format!("refused: {error:#}")),
    }
    format!("Line {number}: {}", explanation.finish())
}

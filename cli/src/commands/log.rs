//! `padlink log`: what the running node has said and done, with times.

use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use crate::control::{Client, Request, Response, unexpected_response};
use crate::home::Home;
use crate::output::{Format, history, printable_lines};

pub(super) async fn run(home: &Home, format: Format) -> anyhow::Result<ExitCode> {
    let response = Client::connect(home).await?.request(&Request::Log).await?;
    let Response::Log { entries } = &response else { return unexpected_response() };
    format.show(&response, &Vec::from_iter(entries.iter().map(line)).join("\n"))?;
    Ok(ExitCode::SUCCESS)
}

/// The time is UTC, as in `2026-03-01T20:15:00Z`.
pub(super) fn line(entry: &history::Entry) -> String {
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(entry.at_unix_s);
    format!("{}  {}", humantime::format_rfc3339_seconds(time), printable_lines(&entry.text))
}

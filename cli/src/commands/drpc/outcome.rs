//! What came of a command, in words and as an event.

use padlink_drpc::model::{CommandKind, CommandResult};
use padlink_drpc::{CommandError, WalkEnd};
use serde::Serialize;

use super::actor::Outcome;
use crate::output::{Console, outline, printable, table};

/// Fields may be added here, and never renamed.
#[derive(Serialize)]
#[serde(tag = "event")]
enum Line<'a> {
    #[serde(rename = "command")]
    Answered {
        command: &'a CommandKind,
        result: &'a CommandResult,
        #[serde(flatten)]
        outcome: &'a Outcome,
    },
    #[serde(rename = "command_failed")]
    Failed { command: &'a CommandKind, error: String },
    #[serde(rename = "command_refused")]
    Refused { line: &'a str, error: &'a str },
}

/// Prints the answer to a command of `watch` or `play`. Without `reports_success`, only a failure
/// gets a sentence.
pub(super) fn report(
    console: &Console,
    command: &CommandKind,
    answer: &Result<Outcome, CommandError>,
    reports_success: bool,
) {
    let name = outline::line(command);
    match answer {
        Ok(outcome) => {
            let is_shown = reports_success || !outcome.is_success();
            let text =
                if is_shown { format!("{name}: {}", describe(outcome)) } else { String::new() };
            console
                .print_event(&Line::Answered { command, result: &outcome.result, outcome }, &text);
        }
        Err(error) => {
            let text = format!("{name}: {error}.");
            console.print_event(&Line::Failed { command, error: error.to_string() }, &text);
        }
    }
}

/// Says why nothing was sent for `line`.
pub(super) fn report_refusal(console: &Console, line: &str, error: &anyhow::Error) {
    let error = format!("{error:#}");
    console.warn(&printable(&format!("`{line}` was not sent: {error}")));
    console.print_event(&Line::Refused { line, error: &error }, "");
}

/// How it ended, and then whatever it found out.
pub(super) fn describe(outcome: &Outcome) -> String {
    let walk = match outcome.walk {
        Some(WalkEnd::Arrived { position }) => {
            format!(" Arrived at {} {}.", position.x, position.y)
        }
        Some(WalkEnd::Stopped { position }) => {
            format!(" Stopped short, at {} {}.", position.x, position.y)
        }
        Some(WalkEnd::ChangedMap { map_id }) => format!(" It led to map {map_id}."),
        _ => String::new(),
    };
    let seen =
        outcome.seen.as_ref().map(|text| format!("\n{}", printable(text))).unwrap_or_default();
    format!("{}.{walk}{seen}{}", describe_result(&outcome.result), details(&outcome.result))
}

/// What became of a command, in a few words.
pub(super) fn describe_result(result: &CommandResult) -> String {
    let Some(status) = result.status() else {
        return match result {
            CommandResult::Busy => "too many commands are waiting. Try again",
            CommandResult::NotFound => "the game has no such command. It keeps each for 30 seconds",
            _ => "the game's main loop is not hooked, so it takes no commands",
        }
        .into();
    };
    let cause = status.failure.map(|failure| format!(" ({})", outline::line(&failure)));
    (outline::line(&status.state) + &cause.unwrap_or_default()).replace('_', " ")
}

/// The data that a result carries, on lines of its own.
fn details(result: &CommandResult) -> String {
    let lines = match result {
        CommandResult::Who { list, .. } => {
            let row = |player: &padlink_drpc::model::WhoPlayer| {
                vec![
                    player.name.to_string(),
                    player.title.to_string(),
                    outline::line(&player.class),
                    outline::line(&player.state),
                ]
            };
            vec![table(
                &["NAME", "TITLE", "CLASS", "STATE"],
                list.players.iter().map(row),
                "Nobody.",
            )]
        }
        CommandResult::Legend { marks, .. } => outline::lines(marks),
        CommandResult::Player { player, profile, .. } => {
            [outline::lines(player), outline::lines(profile)].concat()
        }
        CommandResult::ExactRouteInvalidState { refusal, .. } => outline::lines(refusal),
        _ => Vec::new(),
    };
    lines.iter().flat_map(|line| ["\n", line]).collect()
}

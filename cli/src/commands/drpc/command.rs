//! `padlink drpc command`.

use anyhow::{bail, ensure};
use padlink_drpc::model::{CommandOperation, CommandResult, CommandState};

use super::GameArgs;
use super::parser::CommandArgs;
use crate::output::{Format, exit_with_usage_error, outline, table, with_progress};

/// The longest that an endpoint holds a reply.
const WAIT_MS: u16 = 1000;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    operation: Operation,
    /// Drop the command unless the game has done it by then
    #[arg(long, global = true, value_name = "MS", default_value_t = 3000)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=5000))]
    timeout_ms: u16,
    /// Return once the command is queued, with its id
    #[arg(long, global = true)]
    no_wait: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Operation {
    #[command(flatten)]
    Submit(CommandArgs),
    /// Show where an earlier command stands. The game keeps it for 30 seconds
    Query { id: std::num::NonZeroU32 },
    /// End an earlier command, unless it has ended
    Cancel { id: std::num::NonZeroU32 },
}

pub(super) async fn run(args: &Args, game_args: &GameArgs, format: Format) -> anyhow::Result<()> {
    let wait_ms = if args.no_wait { 0 } else { WAIT_MS };
    let mut operation = match &args.operation {
        Operation::Submit(words) => {
            let refuse = |error| exit_with_usage_error(&format!("that is no command: {error:#}"));
            let kind = words.clone().command().unwrap_or_else(refuse);
            CommandOperation::Submit { kind, timeout_ms: args.timeout_ms, wait_ms }
        }
        Operation::Query { id } => CommandOperation::Query { command_id: id.get(), wait_ms },
        Operation::Cancel { id } => CommandOperation::Cancel { command_id: id.get() },
    };
    let game = game_args.find()?;
    let mut client = game.connect().await?;
    let until_finished = async {
        loop {
            let result = client.command(operation).await.map_err(|error| game.explain(&error))?;
            match result.status() {
                Some(status) if status.state == CommandState::Accepted && !args.no_wait => {
                    operation = CommandOperation::Query { command_id: status.command_id, wait_ms };
                }
                _ => return anyhow::Ok(result),
            }
        }
    };
    let result = with_progress("Waiting for the game to do it", until_finished).await?;
    let Some(status) = result.status() else {
        if format.json {
            format.show(&result, "")?;
        }
        bail!("{}", describe_result(&result));
    };
    format.show(
        &result,
        &format!(
            "Command {}: {}.{}",
            status.command_id,
            describe_result(&result),
            details(&result)
        ),
    )?;
    let submitted = matches!(args.operation, Operation::Submit(_));
    ensure!(!submitted || succeeded(&result), "the game did not carry out the command");
    Ok(())
}

pub(super) fn succeeded(result: &CommandResult) -> bool {
    let state = result.status().map(|status| status.state);
    matches!(state, Some(CommandState::Executed | CommandState::Accepted))
}

/// What became of a command, in a few words.
pub(super) fn describe_result(result: &CommandResult) -> String {
    let Some(status) = result.status() else {
        return match result {
            CommandResult::Busy => "the game's queue is full. Try again",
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

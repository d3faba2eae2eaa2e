//! `padlink drpc command`.

use anyhow::{anyhow, bail, ensure};
use padlink_drpc::model::CommandResult;
use padlink_drpc::{CommandError, WalkEnd};
use serde::Serialize;

use super::GameArgs;
use super::actor::{Actor, Outcome};
use super::outcome::{describe, describe_result};
use super::watcher::Watcher;
use super::words::Words;
use crate::output::{Format, exit_with_usage_error, with_progress};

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
    Submit(Words),
    /// Show where an earlier command stands. The game keeps it for 30 seconds
    Query { id: std::num::NonZeroU32 },
    /// End an earlier command, unless it has ended
    Cancel { id: std::num::NonZeroU32 },
}

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    result: &'a CommandResult,
    #[serde(flatten)]
    outcome: &'a Outcome,
}

pub(super) async fn run(args: &Args, game_args: &GameArgs, format: Format) -> anyhow::Result<()> {
    let mut waits_for_arrival = false;
    if let Operation::Submit(words) = &args.operation {
        if let Err(error) = words.check() {
            exit_with_usage_error(&format!("that is no command: {error:#}"));
        }
        waits_for_arrival = words.waits_for_arrival();
        if waits_for_arrival && args.no_wait {
            exit_with_usage_error("--wait and --no-wait cannot be used together");
        }
    }

    let mut watcher = Watcher::new(game_args.find()?);
    if waits_for_arrival {
        // So that `walk cancel` can get through.
        watcher.share_connection();
    }
    let actor = watcher.actor();
    let drained = watcher.drained();
    let operated = async {
        let outcome = operate(args, &actor).await;
        drained.await;
        outcome.map_err(explain)
    };
    let answered = async {
        // A failed connection fails the command too, and the watcher has the better words for it.
        tokio::select! {
            biased;
            error = watcher.follow_quietly() => Err(error),
            outcome = operated => outcome,
        }
    };
    let outcome = with_progress("Waiting for the game to do it", answered).await?;
    show(&outcome, format)?;

    match args.operation {
        Operation::Submit(_) if matches!(outcome.walk, Some(WalkEnd::Stopped { .. })) => {
            bail!("the character did not arrive")
        }
        Operation::Submit(_) => {
            ensure!(outcome.is_success(), "the game did not carry out the command")
        }
        Operation::Cancel { .. } => ensure!(
            outcome.result.pending_id().is_none(),
            "a look is not cancelled, as the game would then refuse every later one"
        ),
        Operation::Query { .. } => {}
    }
    Ok(())
}

async fn operate(args: &Args, actor: &Actor) -> anyhow::Result<Outcome> {
    let commander = &actor.commander;
    Ok(match &args.operation {
        Operation::Submit(words) => {
            let command = actor.command(words).await?;
            if args.no_wait {
                commander.submit(command, args.timeout_ms, 0).await?.into()
            } else {
                actor.carry_out(&command, args.timeout_ms, words.waits_for_arrival()).await?
            }
        }
        Operation::Query { id } => {
            let result = commander.query(id.get(), 0).await?;
            if args.no_wait { result.into() } else { actor.until_ended(result).await?.into() }
        }
        Operation::Cancel { id } => commander.cancel(id.get()).await?.into(),
    })
}

fn explain(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(CommandError::Invalid(cause)) => {
            anyhow!("that cannot be sent in the version of daRPC that was agreed: {cause}")
        }
        Some(CommandError::Disconnected) => {
            anyhow!(
                "the connection to the game was lost. The game may have got the command all the same"
            )
        }
        _ => error,
    }
}

/// Fails if the game holds no such command.
fn show(outcome: &Outcome, format: Format) -> anyhow::Result<()> {
    let answer = Answer { result: &outcome.result, outcome };
    let Some(status) = outcome.result.status() else {
        if format.json {
            format.show(&answer, "")?;
        }
        bail!("{}", describe_result(&outcome.result));
    };
    format.show(&answer, &format!("Command {}: {}", status.command_id, describe(outcome)))
}

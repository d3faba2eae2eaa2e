//! `padlink drpc watch`.

use std::future::pending;

use anyhow::ensure;

use super::actor::Actor;
use super::filter::Filter;
use super::game::GameArgs;
use super::outcome::{report, report_refusal};
use super::reporter::Reporter;
use super::watcher::Watcher;
use super::words;
use crate::output::Console;
use crate::stdin::read_lines;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// Carry out each line of standard input as a command, one after the other, and end with the input
    #[arg(long)]
    commands: bool,
    /// End with status 1 at the first command that fails
    #[arg(long, requires = "commands")]
    strict: bool,
    #[command(flatten)]
    filter: Filter,
}

pub(super) async fn run(
    args: &Args,
    game_args: &GameArgs,
    console: &Console,
) -> anyhow::Result<()> {
    let mut reporter = Reporter::new(console, args.filter.clone());
    let mut watcher = Watcher::synchronized(game_args.find()?, &mut reporter).await?;
    let actor = watcher.actor();
    let drained = watcher.drained();
    let script = async {
        if !args.commands {
            return pending().await;
        }
        let result = run_script(&actor, console, args.strict).await;
        drained.await;
        result
    };
    tokio::select! {
        () = watcher.follow(&mut reporter) => Ok(()),
        result = script => result,
    }
}

async fn run_script(actor: &Actor, console: &Console, is_strict: bool) -> anyhow::Result<()> {
    let mut lines = read_lines();
    while let Some(line) = lines.recv().await {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let is_success = run_line(actor, console, &line).await.unwrap_or_else(|error| {
            report_refusal(console, &line, &error);
            false
        });
        ensure!(is_success || !is_strict, "`{line}` failed");
    }
    Ok(())
}

/// Returns whether the game did it. An error means that nothing was sent.
async fn run_line(actor: &Actor, console: &Console, line: &str) -> anyhow::Result<bool> {
    let words = words::parse(line)?;
    actor.synchronized().await?;
    let command = actor.command(&words).await?;
    let answer =
        actor.carry_out(&command, command.usual_timeout_ms(), words.waits_for_arrival()).await;
    report(console, &command, &answer, true);
    if answer.is_ok() {
        // The next line's names, and the last events before the end, depend on what this one did.
        // If the connection is lost meanwhile, the watcher says so.
        actor.commander.catch_up().await.ok();
    }
    Ok(answer.is_ok_and(|outcome| outcome.is_success()))
}

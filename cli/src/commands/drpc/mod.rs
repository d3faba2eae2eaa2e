//! `padlink drpc`: a daRPC client, and a simulated game to try it on.

mod actor;
mod command;
mod filter;
mod game;
mod outcome;
mod play;
mod queries;
mod reporter;
mod serve;
mod watch;
mod watcher;
mod words;

use std::process::ExitCode;

use game::GameArgs;

use crate::daemon::termination;
use crate::home::Home;
use crate::output::{Console, Format};

/// Read and drive the game Dark Ages over daRPC, or simulate it
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    game_args: GameArgs,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Run a small simulated game, to develop a controller against
    Serve,
    #[command(flatten)]
    Query(queries::Query),
    /// Follow the game's events, through gaps and reconnections
    Watch(watch::Args),
    /// Have the game do something, or ask about or cancel an earlier command
    Command(command::Args),
    /// Play the game with a gamepad, this computer's or a shared one
    Play(play::Args),
}

pub(crate) async fn run(home: &Home, args: &Args) -> anyhow::Result<ExitCode> {
    let game_args = &args.game_args;
    let format = args.format;
    let console = &Console::open(args.format.json)?;
    match &args.action {
        Action::Query(query) => queries::run(query, game_args, format).await,
        Action::Command(args) => command::run(args, game_args, format).await,
        Action::Serve => until_stopped(console, serve::run(game_args, console)).await,
        Action::Watch(args) => until_stopped(console, watch::run(args, game_args, console)).await,
        Action::Play(args) => {
            until_stopped(console, play::run(home, args, game_args, console)).await
        }
    }?;
    Ok(ExitCode::SUCCESS)
}

async fn until_stopped(
    console: &Console,
    work: impl Future<Output = anyhow::Result<()>>,
) -> anyhow::Result<()> {
    tokio::select! {
        result = work => result,
        () = termination()? => Ok(()),
        () = console.stdout_closed() => Ok(()),
    }
}

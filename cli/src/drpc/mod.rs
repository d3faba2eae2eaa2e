//! `padlink drpc`: a daRPC client, and a simulated game to try it on.

mod command;
mod place;
mod play;
mod queries;
mod serve;
mod watch;
mod words;

use std::process::ExitCode;

use place::Place;

use crate::home::Home;
use crate::present::{Console, Format};

/// Read and drive a game client over daRPC, or simulate one
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    place: Place,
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
    let (place, format, console) = (&args.place, args.format, &Console::open(args.format.json)?);
    match &args.action {
        Action::Query(query) => queries::run(query, place, format).await,
        Action::Command(args) => command::run(args, place, format).await,
        Action::Serve => until_stopped(console, serve::run(place, console)).await,
        Action::Watch(args) => until_stopped(console, watch::run(args, place, console)).await,
        Action::Play(args) => until_stopped(console, play::run(home, args, place, console)).await,
    }?;
    Ok(ExitCode::SUCCESS)
}

async fn until_stopped(
    console: &Console,
    work: impl Future<Output = anyhow::Result<()>>,
) -> anyhow::Result<()> {
    tokio::select! {
        result = work => result,
        () = crate::signals::termination()? => Ok(()),
        () = console.out.closed() => Ok(()),
    }
}

//! `padlink drpc serve`: the simulated game.

use std::io;
use std::sync::Arc;

use anyhow::anyhow;
use padlink_drpc::{Endpoint, EndpointOptions, SessionError, SimulatedGame};
use padlink_net::{OsEntropy, Pipe, SystemClock};
use serde::Serialize;

use super::GameArgs;
use crate::output::{Console, printable};

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Line {
    Ready { pid: u32, socket: String },
    Disconnected { reason: String },
}

pub(super) async fn run(game_args: &GameArgs, console: &Console) -> anyhow::Result<()> {
    let pid = game_args.pid.unwrap_or_else(std::process::id);
    let pipe = game_args.socket.as_ref().map_or_else(|| Pipe::of_game(pid), Pipe::at);
    let listener = pipe.listen().map_err(|error| match error.kind() {
        io::ErrorKind::AddrInUse => anyhow!("{pipe} is taken. Choose another --socket or --pid"),
        _ => anyhow!("cannot listen at {pipe}: {error}. Choose another place with --socket"),
    })?;
    let mut options = EndpointOptions::new(pid);
    options.versions = game_args.versions();
    let endpoint =
        Endpoint::new(SimulatedGame::default(), Arc::new(SystemClock), &OsEntropy, &options);

    let socket = pipe.to_string();
    let flag = match game_args.socket {
        Some(_) => format!("--socket {}", shlex::try_quote(&socket)?),
        None => format!("--pid {pid}"),
    };
    let text = format!("A simulated game is running. To see it, run: padlink drpc snapshot {flag}");
    console.print_event(&Line::Ready { pid, socket }, &printable(&text));

    let on_end = |error: SessionError| {
        let text = match error {
            SessionError::Closed | SessionError::Io(_) => String::new(),
            _ => printable(&format!("Hung up on a controller: {error}.")),
        };
        console.print_event(&Line::Disconnected { reason: error.to_string() }, &text);
    };
    let error = endpoint.run(&listener, on_end).await;
    Err(anyhow!("{pipe} no longer takes connections: {error}"))
}

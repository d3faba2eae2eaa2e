//! The command line.

mod decode;
mod text;

use std::process::ExitCode;

use clap::Parser;

/// Plug a controller into one computer and play on another
#[derive(Parser)]
#[command(name = "padlink", version)]
enum Command {
    Decode(decode::Args),
}

fn main() -> anyhow::Result<ExitCode> {
    match Command::parse() {
        Command::Decode(args) => decode::run(&args),
    }
}

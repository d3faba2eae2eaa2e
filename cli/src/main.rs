//! The `padlink` command: wiring, files and presentation around the engine.
//!
//! Each folder imports only those below it, and the leaf files beside this one:
//!
//! | Folder | Holds |
//! |---|---|
//! | `commands` | The command line, with one module for each subcommand |
//! | `daemon` | The running node and its wiring |
//! | `web` | The pad page and the control page, and their servers |
//! | `control` | The socket through which other commands talk to the running node |
//! | `home` | The files: identity, pairings and settings |
//! | `output` | Sentences for people, and JSON for scripts |

mod commands;
mod control;
mod daemon;
mod home;

mod lines;
mod output;

mod stdin;
mod web;

use std::io::Write;
use std::process::ExitCode;

use commands::Cli;
use output::{NonBlockingWriter, check_written, error_chain, printable_lines};

fn main() -> ExitCode {
    padlink_hw::Usb::run_attacher_if_asked();
    run().unwrap_or_else(|error| {
        let message = printable_lines(&error_chain(&error));
        writeln!(std::io::stderr(), "padlink: {message}").ok();
        ExitCode::FAILURE
    })
}

fn run() -> anyhow::Result<ExitCode> {
    let cli = Cli::from_process_args()?;
    let result = cfg_select! {
        target_os = "macos" => padlink_hw::system::with_run_loop(|| cli.run())
            .unwrap_or_else(|error| Err(error.into())),
        _ => cli.run(),
    };
    let flushed = NonBlockingWriter::flush_all();
    let status = result?;
    check_written(flushed)?;
    Ok(status)
}

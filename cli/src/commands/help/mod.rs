//! The manual that the binary carries: examples in `--help`, completions and man pages.

mod man;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use crate::output::print;

/// Each command shows the first few of these that run it.
const EXAMPLES: &str = include_str!("examples.txt");
const MAX_SHOWN: usize = 4;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Print a shell's completion script
    Completions {
        /// Which shell it is for
        shell: Shell,
    },
    /// Write the man pages into a directory
    Man {
        /// It is made if need be
        directory: PathBuf,
    },
}

pub(crate) fn run(wanted: &Command) -> anyhow::Result<ExitCode> {
    match wanted {
        Command::Completions { shell } => {
            // The generator panics if its writer fails.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut command(), "padlink", &mut script);
            print(&script)?;
        }
        Command::Man { directory } => man::write_pages(command(), directory)
            .with_context(|| format!("cannot write man pages in {}", directory.display()))?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The command line, with its examples.
pub(crate) fn command() -> clap::Command {
    with_examples(Cli::command(), "padlink").mut_subcommands(|command| match command.get_name() {
        "share" => hide_section(command, "Using"),
        "use" => hide_section(command, "Sharing"),
        _ => command,
    })
}

fn hide_section(command: clap::Command, heading: &str) -> clap::Command {
    command
        .mut_args(|arg| if arg.get_help_heading() == Some(heading) { arg.hide(true) } else { arg })
}

fn with_examples(command: clap::Command, path: &str) -> clap::Command {
    let runs_it = |line: &&str| {
        line.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    };
    let shown = EXAMPLES.lines().filter(runs_it).take(MAX_SHOWN);
    let shown: String = shown.flat_map(|line| ["\n  ", line]).collect();
    command.after_help(format!("Examples:{shown}")).mut_subcommands(|subcommand| {
        let path = format!("{path} {}", subcommand.get_name());
        with_examples(subcommand, &path)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_an_example() {
        let mut commands = vec![command()];
        while let Some(command) = commands.pop() {
            let examples = command.get_after_help().unwrap().to_string();
            assert!(examples.contains("padlink"), "`{}` has none", command.get_name());
            commands.extend(command.get_subcommands().filter(|it| !it.is_hide_set()).cloned());
        }
    }

    #[test]
    fn every_example_is_accepted() {
        for line in EXAMPLES.lines() {
            let words = shlex::split(line.split(['<', '>']).next().unwrap()).unwrap();
            command().try_get_matches_from(words).unwrap_or_else(|error| panic!("{line}: {error}"));
        }
    }
}

//! The commands that can be typed after `:`. They take the same words as in a shell.

use clap::Parser;

use crate::commands::{pair, peers, requests};
use crate::control::Request;

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_subcommand = true)]
enum Typed {
    #[command(flatten)]
    Request(requests::Command),
    Pair(pair::Args),
    #[command(subcommand)]
    Peers(peers::Action),
    Stop,
}

/// The error is one line that names the mistake.
pub(super) fn parse(line: &str) -> Result<Request, String> {
    let words = shlex::split(line).ok_or("A quotation is not closed.")?;
    let words = words.iter().skip_while(|word| *word == "padlink");
    let typed = Typed::try_parse_from(words).map_err(|mistake| {
        let text = mistake.to_string();
        let first_paragraph = text.lines().take_while(|line| !line.is_empty()).map(str::trim);
        Vec::from_iter(first_paragraph).join(" ")
    })?;
    Ok(match typed {
        Typed::Request(command) => command.request()?,
        Typed::Pair(args) => args.request(),
        Typed::Peers(action) => action.into_request(),
        Typed::Stop => Request::Stop,
    })
}

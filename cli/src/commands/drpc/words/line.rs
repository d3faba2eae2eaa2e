//! Splits a line, from standard input or the bindings, into words.

use anyhow::{Context, anyhow, ensure};
use clap::Parser;

use super::Words;

/// After these, the rest of the line is text, in which a quotation mark is only itself.
const TEXT_COMMANDS: [&[&str]; 7] = [
    &["say"],
    &["shout"],
    &["whisper"],
    &["guild"],
    &["chant"],
    &["group", "say"],
    &["dialog", "input"],
];

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true, disable_help_subcommand = true)]
struct Line {
    #[command(subcommand)]
    words: Words,
}

/// The command on one line: plain words, or its JSON.
pub(in crate::commands::drpc) fn parse(line: &str) -> anyhow::Result<Words> {
    let line = line.trim();
    let words = if line.starts_with('{') {
        Words::Json { command: line.into() }
    } else {
        Line::try_parse_from(split(line)?).map_err(|error| explain(&error))?.words
    };
    words.check()?;
    Ok(words)
}

/// Only double quotes join words. Names such as `Wolf's Fur` have single ones, so this is not a
/// shell's way.
fn split(line: &str) -> anyhow::Result<Vec<String>> {
    let (verb, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    ensure!(!verb.is_empty(), "it is empty");
    let verb = verb.to_lowercase();
    let plain = Vec::from_iter([verb.as_str()].into_iter().chain(rest.split_whitespace()));
    if verb == "json" {
        return Ok(vec![verb.clone(), rest.to_owned()]);
    }
    if TEXT_COMMANDS.iter().any(|command| plain.starts_with(command)) {
        return Ok(plain.into_iter().map(str::to_owned).collect());
    }

    let mut words = vec![verb.clone()];
    let mut rest = rest;
    while let Some((before, after)) = rest.split_once('"') {
        let (quoted, after) = after.split_once('"').context("a quotation mark is not closed")?;
        words.extend(before.split_whitespace().chain([quoted]).map(str::to_owned));
        rest = after;
    }
    words.extend(rest.split_whitespace().map(str::to_owned));
    Ok(words)
}

fn explain(error: &clap::Error) -> anyhow::Error {
    let message = error.to_string();
    let cause = message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    let cause = Vec::from_iter(cause.split_whitespace()).join(" ");
    anyhow!("{cause}. For the words, see `padlink drpc command --help`")
}

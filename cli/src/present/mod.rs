//! Turns a node's events into lines: JSON for scripts, sentences for people.

mod format;
mod invitation;
mod json;
pub(crate) mod outline;
mod problems;
mod progress;
mod table;
mod words;

use std::io::{self, IsTerminal};

use padlink_link::{Event, Fingerprint};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

pub(crate) use format::{Format, print};
pub(crate) use invitation::{Invitation, time_left};
pub(crate) use problems::no_discovery;
pub(crate) use progress::while_waiting;
pub(crate) use table::table;
pub(crate) use words::{Narrator, describe_device, describe_nat, describe_path, question, waiting};

use crate::outlet::{Outlet, Stream, Worth};

/// Standard output and standard error of a running node.
#[derive(Clone)]
pub(crate) struct Console {
    json: bool,
    pub(crate) out: Outlet,
    pub(crate) err: Outlet,
}

impl Console {
    pub(crate) fn open(json: bool) -> io::Result<Self> {
        let words = |count| format!("({count} lines were dropped because they were not read)");
        let out = Outlet::open(Stream::Out, if json { json::overflow } else { words })?;
        Ok(Self { json, out, err: Outlet::open(Stream::Err, words)? })
    }

    /// Tells a person something. With `--json` that goes to standard error.
    pub(crate) fn say(&self, sentence: &str) {
        self.for_people().line(sentence);
    }

    /// Asks a person something, to be answered on the same line.
    pub(crate) fn prompt(&self, question: &str) {
        self.for_people().send(question.as_bytes(), Worth::Lasting);
    }

    pub(crate) fn warn(&self, sentence: &str) {
        self.err.line(sentence);
    }

    pub(crate) fn ready(&self, port: u16, fingerprint: Fingerprint) {
        if self.json {
            self.out.line(&json::ready(port, fingerprint));
        }
    }

    pub(crate) fn invite(&self, invitation: &Invitation) {
        self.out.line(&match self.json {
            true => json::code(invitation),
            false => invitation.words(io::stdout().is_terminal()),
        });
    }

    /// Reports an event as JSON, or in `words` that are already safe for a terminal.
    pub(crate) fn event(&self, event: &impl serde::Serialize, words: &str) {
        match self.json {
            true => self.out.line(&json::text(event)),
            false if words.is_empty() => {}
            false => self.out.line(words),
        }
    }

    pub(crate) fn is_json(&self) -> bool {
        self.json
    }

    pub(crate) fn flush(&self) {
        self.out.flush();
        self.err.flush();
    }

    fn for_people(&self) -> &Outlet {
        if self.json { &self.err } else { &self.out }
    }
}

/// Sends warnings, and if `verbose` details too, to the console's standard error.
pub(crate) fn log_to(console: &Console, verbose: bool) {
    let log = console.err.clone();
    let level = if verbose { Level::DEBUG } else { Level::WARN };
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(move || log.clone())
        .with_target(false)
        .without_time()
        .finish()
        // Other crates complain of every server that is away, and quote it unescaped.
        .with(Targets::new().with_target("padlink", level))
        .init();
}

/// Prints a running node's events.
pub(crate) struct Presenter {
    console: Console,
    narrator: Narrator,
    print_input: bool,
    /// Reused for every JSON line.
    line: Vec<u8>,
}

impl Presenter {
    pub(crate) fn new(console: Console, narrator: Narrator, print_input: bool) -> Self {
        Self { console, narrator, print_input, line: Vec::new() }
    }

    pub(crate) fn sentence(&mut self, event: Event<'_>) -> Option<String> {
        self.narrator.tell(event)
    }

    pub(crate) fn show(&mut self, event: Event<'_>) {
        let passing = matches!(
            event,
            Event::Input { .. } | Event::Effect { .. } | Event::Audio { .. } | Event::Nearby(_)
        );
        let worth = if passing { Worth::Passing } else { Worth::Lasting };
        if matches!(event, Event::Input { .. }) && !self.print_input {
            return;
        }
        if self.console.json && json::write(event, &mut self.line) {
            self.console.out.send(&self.line, worth);
            // A script needs no commentary, but the narrator learns peers' names from this one.
            if !matches!(event, Event::Linked { .. }) {
                return;
            }
        }
        let Some(mut sentence) = self.narrator.tell(event) else { return };
        // The answer to a question is typed on the same line.
        if !matches!(event, Event::Confirm(_)) {
            sentence.push('\n');
        }
        let trouble = matches!(event, Event::Problem(_));
        let outlet = if trouble { &self.console.err } else { self.console.for_people() };
        outlet.send(sentence.as_bytes(), worth);
    }
}

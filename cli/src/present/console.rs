use std::io::{self, IsTerminal};

use padlink_link::Fingerprint;

use super::{Invitation, json};
use crate::outlet::{Outlet, Stream, Worth, gap_in_words};

/// Standard output and standard error of a command that keeps running.
#[derive(Clone)]
pub(crate) struct Console {
    json: bool,
    pub(crate) out: Outlet,
    pub(crate) err: Outlet,
}

impl Console {
    pub(crate) fn open(json: bool) -> io::Result<Self> {
        let out = Outlet::open(Stream::Out, if json { json::overflow } else { gap_in_words })?;
        Ok(Self { json, out, err: Outlet::open(Stream::Err, gap_in_words)? })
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

    pub(super) fn for_people(&self) -> &Outlet {
        if self.json { &self.err } else { &self.out }
    }
}

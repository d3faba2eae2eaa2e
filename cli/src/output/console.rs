//! The output of a command that keeps running. Nothing here blocks.

use std::io::{self, IsTerminal};
use std::sync::Arc;

use padlink_core::sync::Mutex;
use padlink_link::Fingerprint;

use super::queue::{Priority, Subject};
use super::writer::{NonBlockingWriter, StdStream, overflow_text};
use super::{Invitation, PadLink, history, json};

/// Standard output and standard error. With `--json`, standard output carries only JSON.
#[derive(Clone)]
pub(crate) struct Console {
    json: bool,
    pub(super) stdout: NonBlockingWriter,
    pub(super) stderr: NonBlockingWriter,
    pub(super) question: OpenQuestion,
}

/// The question that a terminal is waiting for an answer to, at the end of an unfinished line.
#[derive(Clone, Default)]
pub(crate) struct OpenQuestion(Arc<Mutex<Option<String>>>);

impl OpenQuestion {
    pub(super) fn open(&self, question: &str) {
        *self.0.lock() = Some(question.to_owned());
    }

    pub(crate) fn close(&self) {
        *self.0.lock() = None;
    }
}

impl Console {
    pub(crate) fn open(json: bool) -> io::Result<Self> {
        let overflow_line = if json { json::overflow } else { overflow_text };
        Ok(Self {
            json,
            stdout: NonBlockingWriter::open(StdStream::Stdout, overflow_line)?,
            stderr: NonBlockingWriter::open(StdStream::Stderr, overflow_text)?,
            question: OpenQuestion::default(),
        })
    }

    /// Prints a line for a person. With `--json` it goes to standard error.
    pub(crate) fn say(&self, sentence: &str) {
        history::record(sentence);
        if !self.interrupt_question(sentence) {
            self.text_writer().write_line(sentence);
        }
    }

    /// Asks a person something, to be answered on the same line.
    pub(crate) fn prompt(&self, question: &str) {
        self.text_writer().send(question.as_bytes(), Priority::High);
    }

    pub(crate) fn warn(&self, sentence: &str) {
        history::record(sentence);
        if !self.interrupt_question(sentence) {
            self.stderr.write_line(sentence);
        }
    }

    pub(crate) fn open_question(&self) -> OpenQuestion {
        self.question.clone()
    }

    /// If a question is open, prints `sentence` on a line of its own, asks again, and returns true.
    pub(super) fn interrupt_question(&self, sentence: &str) -> bool {
        let Some(question) = self.question.0.lock().clone() else { return false };
        self.prompt(&format!("\n{sentence}\n{question}"));
        true
    }

    /// Tells a script that the node is listening.
    pub(crate) fn print_ready(&self, port: u16, fingerprint: Fingerprint) {
        if self.json {
            self.stdout.write_line(&json::ready(port, fingerprint));
        }
    }

    pub(crate) fn print_invitation(&self, invitation: &Invitation) {
        if self.json {
            let line = json::code(invitation) + "\n";
            self.stdout.send_about(|| Some(Subject::of("code")), line.as_bytes(), Priority::High);
        } else {
            // The node's observer calls this, and rendering a QR code is slow.
            let invitation = invitation.clone();
            self.stdout.write_line_with(move || invitation.to_text(io::stdout().is_terminal()));
        }
    }

    /// It is kept out of the history, which people paste into bug reports.
    pub(crate) fn print_pad_link(&self, link: &PadLink) {
        if self.json {
            let line = json::web(&link.url) + "\n";
            self.stdout.send_about(|| Some(Subject::of("web")), line.as_bytes(), Priority::High);
        } else {
            let text = link.to_text(io::stdout().is_terminal());
            if !self.interrupt_question(&text) {
                self.stdout.write_line(&text);
            }
        }
    }

    /// Prints `event` with `--json`, and otherwise `text` unless that is empty. `text` must already
    /// be escaped for a terminal.
    pub(crate) fn print_event(&self, event: &impl serde::Serialize, text: &str) {
        if self.json {
            self.stdout.write_line(&json::to_string(event));
        } else if !text.is_empty() {
            self.stdout.write_line(text);
        }
    }

    /// How many times lines of standard output have been dropped because they were not read.
    pub(crate) fn overflows(&self) -> u64 {
        self.stdout.overflows()
    }

    pub(crate) fn is_json(&self) -> bool {
        self.json
    }

    /// Completes when standard output has been closed by its reader, or cannot be written.
    pub(crate) async fn stdout_closed(&self) {
        self.stdout.closed().await;
    }

    /// Where text for a person goes.
    pub(super) fn text_writer(&self) -> &NonBlockingWriter {
        if self.json { &self.stderr } else { &self.stdout }
    }
}

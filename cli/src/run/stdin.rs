//! What a running node reads: answers to prompts, choices from the menu, and a script's commands.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::time::Duration;

use padlink_link::{Node, Prompt};

use super::commands;
use super::cues::{Cues, Question};
use crate::present::Console;
use crate::text::printable;
use crate::typing::{discard_typing, is_in_foreground, is_yes, read_lines};

/// Answers that a script may give ahead of the questions. Beyond that, as with `yes`, it waits.
const MAX_EARLY_ANSWERS: usize = 16;
/// Nothing tells a job that `fg` has given it the terminal, so it looks this often.
const FOREGROUND_POLL: Duration = Duration::from_millis(500);
const NO_PROMPT: &str = "That answer came too late, or too early: no code is waiting for it.";

/// Passes each line to what it was meant for. Never completes.
pub(super) async fn relay(node: &Node, console: &Console, cues: &Cues) {
    let mut questions = cues.question.subscribe();
    let typed = io::stdin().is_terminal();
    // A terminal is left alone until there is something to answer, and we are the job that has it.
    if typed && !console.is_json() {
        questions.wait_for(|it| it.open.is_some() || !it.menu.is_empty()).await.ok();
    }
    while typed && !is_in_foreground() {
        tokio::time::sleep(FOREGROUND_POLL).await;
    }
    discard_typing();
    let (mut lines, mut ended) = (read_lines(), false);
    let mut reader = Reader { node, console, cues, typed, early: VecDeque::new() };
    loop {
        let question = questions.borrow_and_update().clone();
        if let Some(prompt) = &question.open {
            if let Some(approve) = reader.early.pop_front() {
                cues.answer(node, prompt, approve);
                continue;
            }
            if ended {
                console.warn(
                    "Standard input is closed. To answer, run `padlink pair` or `padlink watch`.",
                );
            }
        }
        tokio::select! {
            biased;
            _ = questions.changed() => if cues.open_prompt() != question.open {
                discard_typing();
            },
            line = lines.recv(), if !ended && reader.early.len() < MAX_EARLY_ANSWERS => match line {
                Some(line) => reader.take(&line, &question),
                None => ended = true,
            },
        }
    }
}

struct Reader<'a> {
    node: &'a Node,
    console: &'a Console,
    cues: &'a Cues,
    typed: bool,
    early: VecDeque<bool>,
}

impl Reader<'_> {
    fn take(&mut self, line: &str, question: &Question) {
        if line.starts_with('{') {
            if let Err(error) = commands::carry_out(self.node, line) {
                self.console.warn(&printable(&format!("A command was skipped: {error:#}")));
            }
        } else if self.typed {
            self.take_typed(line, question);
        } else if !line.is_empty() {
            self.take_scripted(line, question);
        }
    }

    fn take_typed(&self, line: &str, question: &Question) {
        let choice =
            line.parse::<usize>().ok().and_then(|it| question.menu.get(it.checked_sub(1)?));
        match (&question.open, choice) {
            (Some(prompt), _) => self.cues.answer(self.node, prompt, is_yes(line)),
            (None, Some(&address)) => self.node.connect(address.into()),
            _ if line.is_empty() => {}
            _ if question.menu.is_empty() => self.console.warn(NO_PROMPT),
            _ => self.console.warn("Type the number of one of the computers above."),
        }
    }

    /// `y` or `n`, and optionally the code that it is about.
    fn take_scripted(&mut self, line: &str, question: &Question) {
        let (word, code) =
            line.split_once(' ').map_or((line, None), |it| (it.0, Some(it.1.trim())));
        if !is_yes(word) && !["n", "no"].contains(&word.to_lowercase().as_str()) {
            return self.console.warn("A line was skipped. Answer a `confirm` with y or n.");
        }
        let meant = |prompt: &&Prompt| code.is_none_or(|code| prompt.sas.to_string() == code);
        // Once a prompt has gone unanswered, a spare answer may have been meant for that one.
        let ahead = code.is_none() && (question.withdrawn == 0 || !self.early.is_empty());
        match question.open.as_ref().filter(meant) {
            Some(prompt) => self.cues.answer(self.node, prompt, is_yes(word)),
            None if ahead => self.early.push_back(is_yes(word)),
            None => self.console.warn(NO_PROMPT),
        }
    }
}

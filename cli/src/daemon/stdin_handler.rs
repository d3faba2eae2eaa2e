//! What a running node reads: answers to prompts, choices from the menu, and a script's commands.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::time::Duration;

use padlink_link::{Node, Prompt};

use super::feedback_commands;
use crate::control::{PromptState, RunState};
use crate::output::{Console, printable};
use crate::stdin::{discard_pending_input, is_in_foreground, is_yes, read_lines};

/// How many answers a script may give before the prompts appear. Beyond that, as with `yes`,
/// reading pauses.
const MAX_EARLY_ANSWERS: usize = 16;
/// A background job gets no signal when `fg` gives it the terminal, so it polls.
const FOREGROUND_POLL: Duration = Duration::from_millis(500);
const NO_PROMPT: &str = "That answer came too late, or too early: no question is waiting for it.";

/// Reads and handles standard input. Never completes.
pub(super) async fn run(node: &Node, console: &Console, state: &RunState) {
    let mut prompt_changes = state.prompts.subscribe();
    let is_terminal = io::stdin().is_terminal();
    // Do not read a terminal until there is something to answer and we are its foreground job.
    if is_terminal && !console.is_json() {
        prompt_changes
            .wait_for(|prompts| prompts.open.is_some() || !prompts.menu.is_empty())
            .await
            .ok();
    }
    while is_terminal && !is_in_foreground() {
        tokio::time::sleep(FOREGROUND_POLL).await;
    }
    discard_pending_input();
    let mut lines = read_lines();
    let mut is_closed = false;
    let mut handler =
        LineHandler { node, console, state, is_terminal, early_answers: VecDeque::new() };
    let mut last_prompt = None;
    loop {
        let prompts = prompt_changes.borrow_and_update().clone();
        // An answer can open the next prompt at once. What was typed for one is not for the other.
        if last_prompt.is_some() && prompts.open.is_some() && prompts.open != last_prompt {
            discard_pending_input();
        }
        last_prompt.clone_from(&prompts.open);
        if let Some(prompt) = &prompts.open {
            if let Some(approve) = handler.early_answers.pop_front() {
                state.answer(node, prompt, approve);
                continue;
            }
            if is_closed {
                console.warn(
                    "Standard input is closed. To answer, run `padlink pair` or `padlink watch`.",
                );
            }
        }
        tokio::select! {
            biased;
            _ = prompt_changes.changed() => if state.open_prompt() != prompts.open {
                discard_pending_input();
            },
            line = lines.recv(), if !is_closed && handler.early_answers.len() < MAX_EARLY_ANSWERS => match line {
                Some(line) => handler.handle(&line, &prompts),
                None => is_closed = true,
            },
        }
    }
}

struct LineHandler<'a> {
    node: &'a Node,
    console: &'a Console,
    state: &'a RunState,
    is_terminal: bool,
    early_answers: VecDeque<bool>,
}

impl LineHandler<'_> {
    fn handle(&mut self, line: &str, prompts: &PromptState) {
        if line.starts_with('{') {
            if let Err(error) = feedback_commands::execute(self.node, line) {
                self.console.warn(&printable(&format!("A command was skipped: {error:#}")));
            }
        } else if self.is_terminal {
            self.handle_typed(line, prompts);
        } else if !line.is_empty() {
            self.handle_scripted(line, prompts);
        }
    }

    fn handle_typed(&self, line: &str, prompts: &PromptState) {
        let choice =
            line.parse::<usize>().ok().and_then(|number| prompts.menu.get(number.checked_sub(1)?));
        match (&prompts.open, choice) {
            (Some(prompt), _) => self.state.answer(self.node, prompt, is_yes(line)),
            (None, Some(&address)) => self.node.connect(address.into()),
            _ if line.is_empty() => {}
            _ if prompts.menu.is_empty() => self.console.warn(NO_PROMPT),
            _ => self.console.warn("Type the number of one of the computers above."),
        }
    }

    /// Handles `y` or `n`, optionally followed by the code that it answers.
    fn handle_scripted(&mut self, line: &str, prompts: &PromptState) {
        let (word, code) = match line.split_once(' ') {
            Some((word, code)) => (word, Some(code.trim())),
            None => (line, None),
        };
        if !is_yes(word) && !["n", "no"].contains(&word.to_lowercase().as_str()) {
            return self.console.warn("A line was skipped. Answer a `confirm` with y or n.");
        }
        let code_matches =
            |prompt: &&Prompt| code.is_none_or(|code| prompt.sas.to_string() == code);
        // After a prompt has been withdrawn, an extra answer may have been meant for that one, so
        // it is not kept for the next.
        let may_queue =
            code.is_none() && (prompts.withdrawn == 0 || !self.early_answers.is_empty());
        match prompts.open.as_ref().filter(code_matches) {
            Some(prompt) => self.state.answer(self.node, prompt, is_yes(word)),
            None if may_queue => self.early_answers.push_back(is_yes(word)),
            None => self.console.warn(NO_PROMPT),
        }
    }
}

//! What a running node reads: answers to prompts, choices from the menu, and a script's commands.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::time::Duration;

use padlink_link::Node;

use super::commands;
use super::cues::Cues;
use crate::present::Console;
use crate::text::printable;
use crate::typing::{discard_typing, is_in_foreground, is_yes, read_lines};

/// Answers that a script may give ahead of the questions. Beyond that, as with `yes`, it waits.
const MAX_EARLY_ANSWERS: usize = 16;
/// Nothing tells a job that `fg` has given it the terminal, so it looks this often.
const FOREGROUND_POLL: Duration = Duration::from_millis(500);

/// Passes each line to what it was meant for. Never completes.
pub(super) async fn relay(node: &Node, console: &Console, cues: &Cues) {
    let mut questions = cues.question.subscribe();
    let typed = io::stdin().is_terminal();
    let asked = |has_prompt, has_menu| has_prompt || has_menu || console.is_json();
    // A terminal is left alone until there is something to answer, and we are the job that has it.
    let due = questions.wait_for(|it| asked(it.open.is_some(), !it.menu.is_empty()));
    due.await.ok();
    while typed && !is_in_foreground() {
        tokio::time::sleep(FOREGROUND_POLL).await;
    }
    discard_typing();
    let mut lines = read_lines();

    let (mut early, mut late_answers, mut ended) = (VecDeque::new(), 0, false);
    loop {
        let question = questions.borrow_and_update().clone();
        if let Some(prompt) = &question.open {
            late_answers = question.withdrawn;
            if let Some(approve) = early.pop_front() {
                cues.answer(node, prompt, approve);
                continue;
            }
            if ended {
                console.warn("Standard input is closed. To answer, run `padlink pair`.");
            }
        }
        let line = tokio::select! {
            biased;
            _ = questions.changed() => continue,
            line = lines.recv(), if !ended && early.len() < MAX_EARLY_ANSWERS => line,
        };
        let Some(line) = line else {
            ended = true;
            continue;
        };
        let choice =
            line.parse::<usize>().ok().and_then(|it| question.menu.get(it.checked_sub(1)?));
        if line.starts_with('{') {
            if let Err(error) = commands::carry_out(node, &line) {
                console.warn(&printable(&format!("A command was skipped: {error:#}")));
            }
        } else if line.is_empty() && !(typed && question.open.is_some()) {
            // Only at a prompt on a terminal does a bare Enter mean something: no.
        } else if let (Some(&address), None) = (choice, &question.open) {
            node.connect(address.into());
        } else if question.open.is_none() && (typed || late_answers < question.withdrawn) {
            // An answer to a prompt that has gone must never approve the next one.
            late_answers += 1;
            console.warn(match question.menu.len() {
                0 => "That answer came too late, or too early: no code is waiting for one.",
                _ => "Type the number of one of the computers above.",
            });
        } else {
            early.push_back(is_yes(&line));
        }
    }
}

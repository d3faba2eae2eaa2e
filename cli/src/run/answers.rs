//! Answers to pairing prompts, from standard input.

use std::collections::VecDeque;
use std::io::{self, BufRead, IsTerminal};

use padlink_link::Node;
use tokio::sync::mpsc;

use super::cues::Cues;
use crate::present::Console;

/// Answers that a script may give ahead of the questions. Beyond that, as with `yes`, it waits.
const MAX_EARLY_ANSWERS: usize = 16;

/// Passes each answer to the prompt that it was meant for. Never completes.
pub(super) async fn relay(node: &Node, console: &Console, cues: &Cues) {
    let mut questions = cues.question.subscribe();
    let typed = io::stdin().is_terminal();
    // A job in the background is stopped if it reads its terminal, so read only when asked to.
    questions.wait_for(|question| question.open.is_some()).await.ok();
    discard_typing();
    let mut lines = read_lines();

    let (mut early, mut late_answers, mut ended) = (VecDeque::new(), 0, false);
    loop {
        let question = questions.borrow_and_update().clone();
        if let Some(prompt) = &question.open {
            late_answers = question.withdrawn;
            if let Some(approve) = early.pop_front() {
                node.answer(prompt, approve);
                cues.question.send_modify(|it| drop(it.open.take_if(|open| open == prompt)));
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
        // An answer to a prompt that has gone must never approve the next one.
        if question.open.is_none() && (typed || late_answers < question.withdrawn) {
            late_answers += 1;
            console.warn("That answer came too late, or too early: no code is waiting for one.");
        } else if typed || !line.trim().is_empty() {
            early.push_back(is_yes(&line));
        }
    }
}

fn is_yes(line: &str) -> bool {
    let word = line.trim_start_matches('\u{feff}').trim();
    word.eq_ignore_ascii_case("y") || word.eq_ignore_ascii_case("yes")
}

fn read_lines() -> mpsc::Receiver<String> {
    let (sender, lines) = mpsc::channel(1);
    std::thread::spawn(move || {
        for line in io::stdin().lock().split(b'\n').map_while(Result::ok) {
            if sender.blocking_send(String::from_utf8_lossy(&line).into_owned()).is_err() {
                return;
            }
        }
    });
    lines
}

/// Whatever was typed before the code appeared cannot be a judgement of it.
fn discard_typing() {
    #[cfg(unix)]
    rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush).ok();
}

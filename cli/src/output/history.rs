//! What the node has said lately, for `padlink log`. Input is never recorded.

use std::collections::VecDeque;
use std::fmt::Write;
use std::time::SystemTime;

use padlink_core::sync::Mutex;
use serde::{Deserialize, Serialize};
use tracing::field::Field;
use tracing_subscriber::layer::Context;

use super::printable_lines;

const MAX_ENTRIES: usize = 1000;
/// Above the longest of our own messages.
const MAX_CHARACTERS: usize = 1000;

/// A process runs one node, and its warnings come from threads that know nothing of that node.
static HISTORY: Mutex<VecDeque<Entry>> = Mutex::new(VecDeque::new());

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) at_unix_s: u64,
    /// Escaped for a terminal.
    pub(crate) text: String,
}

/// Adds a sentence, in place of the oldest if there is no room.
pub(crate) fn record(sentence: &str) {
    let at_unix_s = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let text = sentence.trim().chars().take(MAX_CHARACTERS).collect();
    let mut entries = HISTORY.lock();
    if entries.len() == MAX_ENTRIES {
        entries.pop_front();
    }
    entries.push_back(Entry { at_unix_s, text });
}

/// The oldest first.
pub(crate) fn entries() -> Vec<Entry> {
    HISTORY.lock().iter().cloned().collect()
}

/// Records the warnings that are logged.
pub(super) struct Warnings;

impl<S: tracing::Subscriber> tracing_subscriber::Layer<S> for Warnings {
    fn on_event(&self, event: &tracing::Event<'_>, _: Context<'_, S>) {
        if *event.metadata().level() > tracing::Level::WARN {
            return;
        }
        let mut text = String::new();
        event.record(&mut |_: &Field, value: &dyn std::fmt::Debug| _ = write!(text, "{value:?} "));
        record(&printable_lines(&text));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_latest_thousand_and_cuts_a_long_one() {
        (0..1500).for_each(|number| record(&format!("{number} {}", "x".repeat(2000))));
        let kept = entries();
        assert_eq!(kept.len(), MAX_ENTRIES);
        assert!(kept.iter().any(|entry| entry.text.starts_with("1499 ")));
        assert!(kept.iter().all(|entry| entry.text.len() <= MAX_CHARACTERS));
    }
}

//! The user at a host, who answers pairing prompts.

use std::time::Duration;

use padlink_link::{Event, Observer, Prompt};
use tokio::sync::mpsc::UnboundedSender;

use crate::trace::Recorder;

/// What a computer's user does when asked to confirm a pairing code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum User {
    /// Says yes after this long.
    ApprovesAfter(Duration),
    /// Says no after this long.
    RefusesAfter(Duration),
    /// Never answers.
    Away,
}

impl Default for User {
    fn default() -> Self {
        Self::ApprovesAfter(Duration::from_millis(500))
    }
}

impl User {
    /// How long the answer takes, and whether it is yes.
    pub(crate) fn answer(self) -> Option<(Duration, bool)> {
        match self {
            Self::ApprovesAfter(pause) => Some((pause, true)),
            Self::RefusesAfter(pause) => Some((pause, false)),
            Self::Away => None,
        }
    }
}

/// Records a node's events, and shows its prompts to the user.
pub(crate) struct PromptObserver {
    pub(crate) recorder: Recorder,
    pub(crate) prompts: UnboundedSender<Prompt>,
}

impl Observer for PromptObserver {
    fn event(&mut self, event: Event<'_>) {
        self.recorder.event(event);
        if let Event::Confirm(prompt) = event {
            self.prompts.send(prompt.clone()).ok();
        }
    }
}

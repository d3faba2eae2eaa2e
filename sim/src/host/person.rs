use std::time::Duration;

use padlink_link::{Event, Observer, Prompt};
use tokio::sync::mpsc::UnboundedSender;

use crate::trace::Recorder;

/// Whoever sits at a computer, and what they do when shown a code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Person {
    /// Says yes after this long.
    ApprovesAfter(Duration),
    /// Says no after this long.
    RefusesAfter(Duration),
    /// Never answers.
    Away,
}

impl Default for Person {
    fn default() -> Self {
        Self::ApprovesAfter(Duration::from_millis(500))
    }
}

impl Person {
    /// How long the answer takes, and whether it is yes.
    pub(crate) fn answer(self) -> Option<(Duration, bool)> {
        match self {
            Self::ApprovesAfter(pause) => Some((pause, true)),
            Self::RefusesAfter(pause) => Some((pause, false)),
            Self::Away => None,
        }
    }
}

/// Records a node's events, and shows its prompts to the person.
pub(super) struct Screen {
    pub(super) recorder: Recorder,
    pub(super) prompts: UnboundedSender<Prompt>,
}

impl Observer for Screen {
    fn event(&mut self, event: Event<'_>) {
        self.recorder.event(event);
        if let Event::Confirm(prompt) = event {
            self.prompts.send(prompt.clone()).ok();
        }
    }
}

//! The browsers that wait for the user's answer. They take turns with the computers that do.

use std::time::Duration;

use crate::event::Prompt;

#[derive(Clone, Copy)]
pub(crate) enum BrowserAnswer {
    /// With `guest_for`, it is unpaired again that much later.
    Approved {
        guest_for: Option<Duration>,
    },
    Declined,
}

/// Oldest first, each with its answer once there is one.
#[derive(Default)]
pub(crate) struct BrowserPrompts(Vec<(Prompt, Option<BrowserAnswer>)>);

impl BrowserPrompts {
    pub(crate) fn ask(&mut self, prompt: Prompt) {
        self.0.push((prompt, None));
    }

    pub(crate) fn withdraw(&mut self, prompt: &Prompt) {
        self.0.retain(|(asked, _)| asked != prompt);
    }

    pub(crate) fn take_answer(&mut self, prompt: &Prompt) -> Option<BrowserAnswer> {
        let is_answered =
            |(asked, answer): &mut (_, Option<_>)| asked == prompt && answer.is_some();
        self.0.extract_if(.., is_answered).next()?.1
    }

    pub(super) fn unanswered(&self) -> impl Iterator<Item = &Prompt> {
        self.0.iter().filter(|(_, answer)| answer.is_none()).map(|(prompt, _)| prompt)
    }

    /// Gives `answer` to each unanswered prompt that `is_meant`.
    pub(super) fn answer(&mut self, is_meant: impl Fn(&Prompt) -> bool, answer: BrowserAnswer) {
        for (_, given) in self.0.iter_mut().filter(|(prompt, _)| is_meant(prompt)) {
            given.get_or_insert(answer);
        }
    }
}

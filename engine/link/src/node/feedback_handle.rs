//! How what a game does with a virtual pad reaches the node.

use std::sync::Weak;

use super::core::Core;
use super::parts::Parts;
use crate::actions::PadId;
use crate::event::OwnedProblem;
use crate::ports::{PadFeedback, RumbleCommand};
use crate::wire::output::Effect;

pub(super) struct FeedbackHandle {
    /// The node owns its pads, so they hold it weakly.
    core: Weak<Core>,
    pad: PadId,
}

impl FeedbackHandle {
    pub(super) fn new(core: Weak<Core>, pad: PadId) -> Self {
        Self { core, pad }
    }

    fn update(&self, work: impl FnOnce(Parts<'_>)) {
        if let Some(core) = self.core.upgrade() {
            core.update_part(work);
        }
    }
}

impl PadFeedback for FeedbackHandle {
    fn rumble(&self, command: RumbleCommand) {
        self.update(|parts| {
            parts.with_consumer(|consumer, outbox, _| {
                consumer.handle_game_command(outbox, self.pad, command)
            })
        });
    }

    fn effect(&self, effect: &Effect) {
        self.update(|parts| {
            parts.with_consumer(|consumer, outbox, _| {
                consumer.handle_game_effect(outbox, self.pad, effect)
            })
        });
    }

    fn failed(&self, reason: &str) {
        let problem =
            OwnedProblem::PadFailed { player: self.pad.player, reason: reason.to_owned() };
        self.update(|parts| parts.actions.report(problem));
    }
}

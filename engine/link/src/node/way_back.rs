//! How what a game does with a virtual pad reaches the node.

use std::sync::{Arc, Weak};

use super::core::Core;
use super::{Node, Shared};
use crate::devices::FeedbackFactory;
use crate::event::Problem;
use crate::ports::{PadFeedback, Player, RumbleCommand};
use crate::wire::output::Effect;

/// The node owns its pads, so they hold it weakly.
pub(super) fn to(node: Weak<Shared>) -> FeedbackFactory {
    Box::new(move |player, generation| Arc::new(WayBack { node: node.clone(), player, generation }))
}

struct WayBack {
    node: Weak<Shared>,
    player: Player,
    generation: u64,
}

impl WayBack {
    fn with(&self, work: impl FnOnce(&mut Core)) {
        if let Some(shared) = self.node.upgrade() {
            Node(shared).with(work);
        }
    }
}

impl PadFeedback for WayBack {
    fn rumble(&self, command: RumbleCommand) {
        let pad = (self.player, self.generation);
        self.with(|core| core.consumer.rumble(&mut core.context, pad, command));
    }

    fn effect(&self, effect: &Effect) {
        let pad = (self.player, self.generation);
        self.with(|core| core.consumer.take_effect(&mut core.context, pad, effect));
    }

    fn failed(&self, reason: &str) {
        self.with(|core| core.context.report(Problem::PadFailed { player: self.player, reason }));
    }
}

//! P4, for an owner: forces end at exit, with the link, and 500 ms after a padlink consumer falls
//! silent.

use std::time::Duration;

use padlink_link::testing::MessageKind;

use super::view::is_running;
use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::time::millis;
use crate::topology::HostId;
use crate::trace::TraceEvent;

const STOPPED_WITHIN: Duration = millis(500);

pub(super) struct Forces;

impl Checker for Forces {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        let rumbling = &view.process(host).rumbling;
        match event {
            TraceEvent::Exited => {
                require!(host, rumbling.is_empty(), "exited with a motor running");
            }
            TraceEvent::Unlinked(peer, _) => {
                let peer = view.peer(peer);
                let stopped = rumbling.values().all(|&consumer| consumer != peer);
                require!(host, stopped, "rumbles on after unlinking {}", view.name(peer));
            }
            TraceEvent::Effect { id, effect, .. }
                if is_running(effect) == Some(false)
                    && let Some(&consumer) = view.device(id).and_then(|it| rumbling.get(&it))
                    && view.silence(host, consumer, MessageKind::OUTPUT) > Duration::ZERO =>
            {
                // No stop has just arrived, so the owner has ended the force by itself.
                view.count(host, Obligation::ForceEnded);
            }
            _ => {}
        }
        Ok(())
    }

    fn overdue(&self, view: &WorldView) -> CheckResult {
        for (host, process) in view.awake() {
            for (&device, &consumer) in &process.rumbling {
                let kinds = view.effect_kinds(device).iter();
                let silence = kinds.map(|&kind| view.silence(host, consumer, kind)).min();
                let repeats = view.is_padlink(consumer) && consumer != host;
                let timely = silence <= Some(STOPPED_WITHIN) || !repeats;
                require!(host, timely, "rumbles {} after {silence:?} of silence", view.id(device));
            }
        }
        Ok(())
    }
}

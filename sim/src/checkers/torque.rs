//! P11: a wheel never pushes harder than a game has asked. Rumble and identify add at most a
//! quarter of full torque.

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::topology::HostId;
use crate::trace::{TraceEvent, UserAction};

const QUARTER: u32 = 32_768 / 4;

#[derive(Default)]
pub(super) struct Torque {
    /// The strongest push that a game has asked for.
    asked: u32,
    /// Whether anything has asked for a buzz, which a wheel can play only as a force.
    may_buzz: bool,
}

impl Checker for Torque {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            TraceEvent::User(UserAction::Pushed(_, level)) => {
                self.asked = self.asked.max(level.unsigned_abs().into());
            }
            TraceEvent::User(UserAction::Rumbled(_, strength @ 1..)) => {
                self.may_buzz = true;
                // A PadForge turns rumble into force itself, and that looks like a game's push.
                if !view.is_padlink(host) {
                    self.asked = self.asked.max(u32::from(*strength) / 2);
                }
            }
            TraceEvent::User(UserAction::Identified(_)) => {
                *self = Self { asked: 0, may_buzz: true }
            }
            TraceEvent::Torque { id, level } => {
                let most = self.asked + if self.may_buzz { QUARTER } else { 0 };
                let obligation =
                    if self.asked > 0 { Obligation::GameTorque } else { Obligation::OwnTorque };
                view.count(host, obligation);
                require!(host, *level <= most, "turned {id} at {level}, where {most} is the most");
            }
            _ => {}
        }
        Ok(())
    }
}

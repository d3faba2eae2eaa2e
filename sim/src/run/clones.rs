//! When a clone may run.
//!
//! Nothing can tell a clone from its original once that is cut off, and the checkers could not
//! either. So a clone starts only beside healthy links, and goes when a fault might break one.

use std::time::Duration;

use crate::plan::{Fault, Plan};
use crate::time::seconds;
use crate::topology::HostId;
use crate::trace::FaultEvent;
use crate::world::World;

/// A link that a fault has killed is known to be dead by then.
const HEALTH_KNOWN_AFTER: Duration = seconds(16);

#[derive(Default)]
pub(super) struct Clones {
    /// The original, and its clone.
    running: Option<(HostId, HostId)>,
    healthy_from: Duration,
}

impl Clones {
    pub(super) fn can_start(&self, plan: &Plan, world: &World, host: HostId) -> bool {
        let is_steady = |peer| plan.is_padlink(peer) && world.are_linked(host, peer);
        let is_known = self.running.is_none() && world.now() >= self.healthy_from;
        is_known
            && !plan.uses_internet()
            && plan.is_padlink(host)
            && plan.peers_of(host).all(is_steady)
    }

    pub(super) fn start(&mut self, world: &mut World, host: HostId) {
        self.running = Some((host, world.add_clone(host, "clone")));
    }

    pub(super) fn remove(&mut self, world: &mut World) {
        if let Some((original, clone)) = self.running.take() {
            world.kill(clone);
            world.record_fault(Some(original), FaultEvent::CloneRemoved);
        }
    }

    /// Notes that a fault is beginning or ending.
    pub(super) fn note(&mut self, world: &mut World, fault: Fault) {
        // No link exists yet at the very start.
        if !fault.is_mild() && world.now() > Duration::ZERO {
            self.healthy_from = world.now() + HEALTH_KNOWN_AFTER;
            self.remove(world);
        }
    }
}

//! A second computer with a peer's identity never takes a healthy link from the first.

use std::collections::BTreeSet;

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::topology::HostId;
use crate::trace::{FaultEvent, ProblemKind, TraceEvent};

#[derive(Default)]
pub(super) struct Clones {
    /// The hosts that have a clone running.
    cloned: BTreeSet<HostId>,
    has_been_one: bool,
}

impl Checker for Clones {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            TraceEvent::Fault(FaultEvent::Cloned(_)) => {
                self.cloned.insert(host);
                self.has_been_one = true;
            }
            TraceEvent::Fault(FaultEvent::CloneRemoved) => _ = self.cloned.remove(&host),
            TraceEvent::Unlinked(peer, reason) => {
                let peer = view.peer(peer);
                let name = view.name(peer);
                let is_unpaired = !view.process(host).trusted.contains(&peer)
                    || !view.process(peer).trusted.contains(&host);
                let may_end = is_unpaired || !self.cloned.contains(&peer);
                require!(host, may_end, "lost {name} to a clone ({reason:?})");
            }
            TraceEvent::Problem(ProblemKind::SharedIdentity | ProblemKind::IdentityInUse) => {
                view.count(host, Obligation::CloneNamed);
                require!(host, self.has_been_one, "took a peer that had restarted for a clone");
            }
            _ => {}
        }
        Ok(())
    }
}

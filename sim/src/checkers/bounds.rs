//! What a node holds grows with the number of its peers and devices, and never with time.

use std::collections::BTreeSet;

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::topology::HostId;
use crate::trace::{NodeSnapshot, TraceEvent, UserAction};

/// One link, a dial to each of four addresses, as many incoming connections, and eight that are
/// about to close.
const CONNECTIONS_PER_PEER: usize = 1 + 4 + 4 + 8;
/// The timers that a node always has: for its core, saves, beacons, and the simulated user.
const STANDING_TIMERS: usize = 6;
/// The timers for STUN, the DHT, each relay, and the probes for a direct path.
const INTERNET_TIMERS: usize = 12;
const TIMERS_PER_CONNECTION: usize = 2;

#[derive(Default)]
pub(super) struct Bounds {
    prompting: BTreeSet<HostId>,
}

impl Checker for Bounds {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match *event {
            TraceEvent::Confirm(_) => {
                require!(host, self.prompting.insert(host), "has two prompts open");
            }
            TraceEvent::Started
            | TraceEvent::ConfirmWithdrawn(_)
            | TraceEvent::User(UserAction::Answered(..)) => _ = self.prompting.remove(&host),
            TraceEvent::Snapshot(NodeSnapshot { seats, connections, timers, .. }) => {
                let most_connections = (view.plan.nodes.len() - 1) * CONNECTIONS_PER_PEER;
                let fixed =
                    STANDING_TIMERS + usize::from(view.plan.uses_internet()) * INTERNET_TIMERS;
                let most_timers = fixed + most_connections * TIMERS_PER_CONNECTION;
                view.count(host, Obligation::Snapshot);
                require!(host, connections <= most_connections, "holds {connections} connections");
                require!(host, timers <= most_timers, "waits for {timers} timers");
                require!(host, seats <= view.plan.devices.len(), "remembers {seats} seats");
            }
            _ => {}
        }
        Ok(())
    }
}

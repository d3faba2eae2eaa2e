//! What a node holds grows with the number of its peers and devices, and never with time.

use std::collections::BTreeSet;

use super::{Checker, Scene, Verdict, require};
use crate::host::HostId;
use crate::trace::{Census, Deed, Happening};

/// A link, a dial to each of four addresses, as many calls, and eight that linger.
const CONNECTIONS_PER_PEER: usize = 1 + 4 + 4 + 8;
/// Those of the node itself: its core, saves, beacons, and the person at it.
const STANDING_TIMERS: usize = 6;
/// Those of STUN, the DHT, each relay, and the probes for a direct path.
const INTERNET_TIMERS: usize = 12;
const TIMERS_PER_CONNECTION: usize = 2;

#[derive(Default)]
pub(super) struct Bounds {
    prompting: BTreeSet<HostId>,
}

impl Checker for Bounds {
    fn observe(&mut self, scene: &Scene, host: HostId, what: &Happening) -> Verdict {
        match *what {
            Happening::Confirm(_) => {
                require!(host, self.prompting.insert(host), "has two prompts open");
            }
            Happening::Started
            | Happening::ConfirmWithdrawn(_)
            | Happening::Deed(Deed::Answered(..)) => _ = self.prompting.remove(&host),
            Happening::Census(Census { seats, connections, timers, .. }) => {
                let most_connections = (scene.plan.nodes.len() - 1) * CONNECTIONS_PER_PEER;
                let standing =
                    STANDING_TIMERS + usize::from(scene.plan.is_abroad()) * INTERNET_TIMERS;
                let most_timers = standing + most_connections * TIMERS_PER_CONNECTION;
                require!(host, connections <= most_connections, "holds {connections} connections");
                require!(host, timers <= most_timers, "waits for {timers} timers");
                require!(host, seats <= scene.plan.devices.len(), "remembers {seats} seats");
            }
            _ => {}
        }
        Ok(())
    }
}

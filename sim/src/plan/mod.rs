//! A whole run as data: the computers, what their users do, and what goes wrong.

mod action;
mod device;
mod fault;
mod file;
mod generate;
mod named;
mod validate;

use std::fmt;
use std::time::Duration;

use padlink_link::ports::Player;

pub(crate) use action::{Action, GAME_GREEN_AND_BLUE};
pub(crate) use device::{DeviceId, DeviceKind, DevicePlan};
pub use fault::ScheduledFault;
pub(crate) use fault::{Fault, HostFault, NetworkFault};
pub use named::{SCENARIOS, Scenario};

use crate::padforge::Generation;
use crate::topology::{HostId, NatKind};

/// What the computers of a plan can be called.
const NAMES: [&str; 8] = ["den", "office", "attic", "deck", "cellar", "porch", "garage", "loft"];

/// Everything that a run will do. The network's random choices are drawn from `seed` as it goes.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The bug that it once found, if it is kept as a regression.
    pub found: String,
    pub(crate) seed: u64,
    pub(crate) nodes: Vec<NodePlan>,
    pub(crate) devices: Vec<DevicePlan>,
    /// Who should end up linked: the caller, then the callee.
    pub(crate) pairs: Vec<(HostId, HostId)>,
    /// What users and games do, in order.
    pub(crate) actions: Vec<(Duration, Action)>,
    /// What goes wrong, in order of starting.
    pub faults: Vec<ScheduledFault>,
    /// By this time every fault has ended, and the nodes must start to converge.
    pub(crate) faults_end: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NodePlan {
    pub(crate) name: &'static str,
    /// The PadForge generation that it runs, or `None` for padlink.
    pub(crate) generation: Option<Generation>,
    pub(crate) beacons: bool,
    pub(crate) consumes: bool,
    /// Its virtual pads show no motion, and it declines that.
    pub(crate) xbox_pads: bool,
    /// See [`Setup::portable`](crate::Setup::portable).
    pub(crate) portable: bool,
    /// The router that it is behind. Either every node of a plan has one and uses the internet, or
    /// none does.
    pub(crate) router: Option<NatKind>,
}

impl Plan {
    /// The same plan with only the faults that have these numbers.
    #[must_use]
    pub fn keeping(mut self, numbers: &[usize]) -> Self {
        self.faults.retain(|fault| numbers.contains(&fault.number));
        self
    }

    /// The plan in words, with a mark on the faults whose numbers are in `skipped`.
    pub fn summary(&self, skipped: &[usize]) -> String {
        let name = |host: HostId| self.nodes[host.0].name;
        let pairs = self.pairs.iter().map(|&(from, to)| format!("{} > {}", name(from), name(to)));
        let pairs = Vec::from_iter(pairs).join(", ");
        let heading =
            format!("{} nodes, {} devices: {pairs}", self.nodes.len(), self.devices.len());
        let mut lines = vec![heading];
        lines.extend(self.nodes.iter().map(|node| format!("  {node}")));
        for &ScheduledFault { number, start, end, kind: fault } in &self.faults {
            let [start, end] = [start, end].map(|time| time.as_secs_f64());
            let what_fails = self.describe(fault);
            let remark = if skipped.contains(&number) { " (skipped)" } else { "" };
            lines.push(format!(
                "  fault {number:>2}  {start:7.3} to {end:7.3} s  {what_fails}{remark}"
            ));
        }
        lines.join("\n")
    }

    pub(crate) fn is_padlink(&self, host: HostId) -> bool {
        self.nodes[host.0].generation.is_none()
    }

    pub(crate) fn uses_internet(&self) -> bool {
        self.nodes[0].router.is_some()
    }

    pub(crate) fn has_padforge(&self) -> bool {
        self.nodes.iter().any(|node| node.generation.is_some())
    }

    /// Whether there may be more pads than players, so that some have to wait.
    pub(crate) fn is_crowded(&self) -> bool {
        self.devices.len() > Player::COUNT.into()
    }

    /// The hosts that `host` should end up linked to.
    pub(crate) fn peers_of(&self, host: HostId) -> impl Iterator<Item = HostId> {
        let both_ways = self.pairs.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
        both_ways.filter(move |&(from, _)| from == host).map(|(_, to)| to)
    }

    /// Each device, with each host that should end up consuming it.
    pub(crate) fn remote_devices(&self) -> Vec<(HostId, DeviceId)> {
        let devices = (0..).map(DeviceId).zip(&self.devices);
        let offers = devices.flat_map(|(id, it)| self.peers_of(it.owner).map(move |to| (to, id)));
        offers.filter(|(host, _)| self.nodes[host.0].consumes).collect()
    }

    /// A fault in words, without its times.
    pub(crate) fn describe(&self, fault: Fault) -> String {
        let name = |host: HostId| self.nodes[host.0].name;
        let (host, host_fault) = match fault {
            Fault::Network(network_fault @ (NetworkFault::Delay | NetworkFault::Jitter), span) => {
                return format!("{network_fault:?} {span} ms");
            }
            Fault::Network(NetworkFault::DelayStep, tens) => return format!("Delay {tens}0 ms"),
            Fault::Network(NetworkFault::Mtu, tens) => return format!("MTU {tens}0"),
            Fault::Network(NetworkFault::RelayOutage, count) => {
                return format!("{count} relays down");
            }
            Fault::Network(NetworkFault::RelayStall, tenths) => {
                return format!("Relays stall {tenths}00 ms");
            }
            Fault::Network(NetworkFault::DhtOutage, _) => return "DHT down".into(),
            Fault::Network(network_fault, chance) => return format!("{network_fault:?} {chance}%"),
            Fault::Host(host, host_fault) => (name(host), host_fault),
        };
        match host_fault {
            HostFault::Partition(peer) => format!("{host}: Partition from {}", name(peer)),
            HostFault::DialUninvited(peer) => format!("{host}: DialUninvited {}", name(peer)),
            HostFault::Revoke(peer) => format!("{host}: Revoke {}", name(peer)),
            HostFault::Impersonate(peer) => format!("{host}: Impersonate {}", name(peer)),
            HostFault::Withdraw(peer) => format!("{host}: Withdraw from {}", name(peer)),
            HostFault::Unplug(device) => format!("{host}: Unplug {}", self.devices[device.0].id),
            _ => format!("{host}: {host_fault:?}"),
        }
    }
}

impl fmt::Display for NodePlan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(generation) = self.generation {
            return write!(out, "{}, a model of PadForge ({generation:?})", self.name);
        }
        let beacons = if self.beacons { ", with beacons" } else { "" };
        let router = self.router.map(|router| format!(", behind {router}")).unwrap_or_default();
        let system = if self.portable { ", as off Linux" } else { "" };
        let role = if self.consumes { "" } else { ", only shares" };
        write!(out, "{}{system}{beacons}{router}{role}", self.name)
    }
}

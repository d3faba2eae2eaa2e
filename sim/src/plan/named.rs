//! Plans with names, for looking at one kind of fault at a time.

use std::ops::Range;

use super::Fault::{self, Host, Network};
use super::generate::{NodeRole, PlanBuilder};
use super::{DeviceId, DeviceKind, HostFault, NetworkFault, Plan};
use crate::time::{millis, seconds};
use crate::topology::HostId;

const DEN: HostId = HostId(0);
const OFFICE: HostId = HostId(1);

/// Two pads in the den and a game in the office, with a fixed list of faults.
pub struct Scenario {
    /// What `padlink-sim scenario` calls it.
    pub name: &'static str,
    /// What happens, in one line.
    pub summary: &'static str,
    /// Each fault, with its start and end in milliseconds.
    faults: &'static [(Range<u64>, Fault)],
}

/// Every named scenario.
pub const SCENARIOS: &[Scenario] = &[
    Scenario { name: "clear-day", summary: "Nothing goes wrong", faults: &[] },
    Scenario {
        name: "bad-wifi",
        summary: "Loss, bursts, jitter and reordering throughout",
        faults: &[
            (0..8000, Network(NetworkFault::Loss, 20)),
            (0..8000, Network(NetworkFault::BurstLoss, 3)),
            (0..8000, Network(NetworkFault::Jitter, 20)),
            (0..8000, Network(NetworkFault::Reordering, 5)),
        ],
    },
    Scenario {
        name: "one-way",
        summary: "Each direction fails in turn, the second for longer than a link lasts",
        faults: &[
            (1500..4000, Host(OFFICE, HostFault::Partition(DEN))),
            (5000..22_000, Host(DEN, HostFault::Partition(OFFICE))),
        ],
    },
    Scenario {
        name: "laptop",
        summary: "The owner sleeps, and wakes at another address",
        faults: &[
            (2000..20_000, Host(DEN, HostFault::Sleep)),
            (9000..9000, Host(DEN, HostFault::NewAddress)),
        ],
    },
    Scenario {
        name: "crashes",
        summary: "Each side dies in turn, one with a full disk",
        faults: &[
            (1000..6000, Host(OFFICE, HostFault::DiskFull)),
            (2000..2500, Host(DEN, HostFault::PowerCut)),
            (5000..5200, Host(OFFICE, HostFault::Kill)),
        ],
    },
    Scenario {
        name: "hot-plug",
        summary: "Pads come and go, and then the slots run out",
        faults: &[
            (1500..2500, Host(DEN, HostFault::Unplug(DeviceId(0)))),
            (2000..4000, Host(DEN, HostFault::Unplug(DeviceId(1)))),
            (5000..5000, Host(DEN, HostFault::DeviceChurn)),
        ],
    },
    Scenario {
        name: "worn-keys",
        summary: "Counters run out again and again, on a drifting clock that jumps",
        faults: &[
            (0..8000, Host(DEN, HostFault::CountersNearRekey(100))),
            (0..8000, Host(OFFICE, HostFault::ClockDrift(-20_000))),
            (4000..4000, Host(DEN, HostFault::ClockStep(seconds(5)))),
        ],
    },
    Scenario {
        name: "spent-keys",
        summary: "Every new link needs new keys at once, and then cannot get them",
        faults: &[
            (1000..7000, Host(DEN, HostFault::CountersNearEnd(20))),
            (2500..6500, Host(OFFICE, HostFault::Partition(DEN))),
        ],
    },
    Scenario {
        name: "man-in-the-middle",
        summary: "Capabilities are stripped, and then packets replayed and spliced",
        faults: &[
            (0..1000, Network(NetworkFault::Downgrade, 100)),
            (0..8000, Network(NetworkFault::Replay, 50)),
            (2500..8000, Network(NetworkFault::Splicing, 30)),
        ],
    },
    Scenario {
        name: "untidy-lan",
        summary: "A small MTU, two addresses, a firewall, absent peers, and then a clone",
        faults: &[
            (0..0, Network(NetworkFault::Mtu, 128)),
            (0..0, Host(DEN, HostFault::SecondAddress)),
            (0..0, Host(OFFICE, HostFault::Firewall)),
            (0..0, Host(DEN, HostFault::AbsentPeers(300))),
            (5000..8000, Host(OFFICE, HostFault::Clone)),
        ],
    },
    Scenario {
        name: "busy-computer",
        summary: "The consumer stalls, and its pad driver is slow and then fails",
        faults: &[
            (1500..1960, Host(OFFICE, HostFault::Stall)),
            (2500..4000, Host(OFFICE, HostFault::SlowDriver)),
            (5000..7000, Host(OFFICE, HostFault::FailingDriver)),
        ],
    },
];

impl Scenario {
    /// Its plan. `seed` picks only the users' actions and the network's random choices.
    pub fn plan(&self, seed: u64) -> Plan {
        let mut builder = PlanBuilder::new(seed);
        builder.nodes().add_node(NodeRole { beacons: false, consumes: false });
        builder.nodes().add_node(NodeRole { beacons: false, consumes: true });
        builder.nodes().add_device(DEN, DeviceKind::Gamepad);
        builder.nodes().add_device(DEN, DeviceKind::Gamepad);
        builder.plan.pairs.push((OFFICE, DEN));
        let length_ms = self.faults.iter().map(|(span, _)| span.end).fold(8000, u64::max);
        builder.plan.faults_end = millis(length_ms);
        builder.actions().add_actions();
        for (span, fault) in self.faults {
            builder.plan.add_fault(span.clone(), *fault);
        }
        builder.finish()
    }
}

//! Plans with names, for looking at one kind of trouble at a time.

use std::ops::Range;

use super::Mishap::{self, At, Network};
use super::draw::Draft;
use super::{DeviceId, Plan, Trial, Weather};
use crate::host::HostId;
use crate::time::seconds;

const DEN: HostId = HostId(0);
const OFFICE: HostId = HostId(1);

/// Two pads in the den and a game in the office, with a fixed list of faults.
pub struct Scenario {
    /// What `padlink-sim scenario` calls it.
    pub name: &'static str,
    /// What happens, in one line.
    pub summary: &'static str,
    /// Each fault, with its start and end in milliseconds.
    faults: &'static [(Range<u64>, Mishap)],
}

/// Every named scenario.
pub const SCENARIOS: &[Scenario] = &[
    Scenario { name: "clear-day", summary: "Nothing goes wrong", faults: &[] },
    Scenario {
        name: "bad-wifi",
        summary: "Loss, bursts, jitter and reordering throughout",
        faults: &[
            (0..8000, Network(Weather::Loss, 20)),
            (0..8000, Network(Weather::BurstLoss, 3)),
            (0..8000, Network(Weather::Jitter, 20)),
            (0..8000, Network(Weather::Reordering, 5)),
        ],
    },
    Scenario {
        name: "one-way",
        summary: "Each direction fails in turn, the second for longer than a link lasts",
        faults: &[
            (1500..4000, At(OFFICE, Trial::CutOffFrom(DEN))),
            (5000..22_000, At(DEN, Trial::CutOffFrom(OFFICE))),
        ],
    },
    Scenario {
        name: "laptop",
        summary: "The owner sleeps, and wakes at another address",
        faults: &[(2000..20_000, At(DEN, Trial::Sleep)), (9000..9000, At(DEN, Trial::NewAddress))],
    },
    Scenario {
        name: "crashes",
        summary: "Each side dies in turn, one with a full disk",
        faults: &[
            (1000..6000, At(OFFICE, Trial::DiskFull)),
            (2000..2500, At(DEN, Trial::PowerCut)),
            (5000..5200, At(OFFICE, Trial::Kill)),
        ],
    },
    Scenario {
        name: "hot-plug",
        summary: "Pads come and go, and then the slots run out",
        faults: &[
            (1500..2500, At(DEN, Trial::Unplug(DeviceId(0)))),
            (2000..4000, At(DEN, Trial::Unplug(DeviceId(1)))),
            (5000..5000, At(DEN, Trial::DeviceChurn)),
        ],
    },
    Scenario {
        name: "worn-keys",
        summary: "Counters run out again and again, on a drifting clock that jumps",
        faults: &[
            (0..8000, At(DEN, Trial::WornCounters(100))),
            (0..8000, At(OFFICE, Trial::ClockDrift(-20_000))),
            (4000..4000, At(DEN, Trial::ClockStep(seconds(5)))),
        ],
    },
    Scenario {
        name: "spent-keys",
        summary: "Every new link needs new keys at once, and then cannot get them",
        faults: &[
            (1000..7000, At(DEN, Trial::SpentCounters(20))),
            (2500..6500, At(OFFICE, Trial::CutOffFrom(DEN))),
        ],
    },
    Scenario {
        name: "man-in-the-middle",
        summary: "Capabilities are stripped, and then packets replayed and spliced",
        faults: &[
            (0..1000, Network(Weather::Downgrade, 100)),
            (0..8000, Network(Weather::Replay, 50)),
            (2500..8000, Network(Weather::Splicing, 30)),
        ],
    },
];

impl Scenario {
    /// Its plan. `seed` picks only the play and the network's dice.
    pub fn plan(&self, seed: u64) -> Plan {
        let mut draft = Draft::new(seed);
        draft.add_node(false, false);
        draft.add_node(false, true);
        (0..2).for_each(|_| draft.add_device(DEN, true));
        draft.plan.pairs.push((OFFICE, DEN));
        draft.script(self.faults.iter().map(|(span, _)| span.end).fold(8000, u64::max));
        self.faults.iter().for_each(|(span, mishap)| draft.add_fault(span.clone(), *mishap));
        draft.finish()
    }
}

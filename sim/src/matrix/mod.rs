//! What works between padlink and each PadForge generation or daRPC version, found by trying it.

mod content;
mod link;
mod outcome;
mod page;
mod rig;
mod samples;
mod versions;

use serde::Serialize;

use outcome::{Outcome, Verdict};
use rig::{Rig, Software};

use crate::padforge::Generation;

/// Every probe, run between padlink and every kind of peer, in both roles.
///
/// It displays as the Markdown of `docs/compatibility.md`.
#[derive(Debug, Serialize)]
pub struct Matrix {
    ok: bool,
    cells: Vec<Cell>,
    drpc: Vec<versions::Negotiation>,
}

/// One owner and one consumer.
#[derive(Debug, Serialize)]
struct Cell {
    owner: Software,
    consumer: Software,
    findings: Vec<Finding>,
}

#[derive(Debug, Serialize)]
struct Finding {
    topic: Topic,
    probe: &'static str,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Topic {
    Link,
    Input,
    DeviceList,
    Output,
}

/// One experiment, on two computers that have never met. It gives `None` if they fail to link.
struct Probe {
    topic: Topic,
    name: &'static str,
    run: Box<Experiment>,
}

type Experiment = dyn Fn(&mut Rig) -> Option<Outcome>;

impl Matrix {
    /// Runs every probe. The result is the same each time.
    pub fn measure() -> Self {
        let probes: Vec<_> = link::probes().chain(content::probes()).collect();
        let padforges = Generation::ALL.map(Software::PadForge);
        let owning = padforges.map(|owner| (owner, Software::Padlink));
        let consuming = padforges.map(|consumer| (Software::Padlink, consumer));
        let pairs =
            owning.into_iter().chain(consuming).chain([(Software::Padlink, Software::Padlink)]);
        let cells: Vec<_> = pairs.map(|pair| Cell::measure(pair, &probes)).collect();
        let drpc = versions::negotiations();
        let findings = cells.iter().flat_map(|cell| &cell.findings).map(|it| &it.outcome);
        let mut outcomes = findings.chain(drpc.iter().flat_map(|it| &it.outcomes));
        Self { ok: outcomes.all(|it| it.verdict != Verdict::Fails), cells, drpc }
    }

    /// Whether everything that must work does.
    pub fn is_ok(&self) -> bool {
        self.ok
    }
}

impl Cell {
    fn measure((owner, consumer): (Software, Software), probes: &[Probe]) -> Self {
        let (mut findings, mut offence) = (Vec::new(), None);
        for Probe { topic, name, run } in probes {
            let mut rig = Rig::new(owner, consumer);
            let outcome = run(&mut rig).unwrap_or_else(|| Outcome::fails("no link"));
            findings.push(Finding { topic: *topic, probe: name, outcome });
            let mut puzzles =
                [rig.owner, rig.consumer].into_iter().flat_map(|it| rig.world.puzzles(it));
            offence = offence.or(puzzles.find(|puzzle| !puzzle.is_harmless()));
        }
        let outcome = offence.map_or_else(Outcome::yes, |it| Outcome::fails(format!("{it:?}")));
        let probe = "No probe sent PadForge anything foreign or oversized";
        findings.push(Finding { topic: Topic::Link, probe, outcome });
        Self { owner, consumer, findings }
    }
}

//! What works between padlink and each PadForge generation or daRPC version, found by trying it.

mod content;
mod link;
mod observation;
mod page;
mod requests;
mod rig;
mod rumble;
mod samples;
mod versions;

use serde::Serialize;

use observation::{Observation, Verdict};
use rig::{Rig, Software};

use crate::padforge::Generation;

/// Every experiment, run between padlink and every kind of peer, in both roles.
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
    #[serde(rename = "probe")]
    name: &'static str,
    #[serde(flatten)]
    outcome: Observation,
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
struct Experiment {
    topic: Topic,
    name: &'static str,
    run: Box<Procedure>,
}

type Procedure = dyn Fn(&mut Rig) -> Option<Observation>;

impl Matrix {
    /// Runs every experiment. The result is the same each time.
    pub fn measure() -> Self {
        let experiments: Vec<_> = link::experiments()
            .chain(content::experiments())
            .chain(requests::experiments())
            .chain(rumble::experiments())
            .collect();
        let padforges = Generation::ALL.map(Software::PadForge);
        let owning = padforges.map(|owner| (owner, Software::Padlink));
        let consuming = padforges.map(|consumer| (Software::Padlink, consumer));
        let pairs =
            owning.into_iter().chain(consuming).chain([(Software::Padlink, Software::Padlink)]);
        let cells: Vec<_> = pairs.map(|pair| Cell::measure(pair, &experiments)).collect();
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
    fn measure((owner, consumer): (Software, Software), experiments: &[Experiment]) -> Self {
        let mut findings = Vec::new();
        let mut anomaly_seen = None;
        for Experiment { topic, name, run } in experiments {
            let mut rig = Rig::new(owner, consumer);
            let outcome = run(&mut rig).unwrap_or_else(|| Observation::fails("no link"));
            findings.push(Finding { topic: *topic, name, outcome });
            let mut anomalies =
                [rig.owner, rig.consumer].into_iter().flat_map(|it| rig.world.anomalies(it));
            anomaly_seen = anomaly_seen.or(anomalies.find(|anomaly| !anomaly.is_harmless()));
        }
        let outcome =
            anomaly_seen.map_or_else(Observation::yes, |it| Observation::fails(format!("{it:?}")));
        let name = "PadForge was never sent anything foreign or oversized";
        findings.push(Finding { topic: Topic::Link, name, outcome });
        Self { owner, consumer, findings }
    }
}

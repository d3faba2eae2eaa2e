//! A plan as a text file in RON, with one line for each node, device, fault and action.
//!
//! A file must keep its meaning. So never rename a field or a variant that is written here, give
//! each new field a default that means what plans did without it, and raise [`VERSION`] only for a
//! change that cannot be made that way.

use ron::Options;
use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::{Deserialize, Serialize};

use super::{Action, DevicePlan, NAMES, NodePlan, Plan, ScheduledFault};
use crate::padforge::Generation;
use crate::time::millis;
use crate::topology::{HostId, NatKind};

const VERSION: u32 = 1;

/// Why a text is not a plan that can be played.
#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    /// It does not parse. The message has the line and column.
    #[error(transparent)]
    Syntax(#[from] ron::error::SpannedError),
    /// Another version of the simulator wrote it.
    #[error("it is in format {0}, and this simulator reads format {VERSION}")]
    Version(u32),
    /// It parses, but makes no sense.
    #[error("{0}")]
    Invalid(String),
}

impl Plan {
    /// The plan as a file's text.
    pub fn to_text(&self) -> String {
        let layout = PrettyConfig::new().depth_limit(2).indentor("  ").new_line("\n");
        let text = syntax().to_string_pretty(&PlanFile::from(self), layout);
        text.expect("RON can hold every part of a plan") + "\n"
    }

    /// Reads what [`to_text`](Self::to_text) or a person wrote.
    pub fn from_text(text: &str) -> Result<Self, PlanError> {
        // The version comes first, since the rest of another format may not parse.
        let Header { version } = syntax().from_str(text)?;
        if version != VERSION {
            return Err(PlanError::Version(version));
        }
        let file: PlanFile = syntax().from_str(text)?;
        let plan = Self::try_from(file).map_err(PlanError::Invalid)?;
        plan.validate().map_err(PlanError::Invalid)?;
        Ok(plan)
    }
}

fn syntax() -> Options {
    Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PlanFile {
    version: u32,
    #[serde(default)]
    found: String,
    seed: u64,
    faults_end_ms: u64,
    nodes: Vec<NodeLine>,
    devices: Vec<DevicePlan>,
    pairs: Vec<(HostId, HostId)>,
    faults: Vec<ScheduledFault>,
    /// Each with its time in milliseconds.
    actions: Vec<(u64, Action)>,
}

impl From<&Plan> for PlanFile {
    fn from(plan: &Plan) -> Self {
        Self {
            version: VERSION,
            found: plan.found.clone(),
            seed: plan.seed,
            faults_end_ms: milliseconds::of(plan.faults_end),
            nodes: plan.nodes.iter().map(NodeLine::from).collect(),
            devices: plan.devices.clone(),
            pairs: plan.pairs.clone(),
            faults: plan.faults.clone(),
            actions: plan.actions.iter().map(|&(at, what)| (milliseconds::of(at), what)).collect(),
        }
    }
}

impl TryFrom<PlanFile> for Plan {
    type Error = String;

    fn try_from(mut file: PlanFile) -> Result<Self, String> {
        file.faults.sort_by_key(|fault| fault.start);
        file.actions.sort_by_key(|&(at_ms, _)| at_ms);
        Ok(Self {
            found: file.found,
            seed: file.seed,
            nodes: file.nodes.into_iter().map(NodePlan::try_from).collect::<Result<_, _>>()?,
            devices: file.devices,
            pairs: file.pairs,
            actions: file.actions.into_iter().map(|(at_ms, what)| (millis(at_ms), what)).collect(),
            faults: file.faults,
            faults_end: millis(file.faults_end_ms),
        })
    }
}

/// A [`NodePlan`], without the fields that have their defaults.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct NodeLine {
    name: String,
    #[serde(skip_serializing_if = "is_default")]
    padforge: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    beacons: bool,
    #[serde(skip_serializing_if = "is_default")]
    consumes: bool,
    #[serde(skip_serializing_if = "is_default")]
    xbox_pads: bool,
    #[serde(skip_serializing_if = "is_default")]
    portable: bool,
    #[serde(skip_serializing_if = "is_default")]
    router: Option<NatKind>,
}

impl From<&NodePlan> for NodeLine {
    fn from(node: &NodePlan) -> Self {
        Self {
            name: node.name.to_owned(),
            padforge: node.generation.map(|generation| format!("{generation:?}")),
            beacons: node.beacons,
            consumes: node.consumes,
            xbox_pads: node.xbox_pads,
            portable: node.portable,
            router: node.router,
        }
    }
}

impl TryFrom<NodeLine> for NodePlan {
    type Error = String;

    fn try_from(line: NodeLine) -> Result<Self, String> {
        let Some(name) = NAMES.into_iter().find(|&name| name == line.name) else {
            return Err(format!("a node is called {:?}, and not one of {NAMES:?}", line.name));
        };
        Ok(Self {
            name,
            generation: line.padforge.as_deref().map(generation_named).transpose()?,
            beacons: line.beacons,
            consumes: line.consumes,
            xbox_pads: line.xbox_pads,
            portable: line.portable,
            router: line.router,
        })
    }
}

fn generation_named(name: &str) -> Result<Generation, String> {
    let all = Generation::ALL;
    let generation = all.into_iter().find(|generation| format!("{generation:?}") == name);
    generation.ok_or_else(|| format!("PadForge {name:?} is not one of {all:?}"))
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// For `#[serde(with)]`: a `Duration` as a number of milliseconds.
pub(super) mod milliseconds {
    use std::time::Duration;

    use serde::{Deserialize, Deserializer, Serializer};

    pub(in crate::plan) fn of(time: Duration) -> u64 {
        time.as_millis().try_into().expect("no plan lasts for centuries")
    }

    pub(in crate::plan) fn serialize<S: Serializer>(
        time: &Duration,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(of(*time))
    }

    pub(in crate::plan) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Duration, D::Error> {
        u64::deserialize(deserializer).map(Duration::from_millis)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::SCENARIOS;

    /// Has only the fields that the first files had to have.
    const SMALL: &str = r#"(
        version: 1, seed: 7, faults_end_ms: 3000,
        nodes: [(name: "den"), (name: "office", consumes: true)],
        devices: [(id: "pad", owner: 0, kind: Gamepad)],
        pairs: [(1, 0)],
        faults: [
            (number: 0, start_ms: 100, end_ms: 200, kind: Network(Loss, 20)),
            (number: 4, start_ms: 900, end_ms: 950, kind: Host(0, Unplug(0))),
        ],
        actions: [(0, Pair(caller: 1, callee: 0)), (800, Hold(device: 0, buttons: 1))],
    )"#;

    #[test]
    fn every_plan_reads_back_as_it_was_written() {
        let named = SCENARIOS.iter().map(|scenario| scenario.plan(0));
        for plan in (0..300).map(Plan::from_seed).chain(named) {
            let text = plan.to_text();
            assert_eq!(Plan::from_text(&text).map_err(|it| it.to_string()), Ok(plan.clone()));
            let items = plan.nodes.len() + plan.devices.len() + plan.pairs.len();
            let steps = plan.faults.len() + plan.actions.len();
            assert!(text.lines().count() <= items + steps + 16, "{text}");
        }
    }

    #[test]
    fn a_field_that_is_left_out_has_its_default() {
        let plan = Plan::from_text(SMALL).unwrap();
        let den = &plan.nodes[0];
        assert!(!den.beacons && !den.consumes && !den.portable && !plan.devices[0].drifts);
        assert_eq!((den.generation, den.router), (None, None));
    }

    #[test]
    fn a_mistake_in_a_file_is_named() {
        for (good, bad, message) in [
            ("version: 1,", "version: 2, weather: Rain,", "in format 2"),
            ("version: 1,", "", "version"),
            ("seed: 7", "sead: 7", "sead"),
            ("Loss", "Rain", "7:"),
            ("3000", "99999999999999", "at most"),
            ("\"den\"", "\"shed\"", "\"shed\""),
            ("\"den\"", "\"office\"", "two nodes are called office"),
            ("\"den\"", "\"den\", padforge: \"V9\"", "\"V9\""),
            ("\"den\"", "\"den\", router: Random", "every node"),
            ("owner: 0", "owner: 2", "device pad: there is no node 2"),
            ("[(1, 0)]", "[(1, 1)]", "itself"),
            ("Loss, 20", "Loss, 101", "fault 0: its severity is at most 100"),
            ("Loss, 20", "RelayOutage, 5", "at most 4"),
            ("number: 4", "number: 0", "two faults"),
            ("number: 4", "number: 400", "fault 400"),
            ("end_ms: 950", "end_ms: 850", "before it starts"),
            ("end_ms: 950", "end_ms: 3001", "after faults_end_ms"),
            ("Unplug(0)", "Unplug(1)", "no device 1"),
            ("Host(0, Unplug(0))", "Host(1, Unplug(0))", "another node"),
            ("Unplug(0)", "Partition(5)", "no node 5"),
            ("Unplug(0)", "ClockDrift(-1000000)", "drift"),
            ("Unplug(0)", "CountersNearRekey(4000000000)", "at most"),
            ("Unplug(0)", "AbsentPeers(60000)", "at most"),
            ("Loss, 20", "Mtu, 50", "at least 128"),
            ("device: 0", "device: 3", "the action at 800 ms: there is no device 3"),
            ("(800,", "(3000,", "after faults_end_ms"),
        ] {
            assert!(SMALL.contains(good), "{good}");
            let error = Plan::from_text(&SMALL.replace(good, bad)).unwrap_err().to_string();
            assert!(error.contains(message), "{bad}: {error}");
        }
    }
}

//! How a seed becomes a plan.
//!
//! Any change to the order of the random draws gives every seed another plan. A plan that must keep
//! its meaning is saved as a file.

mod actions;
mod choice;
mod episodes;
mod faults;
mod nodes;

use std::ops::Range;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub(super) use nodes::NodeRole;

use super::file::milliseconds;
use super::{Fault, Plan, ScheduledFault};
use crate::time::millis;
use actions::ActionGenerator;
use choice::Choose;
use episodes::EpisodeGenerator;
use faults::FaultGenerator;
use nodes::NodeGenerator;

/// Small worlds are cheap, and most bugs need only two nodes.
const SIZES: [usize; 16] = [2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4, 5, 6, 7, 8];
/// How long faults go on. The longer ones let a quiet link send keepalives, a link time out, and a
/// virtual pad be removed.
const FAULT_PHASES_MS: [u64; 12] =
    [3000, 3000, 4000, 4000, 4000, 6000, 6000, 6000, 8000, 22_000, 22_000, 75_000];

impl Plan {
    /// The plan that `seed` picks.
    pub fn from_seed(seed: u64) -> Self {
        let mut builder = PlanBuilder::new(seed);
        let size = builder.rng.pick(&SIZES);
        builder.plan.faults_end = millis(builder.rng.pick(&FAULT_PHASES_MS));
        builder.nodes().add_nodes(size);
        let is_crowded = builder.plan.is_crowded();
        if !is_crowded && builder.rng.random_ratio(1, 3) {
            builder.nodes().install_padforge();
        }
        if !is_crowded && size <= 3 && builder.rng.random_ratio(1, 4) {
            builder.nodes().add_routers();
        }
        builder.nodes().vary_devices();
        builder.actions().add_actions();
        builder.faults().add_lasting_faults();
        // Some promises, such as how soon a link follows a move, hold only on a calm network.
        let is_calm = builder.rng.random_ratio(1, 4);
        if is_calm {
            builder.faults().add_mild_faults();
        } else {
            builder.add_storm();
        }
        if !is_crowded && (is_calm || builder.rng.random_ratio(1, 6)) {
            builder.episodes().add_episode();
        }
        if !is_crowded && builder.rng.random_ratio(1, 3) {
            builder.actions().add_restriction();
        }
        if builder.rng.random_ratio(1, 2) {
            builder.actions().add_haptics();
        }
        builder.finish()
    }

    pub(super) fn add_fault(&mut self, span_ms: Range<u64>, kind: Fault) {
        let start = millis(span_ms.start);
        let end = millis(span_ms.end);
        self.faults.push(ScheduledFault { number: 0, start, end, kind });
    }

    /// How long the faults go on.
    fn fault_phase_ms(&self) -> u64 {
        milliseconds::of(self.faults_end)
    }
}

/// A plan being generated. It lends the plan to one generator at a time.
pub(super) struct PlanBuilder {
    pub(super) plan: Plan,
    rng: ChaCha8Rng,
}

impl PlanBuilder {
    pub(super) fn new(seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        // The world draws from stream 0 of the same seed.
        rng.set_stream(1);
        let plan = Plan {
            seed,
            found: String::new(),
            nodes: Vec::new(),
            devices: Vec::new(),
            pairs: Vec::new(),
            actions: Vec::new(),
            faults: Vec::new(),
            faults_end: Duration::ZERO,
        };
        Self { plan, rng }
    }

    pub(super) fn nodes(&mut self) -> NodeGenerator<'_> {
        NodeGenerator { plan: &mut self.plan, rng: &mut self.rng }
    }

    pub(super) fn actions(&mut self) -> ActionGenerator<'_> {
        ActionGenerator { plan: &mut self.plan, rng: &mut self.rng }
    }

    fn faults(&mut self) -> FaultGenerator<'_> {
        FaultGenerator { plan: &mut self.plan, rng: &mut self.rng }
    }

    fn episodes(&mut self) -> EpisodeGenerator<'_> {
        EpisodeGenerator { plan: &mut self.plan, rng: &mut self.rng }
    }

    /// Adds faults of every kind.
    fn add_storm(&mut self) {
        self.faults().add_faults();
        if self.plan.uses_internet() {
            self.faults().add_internet_faults();
        }
        if !self.plan.is_crowded() && self.rng.random_ratio(1, 5) {
            self.episodes().add_rekey_in_partition();
        }
    }

    /// Puts the actions and faults in order, numbers the faults, and cuts off what runs late.
    pub(super) fn finish(mut self) -> Plan {
        let faults_end = self.plan.faults_end;
        self.plan.actions.retain(|&(at, _)| at < faults_end);
        self.plan.actions.sort_by_key(|&(at, _)| at);
        self.plan.faults.sort_by_key(|fault| fault.start);
        for (number, fault) in self.plan.faults.iter_mut().enumerate() {
            fault.number = number;
            fault.end = fault.end.min(faults_end);
        }
        self.plan
    }
}

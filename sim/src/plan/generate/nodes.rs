//! Draws a plan's computers, their devices, and the pairs that link.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::choice::Choose;
use crate::padforge::Generation;
use crate::plan::{DevicePlan, NAMES, NodePlan, Plan};
use crate::topology::{HostId, NatKind};

/// More pads than there are players, so that some have to wait.
pub(super) const TOO_MANY_PADS: usize = 18;

/// How a node of a plan finds peers, and whether it takes their pads.
pub(in crate::plan) struct NodeRole {
    pub(in crate::plan) beacons: bool,
    pub(in crate::plan) consumes: bool,
}

/// Adds computers and devices to a plan.
pub(in crate::plan) struct NodeGenerator<'a> {
    pub(super) plan: &'a mut Plan,
    pub(super) rng: &'a mut ChaCha8Rng,
}

impl NodeGenerator<'_> {
    /// Adds `size` nodes with their devices, and picks the pairs that link. The first node always
    /// has a pad, and the second always consumes.
    pub(super) fn add_nodes(&mut self, size: usize) {
        for index in 0..size {
            let beacons = self.rng.random_ratio(1, 3);
            let consumes = index == 1 || self.rng.random_ratio(3, 4);
            let host = self.add_node(NodeRole { beacons, consumes });
            let pads = match index {
                0 if size == 2 && self.rng.random_ratio(1, 16) => TOO_MANY_PADS,
                0 => self.rng.pick(&[1, 1, 2, 3]),
                _ => self.rng.pick(&[0, 0, 1]),
            };
            (0..pads).for_each(|_| self.add_device(host, true));
            if self.rng.random_ratio(1, 5) {
                self.add_device(host, false);
            }
            // Each node links to an earlier one, and sometimes to a second.
            for attempt in 0..index.min(2) {
                let peer = HostId(self.rng.random_range(0..index));
                let pair = self.rng.pick(&[(host, peer), (peer, host)]);
                let known =
                    self.plan.pairs.iter().any(|&other| other == pair || other == (pair.1, pair.0));
                if !known && (attempt == 0 || self.rng.random_ratio(1, 4)) {
                    self.plan.pairs.push(pair);
                }
            }
        }
    }

    pub(in crate::plan) fn add_node(&mut self, NodeRole { beacons, consumes }: NodeRole) -> HostId {
        let index = self.plan.nodes.len();
        self.plan.nodes.push(NodePlan {
            name: NAMES[index],
            generation: None,
            beacons,
            consumes,
            portable: self.plan.seed >> index & 1 == 1,
            router: None,
        });
        HostId(index)
    }

    pub(in crate::plan) fn add_device(&mut self, owner: HostId, gamepad: bool) {
        let kind = if gamepad { "pad" } else { "keys" };
        let id = format!("{}-{kind}{}", NAMES[owner.0], self.plan.devices.len());
        let drifts = gamepad && self.plan.seed % 3 == self.plan.devices.len() as u64 % 3;
        self.plan.devices.push(DevicePlan { id, owner, gamepad, drifts, wheel: false });
    }

    /// Makes a node a PadForge model. Only one, since two models would test nothing of padlink's.
    pub(super) fn install_padforge(&mut self) {
        let host = self.rng.pair(self.plan).0;
        let generation = Some(self.rng.pick(&Generation::ALL));
        let node = &mut self.plan.nodes[host.0];
        node.generation = generation;
        node.beacons = false;
        node.consumes = true;
    }

    /// Makes the first pad a wheel, unless its owner is a PadForge, which could not tell its rest.
    pub(super) fn add_wheel(&mut self) {
        if self.plan.is_padlink(self.plan.devices[0].owner) {
            let device = &mut self.plan.devices[0];
            device.wheel = true;
            device.drifts = false;
            device.id = device.id.replace("pad", "wheel");
        }
    }

    /// Puts every node behind a router of its own.
    pub(super) fn add_routers(&mut self) {
        for node in &mut self.plan.nodes {
            node.router = Some(self.rng.pick(&NatKind::ALL));
            node.beacons = false;
        }
    }
}

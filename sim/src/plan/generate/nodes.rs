//! Draws a plan's computers, their devices, and the pairs that link.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::choice::Choose;
use crate::padforge::Generation;
use crate::plan::{DeviceKind, DevicePlan, NAMES, NodePlan, Plan};
use crate::topology::{HostId, NatKind};

/// More pads than there are players, so that some have to wait.
const TOO_MANY_PADS: usize = 18;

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
            (0..pads).for_each(|_| self.add_device(host, DeviceKind::Gamepad));
            if self.rng.random_ratio(1, 5) {
                self.add_device(host, DeviceKind::Keyboard);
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
            xbox_pads: self.plan.seed.wrapping_add(index as u64).is_multiple_of(3),
            portable: self.plan.seed >> index & 1 == 1,
            router: None,
        });
        HostId(index)
    }

    pub(in crate::plan) fn add_device(&mut self, owner: HostId, kind: DeviceKind) {
        let index = self.plan.devices.len();
        let id = device_id(owner, kind, index);
        let drifts = kind.is_gamepad() && self.plan.seed % 3 == index as u64 % 3;
        self.plan.devices.push(DevicePlan {
            id,
            owner,
            kind,
            drifts,
            hostile_name: false,
            plays_haptics: false,
        });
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

    /// Turns some gamepads and keyboards into other kinds, and gives some hostile names.
    pub(super) fn vary_devices(&mut self) {
        use DeviceKind::{DualSense, Gamepad, Keyboard, Mouse, Pedals, Wheel};
        // An old PadForge cannot take a long list.
        let has_hostile_names = !self.plan.has_padforge() && self.rng.random_ratio(1, 4);
        // A pad that takes the player of another kind needs a new virtual pad, as documented.
        let may_vary = !self.plan.is_crowded();
        for index in 0..self.plan.devices.len() {
            let DevicePlan { owner, kind, .. } = self.plan.devices[index];
            let kinds: &[DeviceKind] = match (kind, self.plan.is_padlink(owner)) {
                (Gamepad, true) if may_vary => {
                    &[Gamepad, Gamepad, DualSense, DualSense, Wheel, Pedals]
                }
                // A PadForge does not say where pedals rest, or how far a mouse has moved.
                (Gamepad, false) => &[Gamepad, DualSense],
                (Keyboard, true) => &[Keyboard, Mouse],
                _ => &[kind],
            };
            let device = &mut self.plan.devices[index];
            device.kind = self.rng.pick(kinds);
            device.id = device_id(owner, device.kind, index);
            device.drifts &= device.kind.is_gamepad();
            device.hostile_name = has_hostile_names && index < 3;
        }
    }

    /// Puts every node behind a router of its own.
    pub(super) fn add_routers(&mut self) {
        for node in &mut self.plan.nodes {
            node.router = Some(self.rng.pick(&NatKind::ALL));
            node.beacons = false;
            // Only the later releases have the internet lane.
            node.generation = node.generation.map(|it| it.max(Generation::V5_2));
        }
    }
}

fn device_id(owner: HostId, kind: DeviceKind, index: usize) -> String {
    format!("{}-{kind:?}{index}", NAMES[owner.0]).to_lowercase()
}

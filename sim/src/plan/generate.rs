//! How a seed becomes a plan.
//!
//! Any change to the order of the random draws gives every seed another plan, including those of
//! `regressions.txt`.

use std::ops::Range;
use std::time::Duration;

use padlink_link::wire::input::hat;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{
    Action, DeviceId, DevicePlan, Fault, HostFault, NetworkFault, NodePlan, Plan, ScheduledFault,
};
use crate::padforge::Generation;
use crate::time::millis;
use crate::topology::{HostId, NatKind};

const NAMES: [&str; 8] = ["den", "office", "attic", "deck", "cellar", "porch", "garage", "loft"];
/// Small worlds are cheap, and most bugs need only two nodes.
const SIZES: [usize; 16] = [2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4, 5, 6, 7, 8];
/// How long faults go on. The longer ones let a quiet link send keepalives, a link time out, and a
/// virtual pad be removed.
const FAULT_PHASES_MS: [u64; 12] =
    [3000, 3000, 4000, 4000, 4000, 6000, 6000, 6000, 8000, 22_000, 22_000, 75_000];
/// More pads than there are players, so that some have to wait.
const TOO_MANY_PADS: usize = 18;

impl Plan {
    /// The plan that `seed` picks.
    pub fn from_seed(seed: u64) -> Self {
        let mut builder = PlanBuilder::new(seed);
        let size = builder.pick(&SIZES);
        let fault_phase_ms = builder.pick(&FAULT_PHASES_MS);
        builder.add_nodes(size);
        if builder.rng.random_ratio(1, 3) && builder.plan.devices.len() < TOO_MANY_PADS {
            builder.install_padforge();
        }
        builder.add_actions(fault_phase_ms);
        for _ in 0..builder.rng.random_range(1..=12) {
            let fault = builder.random_fault();
            let span = builder.span(fault, fault_phase_ms);
            builder.add_fault(span, fault);
        }
        let small = size <= 3 && builder.plan.devices.len() < TOO_MANY_PADS;
        if small
            && builder.plan.nodes.iter().all(|it| it.generation.is_none())
            && builder.rng.random_ratio(1, 3)
        {
            builder.move_to_internet(fault_phase_ms);
        }
        if builder.plan.devices.len() < TOO_MANY_PADS && builder.rng.random_ratio(1, 5) {
            builder.add_rekey_in_partition();
        }
        if seed % 7 == 6 {
            builder.add_wheel();
        }
        builder.finish()
    }
}

/// How a node of a plan finds peers, and whether it takes their pads.
pub(super) struct NodeRole {
    pub(super) beacons: bool,
    pub(super) consumes: bool,
}

/// A plan being generated.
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
            nodes: Vec::new(),
            devices: Vec::new(),
            pairs: Vec::new(),
            actions: Vec::new(),
            faults: Vec::new(),
            faults_end: Duration::ZERO,
        };
        Self { plan, rng }
    }

    pub(super) fn add_node(&mut self, NodeRole { beacons, consumes }: NodeRole) -> HostId {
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

    pub(super) fn add_device(&mut self, owner: HostId, gamepad: bool) {
        let kind = if gamepad { "pad" } else { "keys" };
        let id = format!("{}-{kind}{}", NAMES[owner.0], self.plan.devices.len());
        let drifts = gamepad && self.plan.seed % 3 == self.plan.devices.len() as u64 % 3;
        self.plan.devices.push(DevicePlan { id, owner, gamepad, drifts, wheel: false });
    }

    pub(super) fn add_fault(&mut self, span_ms: Range<u64>, fault: Fault) {
        let start = millis(span_ms.start);
        let end = millis(span_ms.end);
        self.plan.faults.push(ScheduledFault { number: 0, start, end, kind: fault });
    }

    /// Adds what users and games do while the faults last: pairing, bursts of input, and rumble.
    pub(super) fn add_actions(&mut self, fault_phase_ms: u64) {
        self.plan.faults_end = millis(fault_phase_ms);
        for (caller, callee) in self.plan.pairs.clone() {
            self.add_action_within(0..300, Action::Pair { caller, callee });
            if self.rng.random_ratio(1, 4) {
                self.add_action_within(
                    0..fault_phase_ms,
                    Action::AllowDesktop { host: caller, peer: callee },
                );
            }
        }
        for _ in 0..self.rng.random_range(3..8) {
            let device = DeviceId(self.rng.random_range(0..self.plan.devices.len()));
            let start_ms = self.rng.random_range(500..fault_phase_ms);
            self.add_input_burst(device, start_ms);
        }
        for _ in 0..self.rng.random_range(1..6) {
            let host = self.random_pair().0;
            let player = self.pick(&[1, 1, 1, 2]);
            let strength = self.rng.random_range(1..=u16::MAX);
            let start = self.rng.random_range(700..fault_phase_ms);
            self.plan.actions.push((millis(start), Action::Rumble { host, player, strength }));
            self.add_action_within(
                start + 1..start + 1500,
                Action::Rumble { host, player, strength: 0 },
            );
        }
    }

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

    /// Adds `size` nodes with their devices, and picks the pairs that link. The first node always
    /// has a pad, and the second always consumes.
    fn add_nodes(&mut self, size: usize) {
        for index in 0..size {
            let beacons = self.rng.random_ratio(1, 3);
            let consumes = index == 1 || self.rng.random_ratio(3, 4);
            let host = self.add_node(NodeRole { beacons, consumes });
            let pads = match index {
                0 if size == 2 && self.rng.random_ratio(1, 16) => TOO_MANY_PADS,
                0 => self.pick(&[1, 1, 2, 3]),
                _ => self.pick(&[0, 0, 1]),
            };
            (0..pads).for_each(|_| self.add_device(host, true));
            if self.rng.random_ratio(1, 5) {
                self.add_device(host, false);
            }
            // Each node links to an earlier one, and sometimes to a second.
            for attempt in 0..index.min(2) {
                let peer = HostId(self.rng.random_range(0..index));
                let pair = self.pick(&[(host, peer), (peer, host)]);
                let known =
                    self.plan.pairs.iter().any(|&other| other == pair || other == (pair.1, pair.0));
                if !known && (attempt == 0 || self.rng.random_ratio(1, 4)) {
                    self.plan.pairs.push(pair);
                }
            }
        }
    }

    /// Makes a node a PadForge model. Only one, since two models would test nothing of padlink's.
    fn install_padforge(&mut self) {
        let host = self.random_pair().0;
        let generation = Some(self.pick(&Generation::ALL));
        let node = &mut self.plan.nodes[host.0];
        node.generation = generation;
        node.beacons = false;
        node.consumes = true;
    }

    /// Makes the first pad a wheel, unless its owner is a PadForge, which could not tell its rest.
    fn add_wheel(&mut self) {
        if self.plan.is_padlink(self.plan.devices[0].owner) {
            let device = &mut self.plan.devices[0];
            device.wheel = true;
            device.drifts = false;
            device.id = device.id.replace("pad", "wheel");
        }
    }

    /// Puts every node behind a router of its own, and adds the faults of the internet.
    fn move_to_internet(&mut self, fault_phase_ms: u64) {
        for index in 0..self.plan.nodes.len() {
            let router = Some(self.pick(&NatKind::ALL));
            self.plan.nodes[index].router = router;
            self.plan.nodes[index].beacons = false;
        }
        for _ in 0..self.rng.random_range(0..4) {
            let choices = [
                Fault::Network(NetworkFault::RelayOutage, self.pick(&[1, 3, 4, 4])),
                Fault::Network(NetworkFault::RelayStall, self.rng.random_range(1..30)),
                Fault::Network(NetworkFault::DhtOutage, 0),
                Fault::Host(self.random_pair().0, HostFault::RouterRestart),
            ];
            let fault = self.pick(&choices);
            let span = self.span(fault, fault_phase_ms);
            self.add_fault(span, fault);
        }
    }

    /// Makes a link need a rekey during a partition, which random faults hardly ever do.
    fn add_rekey_in_partition(&mut self) {
        let (host, peer) = self.random_pair();
        let start = self.rng.random_range(1000..2500);
        let left = self.rng.random_range(1..30);
        let (cause, cut_after_ms) =
            self.pick(&[(HostFault::DeviceChurn, 0), (HostFault::CountersNearEnd(left), 20)]);
        let end = start + self.rng.random_range(3000..5000);
        self.add_fault(start + cut_after_ms..end, Fault::Host(peer, HostFault::Partition(host)));
        self.add_fault(start..end, Fault::Host(host, cause));
    }

    /// Adds a second or so of taps and stick moves, from faster than any hand to slow holds.
    fn add_input_burst(&mut self, device: DeviceId, mut at_ms: u64) {
        let longest_gap_ms = self.pick(&[3, 20, 20, 150]);
        for _ in 0..self.rng.random_range(4..24) {
            let action = match self.rng.random_range(0..5) {
                0 | 1 => Action::MoveStick { device, to: self.rng.random() },
                2 => Action::Hold { device, buttons: 0, hat: None },
                _ => {
                    let hat = self.pick(&[None, None, Some(hat::UP), Some(hat::DOWN_LEFT)]);
                    Action::Hold { device, buttons: self.rng.random_range(1..1 << 11), hat }
                }
            };
            self.plan.actions.push((millis(at_ms), action));
            at_ms += self.rng.random_range(1..=longest_gap_ms);
        }
        let linger_ms = self.pick(&[10, 100, 1200]);
        self.add_action_within(at_ms..at_ms + linger_ms, Action::Release(device));
    }

    fn random_fault(&mut self) -> Fault {
        if self.rng.random_ratio(2, 5) {
            let (network_fault, most) = self.pick(&[
                (NetworkFault::Loss, 50),
                (NetworkFault::BurstLoss, 15),
                (NetworkFault::Delay, 200),
                (NetworkFault::Jitter, 80),
                (NetworkFault::Reordering, 40),
                (NetworkFault::Duplication, 50),
                (NetworkFault::Corruption, 30),
                (NetworkFault::Replay, 60),
                (NetworkFault::Splicing, 40),
                (NetworkFault::Downgrade, 100),
            ]);
            return Fault::Network(network_fault, self.rng.random_range(most / 5..=most));
        }
        let (host, peer) = self.random_pair();
        let device = self.rng.random_range(0..self.plan.devices.len());
        let nodes = self.plan.nodes.len();
        let anyone = HostId((host.0 + self.rng.random_range(1..nodes)) % nodes);
        let host_fault = match self.rng.random_range(0..21) {
            0..=2 => HostFault::Partition(peer),
            3 => HostFault::Kill,
            4 => HostFault::PowerCut,
            5 => HostFault::Quit,
            6 => HostFault::Sleep,
            7 => HostFault::ClockDrift(self.rng.random_range(-20_000..=20_000)),
            8 => HostFault::ClockStep(millis(self.pick(&[100, 1000, 5000, 20_000]))),
            9 => HostFault::NewAddress,
            10 if self.rng.random_ratio(1, 3) && self.plan.devices.len() < TOO_MANY_PADS => {
                HostFault::DeviceChurn
            }
            10..=12 => {
                let owner = self.plan.devices[device].owner;
                return Fault::Host(owner, HostFault::Unplug(DeviceId(device)));
            }
            13 => HostFault::DiskFull,
            14 => HostFault::CountersNearRekey(self.rng.random_range(8..40)),
            15 => HostFault::Refusal,
            16 => HostFault::UserAway,
            17 | 18 => HostFault::DialUninvited(anyone),
            19 => HostFault::Revoke(peer),
            _ => HostFault::Withdraw(peer),
        };
        Fault::Host(host, host_fault)
    }

    /// When the fault starts and ends, in milliseconds.
    fn span(&mut self, fault: Fault, fault_phase_ms: u64) -> Range<u64> {
        let spoils_pairing = matches!(
            fault,
            Fault::Network(NetworkFault::Downgrade, _)
                | Fault::Host(_, HostFault::Refusal | HostFault::UserAway | HostFault::DiskFull)
        );
        let start = match fault {
            Fault::Host(_, HostFault::CountersNearRekey(_)) => return 0..fault_phase_ms,
            _ if spoils_pairing && self.rng.random() => 0,
            Fault::Network(..) if self.rng.random_ratio(1, 3) => return 0..fault_phase_ms,
            _ => self.rng.random_range(0..fault_phase_ms.min(8000)),
        };
        let longest = self.pick(&[100, 1000, 4000, fault_phase_ms, fault_phase_ms * 4]);
        start..start + self.rng.random_range(1..longest)
    }

    /// Two hosts that are meant to be linked, in either order.
    fn random_pair(&mut self) -> (HostId, HostId) {
        let &(one, other) = self.plan.pairs.choose(&mut self.rng).expect("a plan has a pair");
        self.pick(&[(one, other), (other, one)])
    }

    fn add_action_within(&mut self, span_ms: Range<u64>, action: Action) {
        self.plan.actions.push((millis(self.rng.random_range(span_ms)), action));
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.rng).expect("there is a choice")
    }
}

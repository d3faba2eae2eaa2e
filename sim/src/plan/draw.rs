//! How a seed becomes a plan.

use std::ops::Range;
use std::time::Duration;

use padlink_link::wire::input::hat;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Act, DeviceId, DevicePlan, Episode, Mishap, NodePlan, Plan, Trial, Weather};
use crate::host::HostId;
use crate::network::NatKind;
use crate::padforge::Generation;
use crate::time::millis;

const NAMES: [&str; 8] = ["den", "office", "attic", "deck", "cellar", "porch", "garage", "loft"];
/// Small worlds are cheap, and most bugs need only two nodes.
const SIZES: [usize; 16] = [2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4, 5, 6, 7, 8];
/// Long enough for a quiet link's keepalives; for a link to time out; for a virtual pad to go.
const STORMS_MS: [u64; 12] =
    [3000, 3000, 4000, 4000, 4000, 6000, 6000, 6000, 8000, 22_000, 22_000, 75_000];
/// More pads than there are players.
const CROWD: usize = 18;

impl Plan {
    /// The plan that `seed` picks.
    pub fn from_seed(seed: u64) -> Self {
        let mut draft = Draft::new(seed);
        let (size, storm_ms) = (draft.pick(&SIZES), draft.pick(&STORMS_MS));
        draft.cast(size);
        if draft.rng.random_ratio(1, 3) && draft.plan.devices.len() < CROWD {
            draft.install_padforge();
        }
        draft.script(storm_ms);
        for _ in 0..draft.rng.random_range(1..=12) {
            let mishap = draft.mishap();
            let span = draft.span(mishap, storm_ms);
            draft.add_fault(span, mishap);
        }
        let small = size <= 3 && draft.plan.devices.len() < CROWD;
        if small
            && draft.plan.nodes.iter().all(|it| it.generation.is_none())
            && draft.rng.random_ratio(1, 3)
        {
            draft.go_abroad(storm_ms);
        }
        if draft.plan.devices.len() < CROWD && draft.rng.random_ratio(1, 5) {
            draft.hinder_a_rekey();
        }
        if seed % 7 == 6 {
            draft.fit_a_wheel();
        }
        draft.finish()
    }
}

/// A plan being written.
pub(super) struct Draft {
    pub(super) plan: Plan,
    rng: ChaCha8Rng,
}

impl Draft {
    pub(super) fn new(seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        // The world draws from stream 0 of the same seed.
        rng.set_stream(1);
        let plan = Plan {
            seed,
            nodes: Vec::new(),
            devices: Vec::new(),
            pairs: Vec::new(),
            play: Vec::new(),
            faults: Vec::new(),
            calm_at: Duration::ZERO,
        };
        Self { plan, rng }
    }

    pub(super) fn add_node(&mut self, beacons: bool, consumes: bool) -> HostId {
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

    pub(super) fn add_fault(&mut self, span_ms: Range<u64>, mishap: Mishap) {
        let (start, end) = (millis(span_ms.start), millis(span_ms.end));
        self.plan.faults.push(Episode { number: 0, start, end, mishap });
    }

    /// Writes the play of a storm this long: introductions, bouts on the pads, and rumble.
    pub(super) fn script(&mut self, storm_ms: u64) {
        self.plan.calm_at = millis(storm_ms);
        for (caller, callee) in self.plan.pairs.clone() {
            self.act_within(0..300, Act::Introduce { caller, callee });
            if self.rng.random_ratio(1, 4) {
                self.act_within(0..storm_ms, Act::AllowDesktop { host: caller, peer: callee });
            }
        }
        for _ in 0..self.rng.random_range(3..8) {
            let device = DeviceId(self.rng.random_range(0..self.plan.devices.len()));
            let start_ms = self.rng.random_range(500..storm_ms);
            self.bout(device, start_ms);
        }
        for _ in 0..self.rng.random_range(1..6) {
            let (host, player) = (self.route().0, self.pick(&[1, 1, 1, 2]));
            let (strength, start) =
                (self.rng.random_range(1..=u16::MAX), self.rng.random_range(700..storm_ms));
            self.plan.play.push((millis(start), Act::Rumble { host, player, strength }));
            self.act_within(start + 1..start + 1500, Act::Rumble { host, player, strength: 0 });
        }
    }

    pub(super) fn finish(mut self) -> Plan {
        let calm_at = self.plan.calm_at;
        self.plan.play.retain(|&(at, _)| at < calm_at);
        self.plan.play.sort_by_key(|&(at, _)| at);
        self.plan.faults.sort_by_key(|fault| fault.start);
        for (number, fault) in self.plan.faults.iter_mut().enumerate() {
            (fault.number, fault.end) = (number, fault.end.min(calm_at));
        }
        self.plan
    }

    /// The first node always has a pad, and the second always takes it.
    fn cast(&mut self, size: usize) {
        for index in 0..size {
            let beacons = self.rng.random_ratio(1, 3);
            let consumes = index == 1 || self.rng.random_ratio(3, 4);
            let host = self.add_node(beacons, consumes);
            let pads = match index {
                0 if size == 2 && self.rng.random_ratio(1, 16) => CROWD,
                0 => self.pick(&[1, 1, 2, 3]),
                _ => self.pick(&[0, 0, 1]),
            };
            (0..pads).for_each(|_| self.add_device(host, true));
            if self.rng.random_ratio(1, 5) {
                self.add_device(host, false);
            }
            for extra in (0..2).take(index) {
                let peer = HostId(self.rng.random_range(0..index));
                let pair = self.pick(&[(host, peer), (peer, host)]);
                let known = self.plan.pairs.iter().any(|&it| it == pair || it == (pair.1, pair.0));
                if !known && (extra == 0 || self.rng.random_ratio(1, 4)) {
                    self.plan.pairs.push(pair);
                }
            }
        }
    }

    /// On one node only, since two models would test nothing of padlink's.
    fn install_padforge(&mut self) {
        let (host, generation) = (self.route().0, Some(self.pick(&Generation::ALL)));
        let node = &mut self.plan.nodes[host.0];
        (node.generation, node.beacons, node.consumes) = (generation, false, true);
    }

    /// Makes the first pad a wheel, unless its owner is a PadForge, which could not tell its rest.
    fn fit_a_wheel(&mut self) {
        if self.plan.is_padlink(self.plan.devices[0].owner) {
            let device = &mut self.plan.devices[0];
            (device.wheel, device.drifts) = (true, false);
            device.id = device.id.replace("pad", "wheel");
        }
    }

    /// Puts every node behind a router of its own, and adds the faults of the internet.
    fn go_abroad(&mut self, storm_ms: u64) {
        for index in 0..self.plan.nodes.len() {
            let router = Some(self.pick(&NatKind::ALL));
            (self.plan.nodes[index].router, self.plan.nodes[index].beacons) = (router, false);
        }
        for _ in 0..self.rng.random_range(0..4) {
            let mishaps = [
                Mishap::Network(Weather::RelayOutage, self.pick(&[1, 3, 4, 4])),
                Mishap::Network(Weather::RelayStall, self.rng.random_range(1..30)),
                Mishap::Network(Weather::DhtOutage, 0),
                Mishap::At(self.route().0, Trial::RouterRestart),
            ];
            let mishap = self.pick(&mishaps);
            let span = self.span(mishap, storm_ms);
            self.add_fault(span, mishap);
        }
    }

    /// Has a link need new keys while none can be agreed, which chance alone hardly ever does.
    fn hinder_a_rekey(&mut self) {
        let ((host, peer), start) = (self.route(), self.rng.random_range(1000..2500));
        let left = self.rng.random_range(1..30);
        let (wear, cut_after_ms) =
            self.pick(&[(Trial::DeviceChurn, 0), (Trial::SpentCounters(left), 20)]);
        let end = start + self.rng.random_range(3000..5000);
        self.add_fault(start + cut_after_ms..end, Mishap::At(peer, Trial::CutOffFrom(host)));
        self.add_fault(start..end, Mishap::At(host, wear));
    }

    /// A second or so of taps and steering, from faster than any hand to slow holds.
    fn bout(&mut self, device: DeviceId, mut at_ms: u64) {
        let longest_gap_ms = self.pick(&[3, 20, 20, 150]);
        for _ in 0..self.rng.random_range(4..24) {
            let act = match self.rng.random_range(0..5) {
                0 | 1 => Act::Steer { device, to: self.rng.random() },
                2 => Act::Hold { device, buttons: 0, hat: None },
                _ => {
                    let hat = self.pick(&[None, None, Some(hat::UP), Some(hat::DOWN_LEFT)]);
                    Act::Hold { device, buttons: self.rng.random_range(1..1 << 11), hat }
                }
            };
            self.plan.play.push((millis(at_ms), act));
            at_ms += self.rng.random_range(1..=longest_gap_ms);
        }
        let linger_ms = self.pick(&[10, 100, 1200]);
        self.act_within(at_ms..at_ms + linger_ms, Act::Rest(device));
    }

    fn mishap(&mut self) -> Mishap {
        if self.rng.random_ratio(2, 5) {
            let (weather, most) = self.pick(&[
                (Weather::Loss, 50),
                (Weather::BurstLoss, 15),
                (Weather::Delay, 200),
                (Weather::Jitter, 80),
                (Weather::Reordering, 40),
                (Weather::Duplication, 50),
                (Weather::Corruption, 30),
                (Weather::Replay, 60),
                (Weather::Splicing, 40),
                (Weather::Downgrade, 100),
            ]);
            return Mishap::Network(weather, self.rng.random_range(most / 5..=most));
        }
        let (host, peer) = self.route();
        let device = self.rng.random_range(0..self.plan.devices.len());
        let anyone = HostId(
            (host.0 + self.rng.random_range(1..self.plan.nodes.len())) % self.plan.nodes.len(),
        );
        let trial = match self.rng.random_range(0..21) {
            0..=2 => Trial::CutOffFrom(peer),
            3 => Trial::Kill,
            4 => Trial::PowerCut,
            5 => Trial::Quit,
            6 => Trial::Sleep,
            7 => Trial::ClockDrift(self.rng.random_range(-20_000..=20_000)),
            8 => Trial::ClockStep(millis(self.pick(&[100, 1000, 5000, 20_000]))),
            9 => Trial::NewAddress,
            10 if self.rng.random_ratio(1, 3) && self.plan.devices.len() < CROWD => {
                Trial::DeviceChurn
            }
            10..=12 => {
                return Mishap::At(
                    self.plan.devices[device].owner,
                    Trial::Unplug(DeviceId(device)),
                );
            }
            13 => Trial::DiskFull,
            14 => Trial::WornCounters(self.rng.random_range(8..40)),
            15 => Trial::Refusal,
            16 => Trial::NobodyAnswers,
            17 | 18 => Trial::CallUninvited(anyone),
            19 => Trial::Revoke(peer),
            _ => Trial::Withdraw(peer),
        };
        Mishap::At(host, trial)
    }

    fn span(&mut self, mishap: Mishap, storm_ms: u64) -> Range<u64> {
        let spoils_pairing = matches!(
            mishap,
            Mishap::Network(Weather::Downgrade, _)
                | Mishap::At(_, Trial::Refusal | Trial::NobodyAnswers | Trial::DiskFull)
        );
        let start = match mishap {
            Mishap::At(_, Trial::WornCounters(_)) => return 0..storm_ms,
            _ if spoils_pairing && self.rng.random() => 0,
            Mishap::Network(..) if self.rng.random_ratio(1, 3) => return 0..storm_ms,
            _ => self.rng.random_range(0..storm_ms.min(8000)),
        };
        let longest = self.pick(&[100, 1000, 4000, storm_ms, storm_ms * 4]);
        start..start + self.rng.random_range(1..longest)
    }

    /// Two hosts that are meant to be linked, in either order.
    fn route(&mut self) -> (HostId, HostId) {
        let &(one, other) = self.plan.pairs.choose(&mut self.rng).expect("a plan has a pair");
        self.pick(&[(one, other), (other, one)])
    }

    fn act_within(&mut self, span_ms: Range<u64>, act: Act) {
        self.plan.play.push((millis(self.rng.random_range(span_ms)), act));
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.rng).expect("there is a choice")
    }
}

//! Draws faults that must meet each other, or a user's action, to do harm. Faults that are drawn
//! one by one hardly ever do.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::choice::Choose;
use crate::plan::{Action, DeviceId, Fault, HostFault, NetworkFault, Plan};
use crate::time::millis;
use crate::topology::HostId;

/// On a calm network, every link has settled by then.
const SETTLED_BY_MS: u64 = 2000;

/// Adds episodes to a plan that has its computers and devices.
pub(super) struct EpisodeGenerator<'a> {
    pub(super) plan: &'a mut Plan,
    pub(super) rng: &'a mut ChaCha8Rng,
}

impl EpisodeGenerator<'_> {
    pub(super) fn add_episode(&mut self) {
        let at_ms = self.rng.random_range(SETTLED_BY_MS..self.plan.fault_phase_ms() - 500);
        let Some(&(consumer, device)) = self.plan.remote_devices().choose(self.rng) else { return };
        match self.rng.random_range(0..7) {
            0 => self.add_both_moving(at_ms, consumer, device),
            1 => self.add_delay_step(at_ms, device),
            2 => self.add_stall_over_taps(at_ms, consumer, device),
            3 => self.add_clone(at_ms),
            4 => self.add_impostor(at_ms),
            5 => self.add_dead_admission(),
            _ => self.add_cut_in_handshake(at_ms, consumer, device),
        }
    }

    /// Makes a link need a rekey during a partition.
    pub(super) fn add_rekey_in_partition(&mut self) {
        let (host, peer) = self.rng.pair(self.plan);
        let start = self.rng.random_range(1000..2500);
        let left = self.rng.random_range(1..30);
        let (cause, cut_after_ms) =
            self.rng.pick(&[(HostFault::DeviceChurn, 0), (HostFault::CountersNearEnd(left), 20)]);
        let end = start + self.rng.random_range(3000..5000);
        self.plan
            .add_fault(start + cut_after_ms..end, Fault::Host(peer, HostFault::Partition(host)));
        self.plan.add_fault(start..end, Fault::Host(host, cause));
    }

    /// Cuts one direction while the messages of a rekey cross, and for longer than a link lasts.
    fn add_cut_in_handshake(&mut self, at_ms: u64, consumer: HostId, device: DeviceId) {
        let owner = self.plan.devices[device.0].owner;
        let (from, to) =
            if self.rng.random_ratio(5, 6) { (consumer, owner) } else { (owner, consumer) };
        // The caller has the new keys after 6 ms, and its last message arrives after 7.
        let cut_ms = at_ms + self.rng.pick(&[5, 6, 6, 6, 6, 7]);
        self.plan.faults_end = self.plan.faults_end.max(millis(cut_ms + 17_000));
        self.hold_stick(at_ms - 700, device);
        // Only a peer that is offered devices uses up slots.
        self.plan.nodes[to.0].consumes = true;
        self.plan.add_fault(at_ms..at_ms, Fault::Host(from, HostFault::DeviceChurn));
        self.plan.add_fault(cut_ms..cut_ms + 17_000, Fault::Host(from, HostFault::Partition(to)));
    }

    /// Renumbers both ends of a link in mid-play, as a new router does.
    fn add_both_moving(&mut self, at_ms: u64, consumer: HostId, device: DeviceId) {
        self.hold_stick(at_ms - 400, device);
        for host in [consumer, self.plan.devices[device.0].owner] {
            let can_announce = self.plan.is_padlink(host) && !self.plan.uses_internet();
            self.plan.nodes[host.0].beacons = can_announce;
            self.plan.add_fault(at_ms..at_ms, Fault::Host(host, HostFault::NewAddress));
        }
    }

    fn add_delay_step(&mut self, at_ms: u64, device: DeviceId) {
        self.hold_stick(at_ms - 700, device);
        let step = Fault::Network(NetworkFault::DelayStep, self.rng.random_range(26..=39));
        self.plan.add_fault(at_ms..at_ms + self.rng.random_range(300..2000), step);
    }

    /// Stalls a consumer for about as long as a press stays fresh, or twice that.
    fn add_stall_over_taps(&mut self, at_ms: u64, consumer: HostId, device: DeviceId) {
        let lost_until_ms = at_ms + self.rng.random_range(0..240);
        let end_ms = lost_until_ms + self.rng.random_range(100..300);
        for (after_ms, buttons) in [(5, 1), (25, 0)] {
            let action = Action::Hold { device, buttons, hat: None };
            self.plan.actions.push((millis(at_ms + after_ms), action));
        }
        // A full socket buffer keeps only some of the frames.
        self.plan.add_fault(at_ms..lost_until_ms, Fault::Network(NetworkFault::Loss, 100));
        self.plan.add_fault(at_ms..end_ms, Fault::Host(consumer, HostFault::Stall));
    }

    fn add_clone(&mut self, at_ms: u64) {
        let host = self.rng.pair(self.plan).0;
        self.plan.add_fault(at_ms..at_ms + 4000, Fault::Host(host, HostFault::Clone));
        self.plan.faults_end = self.plan.faults_end.max(millis(at_ms + 4000));
    }

    /// A guest calls itself by another peer's fingerprint, and then the user acts on that peer.
    fn add_impostor(&mut self, at_ms: u64) {
        let (host, victim) = self.rng.pair(self.plan);
        let others: Vec<_> = self.plan.peers_of(host).filter(|&peer| peer != victim).collect();
        let Some(&guest) = others.choose(self.rng) else { return };
        self.plan.add_fault(0..0, Fault::Host(guest, HostFault::Impersonate(victim)));
        self.plan.actions.push((millis(at_ms - 100), Action::AllowDesktop { host, peer: victim }));
        self.plan.add_fault(at_ms..at_ms, Fault::Host(host, HostFault::Revoke(victim)));
    }

    /// One end of a connection vanishes without a word, while the users look at their codes.
    fn add_dead_admission(&mut self) {
        let host = self.rng.pair(self.plan).0;
        let fault = self.rng.pick(&[HostFault::NewAddress, HostFault::PowerCut]);
        let at_ms = self.rng.random_range(300..500);
        self.plan.add_fault(at_ms..at_ms + 1000, Fault::Host(host, fault));
    }

    fn hold_stick(&mut self, at_ms: u64, device: DeviceId) {
        self.plan.actions.push((millis(at_ms), Action::MoveStick { device, to: [9000, 50_000] }));
    }
}

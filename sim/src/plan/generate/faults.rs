//! Draws what goes wrong, and when.

use std::ops::Range;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::choice::Choose;
use crate::plan::{DeviceId, Fault, HostFault, NetworkFault, Plan};
use crate::time::millis;
use crate::topology::HostId;

/// Adds faults to a plan that has its computers and devices.
pub(super) struct FaultGenerator<'a> {
    pub(super) plan: &'a mut Plan,
    pub(super) rng: &'a mut ChaCha8Rng,
}

impl FaultGenerator<'_> {
    /// Adds up to a dozen faults of the kinds that any network can have.
    pub(super) fn add_faults(&mut self) {
        for _ in 0..self.rng.random_range(1..=12) {
            let fault = self.random_fault();
            self.add_at_random_time(fault);
        }
    }

    /// Adds a few faults that no link should notice.
    pub(super) fn add_mild_faults(&mut self) {
        for _ in 0..12 {
            let fault = self.random_fault();
            if fault.is_mild() {
                self.add_at_random_time(fault);
            }
        }
    }

    /// Adds the faults of routers, relays and the DHT.
    pub(super) fn add_internet_faults(&mut self) {
        for _ in 0..self.rng.random_range(0..4) {
            let choices = [
                Fault::Network(NetworkFault::RelayOutage, self.rng.pick(&[1, 3, 4, 4])),
                Fault::Network(NetworkFault::RelayStall, self.rng.random_range(1..30)),
                Fault::Network(NetworkFault::DhtOutage, 0),
                Fault::Host(self.rng.pair(self.plan).0, HostFault::RouterRestart),
            ];
            let fault = self.rng.pick(&choices);
            self.add_at_random_time(fault);
        }
    }

    /// Adds what is simply so on some networks and computers, and has to be lived with.
    pub(super) fn add_lasting_faults(&mut self) {
        // A PadForge cannot live with them, and padlink cannot change that.
        if self.plan.has_padforge() {
            return;
        }
        if self.rng.random_ratio(1, 3) {
            let mtu = Fault::Network(NetworkFault::Mtu, self.rng.pick(&[128, 150]));
            self.add_at_random_time(mtu);
        }
        if self.plan.uses_internet() {
            return;
        }
        let (caller, callee) = self.rng.pick(&self.plan.pairs);
        let is_never_called = self.plan.pairs.iter().all(|&(_, other)| other != caller);
        if is_never_called && self.rng.random_ratio(1, 3) {
            self.add_at_random_time(Fault::Host(callee, HostFault::SecondAddress));
            self.add_at_random_time(Fault::Host(caller, HostFault::Firewall));
        }
        if self.rng.random_ratio(1, 8) {
            self.add_at_random_time(Fault::Host(caller, HostFault::SecondAddress));
        }
        if self.rng.random_ratio(1, 15) {
            let host = self.rng.pick(&[caller, callee]);
            let count = self.rng.random_range(100..400);
            self.add_at_random_time(Fault::Host(host, HostFault::AbsentPeers(count)));
        }
    }

    fn add_at_random_time(&mut self, fault: Fault) {
        let span_ms = self.span(fault);
        self.plan.add_fault(span_ms, fault);
    }

    fn random_fault(&mut self) -> Fault {
        if self.rng.random_ratio(2, 5) {
            let (network_fault, most) = self.rng.pick(&[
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
        let (host, peer) = self.rng.pair(self.plan);
        let device = self.rng.random_range(0..self.plan.devices.len());
        let nodes = self.plan.nodes.len();
        let anyone = HostId((host.0 + self.rng.random_range(1..nodes)) % nodes);
        let host_fault = match self.rng.random_range(0..26) {
            0..=2 => HostFault::Partition(peer),
            3 => HostFault::Kill,
            4 => HostFault::PowerCut,
            5 => HostFault::Quit,
            6 => HostFault::Sleep,
            7 => HostFault::ClockDrift(self.rng.random_range(-20_000..=20_000)),
            8 => HostFault::ClockStep(millis(self.rng.pick(&[100, 1000, 5000, 20_000]))),
            9 => HostFault::NewAddress,
            10 if self.rng.random_ratio(1, 3) && !self.plan.is_crowded() => HostFault::DeviceChurn,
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
            20 => HostFault::Withdraw(peer),
            21 => HostFault::Stall,
            22 => HostFault::SlowDriver,
            23 => HostFault::PowerSaving(millis(self.rng.pick(&[10, 25, 100]))),
            _ if self.plan.is_padlink(host) => HostFault::FailingDriver,
            _ => HostFault::LongId,
        };
        Fault::Host(host, host_fault)
    }

    /// When the fault starts and ends, in milliseconds.
    fn span(&mut self, fault: Fault) -> Range<u64> {
        let fault_phase_ms = self.plan.fault_phase_ms();
        let spoils_pairing = matches!(
            fault,
            Fault::Network(NetworkFault::Downgrade, _)
                | Fault::Host(_, HostFault::Refusal | HostFault::UserAway | HostFault::DiskFull)
        );
        let start = match fault {
            Fault::Host(_, HostFault::CountersNearRekey(_)) => return 0..fault_phase_ms,
            _ if (spoils_pairing || fault.is_lasting()) && self.rng.random() => 0,
            Fault::Network(..) if self.rng.random_ratio(1, 3) => return 0..fault_phase_ms,
            _ => self.rng.random_range(0..fault_phase_ms.min(8000)),
        };
        let longest = match fault {
            _ if fault.is_lasting() => return start..start,
            Fault::Host(_, HostFault::Stall) => 1000,
            _ => self.rng.pick(&[100, 1000, 4000, fault_phase_ms, fault_phase_ms * 4]),
        };
        start..start + self.rng.random_range(1..longest)
    }
}

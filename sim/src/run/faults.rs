//! How each fault of a plan begins and ends.

use std::collections::BTreeSet;

use padlink_link::Sharing;
use padlink_link::ports::Player;
use padlink_link::wire::device_list::device_type;

use super::Run;
use crate::conditions::Conditions;
use crate::datagram::Header;
use crate::host::{User, gamepad};
use crate::plan::{Fault, HostFault, NetworkFault, ScheduledFault};
use crate::time::millis;
use crate::topology::{HostId, Service};
use crate::trace::{FaultEvent, UserAction};

const SLOTS_PER_LINK: usize = 256;
/// Far over padlink's limit, and still in a list that every PadForge can send.
const LONG_ID_BYTES: usize = 1000;

impl Run<'_> {
    /// A fault that cannot happen, such as a crash of a computer that is off, is skipped.
    pub(super) fn begin(&mut self, fault: ScheduledFault) {
        if !self.is_possible(fault.kind) || self.is_active(fault.kind) {
            return self.world.record_fault(None, FaultEvent::Skipped(fault.number));
        }
        self.active.push(fault);
        self.clones.note(self.world, fault.kind);
        match fault.kind {
            Fault::Network(NetworkFault::RelayStall, tenths) => {
                self.world.stall_relays(millis(100) * tenths.into());
            }
            Fault::Network(NetworkFault::Mtu, tens) => self.world.set_mtu(10 * usize::from(tens)),
            _ => {}
        }
        let Fault::Host(host, host_fault) = fault.kind else { return self.apply_network_faults() };
        match host_fault {
            HostFault::Partition(peer) => self.world.cut(host, peer),
            HostFault::Kill => self.world.kill(host),
            HostFault::PowerCut => self.world.cut_power(host),
            HostFault::Quit => {
                self.record_action(host, UserAction::Quit);
                self.world.stop(host);
            }
            HostFault::Sleep => self.world.set_asleep(host, true),
            HostFault::Stall => self.world.set_stalled(host, true),
            HostFault::SecondAddress => {
                let unused = u8::try_from(fault.number + 1).expect("a plan has few faults");
                self.world.add_second_address(host, [10, 0, 1, unused].into());
            }
            HostFault::Firewall => self.world.firewall(host),
            HostFault::PowerSaving(idle) => self.world.set_power_saving(host, Some(idle)),
            HostFault::Clone => self.clones.start(self.world, host),
            HostFault::AbsentPeers(count) => self.world.add_absent_peers(host, count),
            HostFault::Impersonate(peer) => {
                let name = self.world.fingerprint(peer).short();
                self.world.restart_with(host, |setup| setup.config.name = name);
            }
            HostFault::LongId => {
                self.world.plug(host, &format!("{:x<LONG_ID_BYTES$}", fault.number));
            }
            HostFault::FailingDriver => self.world.set_driver_failing(host, true),
            HostFault::SlowDriver => {
                self.world.record_fault(Some(host), FaultEvent::DriverStalled(true));
                Player::all().for_each(|player| self.world.stall_driver(host, player.number()));
            }
            HostFault::ClockDrift(rate) => self.world.set_clock_drift(host, rate),
            HostFault::ClockStep(jump) => self.world.step_clock(host, jump),
            HostFault::NewAddress => {
                let unused = u8::try_from(100 + fault.number).expect("a plan has few faults");
                self.world.move_to(host, [10, 0, 0, unused].into());
            }
            HostFault::RouterRestart if let Some(router) = self.plan.nodes[host.0].router => {
                self.world.put_behind(host, router);
            }
            HostFault::RouterRestart => {}
            HostFault::Unplug(device) => self.world.unplug(self.pads[device.0]),
            HostFault::DeviceChurn => self.churn(host, fault.number),
            HostFault::DiskFull => self.world.set_disk_full(host, true),
            HostFault::CountersNearRekey(left) => {
                // With many devices, a fixed allowance would be gone before the link had settled.
                let devices = self.plan.devices.iter().filter(|it| it.owner == host).count();
                let devices = u32::try_from(devices.max(1)).expect("a plan has few devices");
                self.start_counters_at(host, Header::REKEY_SEQUENCE - left * devices);
            }
            HostFault::CountersNearEnd(left) => self.start_counters_at(host, u32::MAX - left),
            HostFault::Refusal => self.world.set_user(host, User::RefusesAfter(millis(700))),
            HostFault::UserAway => self.world.set_user(host, User::Away),
            HostFault::DialUninvited(peer) => self.dial(host, peer),
            HostFault::Revoke(peer) => {
                self.record_action(host, UserAction::Revoked(peer));
                if let Some(peer) = self.select_peer(host, peer) {
                    let node = self.world.node(host);
                    // The disk may be full.
                    self.world.finish(node.revoke(peer)).ok();
                }
            }
            HostFault::Withdraw(peer) => {
                self.record_action(host, UserAction::Withdrew(peer));
                self.edit_peer(host, peer, |it| it.sharing = Sharing::Only(BTreeSet::new()));
            }
        }
    }

    pub(super) fn end(&mut self, fault: ScheduledFault) {
        // Ending these makes the host act, which it cannot do while it sleeps.
        if let Fault::Host(host, host_fault) = fault.kind
            && matches!(
                host_fault,
                HostFault::Unplug(_)
                    | HostFault::CountersNearRekey(_)
                    | HostFault::CountersNearEnd(_)
            )
            && self.is_asleep(host)
        {
            return self.ending_on_waking.push(fault);
        }
        let Some(index) = self.active.iter().position(|it| it.number == fault.number) else {
            // It was skipped.
            return;
        };
        self.active.remove(index);
        self.clones.note(self.world, fault.kind);
        let Fault::Host(host, host_fault) = fault.kind else { return self.apply_network_faults() };
        match host_fault {
            HostFault::Partition(peer) => self.world.end_partition(host, peer),
            HostFault::Kill | HostFault::PowerCut | HostFault::Quit => self.world.start(host),
            HostFault::PowerSaving(_) => self.world.set_power_saving(host, None),
            HostFault::Clone => self.clones.remove(self.world),
            HostFault::FailingDriver => self.world.set_driver_failing(host, false),
            HostFault::SlowDriver => {
                Player::all().for_each(|player| self.world.resume_driver(host, player.number()));
                self.world.record_fault(Some(host), FaultEvent::DriverStalled(false));
            }
            HostFault::Sleep | HostFault::Stall => {
                if host_fault == HostFault::Sleep {
                    self.world.set_asleep(host, false);
                } else {
                    self.world.set_stalled(host, false);
                }
                for deferred in std::mem::take(&mut self.ending_on_waking) {
                    self.end(deferred);
                }
            }
            HostFault::CountersNearRekey(_) | HostFault::CountersNearEnd(_) => {
                self.start_counters_at(host, 0)
            }
            HostFault::ClockDrift(_) => self.world.set_clock_drift(host, 0),
            HostFault::Unplug(device) => self.world.replug(self.pads[device.0]),
            HostFault::DiskFull => self.world.set_disk_full(host, false),
            HostFault::Refusal | HostFault::UserAway => self.world.set_user(host, User::default()),
            HostFault::Withdraw(peer) => self.share_all(host, peer),
            _ => {}
        }
    }

    pub(super) fn share_all(&mut self, host: HostId, peer: HostId) {
        if self.peer_record(host, peer).is_some_and(|record| record.sharing != Sharing::All) {
            self.edit_peer(host, peer, |record| record.sharing = Sharing::All);
        }
    }

    pub(super) fn is_up(&self, host: HostId) -> bool {
        self.world.is_running(host) && !self.is_asleep(host)
    }

    pub(super) fn is_asleep(&self, host: HostId) -> bool {
        [HostFault::Sleep, HostFault::Stall].iter().any(|&it| self.is_active(Fault::Host(host, it)))
    }

    fn is_active(&self, kind: Fault) -> bool {
        self.active.iter().any(|fault| fault.kind == kind)
    }

    fn is_possible(&self, fault: Fault) -> bool {
        let Fault::Host(host, fault) = fault else { return true };
        match fault {
            HostFault::NewAddress
            | HostFault::RouterRestart
            | HostFault::Partition(_)
            | HostFault::PowerSaving(_) => true,
            HostFault::SecondAddress | HostFault::Firewall => !self.plan.uses_internet(),
            HostFault::Clone => {
                let is_calm = self.active.iter().all(|fault| fault.kind.is_mild());
                is_calm && self.clones.can_start(self.plan, self.world, host)
            }
            HostFault::LongId => self.is_up(host) && !self.plan.is_padlink(host),
            HostFault::Kill
            | HostFault::PowerCut
            | HostFault::Quit
            | HostFault::Sleep
            | HostFault::Stall
            | HostFault::Unplug(_)
            | HostFault::DeviceChurn
            | HostFault::ClockDrift(_)
            | HostFault::ClockStep(_)
            | HostFault::Refusal
            | HostFault::UserAway
            | HostFault::DialUninvited(_) => self.is_up(host),
            // These need a disk, counters or settings that a PadForge model does not have.
            HostFault::DiskFull
            | HostFault::AbsentPeers(_)
            | HostFault::Impersonate(_)
            | HostFault::FailingDriver
            | HostFault::SlowDriver
            | HostFault::CountersNearRekey(_)
            | HostFault::CountersNearEnd(_)
            | HostFault::Revoke(_)
            | HostFault::Withdraw(_) => self.is_up(host) && self.plan.is_padlink(host),
        }
    }

    /// Restarts the node to do so. On a live link, the peer would take such a jump for a replay.
    fn start_counters_at(&mut self, host: HostId, first_sequence: u32) {
        self.world.host(host).setup.borrow_mut().config.first_sequence = first_sequence;
        if self.is_up(host) {
            self.world.restart_with(host, |_| ());
        }
    }

    /// Plugs in and unplugs enough devices to use up a link's slots.
    fn churn(&mut self, host: HostId, round: usize) {
        for number in 0..=SLOTS_PER_LINK {
            let mut info = gamepad(&format!("visitor-{round}-{number}"));
            info.device_type = device_type::KEYBOARD;
            let device = self.world.plug_device(host, info);
            self.world.unplug(device);
        }
    }

    /// Sets the network's conditions and services from all the network faults in force.
    fn apply_network_faults(&mut self) {
        let mut conditions = Conditions::WIRED;
        let mut down = Vec::new();
        for fault in &self.active {
            let Fault::Network(network_fault, severity) = fault.kind else { continue };
            let chance = f64::from(severity) / 100.0;
            let span = millis(severity.into());
            match network_fault {
                NetworkFault::Loss => conditions.loss = chance,
                NetworkFault::BurstLoss => conditions.bursts = chance,
                NetworkFault::Delay => conditions.delay = span,
                NetworkFault::DelayStep => conditions.delay = span * 10,
                NetworkFault::Jitter => conditions.jitter = span,
                NetworkFault::Reordering => conditions.reordering = chance,
                NetworkFault::Duplication => conditions.duplication = chance,
                NetworkFault::Corruption => conditions.corruption = chance,
                NetworkFault::Replay => conditions.replay = chance,
                NetworkFault::Splicing => conditions.splicing = chance,
                NetworkFault::Downgrade => conditions.downgrade = chance,
                NetworkFault::RelayOutage => down.extend(&Service::RELAYS[..severity.into()]),
                NetworkFault::DhtOutage => down.push(Service::Dht),
                NetworkFault::RelayStall | NetworkFault::Mtu => {}
            }
        }
        self.world.set_conditions(conditions);
        if self.plan.uses_internet() {
            for service in Service::RELAYS.into_iter().chain([Service::Dht]) {
                self.world.set_services_up(&[service], !down.contains(&service));
            }
        }
    }
}

//! How each fault of a plan begins and ends.

use std::collections::BTreeSet;

use padlink_link::Sharing;
use padlink_link::wire::device_list::device_type;

use super::Run;
use crate::host::{HostId, Person, gamepad};
use crate::network::{Conditions, Header, Service};
use crate::plan::{Episode, Mishap, Trial, Weather};
use crate::time::millis;
use crate::trace::{Deed, Fault};

const SLOTS_PER_LINK: usize = 256;

impl Run<'_> {
    /// A fault that cannot happen, such as a crash of a computer that is off, is skipped.
    pub(super) fn begin(&mut self, fault: Episode) {
        let possible = match fault.mishap {
            Mishap::Network(..)
            | Mishap::At(_, Trial::NewAddress | Trial::RouterRestart | Trial::CutOffFrom(_)) => {
                true
            }
            Mishap::At(host, Trial::Kill | Trial::PowerCut | Trial::Quit | Trial::Sleep)
            | Mishap::At(host, Trial::Unplug(_) | Trial::DeviceChurn)
            | Mishap::At(host, Trial::ClockDrift(_) | Trial::ClockStep(_))
            | Mishap::At(host, Trial::Refusal | Trial::NobodyAnswers | Trial::CallUninvited(_)) => {
                self.is_up(host)
            }
            Mishap::At(host, _) => self.is_up(host) && self.plan.is_padlink(host),
        };
        if !possible || self.is_in_force(fault.mishap) {
            return self.world.note(None, Fault::Skipped(fault.number));
        }
        self.in_force.push(fault);
        if let Mishap::Network(Weather::RelayStall, tenths) = fault.mishap {
            self.world.stall_relays(millis(100) * tenths.into());
        }
        let Mishap::At(host, trial) = fault.mishap else { return self.set_weather() };
        match trial {
            Trial::CutOffFrom(peer) => self.world.cut(host, peer),
            Trial::Kill => self.world.kill(host),
            Trial::PowerCut => self.world.cut_power(host),
            Trial::Quit => {
                self.note(host, Deed::Quit);
                self.world.stop(host);
            }
            Trial::Sleep => self.world.set_asleep(host, true),
            Trial::ClockDrift(rate) => self.world.set_clock_drift(host, rate),
            Trial::ClockStep(jump) => self.world.step_clock(host, jump),
            Trial::NewAddress => {
                let unused = u8::try_from(100 + fault.number).expect("a plan has few faults");
                self.world.move_to(host, [10, 0, 0, unused].into());
            }
            Trial::RouterRestart if let Some(router) = self.plan.nodes[host.0].router => {
                self.world.put_behind(host, router);
            }
            Trial::RouterRestart => {}
            Trial::Unplug(device) => self.world.unplug(self.pads[device.0]),
            Trial::DeviceChurn => self.churn(host, fault.number),
            Trial::DiskFull => self.world.set_disk_full(host, true),
            Trial::WornCounters(left) => {
                // With many devices, a fixed allowance would be gone before the link had settled.
                let devices = self.plan.devices.iter().filter(|it| it.owner == host).count();
                let devices = u32::try_from(devices.max(1)).expect("a plan has few devices");
                self.start_counters_at(host, Header::WORN - left * devices);
            }
            Trial::SpentCounters(left) => self.start_counters_at(host, u32::MAX - left),
            Trial::Refusal => self.world.set_person(host, Person::RefusesAfter(millis(700))),
            Trial::NobodyAnswers => self.world.set_person(host, Person::Away),
            Trial::CallUninvited(peer) => self.call(host, peer),
            Trial::Revoke(peer) => {
                self.note(host, Deed::Revoked(peer));
                let (node, peer) = (self.world.node(host), self.world.fingerprint(peer));
                // The two may not be paired, or the disk may be full.
                self.world.finish(node.revoke(peer)).ok();
            }
            Trial::Withdraw(peer) => {
                self.note(host, Deed::Withdrew(peer));
                self.edit_peer(host, peer, |it| it.sharing = Sharing::Only(BTreeSet::new()));
            }
        }
    }

    pub(super) fn end(&mut self, fault: Episode) {
        if let Mishap::At(host, trial) = fault.mishap
            && matches!(trial, Trial::Unplug(_) | Trial::WornCounters(_) | Trial::SpentCounters(_))
            && self.is_asleep(host)
        {
            return self.ending_on_waking.push(fault);
        }
        if self.in_force.extract_if(.., |it| it.number == fault.number).next().is_none() {
            return;
        }
        let Mishap::At(host, trial) = fault.mishap else { return self.set_weather() };
        match trial {
            Trial::CutOffFrom(peer) => self.world.mend(host, peer),
            Trial::Kill | Trial::PowerCut | Trial::Quit => self.world.start(host),
            Trial::Sleep => {
                self.world.set_asleep(host, false);
                std::mem::take(&mut self.ending_on_waking).into_iter().for_each(|it| self.end(it));
            }
            Trial::WornCounters(_) | Trial::SpentCounters(_) => self.start_counters_at(host, 0),
            Trial::ClockDrift(_) => self.world.set_clock_drift(host, 0),
            Trial::Unplug(device) => self.world.replug(self.pads[device.0]),
            Trial::DiskFull => self.world.set_disk_full(host, false),
            Trial::Refusal | Trial::NobodyAnswers => self.world.set_person(host, Person::default()),
            Trial::Withdraw(peer) => self.share_all(host, peer),
            _ => {}
        }
    }

    pub(super) fn share_all(&mut self, host: HostId, peer: HostId) {
        if self.record(host, peer).is_some_and(|record| record.sharing != Sharing::All) {
            self.edit_peer(host, peer, |record| record.sharing = Sharing::All);
        }
    }

    pub(super) fn is_up(&self, host: HostId) -> bool {
        self.world.host(host).is_running() && !self.is_asleep(host)
    }

    pub(super) fn is_asleep(&self, host: HostId) -> bool {
        self.is_in_force(Mishap::At(host, Trial::Sleep))
    }

    fn is_in_force(&self, mishap: Mishap) -> bool {
        self.in_force.iter().any(|fault| fault.mishap == mishap)
    }

    /// A counter cannot jump on a live link, whose peer would take that for a step back.
    fn start_counters_at(&mut self, host: HostId, first_sequence: u32) {
        self.world.host(host).setup.borrow_mut().config.first_sequence = first_sequence;
        if self.is_up(host) {
            self.world.restart_with(host, |_| ());
        }
    }

    fn churn(&mut self, host: HostId, round: usize) {
        for number in 0..SLOTS_PER_LINK {
            let mut info = gamepad(&format!("visitor-{round}-{number}"));
            info.device_type = device_type::KEYBOARD;
            let visitor = self.world.plug_device(host, info);
            self.world.unplug(visitor);
        }
    }

    fn set_weather(&mut self) {
        let (mut conditions, mut down) = (Conditions::WIRED, Vec::new());
        for fault in &self.in_force {
            let Mishap::Network(weather, figure) = fault.mishap else { continue };
            let (chance, span) = (f64::from(figure) / 100.0, millis(figure.into()));
            match weather {
                Weather::Loss => conditions.loss = chance,
                Weather::BurstLoss => conditions.bursts = chance,
                Weather::Delay => conditions.delay = span,
                Weather::Jitter => conditions.jitter = span,
                Weather::Reordering => conditions.reordering = chance,
                Weather::Duplication => conditions.duplication = chance,
                Weather::Corruption => conditions.corruption = chance,
                Weather::Replay => conditions.replay = chance,
                Weather::Splicing => conditions.splicing = chance,
                Weather::Downgrade => conditions.downgrade = chance,
                Weather::RelayOutage => down.extend(&Service::RELAYS[..figure.into()]),
                Weather::DhtOutage => down.push(Service::Dht),
                Weather::RelayStall => {}
            }
        }
        self.world.set_conditions(conditions);
        for service in
            Service::RELAYS.into_iter().chain([Service::Dht]).filter(|_| self.plan.is_abroad())
        {
            self.world.set_up(&[service], !down.contains(&service));
        }
    }
}

//! Finds the mistakes in a plan that a person has edited, which would otherwise pass for bugs.

use std::time::Duration;

use padlink_link::ports::Player;

use super::{Action, DeviceId, DevicePlan, Fault, HostFault, NetworkFault, Plan, ScheduledFault};
use crate::time::seconds;
use crate::topology::{HostId, Service};

const LONGEST_TIME: Duration = seconds(3600);
/// A fault's number picks the last byte of a new address.
const MOST_FAULTS: usize = 100;
const MOST_ABSENT_PEERS: u16 = 10_000;
/// IPv6 guarantees 1,280 bytes.
const LEAST_MTU_TENS: u8 = 128;
const MOST_DRIFT_PPM: u32 = 500_000;
const MOST_DATAGRAMS_LEFT: u32 = 1_000_000;

/// Nothing, or what is wrong in words.
type Checked = Result<(), String>;

/// Returns the message as an error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}

impl Plan {
    pub(super) fn validate(&self) -> Checked {
        ensure!(self.faults_end <= LONGEST_TIME, "faults may last for at most {LONGEST_TIME:?}");
        self.check_nodes()?;
        for device in &self.devices {
            self.check_device(device).map_err(|error| format!("device {}: {error}", device.id))?;
        }
        for &(caller, callee) in &self.pairs {
            self.check_peers(caller, callee).map_err(|error| format!("a pair: {error}"))?;
        }
        for fault in &self.faults {
            self.check_fault(fault).map_err(|error| format!("fault {}: {error}", fault.number))?;
        }
        for &(at, action) in &self.actions {
            let locate = |error| format!("the action at {} ms: {error}", at.as_millis());
            self.check_action(at, action).map_err(locate)?;
        }
        Ok(())
    }

    fn check_nodes(&self) -> Checked {
        ensure!(!self.nodes.is_empty(), "it has no nodes");
        for node in &self.nodes {
            let namesakes = self.nodes.iter().filter(|other| other.name == node.name).count();
            ensure!(namesakes == 1, "two nodes are called {}", node.name);
            let like_the_rest = node.router.is_some() == self.uses_internet();
            ensure!(like_the_rest, "either every node has a router, or none does");
        }
        Ok(())
    }

    fn check_device(&self, device: &DevicePlan) -> Checked {
        let namesakes = self.devices.iter().filter(|other| other.id == device.id).count();
        ensure!(namesakes == 1, "two devices have this id");
        self.check_host(device.owner)
    }

    fn check_fault(&self, fault: &ScheduledFault) -> Checked {
        let namesakes = self.faults.iter().filter(|other| other.number == fault.number).count();
        ensure!(namesakes == 1, "two faults have this number");
        ensure!(fault.number < MOST_FAULTS, "its number must be below {MOST_FAULTS}");
        ensure!(fault.start <= fault.end, "it ends before it starts");
        ensure!(fault.end <= self.faults_end, "it ends after faults_end_ms");
        match fault.kind {
            Fault::Network(kind, severity) => check_severity(kind, severity),
            Fault::Host(host, kind) => self.check_host_fault(host, kind),
        }
    }

    fn check_host_fault(&self, host: HostId, fault: HostFault) -> Checked {
        self.check_host(host)?;
        match fault {
            HostFault::Partition(peer)
            | HostFault::DialUninvited(peer)
            | HostFault::Revoke(peer)
            | HostFault::Impersonate(peer)
            | HostFault::Withdraw(peer) => self.check_peers(host, peer)?,
            HostFault::Unplug(device) => {
                ensure!(self.find_device(device)?.owner == host, "another node has that device");
            }
            HostFault::AbsentPeers(count) => {
                let most = MOST_ABSENT_PEERS;
                ensure!(count <= most, "at most {most} peers can be absent");
            }
            HostFault::ClockDrift(ppm) => {
                let most = MOST_DRIFT_PPM;
                ensure!(ppm.unsigned_abs() <= most, "a clock drifts by at most {most} ppm");
            }
            HostFault::ClockStep(step) => {
                ensure!(step <= LONGEST_TIME, "a clock steps by at most {LONGEST_TIME:?}");
            }
            HostFault::CountersNearRekey(left) | HostFault::CountersNearEnd(left) => {
                let most = MOST_DATAGRAMS_LEFT;
                ensure!(left <= most, "it leaves at most {most} datagrams");
            }
            _ => {}
        }
        Ok(())
    }

    fn check_action(&self, at: Duration, action: Action) -> Checked {
        ensure!(at < self.faults_end, "it is at or after faults_end_ms");
        match action {
            Action::Pair { caller: host, callee: peer }
            | Action::AllowDesktop { host, peer }
            | Action::Kick { host, peer, .. }
            | Action::LimitStay { host, peer, .. } => self.check_peers(host, peer),
            Action::Hold { device, .. }
            | Action::MoveStick { device, .. }
            | Action::MoveTriggers { device, .. }
            | Action::MoveMouse { device, .. }
            | Action::Release(device) => self.find_device(device).map(drop),
            Action::Push { host, device, .. }
            | Action::Light { host, device, .. }
            | Action::Mute { host, device, .. }
            | Action::Haptics { host, device, .. }
            | Action::Sound { host, device, .. } => {
                self.check_peers(host, self.find_device(device)?.owner)
            }
            Action::Assign { host, device, player } => {
                self.check_peers(host, self.find_device(device)?.owner)?;
                self.check_player(host, player)
            }
            Action::Rumble { host, player, .. } => self.check_player(host, player),
        }
    }

    fn check_player(&self, host: HostId, number: u8) -> Checked {
        ensure!(Player::from_number(number).is_some(), "there is no player {number}");
        self.check_host(host)
    }

    fn check_peers(&self, host: HostId, peer: HostId) -> Checked {
        ensure!(host != peer, "node {} cannot be a peer of itself", host.0);
        self.check_host(host)?;
        self.check_host(peer)
    }

    fn check_host(&self, HostId(index): HostId) -> Checked {
        ensure!(index < self.nodes.len(), "there is no node {index}; they are numbered from 0");
        Ok(())
    }

    fn find_device(&self, DeviceId(index): DeviceId) -> Result<&DevicePlan, String> {
        let missing = || format!("there is no device {index}; they are numbered from 0");
        self.devices.get(index).ok_or_else(missing)
    }
}

fn check_severity(fault: NetworkFault, severity: u8) -> Checked {
    let most = match fault {
        NetworkFault::Loss
        | NetworkFault::BurstLoss
        | NetworkFault::Reordering
        | NetworkFault::Duplication
        | NetworkFault::Corruption
        | NetworkFault::Replay
        | NetworkFault::Splicing
        | NetworkFault::Downgrade => 100,
        NetworkFault::RelayOutage => Service::RELAYS.len(),
        NetworkFault::Mtu => {
            ensure!(severity >= LEAST_MTU_TENS, "its severity is at least {LEAST_MTU_TENS}");
            return Ok(());
        }
        _ => return Ok(()),
    };
    ensure!(usize::from(severity) <= most, "its severity is at most {most}");
    Ok(())
}

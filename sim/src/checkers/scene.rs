//! What the trace so far says about the world, for every checker to share.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::time::Duration;

use padlink_link::ports::Player;
use padlink_link::testing::Kind;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use padlink_link::{Fingerprint, Placement};

use super::Violation;
use crate::host::HostId;
use crate::network::{Datagram, Header, public_ip};
use crate::plan::{DeviceId, DevicePlan, Plan};
use crate::trace::{Deed, Fault, Happening};
use crate::world::World;

pub(super) struct Scene<'a> {
    pub(super) plan: &'a Plan,
    pub(super) now: Duration,
    /// The state that each real device is in.
    pub(super) real: Vec<InputState>,
    /// The state that each is in when it is let go.
    pub(super) rests: Vec<InputState>,
    /// Every address that a host has had.
    pub(super) addresses: BTreeMap<IpAddr, HostId>,
    fingerprints: BTreeMap<Fingerprint, HostId>,
    ids: BTreeMap<&'a str, DeviceId>,
    hosts: Vec<HostView>,
}

#[derive(Default)]
pub(super) struct HostView {
    pub(super) asleep: bool,
    /// The peers on its disk.
    pub(super) stored: BTreeSet<HostId>,
    pub(super) process: Process,
}

/// What a crash wipes out.
#[derive(Default)]
pub(super) struct Process {
    /// When it began or last woke, since nothing can be overdue from before then.
    pub(super) alert_since: Duration,
    pub(super) trusted: BTreeSet<HostId>,
    pub(super) linked: BTreeSet<HostId>,
    pub(super) remotes: BTreeMap<DeviceId, RemoteView>,
    pub(super) pads: BTreeMap<Player, InputState>,
    /// Its own devices whose motors are running, and for whom.
    pub(super) rumbling: BTreeMap<DeviceId, HostId>,
    /// When each kind of datagram last came from each host.
    arrivals: BTreeMap<(HostId, u8), Duration>,
}

/// A peer's device, as a consumer has reported it.
pub(super) struct RemoteView {
    pub(super) state: InputState,
    pub(super) placement: Placement,
}

impl<'a> Scene<'a> {
    pub(super) fn new(plan: &'a Plan, world: &World) -> Self {
        let hosts = || (0..plan.nodes.len()).map(HostId);
        let ids = plan.devices.iter().map(|device| device.id.as_str());
        Self {
            plan,
            now: Duration::ZERO,
            real: plan.devices.iter().map(DevicePlan::rest).collect(),
            rests: plan.devices.iter().map(DevicePlan::rest).collect(),
            addresses: hosts()
                .flat_map(|host| addresses_at(world.address(host).ip(), host))
                .collect(),
            fingerprints: hosts().map(|host| (world.fingerprint(host), host)).collect(),
            ids: ids.zip((0..).map(DeviceId)).collect(),
            hosts: hosts().map(|_| HostView::default()).collect(),
        }
    }

    pub(super) fn host(&self, host: HostId) -> &HostView {
        &self.hosts[host.0]
    }

    pub(super) fn process(&self, host: HostId) -> &Process {
        &self.hosts[host.0].process
    }

    /// The padlinks that can be held to a deadline now.
    pub(super) fn awake(&self) -> impl Iterator<Item = (HostId, &Process)> {
        let hosts = (0..).map(HostId).zip(&self.hosts);
        hosts
            .filter(|&(host, view)| !view.asleep && self.is_padlink(host))
            .map(|(host, view)| (host, &view.process))
    }

    pub(super) fn name(&self, host: HostId) -> &str {
        self.plan.nodes[host.0].name
    }

    pub(super) fn is_padlink(&self, host: HostId) -> bool {
        self.plan.is_padlink(host)
    }

    pub(super) fn peer(&self, fingerprint: &Fingerprint) -> HostId {
        *self.fingerprints.get(fingerprint).expect("only a host's key can be proved")
    }

    /// `None` for a device that only passes through.
    pub(super) fn device(&self, id: &str) -> Option<DeviceId> {
        self.ids.get(id).copied()
    }

    pub(super) fn id(&self, device: DeviceId) -> &str {
        &self.plan.devices[device.0].id
    }

    pub(super) fn owner(&self, device: DeviceId) -> HostId {
        self.plan.devices[device.0].owner
    }

    /// Whether the device with this id is let go in `state`.
    pub(super) fn is_at_rest(&self, id: &str, state: &InputState) -> bool {
        self.device(id).map_or_else(|| is_neutral(state), |device| *state == self.rests[device.0])
    }

    /// Whether a pad that has lost its source may show `state`.
    pub(super) fn is_any_rest(&self, state: &InputState) -> bool {
        self.rests.contains(state)
    }

    /// The device that feeds a player.
    pub(super) fn source(&self, host: HostId, player: Player) -> Option<DeviceId> {
        let mut remotes = self.process(host).remotes.iter();
        remotes.find(|(_, it)| it.placement == Placement::Seated(player)).map(|(&it, _)| it)
    }

    /// Whom a sealed datagram is for, and its header.
    pub(super) fn addressee(&self, datagram: &Datagram) -> Option<(HostId, Header)> {
        self.addresses.get(&datagram.to.ip()).copied().zip(Header::of(datagram))
    }

    /// How long `host` has been awake with no datagram of this kind from `peer`.
    pub(super) fn silence(&self, host: HostId, peer: HostId, kind: Kind) -> Duration {
        let process = self.process(host);
        let arrival = process.arrivals.get(&(peer, kind.0)).copied().unwrap_or_default();
        self.now - arrival.max(process.alert_since)
    }

    pub(super) fn violation(&self, promise: &'static str, charge: (HostId, String)) -> Violation {
        let detail = format!("{} {}", self.name(charge.0), charge.1);
        Violation { promise, at: self.now, host: Some(charge.0), detail }
    }

    pub(super) fn update(&mut self, host: HostId, what: &Happening) {
        let Self { now, real, rests, addresses, fingerprints, ids, hosts, .. } = self;
        let HostView { asleep, stored, process } = &mut hosts[host.0];
        let device = |id: &String| ids.get(id.as_str()).copied();
        match what {
            _ if ends_process(what) => *process = Process::default(),
            Happening::Started => (process.alert_since, process.trusted) = (*now, stored.clone()),
            Happening::Fault(Fault::Asleep(is)) => (process.alert_since, *asleep) = (*now, *is),
            Happening::Fault(Fault::MovedTo(ip)) => addresses.extend(addresses_at(*ip, host)),
            Happening::Saved { peers } => {
                *stored = peers.iter().map(|it| fingerprints[it]).collect()
            }
            Happening::Paired(peer) => _ = process.trusted.insert(fingerprints[peer]),
            Happening::Deed(Deed::Revoked(peer)) => _ = process.trusted.remove(peer),
            Happening::Linked(peer) => _ = process.linked.insert(fingerprints[peer]),
            Happening::Unlinked(peer, _) => _ = process.linked.remove(&fingerprints[peer]),
            Happening::Arrived { from, kind, .. } => {
                process.arrivals.insert((*from, kind.0), *now);
            }
            Happening::PadCreated(player) => {
                _ = process.pads.insert(*player, InputState::default());
            }
            Happening::PadShowed(player, state) => {
                process.pads.insert(*player, (**state).clone());
            }
            Happening::PadDestroyed(player) => _ = process.pads.remove(player),
            Happening::Played { id, state } if let Some(device) = device(id) => {
                real[device.0].clone_from(state);
            }
            Happening::DeviceAdded { id, .. } if let Some(device) = device(id) => {
                let view =
                    RemoteView { state: rests[device.0].clone(), placement: Placement::Offline };
                process.remotes.insert(device, view);
            }
            Happening::DeviceRemoved { id, .. } if let Some(device) = device(id) => {
                process.remotes.remove(&device);
            }
            Happening::Placed { id, placement, .. } if let Some(device) = device(id) => {
                process.remotes.entry(device).and_modify(|it| it.placement = *placement);
            }
            Happening::Input { id, state, .. } if let Some(device) = device(id) => {
                process.remotes.entry(device).and_modify(|it| it.state.clone_from(state));
            }
            Happening::Effect { peer, id, effect } if let Some(device) = device(id) => {
                match is_running(effect) {
                    Some(true) => process.rumbling.insert(device, fingerprints[peer]),
                    Some(false) => process.rumbling.remove(&device),
                    None => None,
                };
            }
            _ => {}
        }
    }
}

fn addresses_at(ip: IpAddr, host: HostId) -> [(IpAddr, HostId); 2] {
    [(ip, host), (public_ip(ip), host)]
}

pub(super) fn ends_process(what: &Happening) -> bool {
    matches!(what, Happening::Exited | Happening::Fault(Fault::Killed | Fault::PowerLost))
}

/// Whether the motors run after `effect`, if it concerns them.
pub(super) fn is_running(effect: &Effect) -> Option<bool> {
    let Effect::Vibration(vibration) = effect else { return None };
    Some(vibration.left > 0 || vibration.right > 0)
}

fn is_neutral(state: &InputState) -> bool {
    *state == InputState::default()
}

//! What the trace so far says about the world, for every checker to share.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::time::Duration;

use padlink_link::ports::Player;
use padlink_link::reports::SonyModel;
use padlink_link::testing::MessageKind;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use padlink_link::{Fingerprint, Placement};

use super::obligations::{Judged, Obligation};
use super::streams::Streams;
use crate::datagram::{Datagram, Header};
use crate::plan::{DeviceId, DeviceKind, DevicePlan, Plan};
use crate::topology::{HostId, public_ip};
use crate::trace::{FaultEvent, Record, TraceEvent, UserAction};
use crate::world::World;

/// The world as the trace has described it so far.
pub(super) struct WorldView<'a> {
    pub(super) plan: &'a Plan,
    pub(super) now: Duration,
    /// The state that each real device is in.
    pub(super) real: Vec<InputState>,
    /// The state that each is in when it is let go.
    pub(super) rests: Vec<InputState>,
    /// Every address that a host has had.
    pub(super) addresses: BTreeMap<IpAddr, HostId>,
    pub(super) streams: Streams<'a>,
    pub(super) judged: RefCell<Judged>,
    fingerprints: BTreeMap<Fingerprint, HostId>,
    ids: BTreeMap<&'a str, DeviceId>,
    hosts: Vec<HostView>,
}

#[derive(Default)]
pub(super) struct HostView {
    pub(super) asleep: bool,
    pub(super) is_driver_failing: bool,
    /// The peers on its disk.
    pub(super) stored: BTreeSet<HostId>,
    pub(super) process: ProcessView,
}

/// The state of a host's process, which a crash wipes out.
#[derive(Default)]
pub(super) struct ProcessView {
    /// When it started or last woke. No deadline counts from before then.
    pub(super) awake_since: Duration,
    pub(super) trusted: BTreeSet<HostId>,
    pub(super) linked: BTreeSet<HostId>,
    pub(super) kicked: BTreeSet<HostId>,
    pub(super) muted: BTreeSet<DeviceId>,
    pub(super) remotes: BTreeMap<DeviceId, RemoteView>,
    pub(super) pads: BTreeMap<Player, InputState>,
    /// Its pads may show older states than the node has given them.
    pub(super) is_driver_stalled: bool,
    /// The peers' devices that have a working virtual keyboard or mouse.
    pub(super) peripherals: BTreeSet<DeviceId>,
    /// Its own devices whose motors are running, and for whom.
    pub(super) rumbling: BTreeMap<DeviceId, HostId>,
    /// Whether its user has a prompt to answer.
    pub(super) is_prompting: bool,
    /// For a PadForge, how many of its attempts to link are holding up others.
    pub(super) attempts: usize,
    /// When each kind of datagram last came from each host.
    arrivals: BTreeMap<(HostId, u8), Duration>,
}

/// A peer's device, as a consumer has reported it.
pub(super) struct RemoteView {
    pub(super) state: InputState,
    pub(super) placement: Placement,
}

impl<'a> WorldView<'a> {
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
            streams: Streams::new(plan),
            judged: Judged::NONE.into(),
            fingerprints: hosts().map(|host| (world.fingerprint(host), host)).collect(),
            ids: ids.zip((0..).map(DeviceId)).collect(),
            hosts: hosts().map(|_| HostView::default()).collect(),
        }
    }

    /// A clone is no node of the plan, so nothing that happens there or comes from there is.
    pub(super) fn is_about_plan(&self, record: &Record) -> bool {
        let sender = match record.event {
            TraceEvent::Arrived { from, .. } | TraceEvent::HandshakeArrived { from } => Some(from),
            _ => None,
        };
        record.host.into_iter().chain(sender).all(|host| host.0 < self.hosts.len())
    }

    pub(super) fn host(&self, host: HostId) -> &HostView {
        &self.hosts[host.0]
    }

    pub(super) fn process(&self, host: HostId) -> &ProcessView {
        &self.hosts[host.0].process
    }

    /// The padlinks that are not asleep, which are the only hosts that deadlines apply to.
    pub(super) fn awake(&self) -> impl Iterator<Item = (HostId, &ProcessView)> {
        let hosts = (0..).map(HostId).zip(&self.hosts);
        hosts
            .filter(|&(host, state)| !state.asleep && self.is_padlink(host))
            .map(|(host, state)| (host, &state.process))
    }

    pub(super) fn name(&self, host: HostId) -> &str {
        self.plan.nodes[host.0].name
    }

    pub(super) fn is_padlink(&self, host: HostId) -> bool {
        self.plan.is_padlink(host)
    }

    pub(super) fn peer(&self, fingerprint: &Fingerprint) -> HostId {
        *self.fingerprints.get(fingerprint).expect("every peer is one of the hosts")
    }

    /// Whether the user of `host` lets the device play: it is not muted, and its owner is paired and
    /// not kicked.
    pub(super) fn admits(&self, host: HostId, device: DeviceId) -> bool {
        let ProcessView { trusted, kicked, muted, .. } = self.process(host);
        let owner = self.owner(device);
        trusted.contains(&owner) && !kicked.contains(&owner) && !muted.contains(&device)
    }

    /// The peer that a host stops trusting with this event.
    pub(super) fn unpaired_by(&self, event: &TraceEvent) -> Option<HostId> {
        match event {
            TraceEvent::User(UserAction::Revoked(peer)) => Some(*peer),
            TraceEvent::GuestExpired(peer) => Some(self.peer(peer)),
            _ => None,
        }
    }

    /// `None` for a device that is not in the plan, such as those of a churn fault.
    pub(super) fn device(&self, id: &str) -> Option<DeviceId> {
        self.ids.get(id).copied()
    }

    /// The kinds of datagram that carry the device's effects. Between padlinks, Sony's reports are
    /// repeated in an extension.
    pub(super) fn effect_kinds(&self, device: DeviceId) -> &'static [MessageKind] {
        match self.plan.devices[device.0].kind {
            DeviceKind::DualSense => &[MessageKind::OUTPUT, MessageKind::EXTENSION],
            _ => &[MessageKind::OUTPUT],
        }
    }

    pub(super) fn takes_player(&self, device: DeviceId) -> bool {
        self.plan.devices[device.0].kind.takes_player()
    }

    pub(super) fn id(&self, device: DeviceId) -> &str {
        &self.plan.devices[device.0].id
    }

    pub(super) fn owner(&self, device: DeviceId) -> HostId {
        self.plan.devices[device.0].owner
    }

    /// Whether the device with this id is let go in `state`.
    pub(super) fn is_at_rest(&self, id: &str, state: &InputState) -> bool {
        self.device(id).map_or_else(
            || is_neutral(state),
            |device| without_travel(state) == self.rests[device.0],
        )
    }

    /// Whether `host` lets go of the device by showing `state`.
    pub(super) fn is_release(&self, host: HostId, device: DeviceId, state: &InputState) -> bool {
        let rest = &self.rests[device.0];
        let was_held = self.process(host).remotes.get(&device).is_some_and(|it| it.state != *rest);
        was_held && without_travel(state) == *rest
    }

    /// Whether a pad that has lost its source may show `state`.
    pub(super) fn is_any_rest(&self, state: &InputState) -> bool {
        self.rests.contains(state)
    }

    /// The devices that feed a player.
    pub(super) fn sources(&self, host: HostId, player: Player) -> impl Iterator<Item = DeviceId> {
        let remotes = self.process(host).remotes.iter();
        let seated = remotes.filter(move |(_, it)| it.placement == Placement::Seated(player));
        seated.map(|(&device, _)| device)
    }

    /// Whether a pad may be fed by a device that is not shown as its player, because the pad has
    /// only just been made again.
    pub(super) fn has_failed_device(&self, host: HostId) -> bool {
        self.process(host).remotes.values().any(|it| it.placement == Placement::Failed)
    }

    /// The host that a sealed datagram is sent to, and its header.
    pub(super) fn addressee(&self, datagram: &Datagram) -> Option<(HostId, Header)> {
        self.addresses.get(&datagram.to.ip()).copied().zip(Header::of(datagram))
    }

    /// How long `host` has been awake with no datagram of this kind from `peer`.
    pub(super) fn silence(&self, host: HostId, peer: HostId, kind: MessageKind) -> Duration {
        let process = self.process(host);
        let arrival = process.arrivals.get(&(peer, kind.0)).copied().unwrap_or_default();
        self.now - arrival.max(process.awake_since)
    }

    /// How long `host` has been awake with no new frame of this device.
    pub(super) fn input_silence(&self, host: HostId, device: DeviceId) -> Duration {
        let heard_at = self.streams.get(host, device).maybe_heard_at;
        self.now - heard_at.max(self.process(host).awake_since)
    }

    /// Whether `host` has no reason but its delay to refuse an arriving frame as this device's.
    pub(super) fn must_read(
        &self,
        host: HostId,
        device: DeviceId,
        slot: u8,
        sent: Duration,
    ) -> bool {
        self.streams.get(host, device).must_read(slot, sent)
            && self.process(host).remotes.contains_key(&device)
    }

    /// Whether `host` has cause to let go of the device's controls.
    pub(super) fn may_release(&self, host: HostId, device: DeviceId) -> bool {
        self.streams.get(host, device).may_release(self.now)
    }

    /// Counts an obligation of `host` as judged. A PadForge has none.
    pub(super) fn count(&self, host: HostId, obligation: Obligation) {
        if self.is_padlink(host) {
            self.tally(obligation);
        }
    }

    /// Counts an obligation as judged, wherever its effect shows.
    pub(super) fn tally(&self, obligation: Obligation) {
        self.judged.borrow_mut().count(obligation);
    }

    pub(super) fn update(&mut self, host: HostId, event: &TraceEvent) {
        let unpaired = self.unpaired_by(event);
        let peer = match event {
            TraceEvent::Linked(peer) | TraceEvent::Unlinked(peer, _) => Some(self.peer(peer)),
            _ => None,
        };
        self.streams.update(self.now, host, peer, event);
        let plan = self.plan;
        let Self { now, real, rests, addresses, fingerprints, ids, hosts, .. } = self;
        let HostView { asleep, is_driver_failing, stored, process } = &mut hosts[host.0];
        let device = |id: &String| ids.get(id.as_str()).copied();
        match event {
            _ if ends_process(event) => *process = ProcessView::default(),
            TraceEvent::Started => {
                process.awake_since = *now;
                process.trusted = stored.clone();
            }
            TraceEvent::Fault(FaultEvent::Asleep(is_asleep)) => {
                process.awake_since = *now;
                *asleep = *is_asleep;
            }
            TraceEvent::Fault(
                FaultEvent::MovedTo(ip) | FaultEvent::SecondAddress(ip) | FaultEvent::Cloned(ip),
            ) => addresses.extend(addresses_at(*ip, host)),
            TraceEvent::Fault(FaultEvent::DriverFailing(is_failing)) => {
                *is_driver_failing = *is_failing;
            }
            TraceEvent::Fault(FaultEvent::DriverStalled(is_stalled)) => {
                process.is_driver_stalled = *is_stalled;
            }
            TraceEvent::PeripheralCreated(id) => process.peripherals.extend(device(id)),
            TraceEvent::PeripheralDestroyed(id) if let Some(device) = device(id) => {
                process.peripherals.remove(&device);
            }
            TraceEvent::Saved { peers } => {
                *stored = peers.iter().map(|it| fingerprints[it]).collect()
            }
            TraceEvent::Confirm(_) => process.is_prompting = true,
            TraceEvent::ConfirmWithdrawn(_) | TraceEvent::User(UserAction::Answered(..)) => {
                process.is_prompting = false;
            }
            TraceEvent::AttemptBegan => process.attempts += 1,
            // The attempts of a process that has died end after it.
            TraceEvent::AttemptEnded => process.attempts = process.attempts.saturating_sub(1),
            TraceEvent::Paired(peer) => _ = process.trusted.insert(fingerprints[peer]),
            _ if let Some(peer) = unpaired => {
                process.trusted.remove(&peer);
                process.kicked.remove(&peer);
                process.muted.retain(|device| plan.devices[device.0].owner != peer);
            }
            TraceEvent::User(UserAction::Kicked(peer, true)) => _ = process.kicked.insert(*peer),
            TraceEvent::User(UserAction::Kicked(peer, false)) => _ = process.kicked.remove(peer),
            TraceEvent::User(UserAction::Muted(id, true)) => process.muted.extend(device(id)),
            TraceEvent::User(UserAction::Muted(id, false)) if let Some(device) = device(id) => {
                process.muted.remove(&device);
            }
            TraceEvent::Linked(peer) => _ = process.linked.insert(fingerprints[peer]),
            TraceEvent::Unlinked(peer, _) => _ = process.linked.remove(&fingerprints[peer]),
            TraceEvent::Arrived { from, kind, .. } => {
                process.arrivals.insert((*from, kind.0), *now);
            }
            TraceEvent::PadCreated(player) => {
                _ = process.pads.insert(*player, InputState::default());
            }
            TraceEvent::PadUpdated(player, state) => {
                process.pads.insert(*player, (**state).clone());
            }
            TraceEvent::PadDestroyed(player) => _ = process.pads.remove(player),
            TraceEvent::InputSet { id, state } if let Some(device) = device(id) => {
                real[device.0] = without_travel(state);
            }
            TraceEvent::DeviceAdded { id, .. } if let Some(device) = device(id) => {
                let remote =
                    RemoteView { state: rests[device.0].clone(), placement: Placement::Offline };
                process.remotes.insert(device, remote);
            }
            TraceEvent::DeviceRemoved { id, .. } if let Some(device) = device(id) => {
                process.remotes.remove(&device);
            }
            TraceEvent::Placed { id, placement, .. } if let Some(device) = device(id) => {
                process.remotes.entry(device).and_modify(|it| it.placement = *placement);
            }
            TraceEvent::Input { id, state, .. } if let Some(device) = device(id) => {
                process.remotes.entry(device).and_modify(|it| it.state = without_travel(state));
            }
            TraceEvent::Effect { peer, id, effect } if let Some(device) = device(id) => {
                match is_running(effect) {
                    Some(true) => _ = process.rumbling.insert(device, fingerprints[peer]),
                    Some(false) => _ = process.rumbling.remove(&device),
                    None => {}
                }
            }
            _ => {}
        }
        if matches!(event, TraceEvent::User(_) | TraceEvent::GuestExpired(_) | TraceEvent::Started)
        {
            self.streams.set_muted(*now, host, &process.muted);
        }
    }
}

fn addresses_at(ip: IpAddr, host: HostId) -> [(IpAddr, HostId); 2] {
    [(ip, host), (public_ip(ip), host)]
}

/// Whether the host's process is gone after this event.
pub(super) fn ends_process(event: &TraceEvent) -> bool {
    matches!(
        event,
        TraceEvent::Exited | TraceEvent::Fault(FaultEvent::Killed | FaultEvent::PowerLost)
    )
}

/// Whether the motors or the wheel push after `effect`, if it concerns them.
pub(super) fn is_running(effect: &Effect) -> Option<bool> {
    match effect {
        Effect::Vibration(vibration) => Some(vibration.left > 0 || vibration.right > 0),
        Effect::SonyEffect(report) => Some(SonyModel::motor_levels(report)? != [0, 0]),
        Effect::Wheel(wheel) => Some(wheel.force != 0 || wheel.peak != 0),
        _ => None,
    }
}

/// A mouse's travel is over as soon as it is reported, so it is no part of a lasting state.
fn without_travel(state: &InputState) -> InputState {
    let mut lasting = state.clone();
    lasting.mouse_raw = [0, 0];
    lasting
}

fn is_neutral(state: &InputState) -> bool {
    *state == InputState::default()
}

//! Which input frames of each device have reached each consumer, and which of them it could read.

use std::collections::BTreeSet;
use std::time::Duration;

use padlink_link::testing::MessageKind;

use super::view::ends_process;
use crate::plan::{DeviceId, DevicePlan, Plan};
use crate::time::millis;
use crate::topology::HostId;
use crate::trace::{FaultEvent, Record, TraceEvent, UserAction};

/// How long after a disturbance a consumer may still refuse frames. It covers the slowest trip of a
/// device list or of a handshake's last message.
const SETTLES_WITHIN: Duration = millis(600);
/// A consumer releases a device after 450 ms of silence, on a clock that may run fast.
const SHORTEST_SILENCE: Duration = millis(430);
/// An owner may send enough in this time to push a late frame out of the replay window.
const REPLAY_WINDOW: Duration = millis(100);
const NEVER_STALE_WITHIN: Duration = millis(100);

/// One device's frames, as they reach one consumer.
#[derive(Default)]
pub(super) struct Stream {
    /// The slot that the consumer knows the device by, unless that is changing about now.
    slot: Option<u8>,
    /// The slot that it last reported.
    reported_slot: Option<u8>,
    /// A frame that was sent before this may be refused.
    pub(super) settled_at: Duration,
    /// When the newest frame to arrive was sent.
    pub(super) newest_sent: Duration,
    /// When a frame last arrived, and what `newest_sent` was just before that instant.
    newest_before: (Duration, Duration),
    /// When the newest datagram of any kind to arrive from the owner was sent.
    link_newest_sent: Duration,
    /// The same as `newest_sent`, of the frames that came too quickly to be dropped as stale.
    newest_played: Duration,
    /// When a frame last arrived that the consumer may have taken.
    pub(super) maybe_heard_at: Duration,
    /// When a frame last arrived that it must have taken, and the time before that.
    heard_at: [Option<Duration>; 2],
    /// A clock has stepped, and no frame has come since from which to measure delay afresh.
    awaits_baseline: bool,
    /// When the device is removed in the present stretch of the trace. Its release comes first.
    removals: Vec<Duration>,
    is_muted: bool,
}

impl Stream {
    /// Whether a frame with this slot can be the device's.
    pub(super) fn may_own(&self, slot: u8) -> bool {
        self.slot.is_none_or(|own| own == slot)
    }

    /// Whether an arriving frame is the device's, and newer than all before it.
    pub(super) fn is_newest(&self, slot: u8, sent: Duration) -> bool {
        self.slot == Some(slot) && sent > self.newest_sent
    }

    /// Whether the consumer has no reason to refuse an arriving frame, other than its delay.
    pub(super) fn must_read(&self, slot: u8, sent: Duration) -> bool {
        let is_in_window = sent + REPLAY_WINDOW > self.link_newest_sent;
        self.is_newest(slot, sent) && sent > self.settled_at && is_in_window
    }

    /// `newest_sent`, without the frames of this instant, which may not all have been read yet.
    pub(super) fn newest_sent_before(&self, now: Duration) -> Duration {
        let (arrived, earlier) = self.newest_before;
        if arrived == now { earlier } else { self.newest_sent }
    }

    /// Whether the device has fallen silent, has been disturbed, or is about to be removed.
    pub(super) fn may_release(&self, now: Duration) -> bool {
        // A frame that arrives in the very instant of a release may lose the race.
        let heard_at = self.heard_at.into_iter().flatten().find(|&at| at < now);
        heard_at.is_none_or(|at| now - at >= SHORTEST_SILENCE) || self.removals.contains(&now)
    }

    fn report_slot(&mut self, slot: Option<u8>) {
        let before = std::mem::replace(&mut self.reported_slot, slot);
        self.slot = slot.filter(|_| before == slot);
    }

    fn note_frame(&mut self, now: Duration, slot: u8, sent: Duration) {
        if self.awaits_baseline && self.is_newest(slot, sent) && now > self.settled_at {
            self.awaits_baseline = false;
            self.disturb(now);
        }
        self.newest_before = (now, self.newest_sent_before(now));
        if self.must_read(slot, sent) && self.heard_at[0] != Some(now) {
            self.heard_at = [Some(now), self.heard_at[0]];
        }
        // A frame from before one that was played is no sign of life. But while keys or slots
        // change, the consumer may not have been able to read the newer one.
        let is_unsure = self.slot.is_none() || self.newest_sent <= self.settled_at;
        if self.may_own(slot) && (sent >= self.newest_played || is_unsure) {
            self.maybe_heard_at = now;
        }
        if self.is_newest(slot, sent) {
            self.newest_sent = sent;
            if now - sent <= NEVER_STALE_WITHIN {
                self.newest_played = sent;
            }
        }
    }

    /// Notes that the consumer may release the device now, and refuse its frames for a moment.
    fn disturb(&mut self, now: Duration) {
        self.settled_at = if self.is_muted { Duration::MAX } else { now + SETTLES_WITHIN };
        self.heard_at = [None; 2];
    }

    /// As [`Stream::disturb`], but until the next disturbance.
    fn suspend(&mut self) {
        self.settled_at = Duration::MAX;
        self.heard_at = [None; 2];
    }
}

/// Every stream that a plan can have.
pub(super) struct Streams<'a> {
    plan: &'a Plan,
    /// By consumer and then device.
    streams: Vec<Vec<Stream>>,
}

impl<'a> Streams<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        let of_one_consumer = |_| plan.devices.iter().map(|_| Stream::default()).collect();
        Self { plan, streams: plan.nodes.iter().map(of_one_consumer).collect() }
    }

    pub(super) fn get(&self, consumer: HostId, device: DeviceId) -> &Stream {
        &self.streams[consumer.0][device.0]
    }

    /// The streams of all of one owner's devices.
    pub(super) fn between(
        &self,
        consumer: HostId,
        owner: HostId,
    ) -> impl Iterator<Item = (DeviceId, &Stream)> {
        let all = (0..).map(DeviceId).zip(&self.streams[consumer.0]);
        all.filter(move |(device, _)| self.plan.devices[device.0].owner == owner)
    }

    /// Learns what a stretch of the trace tells too late: the slots, and why a device is released.
    pub(super) fn look_ahead(&mut self, records: &[Record]) {
        for stream in self.streams.iter_mut().flatten() {
            stream.slot = stream.reported_slot;
            stream.removals.clear();
        }
        for record in records {
            let Some(host) = record.host.filter(|host| host.0 < self.streams.len()) else {
                continue;
            };
            let streams = self.streams[host.0].iter_mut().zip(&self.plan.devices);
            match &record.event {
                TraceEvent::Slots(slots) => {
                    streams.for_each(|(stream, it)| stream.report_slot(slots.get(&it.id).copied()));
                }
                TraceEvent::DeviceRemoved { id, .. } => {
                    let removed = streams.filter(|(_, device)| device.id == *id);
                    removed.for_each(|(stream, _)| stream.removals.push(record.at));
                }
                _ => {}
            }
        }
    }

    /// Notes which devices `consumer` has muted. It owes nothing for their frames.
    pub(super) fn set_muted(
        &mut self,
        now: Duration,
        consumer: HostId,
        muted: &BTreeSet<DeviceId>,
    ) {
        for (device, stream) in (0..).map(DeviceId).zip(&mut self.streams[consumer.0]) {
            if stream.is_muted != muted.contains(&device) {
                stream.is_muted = !stream.is_muted;
                stream.disturb(now);
            }
        }
    }

    /// Takes the next event. `peer` is the other host that it names, if any.
    pub(super) fn update(
        &mut self,
        now: Duration,
        host: HostId,
        peer: Option<HostId>,
        event: &TraceEvent,
    ) {
        let plan = self.plan;
        if let TraceEvent::Arrived { from, kind, slot, sent } = *event {
            let all = self.streams[host.0].iter_mut().zip(&plan.devices);
            for (stream, _) in all.filter(|(_, device)| device.owner == from) {
                if kind == MessageKind::INPUT {
                    stream.note_frame(now, slot, sent);
                }
                stream.link_newest_sent = stream.link_newest_sent.max(sent);
            }
            return;
        }
        let Some(scope) = Scope::of(event, peer) else { return };
        let is_handshake = matches!(event, TraceEvent::HandshakeArrived { .. });
        for (consumer, streams) in (0..).map(HostId).zip(&mut self.streams) {
            for (stream, device) in streams.iter_mut().zip(&plan.devices) {
                if !scope.covers(host, consumer, device) {
                    continue;
                }
                stream.awaits_baseline |=
                    matches!(event, TraceEvent::Fault(FaultEvent::ClockStep(_)));
                // A PadForge drops its old keys at once, whether or not we get the new ones.
                if is_handshake && !plan.is_padlink(device.owner) {
                    stream.suspend();
                } else {
                    stream.disturb(now);
                }
            }
        }
    }
}

/// The streams that an event on some host disturbs.
enum Scope<'a> {
    /// All from or to the host.
    Host,
    /// All between the host and this peer.
    Link(HostId),
    /// Those of the host's own device with this id.
    OwnDevice(&'a str),
    /// That of this peer's device to the host.
    PeerDevice(&'a str),
}

impl<'a> Scope<'a> {
    fn of(event: &'a TraceEvent, peer: Option<HostId>) -> Option<Self> {
        match event {
            _ if ends_process(event) => Some(Self::Host),
            TraceEvent::Fault(FaultEvent::ClockStep(_)) => Some(Self::Host),
            TraceEvent::HandshakeArrived { from } => Some(Self::Link(*from)),
            TraceEvent::User(UserAction::Withdrew(peer) | UserAction::Kicked(peer, _)) => {
                Some(Self::Link(*peer))
            }
            TraceEvent::Linked(_) | TraceEvent::Unlinked(..) => peer.map(Self::Link),
            TraceEvent::Plugged { id } | TraceEvent::Unplugged { id } => Some(Self::OwnDevice(id)),
            TraceEvent::DeviceAdded { id, .. } | TraceEvent::DeviceRemoved { id, .. } => {
                Some(Self::PeerDevice(id))
            }
            _ => None,
        }
    }

    fn covers(&self, host: HostId, consumer: HostId, device: &DevicePlan) -> bool {
        let ends = [consumer, device.owner];
        match *self {
            Self::Host => ends.contains(&host),
            Self::Link(peer) => ends == [host, peer] || ends == [peer, host],
            Self::OwnDevice(id) => device.id == id,
            Self::PeerDevice(id) => device.id == id && consumer == host,
        }
    }
}

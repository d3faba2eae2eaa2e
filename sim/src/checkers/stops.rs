//! P4, for a consumer: when a game stops its rumble, the stop is sent at once, and then repeated.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use padlink_link::Path;
use padlink_link::ports::Player;

use super::view::ends_process;
use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::datagram::{Datagram, Header};
use crate::plan::{DeviceId, DeviceKind};
use crate::time::millis;
use crate::topology::{HostId, OUTSIDER};
use crate::trace::{FaultEvent, TraceEvent, UserAction};

const COPIES: u32 = 3;
const COPIES_WITHIN: Duration = millis(200);
/// The rumble that stands in for a game's haptics may last this long after them.
const HAPTICS_FELT_FOR: Duration = millis(100);

#[derive(Default)]
pub(super) struct Stops {
    playing: BTreeSet<(HostId, Player)>,
    /// The stops that have not been sent often enough yet, by consumer and device.
    owed: BTreeMap<(HostId, DeviceId), Stop>,
    /// The links, by sender and receiver, that have shown that they can send. A new one may have no
    /// address yet, and an old one no sequence numbers left.
    able_to_send: BTreeSet<(HostId, HostId)>,
    /// The links that go through a relay. What is sent there is not in the trace.
    relayed: BTreeSet<(HostId, HostId)>,
    /// When a game on each host last played haptics.
    haptics_at: BTreeMap<HostId, Duration>,
}

struct Stop {
    at: Duration,
    /// How many datagrams there have been of each length that left with the stop. The length tells
    /// its copies from a light's repeats.
    copies_by_bytes: BTreeMap<usize, u32>,
    /// A wheel's rumble is a wave, which may be at zero already, and stronger haptics hide a
    /// rumble. Then the stop is no change.
    may_be_sent_already: bool,
}

impl Checker for Stops {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        if !view.is_padlink(host) {
            return Ok(());
        }
        match event {
            TraceEvent::PadDestroyed(player) => _ = self.playing.remove(&(host, *player)),
            TraceEvent::User(UserAction::Rumbled(player, 1..)) => {
                self.playing.insert((host, *player));
            }
            TraceEvent::User(UserAction::Rumbled(player, 0))
                if self.playing.remove(&(host, *player)) =>
            {
                view.sources(host, *player).for_each(|device| self.owe(view, host, device));
            }
            TraceEvent::User(UserAction::PlayedHaptics(_)) => {
                self.haptics_at.insert(host, view.now);
            }
            // Its new player's game has not rumbled it.
            TraceEvent::User(UserAction::Assigned(..)) => {
                self.playing.retain(|&(consumer, _)| consumer != host);
            }
            TraceEvent::Sent(datagram) => self.note_sent(view, host, datagram),
            TraceEvent::HandshakeArrived { from } => {
                self.able_to_send.remove(&(host, *from));
                self.forgive(view, host, *from);
            }
            TraceEvent::PathChanged(peer, Path::Relay) | TraceEvent::LinkedByRelay(peer) => {
                self.relayed.insert((host, view.peer(peer)));
                self.forgive(view, host, view.peer(peer));
            }
            TraceEvent::PathChanged(peer, _) | TraceEvent::Linked(peer) => {
                self.relayed.remove(&(host, view.peer(peer)));
            }
            TraceEvent::DeviceRemoved { id, .. } if let Some(device) = view.device(id) => {
                self.owed.remove(&(host, device));
            }
            _ if ends_process(event) || *event == TraceEvent::Fault(FaultEvent::Asleep(true)) => {
                self.owed.retain(|&(consumer, _), _| consumer != host);
            }
            _ => {}
        }
        Ok(())
    }

    fn overdue(&self, view: &WorldView) -> CheckResult {
        for (&(host, device), stop) in &self.owed {
            let timely = view.now - stop.at <= COPIES_WITHIN;
            let copies = stop.copies();
            require!(host, timely, "sent the stop for {} only {copies} times", view.id(device));
        }
        Ok(())
    }
}

impl Stops {
    fn owe(&mut self, view: &WorldView, host: HostId, device: DeviceId) {
        let link = (host, view.owner(device));
        let kind = view.plan.devices[device.0].kind;
        let has_motors = kind != DeviceKind::Pedals;
        if has_motors && self.able_to_send.contains(&link) && !self.relayed.contains(&link) {
            let has_haptics =
                self.haptics_at.get(&host).is_some_and(|&at| view.now - at <= HAPTICS_FELT_FOR);
            let may_be_sent_already = kind == DeviceKind::Wheel || has_haptics;
            let stop = Stop { at: view.now, copies_by_bytes: BTreeMap::new(), may_be_sent_already };
            self.owed.insert((host, device), stop);
        }
    }

    fn note_sent(&mut self, view: &WorldView, host: HostId, datagram: &Datagram) {
        let Some(header) = Header::of(datagram) else { return };
        let addressee = view.addresses.get(&datagram.to.ip()).copied();
        // A man in the middle can draw a link's datagrams to himself for a moment.
        let is_diverted = datagram.to.ip() == OUTSIDER;
        let may_be_for = |device| is_diverted || addressee == Some(view.owner(device));
        if header.sequence == Header::LAST_SEQUENCE {
            self.able_to_send
                .retain(|&(from, to)| from != host || !(is_diverted || addressee == Some(to)));
            self.owed.retain(|&(consumer, device), _| consumer != host || !may_be_for(device));
            return;
        }
        self.able_to_send.extend(addressee.map(|peer| (host, peer)));
        self.owed.retain(|&(consumer, device), stop| {
            let is_for_device = consumer == host
                && may_be_for(device)
                && view.effect_kinds(device).contains(&header.kind)
                && view.streams.get(host, device).may_own(header.slot);
            if is_for_device {
                stop.note_effect(view.now, datagram.bytes.len());
            }
            if stop.copies() == COPIES {
                view.count(host, Obligation::StopRepeated);
            }
            stop.copies() < COPIES
        });
    }

    fn forgive(&mut self, view: &WorldView, host: HostId, owner: HostId) {
        self.owed.retain(|&(consumer, device), _| (consumer, view.owner(device)) != (host, owner));
    }
}

impl Stop {
    fn note_effect(&mut self, now: Duration, bytes: usize) {
        if now == self.at || self.may_be_sent_already || self.copies_by_bytes.contains_key(&bytes) {
            *self.copies_by_bytes.entry(bytes).or_default() += 1;
        }
    }

    fn copies(&self) -> u32 {
        self.copies_by_bytes.values().copied().max().unwrap_or(0)
    }
}

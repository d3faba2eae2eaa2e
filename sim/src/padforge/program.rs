//! The state of a running model, its timers, and where each datagram goes.

use std::collections::BTreeMap;
use std::time::Duration;

use padlink_core::Instant;
use padlink_link::ports::{Player, RumbleCommand};
use padlink_link::testing::{Kind, PathOffer};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::{Feedback, Fingerprint, UnlinkReason};
use tokio::sync::mpsc::UnboundedSender;

use super::Puzzle;
use super::abroad::Errand;
use super::codec::{FULL_LIST_BYTES, SMALL_LIST_BYTES, write_effect, write_list};
use super::connections::Dial;
use super::consumer::{Controllers, Inventory, valid_list};
use super::game::rumble_for;
use super::link::{Arrival, Link, Way, Wire};
use super::owner::{Desk, Offer};
use crate::time::{millis, seconds};
use crate::trace::Happening;

const INPUT_TICK: Duration = millis(8);
const LIST_REPEAT: Duration = seconds(2);
/// Idle links are looked for on the same timer.
const KEEPALIVE: Duration = seconds(3);
const IDLE_LIMIT: Duration = seconds(15);
const COLLISION_WINDOW: Duration = seconds(10);
const AUDIO_BLOCK_BYTES: usize = 1024;

pub(super) struct Program {
    pub(super) wire: Wire,
    pub(super) desk: Desk,
    /// When the timers next run.
    pub(super) alarm: Instant,
    name: String,
    controllers: Controllers,
    peers: BTreeMap<Fingerprint, Peer>,
    dials: UnboundedSender<Dial>,
    /// Every timer counts from here.
    started: Instant,
    timers_ran: Instant,
}

struct Peer {
    link: Link,
    offer: Offer,
    inventory: Inventory,
    reads_full_lists: bool,
}

impl Program {
    pub(super) fn new(
        wire: Wire,
        name: &str,
        controllers: Controllers,
        dials: UnboundedSender<Dial>,
    ) -> Self {
        Self {
            started: wire.now,
            timers_ran: wire.now,
            wire,
            desk: Desk::default(),
            alarm: Instant::NEVER,
            name: name.into(),
            controllers,
            peers: BTreeMap::new(),
            dials,
        }
    }

    pub(super) fn hears(&self, peer: Fingerprint) -> bool {
        self.peers.get(&peer).is_some_and(|peer| peer.link.heard_at.is_some())
    }

    pub(super) fn link(&mut self, peer: Fingerprint) -> Option<&mut Link> {
        self.peers.get_mut(&peer).map(|peer| &mut peer.link)
    }

    pub(super) fn remote_devices(&self) -> Vec<DeviceInfo> {
        self.peers.values().flat_map(|peer| peer.inventory.devices()).cloned().collect()
    }

    /// The slots of a new link, and the list for its handshake.
    pub(super) fn first_list(&self) -> (Offer, Vec<u8>) {
        let (mut offer, generation) = (Offer::default(), self.wire.generation);
        let mut list = offer.list(generation, &self.desk).expect("a new link has slots for all");
        (list.extended, list.machine_name) = (true, self.name.clone());
        (offer, write_list(generation, &list, SMALL_LIST_BYTES))
    }

    pub(super) fn link_up(&mut self, arrival: Arrival, offer: Offer, list: &[u8]) -> Option<()> {
        let (key, list) = (arrival.proof.peer_key().fingerprint(), valid_list(&self.wire, list)?);
        let now = self.wire.now;
        let young = self.peers.get(&key).is_some_and(|it| now - it.link.since < COLLISION_WINDOW);
        if young && !arrival.canonical && self.wire.generation.has_strict_links() {
            return None;
        }
        self.unlink(key, UnlinkReason::Replaced);
        self.wire.recorder.record(Happening::Linked(key));
        let (link, mut inventory) = (Link::new(now, arrival), Inventory::new(key));
        inventory.replace(&self.wire, &mut self.controllers, list.devices);
        self.peers.insert(key, Peer { link, offer, inventory, reads_full_lists: list.extended });
        self.send_list(key);
        self.peers.get_mut(&key)?.link.send(&self.wire, Kind::KEEPALIVE, 0, &[]);
        Some(())
    }

    pub(super) fn receive(&mut self, from: &Way, sealed: &[u8]) {
        let Self { wire, desk, controllers, .. } = self;
        if sealed.len() > wire.generation.receive_buffer_bytes() {
            return wire.puzzled(Puzzle::Oversized(sealed.len()));
        }
        let mut plaintext = Vec::new();
        for (&key, Peer { link, offer, inventory, .. }) in &mut self.peers {
            let Some(opened) = link.open((wire.now, from), sealed, &mut plaintext) else {
                continue;
            };
            match opened.message.kind {
                Kind::INPUT => _ = inventory.take_input(wire, controllers, opened),
                Kind::OUTPUT => _ = offer.play(wire, desk, opened),
                Kind::AUDIO => _ = offer.sound(wire, desk, opened),
                Kind::DEVICE_LIST => {
                    if inventory.take_list(wire, controllers, opened).is_err() {
                        self.rekey(key);
                    }
                }
                Kind::KEEPALIVE if !opened.message.payload.is_empty() => {
                    wire.puzzled(Puzzle::TrailingBytes(Kind::KEEPALIVE));
                }
                Kind::PATH_OFFER => {
                    let PathOffer(targets) = PathOffer::decode(opened.message.payload);
                    link.answer_offer(wire);
                    wire.switchboard.order(Errand::Upgrade(key, link.upgrade_nonce, targets));
                }
                Kind(1..=9) => {}
                other => wire.puzzled(Puzzle::UnknownType(other)),
            }
            return;
        }
    }

    /// Sends it once, if this generation has such a thing.
    pub(super) fn feed_back(&mut self, owner: Fingerprint, id: &str, feedback: Feedback<'_>) {
        let Some(Peer { link, inventory, .. }) = self.peers.get_mut(&owner) else { return };
        let Some(device) = inventory.devices().find(|device| device.id == id) else { return };
        let mut send = |kind, payload: &[u8]| link.send(&self.wire, kind, device.slot, payload);
        match feedback {
            Feedback::Effect(effect) => {
                write_effect(self.wire.generation, effect).inspect(|it| send(Kind::OUTPUT, it));
            }
            Feedback::Audio(pcm) => {
                pcm.chunks(AUDIO_BLOCK_BYTES).for_each(|it| send(Kind::AUDIO, it))
            }
            _ => {}
        }
    }

    pub(super) fn rumble(&mut self, player: Player, command: RumbleCommand) {
        let seat = self.controllers.seats.entry(player);
        seat.and_modify(|seat| seat.game.command(self.wire.now, command));
        self.send_changed_rumble();
    }

    pub(super) fn run_timers(&mut self) {
        let now = self.wire.now;
        let [tick, list, keepalive] =
            [INPUT_TICK, LIST_REPEAT, KEEPALIVE].map(|period| self.next_beat(period) <= now);
        self.timers_ran = now;
        for key in self.peers.keys().copied().collect::<Vec<_>>() {
            if list {
                self.send_list(key);
            }
            let Some(Peer { link, offer, inventory, .. }) = self.peers.get_mut(&key) else {
                continue;
            };
            inventory.release_stale(&self.wire, &mut self.controllers);
            if tick {
                offer.stream(&self.wire, link, &self.desk);
            }
            if keepalive && now - link.heard_at.unwrap_or(link.since) > IDLE_LIMIT {
                self.unlink(key, UnlinkReason::Timeout);
            } else if keepalive {
                link.judge_path(&self.wire);
                link.send(&self.wire, Kind::KEEPALIVE, 0, &[]);
            }
        }
        self.send_changed_rumble();
    }

    /// The input tick is slept through while it has nothing to send.
    pub(super) fn deadline(&self) -> Instant {
        let streaming = !self.peers.is_empty() && !self.desk.is_empty();
        let periods = [LIST_REPEAT, KEEPALIVE].into_iter().chain(streaming.then_some(INPUT_TICK));
        let stale = self.peers.values().filter_map(|peer| peer.inventory.deadline());
        let seats = self.controllers.seats.values();
        let rumble = seats.filter_map(|seat| seat.game.next_change(self.timers_ran));
        let beats = periods.map(|period| self.next_beat(period));
        beats.chain(stale).chain(rumble).fold(Instant::NEVER, Instant::min)
    }

    /// The first beat of a periodic timer since the timers last ran.
    fn next_beat(&self, period: Duration) -> Instant {
        let beats = (self.timers_ran - self.started).as_micros() / period.as_micros() + 1;
        self.started + period * beats.try_into().expect("a run is shorter than a year")
    }

    fn send_list(&mut self, key: Fingerprint) {
        let Some(peer) = self.peers.get_mut(&key) else { return };
        let generation = self.wire.generation;
        let Some(mut list) = peer.offer.list(generation, &self.desk) else {
            return self.rekey(key);
        };
        (list.extended, list.machine_name) = (peer.reads_full_lists, self.name.clone());
        let limit = if list.extended { FULL_LIST_BYTES } else { SMALL_LIST_BYTES };
        let payload = write_list(generation, &list, limit);
        if payload.len() <= limit {
            peer.link.send(&self.wire, Kind::DEVICE_LIST, 0, &payload);
        }
    }

    fn send_changed_rumble(&mut self) {
        let mut changes = Vec::new();
        for seat in self.controllers.seats.values_mut() {
            let motors = seat.game.motors(self.wire.now);
            if std::mem::replace(&mut seat.motors, motors) != motors
                && let Some(peer) = self.peers.get(&seat.peer)
                && let Some(device) = peer.inventory.devices().find(|it| it.id == seat.id)
            {
                changes.push((seat.peer, seat.id.clone(), rumble_for(device, motors)));
            }
        }
        for (owner, id, effect) in changes {
            self.feed_back(owner, &id, Feedback::Effect(&effect));
        }
    }

    /// Only the side that dialled dials again.
    fn rekey(&mut self, key: Fingerprint) {
        if let Some(address) = self.unlink(key, UnlinkReason::Rekey).and_then(|link| link.dialled) {
            self.dials.send(Dial { address, rekey_with: Some(key) }).ok();
        }
    }

    fn unlink(&mut self, key: Fingerprint, reason: UnlinkReason) -> Option<Link> {
        let mut peer = self.peers.remove(&key)?;
        peer.inventory.replace(&self.wire, &mut self.controllers, Vec::new());
        self.wire.recorder.record(Happening::Unlinked(key, reason));
        Some(peer.link)
    }
}

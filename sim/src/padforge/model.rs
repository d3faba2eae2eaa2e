//! The state of a running model, its timers, and where each datagram goes.

use std::collections::BTreeMap;
use std::time::Duration;

use padlink_core::Instant;
use padlink_link::ports::{Player, RumbleCommand};
use padlink_link::testing::{MessageKind, PathOffer};
use padlink_link::wire::assignments::Message;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::{Feedback, Fingerprint, UnlinkReason};
use tokio::sync::mpsc::UnboundedSender;

use super::assignments::Assignments;
use super::codec::{FULL_LIST_BYTES, SMALL_LIST_BYTES, write_effect, write_list};
use super::consumer::{RemoteDevices, valid_list};
use super::controllers::Controllers;
use super::driver::{ConnectError, Dial};
use super::effects::rumble_for;
use super::internet::Task;
use super::link::{AuthenticatedConnection, Link, ModelIo, Route};
use super::owner::{LocalDevices, SharedDevices};
use super::sensors::on_demand;
use crate::time::{millis, seconds};
use crate::trace::{Anomaly, TraceEvent};

const INPUT_TICK: Duration = millis(8);
const LIST_REPEAT: Duration = seconds(2);
/// Idle links are looked for on the same timer.
const KEEPALIVE: Duration = seconds(3);
const DEMAND_REPEAT: Duration = seconds(1);
const IDLE_LIMIT: Duration = seconds(15);
const COLLISION_WINDOW: Duration = seconds(10);
const AUDIO_BLOCK_BYTES: usize = 1024;

/// The synchronous half of a model.
pub(super) struct Model {
    pub(super) io: ModelIo,
    pub(super) local: LocalDevices,
    /// When the timers next run.
    pub(super) alarm: Instant,
    /// Its user has mapped the sensors that must be asked for.
    pub(super) uses_sensors: bool,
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
    shared: SharedDevices,
    remotes: RemoteDevices,
    assignments: Assignments,
    reads_full_lists: bool,
}

impl Model {
    pub(super) fn new(
        io: ModelIo,
        name: &str,
        controllers: Controllers,
        dials: UnboundedSender<Dial>,
    ) -> Self {
        Self {
            started: io.now,
            timers_ran: io.now,
            io,
            local: LocalDevices::default(),
            alarm: Instant::NEVER,
            uses_sensors: false,
            name: name.into(),
            controllers,
            peers: BTreeMap::new(),
            dials,
        }
    }

    pub(super) fn hears(&self, peer: Fingerprint) -> bool {
        self.peers.get(&peer).is_some_and(|peer| peer.link.last_received.is_some())
    }

    pub(super) fn link(&mut self, peer: Fingerprint) -> Option<&mut Link> {
        self.peers.get_mut(&peer).map(|peer| &mut peer.link)
    }

    pub(super) fn remote_devices(&self) -> Vec<DeviceInfo> {
        self.peers.values().flat_map(|peer| peer.remotes.devices()).cloned().collect()
    }

    /// The slots of a new link, and the list for its handshake.
    pub(super) fn first_list(&self) -> (SharedDevices, Vec<u8>) {
        let mut shared = SharedDevices::default();
        let generation = self.io.generation;
        let mut list = shared.list(generation, &self.local).expect("a new link has slots for all");
        list.extended = true;
        list.machine_name = self.name.clone();
        (shared, write_list(generation, &list, SMALL_LIST_BYTES))
    }

    /// Starts a link whose handshake ended with the peer's `list`.
    pub(super) fn link_up(
        &mut self,
        connection: AuthenticatedConnection,
        shared: SharedDevices,
        list: &[u8],
    ) -> Result<(), ConnectError> {
        let key = connection.proof.peer_key().fingerprint();
        let list = valid_list(&self.io, list).ok_or(ConnectError::Handshake)?;
        let now = self.io.now;
        let is_recent =
            self.peers.get(&key).is_some_and(|it| now - it.link.since < COLLISION_WINDOW);
        if is_recent && !connection.canonical && self.io.generation.has_strict_links() {
            return Err(ConnectError::Duplicate);
        }
        self.unlink(key, UnlinkReason::Replaced);
        self.io.recorder.record(TraceEvent::Linked(key));
        let link = Link::new(now, connection);
        let mut remotes = RemoteDevices::new(key);
        remotes.replace(&self.io, &mut self.controllers, list.devices);
        let assignments = Assignments::default();
        self.peers.insert(
            key,
            Peer { link, shared, remotes, assignments, reads_full_lists: list.extended },
        );
        self.send_list(key);
        let peer = self.peers.get_mut(&key).ok_or(ConnectError::OutOfSlots)?;
        peer.link.send(&self.io, MessageKind::KEEPALIVE, 0, &[]);
        Ok(())
    }

    pub(super) fn receive(&mut self, from: &Route, sealed: &[u8]) {
        let Self { io, local, controllers, .. } = self;
        if sealed.len() > io.generation.receive_buffer_bytes() {
            return io.record_anomaly(Anomaly::Oversized(sealed.len()));
        }
        let mut plaintext = Vec::new();
        for (&key, Peer { link, shared, remotes, assignments, .. }) in &mut self.peers {
            let Some(opened) = link.open((io.now, from), sealed, &mut plaintext) else {
                continue;
            };
            match opened.message.kind {
                MessageKind::INPUT => remotes.handle_input(io, controllers, opened),
                MessageKind::OUTPUT => shared.play(io, local, opened),
                MessageKind::AUDIO => shared.play_audio(io, local, opened),
                MessageKind::SOURCE_DEMAND => shared.arm(io, local, opened),
                MessageKind::ASSIGNMENTS if io.generation.has_assignments() => {
                    if let Ok(message) = Message::decode(opened.message.payload)
                        && let Some(next) = assignments.handle(key, message, remotes, controllers)
                    {
                        link.send(io, MessageKind::ASSIGNMENTS, 0, &next.encode());
                    }
                }
                MessageKind::DEVICE_LIST => {
                    if remotes.handle_list(io, controllers, opened).is_err() {
                        self.rekey(key);
                    }
                }
                MessageKind::KEEPALIVE if !opened.message.payload.is_empty() => {
                    io.record_anomaly(Anomaly::TrailingBytes(MessageKind::KEEPALIVE));
                }
                MessageKind::PATH_OFFER => {
                    let PathOffer(targets) = PathOffer::decode(opened.message.payload);
                    link.answer_offer(io);
                    io.demux.spawn(Task::Upgrade(key, link.upgrade_nonce, targets));
                }
                MessageKind(1..=9) => {}
                other => io.record_anomaly(Anomaly::UnknownType(other)),
            }
            return;
        }
    }

    /// Sends it once, if this generation has such a thing.
    pub(super) fn feed_back(&mut self, owner: Fingerprint, id: &str, feedback: Feedback<'_>) {
        let Some(Peer { link, remotes, .. }) = self.peers.get_mut(&owner) else { return };
        let Some(device) = remotes.devices().find(|device| device.id == id) else { return };
        let mut send = |kind, payload: &[u8]| link.send(&self.io, kind, device.slot, payload);
        match feedback {
            Feedback::Effect(effect) => {
                if let Some(payload) = write_effect(self.io.generation, effect) {
                    send(MessageKind::OUTPUT, &payload);
                }
            }
            Feedback::Audio(pcm) => {
                pcm.chunks(AUDIO_BLOCK_BYTES).for_each(|it| send(MessageKind::AUDIO, it))
            }
            _ => {}
        }
    }

    pub(super) fn add_assignment(&mut self, consumer: Fingerprint, id: &str, player: Player) {
        let peer = self.peers.get_mut(&consumer).filter(|_| self.io.generation.has_assignments());
        if let Some(Peer { link, assignments, .. }) = peer {
            link.send(
                &self.io,
                MessageKind::ASSIGNMENTS,
                0,
                &assignments.tick(id, player).encode(),
            );
        }
    }

    pub(super) fn rumble(&mut self, player: Player, command: RumbleCommand) {
        let controller = self.controllers.by_player.entry(player);
        controller.and_modify(|controller| controller.game.command(self.io.now, command));
        self.send_changed_rumble();
    }

    pub(super) fn run_timers(&mut self) {
        let now = self.io.now;
        let [tick, list, keepalive, demand] = [INPUT_TICK, LIST_REPEAT, KEEPALIVE, DEMAND_REPEAT]
            .map(|period| self.next_tick(period) <= now);
        self.timers_ran = now;
        for key in self.peers.keys().copied().collect::<Vec<_>>() {
            if list {
                self.send_list(key);
            }
            let Some(Peer { link, shared, remotes, .. }) = self.peers.get_mut(&key) else {
                continue;
            };
            remotes.release_stale(&self.io, &mut self.controllers);
            if tick {
                shared.stream(&self.io, link, &self.local);
            }
            for device in remotes.devices().filter(|_| demand && self.uses_sensors) {
                for sensor in on_demand(self.io.generation, device) {
                    link.send(&self.io, MessageKind::SOURCE_DEMAND, device.slot, &[sensor as u8]);
                }
            }
            if keepalive && now - link.last_received.unwrap_or(link.since) > IDLE_LIMIT {
                self.unlink(key, UnlinkReason::Timeout);
            } else if keepalive {
                link.review_path(&self.io);
                link.send(&self.io, MessageKind::KEEPALIVE, 0, &[]);
            }
        }
        self.send_changed_rumble();
    }

    /// When the next timer is due. The input tick counts only while there is something to send.
    pub(super) fn deadline(&self) -> Instant {
        let streaming = !self.peers.is_empty() && !self.local.is_empty();
        let periods = [LIST_REPEAT, KEEPALIVE].into_iter().chain(streaming.then_some(INPUT_TICK));
        let periods = periods.chain(self.uses_sensors.then_some(DEMAND_REPEAT));
        let stale = self.peers.values().filter_map(|peer| peer.remotes.deadline());
        let by_player = self.controllers.by_player.values();
        let rumble =
            by_player.filter_map(|controller| controller.game.next_change(self.timers_ran));
        let ticks = periods.map(|period| self.next_tick(period));
        ticks.chain(stale).chain(rumble).fold(Instant::NEVER, Instant::min)
    }

    /// When a periodic timer first fires after the timers last ran.
    fn next_tick(&self, period: Duration) -> Instant {
        let ticks = (self.timers_ran - self.started).as_micros() / period.as_micros() + 1;
        self.started + period * ticks.try_into().expect("a run is shorter than a year")
    }

    fn send_list(&mut self, key: Fingerprint) {
        let Some(peer) = self.peers.get_mut(&key) else { return };
        let generation = self.io.generation;
        let Some(mut list) = peer.shared.list(generation, &self.local) else {
            return self.rekey(key);
        };
        list.extended = peer.reads_full_lists;
        list.machine_name = self.name.clone();
        let limit = if list.extended { FULL_LIST_BYTES } else { SMALL_LIST_BYTES };
        let payload = write_list(generation, &list, limit);
        if payload.len() <= limit {
            peer.link.send(&self.io, MessageKind::DEVICE_LIST, 0, &payload);
        }
    }

    fn send_changed_rumble(&mut self) {
        let mut changes = Vec::new();
        for controller in self.controllers.by_player.values_mut() {
            let motors = controller.game.motors(self.io.now);
            if std::mem::replace(&mut controller.motors, motors) != motors
                && let Some(peer) = self.peers.get(&controller.peer)
                && let Some(device) = peer.remotes.devices().find(|it| it.id == controller.id)
            {
                let effect = rumble_for(self.io.generation, device, motors);
                changes.push((controller.peer, controller.id.clone(), effect));
            }
        }
        for (owner, id, effect) in changes {
            self.feed_back(owner, &id, Feedback::Effect(&effect));
        }
    }

    /// Ends the link so as to get new keys. Only the side that dialled dials again.
    fn rekey(&mut self, key: Fingerprint) {
        if let Some(address) = self.unlink(key, UnlinkReason::Rekey).and_then(|link| link.dialled) {
            self.dials.send(Dial { address, rekey_with: Some(key) }).ok();
        }
    }

    fn unlink(&mut self, key: Fingerprint, reason: UnlinkReason) -> Option<Link> {
        let mut peer = self.peers.remove(&key)?;
        peer.remotes.replace(&self.io, &mut self.controllers, Vec::new());
        self.io.recorder.record(TraceEvent::Unlinked(key, reason));
        Some(peer.link)
    }
}

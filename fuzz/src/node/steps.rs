//! Carries out a script's steps.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use padlink_core::Clock;
use padlink_link::ports::{Actuator, DeviceHub, PadFeedback, Player};
use padlink_link::testing::{Message, MessageKind, Side};
use padlink_link::wire::output::Effect;
use padlink_link::{Demand, Feedback, Peer, Sharing};

use super::connection::Connection;
use super::harness::Harness;
use super::ports::connection;
use super::script::{
    DeviceIndex, PeerIndex, PeerOffer, RareFlag, Request, SendFault, SendStep, SmallIndex, Span,
    Step,
};

/// Kept low, because handshakes take longer than all the rest of a script.
const MAX_CONNECTIONS: usize = 4;
/// A node takes this long to find that a caller is no clone of the peer that is linked.
const CLONE_CHECK: Duration = Duration::from_millis(450);
const FRAGMENT: u8 = 8;
/// The 15 ms that an actuator is promised.
const MAX_HAPTICS_BYTES: usize = 15 * 48 * 8;

impl Harness {
    pub(super) fn perform(&mut self, step: Step) {
        match step {
            Step::Send(step) => self.send(step),
            Step::Redeliver { age, port } => self.deliver(age.into(), port),
            Step::Connect { peer, answers, offer } => self.connect(peer, answers, offer),
            Step::HangUp { connection } => self.connection(connection).hang_up(),
            Step::Wait(Span(span)) => self.wait(span),
            Step::Sleep(Span(span)) => self.jump_to(self.clock.now() + span),
            Step::Plug(id) => self.plug(id),
            Step::Unplug(id) => self.unplug(id),
            Step::Input(id, state) => {
                if let Some(&key) = self.plugged.get(&id) {
                    self.node.input(key, &state);
                }
            }
            Step::Rumble { pad, command } => {
                self.pad(pad).inspect(|feedback| feedback.rumble(command.into()));
            }
            Step::Haptics { pad, frame, bytes } => {
                let pcm: Vec<_> = frame.into_iter().cycle().take((bytes % 16_384).into()).collect();
                self.pad(pad).inspect(|feedback| feedback.haptics(&pcm));
            }
            Step::BreakPad(pad) => _ = self.pad(pad).inspect(|feedback| feedback.failed("broken")),
            Step::Request { peer, device, request } => self.request(peer, device, request),
        }
        self.run_until_idle();
    }

    fn pad(&self, SmallIndex(index): SmallIndex) -> Option<Arc<dyn PadFeedback>> {
        self.checker.lock().pads.values().nth(index.into()).map(|pad| pad.feedback.clone())
    }

    fn connection(&mut self, SmallIndex(age): SmallIndex) -> &mut Connection {
        let count = self.connections.len();
        &mut self.connections[count - 1 - usize::from(age) % count]
    }

    /// If `answers`, the peer accepts the node's latest dial to it. Otherwise, or if there is none,
    /// the peer dials the node.
    fn connect(&mut self, peer: PeerIndex, answers: bool, offer: PeerOffer) {
        if self.connections.len() == MAX_CONNECTIONS {
            return;
        }
        let dialled = if answers {
            let dials = std::iter::from_fn(|| self.network.connections_out.try_recv().ok());
            dials.filter(|(to, _)| to.ip() == peer.address().ip()).last()
        } else {
            None
        };
        let end = match dialled {
            Some((_, stream)) => (Side::Responder, stream),
            None => {
                let (near, far) = connection();
                self.network.connections_in.send((peer.address(), far)).expect("the node listens");
                (Side::Initiator, near)
            }
        };
        {
            let mut checker = self.checker.lock();
            let record = checker.peer(peer.fingerprint());
            record.may_hold_forces |= !offer.capabilities.force_refresh;
            if offer.capabilities.descriptions {
                record.record_rests(&offer.pads.encode(true));
            }
        }
        let entropy = self.entropy.clone();
        let mut handshake = pin!(Connection::open((peer, peer.identity()), end, offer, &*entropy));
        let opened = self.executor.run(&mut handshake).or_else(|| {
            self.clock.set(self.clock.now() + CLONE_CHECK);
            self.executor.run(&mut handshake)
        });
        self.connections.extend(opened.flatten());
        self.checker.lock().peer(peer.fingerprint()).last_message = self.clock.now();
    }

    fn send(&mut self, SendStep { connection, slot, fault, payload }: SendStep) {
        let timestamp_us = self.clock.now().as_micros() + self.sealed.len() as u64;
        let checker = self.checker.clone();
        let connection = self.connection(connection);
        let is_described = connection.offered.descriptions;
        let (kind, payload) = payload.encode(connection.last_request.as_ref(), is_described);
        if kind == MessageKind::DEVICE_LIST && is_described {
            checker.lock().peer(connection.peer.fingerprint()).record_rests(&payload);
        }
        let mut message = Message { kind, slot: slot.0, timestamp_us, payload: &payload };
        match fault {
            Some(SendFault::Slot(slot)) => message.slot = slot,
            Some(SendFault::TimestampUs(timestamp_us)) => message.timestamp_us = timestamp_us,
            Some(SendFault::Skip(power)) => connection.skip(1 << (power % 32)),
            _ => {}
        }
        if let Some(SendFault::Fragmented(delays_first)) = fault {
            let peer = connection.peer;
            let seal = |payload: Vec<u8>| {
                connection.seal(&Message {
                    kind: MessageKind::EXTENSION,
                    payload: &payload,
                    ..message
                })
            };
            for (sealed, is_delayed) in
                fragments(&message).map(seal).into_iter().zip([delays_first, false])
            {
                self.queue(peer, kind, sealed, is_delayed);
            }
            return;
        }
        let Some(sealed) = connection.seal(&message) else { return };
        if fault == Some(SendFault::OverControl) {
            return connection.send_control(&sealed);
        }
        let peer = connection.peer;
        self.queue(peer, kind, Some(sealed), fault == Some(SendFault::Delayed));
    }

    /// Keeps a datagram for [`Step::Redeliver`], and delivers it now unless it `is_delayed`.
    fn queue(
        &mut self,
        peer: PeerIndex,
        kind: MessageKind,
        sealed: Option<Vec<u8>>,
        is_delayed: bool,
    ) {
        let Some(sealed) = sealed else { return };
        self.sealed.push((peer, kind, sealed));
        if !is_delayed {
            self.deliver(0, SmallIndex(0));
        }
    }

    fn deliver(&mut self, age: usize, SmallIndex(port): SmallIndex) {
        let Some((peer, kind, sealed)) = self.sealed.iter().rev().cycle().nth(age) else { return };
        let mut from = peer.address();
        from.set_port(from.port() + u16::from(port));
        self.network.datagrams_in.send((from, sealed.clone())).expect("the node receives");

        let mut checker = self.checker.lock();
        let now = self.clock.now();
        let record = checker.peer(peer.fingerprint());
        record.last_message = now;
        match *kind {
            MessageKind::INPUT => record.last_input = now,
            MessageKind::OUTPUT | MessageKind::EXTENSION => record.last_effect = now,
            _ => {}
        }
    }

    fn plug(&mut self, id: DeviceIndex) {
        let key = self
            .node
            .plug(id.gamepad(), Box::new(NoMotors { plays_haptics: id.0.is_multiple_of(2) }));
        assert_eq!(key.is_err(), self.plugged.contains_key(&id), "{key:?}");
        self.plugged.extend(key.map(|key| (id, key)));
    }

    fn unplug(&mut self, id: DeviceIndex) {
        let Some(key) = self.plugged.remove(&id) else { return };
        self.node.unplug(key);
        let checker = self.checker.lock();
        let mut forces = checker.peers.values().flat_map(|peer| peer.forces.keys());
        assert!(forces.all(|(device, _)| *device != id.text()), "a device left while playing");
    }

    /// The node may refuse any of these. What counts is that its promises hold either way.
    fn request(&mut self, peer: PeerIndex, device: DeviceIndex, request: Request) {
        let node = self.node.clone();
        let peer = peer.fingerprint();
        let id = device.text();
        let player = |number| Player::from_number(number % (Player::COUNT + 1));
        match request {
            Request::Permit { gamepad_only, assignments, only_this_device } => {
                self.checker.lock().peer(peer).allows_keyboard = !gamepad_only;
                let edit = move |record: &mut Peer| {
                    record.gamepad_only = gamepad_only;
                    record.allow_assignments = assignments;
                    record.sharing =
                        if only_this_device { Sharing::Only([id].into()) } else { Sharing::All };
                };
                self.executor.spawn(async move { node.edit_peer(peer, edit).await });
            }
            Request::Assign { player: number } => {
                self.executor.spawn(async move { node.assign(peer, &id, player(number)).await });
            }
            Request::AssignThere { player: number } => {
                self.executor.spawn(async move { node.assign_at(peer, &id, player(number)).await });
            }
            Request::Play(effect) => drop(node.feed_back(peer, &id, Feedback::Effect(&effect))),
            Request::Demand(on) => {
                drop(node.feed_back(peer, &id, Feedback::Demand(Demand::Nfc, on)));
            }
            Request::Identify { ours } => {
                let owner = if ours { node.fingerprint() } else { peer };
                self.executor.spawn(async move { node.identify(owner, &id).await });
            }
            Request::Revoke(RareFlag(false)) => {}
            Request::Revoke(RareFlag(true)) => {
                self.checker.lock().peer(peer).revoked = true;
                self.executor.spawn(async move { node.revoke(peer).await });
            }
        }
    }
}

/// The payloads of a message's two halves. The engine would never cut up one so short.
fn fragments(message: &Message) -> [Vec<u8>; 2] {
    let mix = |digest: u64, &byte: &u8| digest.wrapping_mul(0x0100_0000_01b3) ^ u64::from(byte);
    let digest = message.payload.iter().fold(1, mix).to_le_bytes();
    let (first, last) = message.payload.split_at(message.payload.len() / 2);
    [(0, first), (1, last)]
        .map(|(index, half)| [&[FRAGMENT, message.kind.0], &digest[..], &[index, 2], half].concat())
}

/// The checker follows the effects through the node's events, which also say who asked for each.
struct NoMotors {
    plays_haptics: bool,
}

impl Actuator for NoMotors {
    fn apply(&mut self, _: &Effect) {}

    fn plays_haptics(&self) -> bool {
        self.plays_haptics
    }

    fn play_haptics(&mut self, pcm: &[u8]) {
        assert!(self.plays_haptics, "a device with no sound device is sent haptics");
        assert!(pcm.len().is_multiple_of(8), "a frame of haptics is cut short");
        assert!((1..=MAX_HAPTICS_BYTES).contains(&pcm.len()), "{} bytes of haptics", pcm.len());
    }
}

//! Carries out a script's steps.

use padlink_core::Clock;
use padlink_link::ports::{Actuator, DeviceHub, Player};
use padlink_link::testing::{Kind, Message, Role};
use padlink_link::wire::output::Effect;
use padlink_link::{Demand, Feedback, Peer, Sharing};

use super::connection::Connection;
use super::machine::connection;
use super::script::{Few, Hello, Id, Oddity, Rarely, Request, Sending, Span, Step, Who};
use super::stage::Stage;

/// Handshakes cost more than all else in a script.
const MAX_CONNECTIONS: usize = 4;

impl Stage {
    pub(super) fn perform(&mut self, step: Step) {
        match step {
            Step::Send(sending) => self.send(sending),
            Step::Redeliver { age, port } => self.deliver(age.into(), port),
            Step::Connect { peer, answers, hello } => self.connect(peer, answers, hello),
            Step::HangUp { connection } => self.connection(connection).hang_up(),
            Step::Wait(Span(span)) => self.wait(span),
            Step::Sleep(Span(span)) => self.jump_to(self.clock.now() + span),
            Step::Plug(id) => self.plug(id),
            Step::Unplug(id) => self.unplug(id),
            Step::Input(id, state) => {
                self.plugged.get(&id).into_iter().for_each(|&key| self.node.input(key, &state));
            }
            Step::Rumble { pad: Few(pad), command } => {
                let feedback =
                    self.ledger.lock().pads.values().nth(pad.into()).map(|it| it.feedback.clone());
                feedback.into_iter().for_each(|feedback| feedback.rumble(command.into()));
            }
            Step::Request { peer, device, request } => self.request(peer, device, request),
        }
        self.settle();
    }

    fn connection(&mut self, Few(age): Few) -> &mut Connection {
        let count = self.connections.len();
        &mut self.connections[count - 1 - usize::from(age) % count]
    }

    /// The peer `answers` the node's latest call to it, if there is one, and otherwise calls.
    fn connect(&mut self, peer: Who, answers: bool, hello: Hello) {
        if self.connections.len() == MAX_CONNECTIONS {
            return;
        }
        let calls =
            std::iter::from_fn(|| answers.then(|| self.network.calls_out.try_recv().ok())?);
        let end = match calls.filter(|(to, _)| to.ip() == peer.address().ip()).last() {
            Some((_, stream)) => (Role::Responder, stream),
            None => {
                let (near, far) = connection();
                self.network.calls_in.send((peer.address(), far)).expect("the node listens");
                (Role::Initiator, near)
            }
        };
        {
            let mut ledger = self.ledger.lock();
            let record = ledger.peer(peer.fingerprint());
            record.last_message = self.clock.now();
            record.may_hold_forces |= !hello.capabilities.force_refresh;
            if hello.capabilities.descriptions {
                record.note_rests(&hello.pads.encode(true));
            }
        }
        let opening = Connection::open((peer, peer.identity()), end, hello, &*self.entropy);
        self.connections.extend(self.executor.run(opening).flatten());
    }

    fn send(&mut self, Sending { connection, slot, oddity, payload }: Sending) {
        let timestamp_us = self.clock.now().as_micros() + self.sealed.len() as u64;
        let ledger = self.ledger.clone();
        let connection = self.connection(connection);
        let is_described = connection.offered.descriptions;
        let (kind, payload) = payload.encode(connection.question.as_ref(), is_described);
        if kind == Kind::DEVICE_LIST && is_described {
            ledger.lock().peer(connection.peer.fingerprint()).note_rests(&payload);
        }
        let mut message = Message { kind, slot: slot.0, timestamp_us, payload: &payload };
        match oddity {
            Some(Oddity::Slot(slot)) => message.slot = slot,
            Some(Oddity::TimestampUs(timestamp_us)) => message.timestamp_us = timestamp_us,
            Some(Oddity::Skip(power)) => connection.skip(1 << (power % 32)),
            _ => {}
        }
        let Some(sealed) = connection.seal(&message) else { return };
        if oddity == Some(Oddity::OverControl) {
            return connection.send_control(&sealed);
        }
        let peer = connection.peer;
        self.sealed.push((peer, kind, sealed));
        if oddity != Some(Oddity::Delayed) {
            self.deliver(0, Few(0));
        }
    }

    fn deliver(&mut self, age: usize, Few(port): Few) {
        let Some((peer, kind, sealed)) = self.sealed.iter().rev().cycle().nth(age) else { return };
        let mut from = peer.address();
        from.set_port(from.port() + u16::from(port));
        self.network.datagrams_in.send((from, sealed.clone())).expect("the node receives");

        let (mut ledger, now) = (self.ledger.lock(), self.clock.now());
        let record = ledger.peer(peer.fingerprint());
        record.last_message = now;
        match *kind {
            Kind::INPUT => record.last_input = now,
            Kind::OUTPUT | Kind::PRIVATE => record.last_effect = now,
            _ => {}
        }
    }

    fn plug(&mut self, id: Id) {
        let key = self.node.plug(id.gamepad(), Box::new(NoMotors));
        assert_eq!(key.is_err(), self.plugged.contains_key(&id), "{key:?}");
        self.plugged.extend(key.map(|key| (id, key)));
    }

    fn unplug(&mut self, id: Id) {
        let Some(key) = self.plugged.remove(&id) else { return };
        self.node.unplug(key);
        let ledger = self.ledger.lock();
        let mut forces = ledger.peers.values().flat_map(|peer| peer.forces.keys());
        assert!(forces.all(|(device, _)| *device != id.text()), "a device left while playing");
    }

    /// The node may refuse any of these. What counts is that its promises hold either way.
    fn request(&mut self, peer: Who, device: Id, request: Request) {
        let (node, peer, id) = (self.node.clone(), peer.fingerprint(), device.text());
        let player = |number| Player::from_number(number % (Player::COUNT + 1));
        match request {
            Request::Permit { gamepad_only, assignments, only_this_device } => {
                self.ledger.lock().peer(peer).may_type = !gamepad_only;
                let edit = move |record: &mut Peer| {
                    (record.gamepad_only, record.allow_assignments) = (gamepad_only, assignments);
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
            Request::Revoke(Rarely(false)) => {}
            Request::Revoke(Rarely(true)) => {
                self.ledger.lock().peer(peer).revoked = true;
                self.executor.spawn(async move { node.revoke(peer).await });
            }
        }
    }
}

/// The ledger follows the effects through the node's events, which also say who asked for each.
struct NoMotors;

impl Actuator for NoMotors {
    fn apply(&mut self, _: &Effect) {}
}

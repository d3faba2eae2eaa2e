//! Dispatches the unsealed datagrams (STUN, probes and handshake segments) to the tasks that wait
//! for them.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;

use padlink_core::{Clock, DatagramSocket};
use padlink_link::testing::{Frame, Nonce, Prefix, Probe, stun};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::Task;
use super::channel::Inbound;
use crate::host::Host;
use crate::padforge::Generation;
use crate::padforge::link::Route;

pub(in crate::padforge) struct Demux {
    /// The start of our fingerprint, which names us in probes.
    pub(super) ours: Prefix,
    pub(super) state: Mutex<State>,
    socket: Arc<dyn DatagramSocket>,
    pub(super) clock: Arc<dyn Clock>,
    generation: Generation,
    tasks: UnboundedSender<Task>,
    changed: Notify,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) public: Option<SocketAddr>,
    pub(super) private: Option<SocketAddr>,
    pub(super) stun_answer: Option<(stun::Transaction, SocketAddr)>,
    /// Each punch in progress, and the first address that a probe for it came from.
    pub(super) punches: BTreeMap<(Nonce, Cause), Option<SocketAddr>>,
    /// The channel of the last hello that a relay listener answered.
    pub(super) answered_hello: Option<u32>,
    /// The last call-back, and where it came from.
    pub(super) called_back: Option<(Nonce, Route)>,
    /// By channel number.
    pub(super) channels: BTreeMap<u32, Inbound>,
    pub(super) channels_reserved: u64,
}

/// What started a punch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause {
    /// The user, a record or an offer.
    Dial,
    /// A ping for a code, in a generation that answers one whatever else is running.
    Ping,
}

impl Demux {
    pub(in crate::padforge) fn new(
        generation: Generation,
        host: &Host,
        socket: Arc<dyn DatagramSocket>,
    ) -> (Arc<Self>, UnboundedReceiver<Task>) {
        let (tasks, to_run) = unbounded_channel();
        let ours = host.identity.fingerprint().into();
        let clock = host.clock.clone();
        let state = Mutex::default();
        let changed = Notify::new();
        (Arc::new(Self { ours, state, socket, clock, generation, tasks, changed }), to_run)
    }

    pub(in crate::padforge) fn spawn(&self, task: Task) {
        self.tasks.send(task).ok();
    }

    pub(in crate::padforge) fn endpoints(&self) -> Vec<SocketAddr> {
        let state = self.state.lock();
        state.public.into_iter().chain(state.private).collect()
    }

    pub(in crate::padforge) fn send(&self, route: &Route, datagram: &[u8]) {
        match route {
            Route::Udp(to) => _ = self.socket.send_to(datagram, *to),
            Route::Relay(connection, to) => connection.send_to(datagram, *to),
        }
    }

    /// Handles an unsealed datagram. Returns `false` for any other, which is for the links.
    pub(in crate::padforge) fn handle(&self, from: &Route, datagram: &[u8]) -> bool {
        let state = &mut *self.state.lock();
        match (Frame::decode(datagram), from) {
            (Ok(Frame::Control(number, segment)), _) => {
                if let Some(channel) = state.channels.get_mut(&number)
                    && let Some((route, ack)) = channel.handle(segment)
                {
                    self.send(route, &Frame::Control(number, ack).encode());
                }
            }
            (Ok(Frame::Probe(probe)), &Route::Udp(source)) => {
                self.handle_probe(state, source, probe)
            }
            (Ok(Frame::HelloAnswer(number)), _) => state.answered_hello = Some(number),
            (Ok(Frame::CallBack(nonce)), _) => state.called_back = Some((nonce, from.clone())),
            (Ok(_), _) => {}
            (Err(_), _) => match stun::answer(datagram) {
                Ok(answer) => state.stun_answer = Some(answer),
                Err(_) => return false,
            },
        }
        self.changed.notify_waiters();
        true
    }

    /// As which attempt an unsolicited ping is answered.
    pub(super) fn cause_of(&self, probe: Probe) -> Cause {
        let is_for_code = probe.nonce == Nonce::for_code(self.ours, probe.sender);
        if is_for_code && self.generation.answers_pings_in_mid_dial() {
            Cause::Ping
        } else {
            Cause::Dial
        }
    }

    fn handle_probe(&self, state: &mut State, source: SocketAddr, probe: Probe) {
        let mut is_expected = false;
        for (_, winner) in state.punches.iter_mut().filter(|((nonce, _), _)| *nonce == probe.nonce)
        {
            winner.get_or_insert(source);
            is_expected = true;
        }
        if probe.pong {
            return;
        }
        if is_expected {
            let pong = Probe { pong: true, sender: self.ours, ..probe };
            self.send(&Route::Udp(source), &Frame::Probe(pong).encode());
        }
        if !state.punches.contains_key(&(probe.nonce, self.cause_of(probe))) {
            self.spawn(Task::UnsolicitedProbe(source, probe));
        }
    }

    /// Waits until `find` finds something.
    pub(super) async fn wait_for<T>(&self, mut find: impl FnMut(&mut State) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            let found = find(&mut self.state.lock());
            match found {
                Some(found) => return found,
                None => changed.await,
            }
        }
    }
}

//! Dispatches the unsealed datagrams (STUN, probes and handshake segments) to the tasks that wait
//! for them.

use std::collections::BTreeMap;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use padlink_core::{Clock, ControlChannel, DatagramSocket, before};
use padlink_link::testing::{Frame, Nonce, Prefix, Probe, Segment, stun};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::Task;
use crate::host::Host;
use crate::padforge::driver::ConnectError;
use crate::padforge::link::Route;
use crate::time::millis;

const RESEND: Duration = millis(300);

pub(in crate::padforge) struct Demux {
    /// The start of our fingerprint, which names us in probes.
    pub(super) ours: Prefix,
    pub(super) state: Mutex<State>,
    socket: Arc<dyn DatagramSocket>,
    clock: Arc<dyn Clock>,
    tasks: UnboundedSender<Task>,
    changed: Notify,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) public: Option<SocketAddr>,
    pub(super) private: Option<SocketAddr>,
    pub(super) stun_answer: Option<(stun::Transaction, SocketAddr)>,
    /// Each punch in progress, and the first address that a probe for it came from.
    pub(super) punches: BTreeMap<Nonce, Option<SocketAddr>>,
    /// The channel of the last hello that a relay listener answered.
    pub(super) answered_hello: Option<u32>,
    /// The last call-back, and where it came from.
    pub(super) called_back: Option<(Nonce, Route)>,
    /// By channel number.
    channels: BTreeMap<u32, Inbound>,
}

/// The receiving half of a [`Channel`].
struct Inbound {
    route: Route,
    expected: u32,
    unread: Vec<Vec<u8>>,
    acked: Option<u32>,
}

impl Demux {
    pub(in crate::padforge) fn new(
        host: &Host,
        socket: Arc<dyn DatagramSocket>,
    ) -> (Arc<Self>, UnboundedReceiver<Task>) {
        let (tasks, to_run) = unbounded_channel();
        let ours = host.identity.fingerprint().into();
        let clock = host.clock.clone();
        let state = Mutex::default();
        let changed = Notify::new();
        (Arc::new(Self { ours, state, socket, clock, tasks, changed }), to_run)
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
                    && let Some(ack) = channel.handle(segment)
                {
                    self.send(&channel.route, &Frame::Control(number, ack).encode());
                }
            }
            (Ok(Frame::Probe(probe)), &Route::Udp(source)) => {
                match state.punches.get_mut(&probe.nonce) {
                    Some(winner) => {
                        winner.get_or_insert(source);
                        if !probe.pong {
                            let pong = Probe { pong: true, sender: self.ours, ..probe };
                            self.send(from, &Frame::Probe(pong).encode());
                        }
                    }
                    None if probe.pong => {}
                    None => self.spawn(Task::UnsolicitedProbe(source, probe)),
                }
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

    /// Fails while another attempt has that number.
    pub(super) fn open_channel(
        self: &Arc<Self>,
        route: Route,
        number: u32,
    ) -> Result<Channel, ConnectError> {
        let channels = &mut self.state.lock().channels;
        if channels.contains_key(&number) {
            return Err(ConnectError::Duplicate);
        }
        channels.insert(
            number,
            Inbound { route: route.clone(), expected: 0, unread: Vec::new(), acked: None },
        );
        Ok(Channel { demux: self.clone(), route, number, sent: 0 })
    }
}

impl Inbound {
    /// Returns the ack to send, if any.
    fn handle(&mut self, segment: Segment<'_>) -> Option<Segment<'static>> {
        match segment {
            Segment::Ack(sequence) => {
                self.acked = Some(sequence);
                None
            }
            Segment::Data(sequence, message) => {
                if sequence == self.expected {
                    self.unread.insert(0, message.into());
                    self.expected += 1;
                }
                let received = sequence.wrapping_sub(self.expected).cast_signed() < 0;
                received.then_some(Segment::Ack(sequence))
            }
        }
    }
}

/// A reliable channel over datagrams, for one handshake. Sending waits for the ack, and nothing is
/// acked once the channel is dropped.
pub(in crate::padforge) struct Channel {
    demux: Arc<Demux>,
    pub(super) route: Route,
    number: u32,
    sent: u32,
}

#[async_trait]
impl ControlChannel for Channel {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        let Self { demux, route, number, sent } = self;
        loop {
            demux.send(route, &Frame::Control(*number, Segment::Data(*sent, message)).encode());
            let acked =
                demux.wait_for(|state| state.channels[number].acked.filter(|acked| acked == sent));
            if before(&*demux.clock, demux.clock.now() + RESEND, acked).await.is_some() {
                *sent += 1;
                return Ok(());
            }
        }
    }

    async fn receive(&mut self) -> io::Result<Vec<u8>> {
        Ok(self.demux.wait_for(|state| state.channels.get_mut(&self.number)?.unread.pop()).await)
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.demux.state.lock().channels.remove(&self.number);
    }
}

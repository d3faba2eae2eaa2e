//! Sorts the unsealed datagrams, and holds what the lanes share.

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

use super::Errand;
use crate::host::Host;
use crate::padforge::link::Way;
use crate::time::millis;

const RESEND: Duration = millis(300);

pub(in crate::padforge) struct Switchboard {
    pub(super) ours: Prefix,
    pub(super) state: Mutex<State>,
    socket: Arc<dyn DatagramSocket>,
    clock: Arc<dyn Clock>,
    errands: UnboundedSender<Errand>,
    changed: Notify,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) public: Option<SocketAddr>,
    pub(super) private: Option<SocketAddr>,
    pub(super) stun_answer: Option<(stun::Transaction, SocketAddr)>,
    /// Each attempt, and the source that won it.
    pub(super) punches: BTreeMap<Nonce, Option<SocketAddr>>,
    pub(super) answered_hello: Option<u32>,
    pub(super) called_back: Option<(Nonce, Way)>,
    channels: BTreeMap<u32, Inbound>,
}

struct Inbound {
    way: Way,
    expected: u32,
    unread: Vec<Vec<u8>>,
    acked: Option<u32>,
}

impl Switchboard {
    pub(in crate::padforge) fn new(
        host: &Host,
        socket: Arc<dyn DatagramSocket>,
    ) -> (Arc<Self>, UnboundedReceiver<Errand>) {
        let (errands, to_run) = unbounded_channel();
        let (ours, clock) = (host.identity.fingerprint().into(), host.clock.clone());
        let (state, changed) = (Mutex::default(), Notify::new());
        (Arc::new(Self { ours, state, socket, clock, errands, changed }), to_run)
    }

    pub(in crate::padforge) fn order(&self, errand: Errand) {
        self.errands.send(errand).ok();
    }

    pub(in crate::padforge) fn endpoints(&self) -> Vec<SocketAddr> {
        let state = self.state.lock();
        state.public.into_iter().chain(state.private).collect()
    }

    pub(in crate::padforge) fn send(&self, way: &Way, datagram: &[u8]) {
        match way {
            Way::Udp(to) => _ = self.socket.send_to(datagram, *to),
            Way::Relay(line, to) => line.send_to(datagram, *to),
        }
    }

    /// Says whether the datagram was an unsealed one.
    pub(in crate::padforge) fn take(&self, from: &Way, datagram: &[u8]) -> bool {
        let state = &mut *self.state.lock();
        match (Frame::decode(datagram), from) {
            (Ok(Frame::Control(number, segment)), _) => {
                let ack = state
                    .channels
                    .get_mut(&number)
                    .and_then(|it| Some((it.take(segment)?, &it.way)));
                if let Some((ack, way)) = ack {
                    self.send(way, &Frame::Control(number, ack).encode());
                }
            }
            (Ok(Frame::Probe(probe)), &Way::Udp(source)) => {
                match state.punches.get_mut(&probe.nonce) {
                    Some(winner) => {
                        winner.get_or_insert(source);
                        if !probe.pong {
                            self.send(
                                from,
                                &Frame::Probe(Probe { pong: true, sender: self.ours, ..probe })
                                    .encode(),
                            );
                        }
                    }
                    None if probe.pong => {}
                    None => self.order(Errand::Knock(source, probe)),
                }
            }
            (Ok(Frame::HelloAnswer(number)), _) => state.answered_hello = Some(number),
            (Ok(Frame::CallBack(nonce)), _) => state.called_back = Some((nonce, from.clone())),
            (Ok(_), _) => {}
            (Err(_), _) => match stun::answer(datagram) {
                None => return false,
                answer => state.stun_answer = answer,
            },
        }
        self.changed.notify_waiters();
        true
    }

    pub(super) async fn when<T>(&self, mut look: impl FnMut(&mut State) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            let found = look(&mut self.state.lock());
            match found {
                Some(found) => return found,
                None => changed.await,
            }
        }
    }

    /// `None` while another attempt has that number.
    pub(super) fn open_channel(self: &Arc<Self>, way: Way, number: u32) -> Option<Channel> {
        let channels = &mut self.state.lock().channels;
        (!channels.contains_key(&number)).then_some(())?;
        channels.insert(
            number,
            Inbound { way: way.clone(), expected: 0, unread: Vec::new(), acked: None },
        );
        Some(Channel { switchboard: self.clone(), way, number, sent: 0 })
    }
}

impl Inbound {
    fn take(&mut self, segment: Segment<'_>) -> Option<Segment<'static>> {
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
                (sequence.wrapping_sub(self.expected).cast_signed() < 0)
                    .then_some(Segment::Ack(sequence))
            }
        }
    }
}

/// Sending waits for the ack, and nothing is acked once the channel is dropped.
pub(in crate::padforge) struct Channel {
    switchboard: Arc<Switchboard>,
    pub(super) way: Way,
    number: u32,
    sent: u32,
}

#[async_trait]
impl ControlChannel for Channel {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        let Self { switchboard, way, number, sent } = self;
        loop {
            switchboard.send(way, &Frame::Control(*number, Segment::Data(*sent, message)).encode());
            let acked = switchboard
                .when(|state| (state.channels[number].acked == Some(*sent)).then_some(()));
            if before(&*switchboard.clock, switchboard.clock.now() + RESEND, acked).await.is_some()
            {
                *sent += 1;
                return Ok(());
            }
        }
    }

    async fn receive(&mut self) -> io::Result<Vec<u8>> {
        Ok(self.switchboard.when(|state| state.channels.get_mut(&self.number)?.unread.pop()).await)
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.switchboard.state.lock().channels.remove(&self.number);
    }
}

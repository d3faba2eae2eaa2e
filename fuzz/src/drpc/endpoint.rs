//! A real endpoint and the simulated game, against a scripted controller that sends anything. It
//! does so directly, or through a real controller's proxy.

use std::io;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use padlink_core::{LocalDialer, Stream};
use padlink_drpc::model::{ClientSnapshot, EventPollResult, Message, SnapshotResult};
use padlink_drpc::{
    ClientOptions, Controller, Endpoint, EndpointOptions, MAX_FRAME_BYTES, Proxy, SessionError,
    SimulatedGame, Version,
};
use parking_lot::Mutex;
use tokio::io::{DuplexStream, duplex};

use super::peer::{Peer, Runtime, ScriptedMessage};
use super::{frames_named, split_version};
use crate::entropy::FixedEntropy;

const TICK: Duration = Duration::from_millis(100);
/// The endpoint must answer within this many ticks.
const MAX_ANSWER_TICKS: usize = 10;
/// A proxy may also have to wait for its controller's polls, and for a snapshot.
const MAX_PROXY_TICKS: usize = 15;

// A message's flags.
/// How many ticks pass before it is sent.
const IDLE_TICKS: u8 = 0x0f;
/// A poll or snapshot request follows it.
const THEN_POLL: u8 = 0x10;
/// Its frame has the wrong sequence number.
const SKIP_SEQUENCE: u8 = 0x80;

struct Session {
    runtime: Runtime,
    endpoint: Rc<Endpoint<SimulatedGame>>,
    proxy: Option<Proxy>,
    version: Version,
    /// The last snapshot, with the events since.
    state: Option<ClientSnapshot>,
}

/// Each valid request gets one answer in time. Anything else ends the connection, and a new one can
/// then be made.
pub(crate) fn check(input: &[u8]) {
    run(input, |_| {});
}

/// The same holds for a proxy, and no guest can cost it its own connection.
pub(crate) fn check_proxy(input: &[u8]) {
    run(input, Session::start_proxy);
}

/// Gives its stream once.
struct OnlyDial(Mutex<Option<DuplexStream>>);

#[async_trait]
impl LocalDialer for OnlyDial {
    async fn dial(&self) -> io::Result<Box<dyn Stream>> {
        Ok(Box::new(self.0.lock().take().expect("the proxy keeps its connection")))
    }
}

fn run(input: &[u8], prepare: fn(&mut Session)) {
    let Some((version, script)) = split_version(input) else { return };
    let runtime = Runtime::default();
    let mut options = EndpointOptions::new(1);
    options.counters = u32::MAX - 3;
    options.queue_bytes = 600;
    let endpoint = Endpoint::new(
        SimulatedGame::default(),
        runtime.clock.clone(),
        &FixedEntropy::default(),
        &options,
    );
    let mut session =
        Session { runtime, endpoint: endpoint.into(), proxy: None, version, state: None };
    prepare(&mut session);

    let mut peer = session.connect();
    for ScriptedMessage { flags, kind, payload } in ScriptedMessage::all(script) {
        (0..flags & IDLE_TICKS).for_each(|_| session.tick());
        let in_order = flags & SKIP_SEQUENCE == 0;
        peer.next_sent += u16::from(!in_order);
        let is_valid =
            peer.write(kind, payload).is_some_and(|message| in_order && is_request(&message));
        let answer = session.await_answer(&mut peer);
        assert_eq!(answer, is_valid.then(|| (kind + 1, payload[..4].to_vec())));
        assert_eq!(peer.is_closed, !is_valid);
        if peer.is_closed {
            peer = session.connect();
        } else if flags & THEN_POLL != 0 {
            session.catch_up(&mut peer);
        }
    }
}

fn is_request(message: &Message) -> bool {
    matches!(
        message,
        Message::Ping { .. }
            | Message::EchoRequest { .. }
            | Message::TickHealthRequest { .. }
            | Message::SnapshotRequest { .. }
            | Message::EventPollRequest { max_events: 1..=192, wait_ms: ..=1000, .. }
            | Message::CommandRequest { .. }
            | Message::DiagnosticsRequest { .. }
    )
}

impl Session {
    fn start_proxy(&mut self) {
        let (near, far) = duplex(MAX_FRAME_BYTES);
        let endpoint = self.endpoint.clone();
        self.runtime.executor.spawn(async move { endpoint.serve(Box::new(far)).await });
        let mut options = ClientOptions::default();
        options.versions = self.version..=self.version;
        let dialer = Box::new(OnlyDial(Some(near).into()));
        let mut controller = Controller::new(dialer, self.runtime.clock.clone(), options);
        self.proxy = Some(controller.proxy());
        self.runtime.executor.spawn(async move {
            loop {
                controller.next().await;
            }
        });
        self.runtime.executor.run_until_idle();
    }

    fn connect(&mut self) -> Peer {
        let (mut peer, far) = Peer::new(self.version);
        let endpoint = self.endpoint.clone();
        let proxy = self.proxy.clone();
        self.runtime.executor.spawn(async move {
            let error = match proxy {
                Some(proxy) => proxy.serve(Box::new(far)).await,
                None => endpoint.serve(Box::new(far)).await,
            };
            assert!(!matches!(error, SessionError::Unsendable(_)), "{error}");
        });
        self.runtime.executor.run_until_idle();
        let Some(Message::Hello(hello)) = peer.receive().map(|frame| frame.message) else {
            panic!("the endpoint sent no Hello");
        };
        let selected_version = self.version;
        let dll_instance_id = hello.dll_instance_id;
        peer.send(Message::HelloAck { selected_version, dll_instance_id });
        peer
    }

    fn tick(&mut self) {
        self.endpoint.tick();
        self.runtime.wait(TICK);
    }

    fn catch_up(&mut self, peer: &mut Peer) {
        let request_id = 1;
        peer.send(match self.state.as_ref().map(|state| state.event_sequence) {
            Some(after_sequence) => Message::EventPollRequest {
                request_id,
                after_sequence,
                max_events: 192,
                wait_ms: 0,
            },
            None => Message::SnapshotRequest { request_id },
        });
        assert!(self.await_answer(peer).is_some());
    }

    /// The answer's type and request id, or `None` if the endpoint disconnects.
    fn await_answer(&mut self, peer: &mut Peer) -> Option<(u8, Vec<u8>)> {
        self.runtime.executor.run_until_idle();
        let max_ticks = if self.proxy.is_some() { MAX_PROXY_TICKS } else { MAX_ANSWER_TICKS };
        for _ in 0..=max_ticks {
            match peer.receive() {
                Some(received) => {
                    self.track_state(received.message);
                    return Some((received.kind, received.request_id.into()));
                }
                None if peer.is_closed => return None,
                None => self.tick(),
            }
        }
        panic!("a request is never answered");
    }

    /// Keeps `state` up to date, and checks that events which directly follow it apply to it.
    fn track_state(&mut self, answer: Message) {
        self.state = match (answer, self.state.take()) {
            (Message::SnapshotResponse { result: SnapshotResult::Ready { snapshot }, .. }, _) => {
                Some(*snapshot)
            }
            (Message::EventPollResponse { result, .. }, Some(state)) => {
                let EventPollResult::Events { events } = result else { return };
                let next = state.event_sequence.wrapping_add(1).max(1);
                let follows = events.first().is_none_or(|first| first.sequence == next);
                follows.then(|| state.reduce(&events).expect("its own events apply"))
            }
            (_, state) => state,
        };
    }
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let frames = ["command/", "basic/", "poll/", "snapshot/request"].map(frames_named).concat();
    let seeds = frames.chunks(4).map(|frames| ScriptedMessage::script(THEN_POLL | 2, frames));
    seeds.chain([ScriptedMessage::script(SKIP_SEQUENCE, &frames[..2])]).collect()
}

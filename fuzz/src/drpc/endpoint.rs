//! An endpoint and its village, asked anything at all.

use std::rc::Rc;
use std::time::Duration;

use padlink_drpc::model::{ClientSnapshot, EventPollResult, Message, SnapshotResult};
use padlink_drpc::{Endpoint, EndpointOptions, SessionError, Version, Village};

use super::peer::{Line, Peer, Stage};
use super::{frames_named, split_version};
use crate::noise::Noise;

const TICK: Duration = Duration::from_millis(100);
/// No request may be held for longer.
const TICKS_OF_PATIENCE: usize = 10;
/// A line's flags: how many ticks to let pass first, and whether to poll after it.
const IDLE_TICKS: u8 = 0x0f;
const THEN_POLL: u8 = 0x10;
const SKIP_SEQUENCE: u8 = 0x80;

struct Session {
    stage: Stage,
    endpoint: Rc<Endpoint<Village>>,
    version: Version,
    /// The last snapshot, with the events since.
    state: Option<ClientSnapshot>,
}

/// Each request gets its one answer in time, all else ends the connection, and another can begin.
pub(crate) fn check(input: &[u8]) {
    let Some((version, script)) = split_version(input) else { return };
    let (stage, mut options) = (Stage::default(), EndpointOptions::new(1));
    (options.counters, options.queue_bytes) = (u32::MAX - 3, 600);
    let endpoint =
        Endpoint::new(Village::default(), stage.clock.clone(), &Noise::default(), &options);
    let mut session = Session { stage, endpoint: endpoint.into(), version, state: None };

    let mut peer = session.connect();
    for Line { flags, kind, payload } in Line::all(script) {
        (0..flags & IDLE_TICKS).for_each(|_| session.tick());
        let in_order = flags & SKIP_SEQUENCE == 0;
        peer.sent += u16::from(!in_order);
        let is_sound = peer.write(kind, payload).is_some_and(|it| in_order && is_request(&it));
        let answer = session.await_answer(&mut peer);
        assert_eq!(answer, is_sound.then(|| (kind + 1, payload[..4].to_vec())));
        assert_eq!(peer.is_closed, !is_sound);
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
    fn connect(&mut self) -> Peer {
        let ((mut peer, far), endpoint) = (Peer::new(self.version), self.endpoint.clone());
        self.stage.executor.spawn(async move {
            let error = endpoint.serve(Box::new(far)).await;
            assert!(!matches!(error, SessionError::Unsendable(_)), "{error}");
        });
        self.stage.executor.settle();
        let Some(Message::Hello(hello)) = peer.hear().map(|it| it.message) else {
            panic!("it does not greet");
        };
        let (selected_version, dll_instance_id) = (self.version, hello.dll_instance_id);
        peer.say(Message::HelloAck { selected_version, dll_instance_id });
        peer
    }

    fn tick(&mut self) {
        self.endpoint.tick();
        self.stage.wait(TICK);
    }

    fn catch_up(&mut self, peer: &mut Peer) {
        let request_id = 1;
        peer.say(match self.state.as_ref().map(|state| state.event_sequence) {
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

    /// Its type and request id, or `None` if the endpoint hangs up.
    fn await_answer(&mut self, peer: &mut Peer) -> Option<(u8, Vec<u8>)> {
        self.stage.executor.settle();
        for _ in 0..=TICKS_OF_PATIENCE {
            match peer.hear() {
                Some(heard) => {
                    self.follow(heard.message);
                    return Some((heard.kind, heard.request_id.into()));
                }
                None if peer.is_closed => return None,
                None => self.tick(),
            }
        }
        panic!("a request is never answered");
    }

    /// Events that come straight after a state apply to it.
    fn follow(&mut self, answer: Message) {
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
    let seeds = frames.chunks(4).map(|frames| Line::script(THEN_POLL | 2, frames));
    seeds.chain([Line::script(SKIP_SEQUENCE, &frames[..2])]).collect()
}

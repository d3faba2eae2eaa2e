//! A controller, told anything at all.

use std::io;
use std::sync::LazyLock;
use std::time::Duration;

use async_trait::async_trait;
use padlink_core::{LocalDialer, Stream};
use padlink_drpc::model::{ClientSnapshot, CommandKind, Hello, Message, SnapshotResult};
use padlink_drpc::{ClientOptions, Controller, Frame, Update, Version};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::peer::{Heard, Line, Peer, Stage};
use super::{frames_named, split_version};

/// Its longest pause, and how long it waits for a reply.
const RETRY_GAP: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(5);
/// A line's flags: how many seconds late it is, and what else is done.
const DELAY_S: u8 = 0x07;
const SUBMIT_COMMAND: u8 = 0x10;
const KEEP_REQUEST_ID: u8 = 0x20;
/// The reducer lets lists grow, and this is the least that any version carries of either.
const LONGEST_LIST: usize = 255;

static HELLO: LazyLock<Hello> = LazyLock::new(|| {
    match Frame::decode(&frames_named("basic/hello")[0], Version::V1_9).map(|it| it.message) {
        Ok(Message::Hello(hello)) => hello,
        other => panic!("{other:?} is no Hello"),
    }
});

struct Dialer(Version, UnboundedSender<Peer>);

#[async_trait]
impl LocalDialer for Dialer {
    async fn dial(&self) -> io::Result<Box<dyn Stream>> {
        let (peer, far) = Peer::new(self.0);
        self.1.send(peer).map_err(|_| io::ErrorKind::NotFound)?;
        Ok(Box::new(far))
    }
}

struct Session {
    stage: Stage,
    version: Version,
    calls: UnboundedReceiver<Peer>,
    peer: Option<Peer>,
}

/// It always asks again, its state follows from what it reports, and silence makes it hang up.
pub(crate) fn check(input: &[u8]) {
    let Some((version, script)) = split_version(input) else { return };
    let (stage, (dialled, calls)) = (Stage::default(), unbounded_channel());
    let dialer = Box::new(Dialer(version, dialled));
    let controller = Controller::new(dialer, stage.clock.clone(), ClientOptions::default());
    let commander = controller.commander();
    stage.executor.spawn(watch(controller, version));
    let mut session = Session { stage, version, calls, peer: None };

    for Line { flags, kind, payload } in Line::all(script) {
        let (request, mut payload) = (session.await_request(), payload.to_vec());
        if let Some(id) = payload.first_chunk_mut().filter(|_| flags & KEEP_REQUEST_ID == 0) {
            *id = request.request_id;
        }
        if flags & SUBMIT_COMMAND != 0 {
            let commander = commander.clone();
            let submit = async move { commander.submit(CommandKind::Assail, 1000, 0).await };
            session.stage.executor.spawn(submit);
        }
        session.stage.wait(Duration::from_secs((flags & DELAY_S).into()));
        session.peer().write(kind, &payload);
    }
    session.await_request();
    session.stage.wait(PATIENCE);
    assert!(session.peer().hear().is_none() && session.peer().is_closed, "it waits for ever");
}

async fn watch(mut controller: Controller, version: Version) {
    let mut expected: Option<ClientSnapshot> = None;
    loop {
        expected = match controller.next().await {
            Update::Synchronized => Some(controller.state().expect("it has a state").clone()),
            Update::Events(events) => {
                let reduced = expected.expect("it had a state").reduce(&events);
                Some(reduced.expect("what it reports applies"))
            }
            Update::Health(health) => {
                assert!(health.ticks_per_second.is_finite());
                expected
            }
            _ => None,
        };
        assert_eq!(controller.state(), expected.as_ref());
        expected.iter().for_each(|state| is_sound(state, version));
    }
}

/// No events lead to a state that a snapshot could not hold.
fn is_sound(state: &ClientSnapshot, version: Version) {
    let lengths = [state.objects.as_ref().map(Vec::len), state.legend.as_ref().map(Vec::len)];
    if lengths.into_iter().all(|length| length <= Some(LONGEST_LIST)) {
        let result = SnapshotResult::Ready { snapshot: state.clone().into() };
        let message = Message::SnapshotResponse { request_id: 1, result };
        let frame = Frame { sequence: 0, tick_ms: 0, message };
        assert_eq!(frame.encode(version).and_then(|it| Frame::decode(&it, version)), Ok(frame));
    }
}

impl Session {
    fn peer(&mut self) -> &mut Peer {
        self.peer.as_mut().expect("it has called")
    }

    fn await_request(&mut self) -> Heard {
        for pause in [Duration::ZERO, RETRY_GAP] {
            self.stage.wait(pause);
            if let Ok(peer) = self.calls.try_recv() {
                return self.greet(peer);
            } else if let Some(request) = self.peer().hear() {
                return request;
            }
        }
        panic!("it neither asks nor calls again");
    }

    fn greet(&mut self, peer: Peer) -> Heard {
        let (protocol_min, protocol_max) = (self.version, self.version);
        let peer = self.peer.insert(peer);
        peer.say(Message::Hello(Hello { protocol_min, protocol_max, ..HELLO.clone() }));
        self.stage.executor.settle();
        assert!(matches!(peer.hear().map(|it| it.message), Some(Message::HelloAck { .. })));
        peer.hear().expect("a request follows the greeting")
    }
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let health = ["basic/tick-health-response", "basic/diagnostics-response"];
    let stories: [(u8, &[&str]); 6] = [
        (0, &["reduce/short/before", "reduce/short/events", "poll/empty", "reduce/short/events"]),
        (0, &["reduce/long/before", "reduce/long/events"]),
        (0, &["snapshot/unavailable-hook", "snapshot/mixed", "poll/resync-required"]),
        (1, &["snapshot/minimal", health[0], health[1], "poll/empty"]),
        (SUBMIT_COMMAND, &["result/busy", "snapshot/minimal", "result/who"]),
        (KEEP_REQUEST_ID, &["basic/hello"]),
    ];
    let script = |(flags, names): (u8, &[&str])| {
        let frames = health.iter().chain(names).flat_map(|name| frames_named(name));
        Line::script(flags, &frames.collect::<Vec<_>>())
    };
    stories.map(script).into()
}

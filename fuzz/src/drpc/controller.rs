//! A real controller against a scripted endpoint that sends arbitrary replies.

use std::io;
use std::sync::LazyLock;
use std::time::Duration;

use async_trait::async_trait;
use padlink_core::{LocalDialer, Stream};
use padlink_drpc::model::{ClientSnapshot, CommandKind, Hello, Message, SnapshotResult};
use padlink_drpc::{ClientOptions, Controller, Frame, Update, Version};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::peer::{Peer, Received, Runtime, ScriptedMessage};
use super::{frames_named, split_version};

/// The controller's longest pause between requests.
const RETRY_INTERVAL: Duration = Duration::from_millis(500);
/// How long the controller waits for a reply.
const REPLY_TIMEOUT: Duration = Duration::from_secs(5);

// A message's flags.
/// How many seconds late it is sent.
const DELAY_S: u8 = 0x07;
/// A command is submitted before it.
const SUBMIT_COMMAND: u8 = 0x10;
/// Its request id is not replaced by that of the open request.
const KEEP_REQUEST_ID: u8 = 0x20;

/// Every version can encode this many objects or legend marks. The reducer lets both lists grow
/// past their limits, so longer ones are not checked.
const LONGEST_LIST: usize = 255;

static HELLO: LazyLock<Hello> = LazyLock::new(|| {
    match Frame::decode(&frames_named("basic/hello")[0], Version::V1_9).map(|frame| frame.message) {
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
    runtime: Runtime,
    version: Version,
    connections: UnboundedReceiver<Peer>,
    peer: Option<Peer>,
}

/// The controller always makes another request, its state follows from the updates that it
/// reports, and it disconnects when a reply does not come.
pub(crate) fn check(input: &[u8]) {
    let Some((version, script)) = split_version(input) else { return };
    let runtime = Runtime::default();
    let (sender, connections) = unbounded_channel();
    let dialer = Box::new(Dialer(version, sender));
    let controller = Controller::new(dialer, runtime.clock.clone(), ClientOptions::default());
    let commander = controller.commander();
    runtime.executor.spawn(watch(controller, version));
    let mut session = Session { runtime, version, connections, peer: None };

    for ScriptedMessage { flags, kind, payload } in ScriptedMessage::all(script) {
        let request = session.await_request();
        let mut payload = payload.to_vec();
        if let Some(id) = payload.first_chunk_mut().filter(|_| flags & KEEP_REQUEST_ID == 0) {
            *id = request.request_id;
        }
        if flags & SUBMIT_COMMAND != 0 {
            let commander = commander.clone();
            let submit = async move { commander.submit(CommandKind::Assail, 1000, 0).await };
            session.runtime.executor.spawn(submit);
        }
        session.runtime.wait(Duration::from_secs((flags & DELAY_S).into()));
        session.peer().write(kind, &payload);
    }
    session.await_request();
    session.runtime.wait(REPLY_TIMEOUT);
    assert!(
        session.peer().receive().is_none() && session.peer().is_closed,
        "the controller waits for ever"
    );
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
        expected.iter().for_each(|state| assert_encodable(state, version));
    }
}

/// No events lead to a state that a snapshot could not hold.
fn assert_encodable(state: &ClientSnapshot, version: Version) {
    let lengths = [state.objects.as_ref().map(Vec::len), state.legend.as_ref().map(Vec::len)];
    if lengths.into_iter().all(|length| length <= Some(LONGEST_LIST)) {
        let result = SnapshotResult::Ready { snapshot: state.clone().into() };
        let message = Message::SnapshotResponse { request_id: 1, result };
        let frame = Frame { sequence: 0, tick_ms: 0, message };
        assert_eq!(
            frame.encode(version).and_then(|bytes| Frame::decode(&bytes, version)),
            Ok(frame)
        );
    }
}

impl Session {
    fn peer(&mut self) -> &mut Peer {
        self.peer.as_mut().expect("the controller has connected")
    }

    fn await_request(&mut self) -> Received {
        for pause in [Duration::ZERO, RETRY_INTERVAL] {
            self.runtime.wait(pause);
            if let Ok(peer) = self.connections.try_recv() {
                return self.handshake(peer);
            } else if let Some(request) = self.peer().receive() {
                return request;
            }
        }
        panic!("the controller neither makes a request nor reconnects");
    }

    fn handshake(&mut self, peer: Peer) -> Received {
        let protocol_min = self.version;
        let protocol_max = self.version;
        let peer = self.peer.insert(peer);
        peer.send(Message::Hello(Hello { protocol_min, protocol_max, ..HELLO.clone() }));
        self.runtime.executor.run_until_idle();
        assert!(matches!(
            peer.receive().map(|frame| frame.message),
            Some(Message::HelloAck { .. })
        ));
        peer.receive().expect("a request follows the handshake")
    }
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let health = ["basic/tick-health-response", "basic/diagnostics-response"];
    let scripts: [(u8, &[&str]); 6] = [
        (0, &["reduce/short/before", "reduce/short/events", "poll/empty", "reduce/short/events"]),
        (0, &["reduce/long/before", "reduce/long/events"]),
        (0, &["snapshot/unavailable-hook", "snapshot/mixed", "poll/resync-required"]),
        (1, &["snapshot/minimal", health[0], health[1], "poll/empty"]),
        (SUBMIT_COMMAND, &["result/busy", "snapshot/minimal", "result/who"]),
        (KEEP_REQUEST_ID, &["basic/hello"]),
    ];
    let script = |(flags, names): (u8, &[&str])| {
        let frames = health.iter().chain(names).flat_map(|name| frames_named(name));
        ScriptedMessage::script(flags, &frames.collect::<Vec<_>>())
    };
    scripts.map(script).into()
}

//! A connection's handshake and frame sequence numbers, checked on the bytes.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::FutureExt;
use padlink_core::{Clock, Entropy, Instant};
use padlink_drpc::model::Message;
use padlink_drpc::{
    Client, ClientOptions, Endpoint, EndpointOptions, Frame, SessionError, SimulatedGame, Version,
};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};

use crate::Row;

const HELLO_FRAME_BYTES: usize = 95;
const INSTANCE: [u8; 16] = [7; 16];
/// Enough requests for a frame's sequence to wrap.
const REQUEST_COUNT: u32 = 65_540;

/// A clock that stands still, and entropy that always gives the same bytes.
struct Frozen;

#[async_trait]
impl Clock for Frozen {
    fn now(&self) -> Instant {
        Instant::default()
    }

    fn unix_time(&self) -> Duration {
        Duration::ZERO
    }

    async fn sleep_until(&self, _: Instant) {
        std::future::pending().await
    }
}

impl Entropy for Frozen {
    fn fill(&self, bytes: &mut [u8]) {
        bytes.copy_from_slice(&INSTANCE);
    }
}

fn at_once<T>(work: impl Future<Output = T>) -> T {
    work.now_or_never().expect("all the input is there already")
}

fn numbered(messages: impl IntoIterator<Item = Message>) -> impl Iterator<Item = Frame> {
    let sequences = (0..=u16::MAX).cycle();
    sequences.zip(messages).map(|(sequence, message)| Frame { sequence, tick_ms: 0, message })
}

fn encoded(frames: impl Iterator<Item = Frame>) -> Vec<u8> {
    frames.flat_map(|frame| frame.encode(Version::V1_9).expect("the frame is valid")).collect()
}

/// Lets `work` read `input` and then the end of the stream. Returns what it wrote, too.
fn run_with_input<T>(input: &[u8], work: impl AsyncFnOnce(Box<DuplexStream>) -> T) -> (T, Vec<u8>) {
    let (mut near, far) = duplex(usize::MAX);
    let mut output = Vec::new();
    at_once(async {
        near.write_all(input).await.and(near.shutdown().await).expect("there is room");
        let result = work(Box::new(far)).await;
        near.read_to_end(&mut output).await.expect("it is in memory");
        (result, output)
    })
}

/// Why the endpoint disconnected, and what it sent after its Hello.
fn serve(input: &[u8]) -> (SessionError, Vec<u8>) {
    let endpoint = Endpoint::new(
        SimulatedGame::default(),
        Arc::new(Frozen),
        &Frozen,
        &EndpointOptions::new(1),
    );
    let (error, mut output) = run_with_input(input, async |stream| endpoint.serve(stream).await);
    (error, output.split_off(HELLO_FRAME_BYTES))
}

fn ack(selected_version: Version, dll_instance_id: [u8; 16]) -> Message {
    Message::HelloAck { selected_version, dll_instance_id }
}

fn pings_after(handshake: Message) -> impl Iterator<Item = Frame> {
    numbered(
        [handshake]
            .into_iter()
            .chain((1..=REQUEST_COUNT).map(|request_id| Message::Ping { request_id })),
    )
}

fn pongs_after(handshake: Message) -> impl Iterator<Item = Frame> {
    numbered(
        [handshake]
            .into_iter()
            .chain((1..=REQUEST_COUNT).map(|request_id| Message::Pong { request_id })),
    )
}

#[test]
fn the_endpoints_sequences_wrap_through_zero() {
    let handshake = ack(Version::V1_9, INSTANCE);
    let (error, output) = serve(&encoded(pings_after(handshake.clone())));
    assert!(matches!(error, SessionError::Closed), "{error}");
    assert!(output == encoded(pongs_after(handshake).skip(1)));
}

#[test]
fn the_clients_sequences_wrap_through_zero() {
    let hello = Row::named("basic/hello").frame().message;
    let ((), output) = run_with_input(&encoded(pongs_after(hello)), async |stream| {
        let options = ClientOptions::default();
        let mut client = Client::connect(stream, Arc::new(Frozen), &options).await.unwrap();
        for _ in 0..REQUEST_COUNT {
            client.ping().await.unwrap();
        }
    });
    assert!(output == encoded(pings_after(Row::named("basic/hello-ack").frame().message)));
}

#[test]
fn the_endpoint_disconnects_without_a_reply_on_each_violation() {
    let good = ack(Version::V1_9, INSTANCE);
    let ping = Message::Ping { request_id: 1 };
    let poll = |max_events, wait_ms| Message::EventPollRequest {
        request_id: 1,
        after_sequence: 0,
        max_events,
        wait_ms,
    };
    let mut inputs = vec![
        encoded(numbered([ping.clone()])),
        encoded(numbered([ack(Version::V1_9, [8; 16]), ping.clone()])),
        encoded(numbered([ack(Version { major: 1, minor: 11 }, INSTANCE), ping])),
        encoded(pings_after(good.clone()).step_by(2).take(2)),
    ];
    let requests =
        [good.clone(), Message::Pong { request_id: 1 }, poll(0, 0), poll(193, 0), poll(1, 1001)];
    inputs.extend(requests.map(|request| encoded(numbered([good.clone(), request]))));
    for (number, input) in inputs.iter().enumerate() {
        let (error, output) = serve(input);
        assert!(matches!(error, SessionError::Violation(_)), "case {number}: {error}");
        assert_eq!(output, [0; 0], "case {number}");
    }
}

#[test]
fn the_client_refuses_a_reply_of_another_type_or_id() {
    for reply in [Message::Pong { request_id: 2 }, Message::Ping { request_id: 1 }] {
        let input = encoded(numbered([Row::named("basic/hello").frame().message, reply]));
        let (result, _) = run_with_input(&input, async |stream| {
            Client::connect(stream, Arc::new(Frozen), &ClientOptions::default()).await?.ping().await
        });
        assert!(matches!(result, Err(SessionError::Violation(_))), "{result:?}");
    }
}

#[test]
fn the_client_sends_nothing_to_the_wrong_process_or_version() {
    let input = encoded(numbered([Row::named("basic/hello").frame().message]));
    let refusal = |choose: fn(&mut ClientOptions)| {
        let mut options = ClientOptions::default();
        choose(&mut options);
        let (result, output) = run_with_input(&input, async |stream| {
            Client::connect(stream, Arc::new(Frozen), &options).await.err()
        });
        assert_eq!(output, [0; 0]);
        result
    };
    assert!(matches!(refusal(|it| it.process_id = Some(1)), Some(SessionError::WrongProcess(_))));
    let older = refusal(|it| it.versions = Version::V1_7..=Version::V1_8);
    assert!(matches!(older, Some(SessionError::NoCommonVersion(_))));
}

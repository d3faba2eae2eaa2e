//! The fuzzer's end of a connection, and the script that it follows.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use padlink_core::{Clock, Reader, Writer};
use padlink_drpc::model::Message;
use padlink_drpc::{Frame, MAX_FRAME_BYTES, Version};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};

use super::{HEADER_BYTES, TYPE_OFFSET};
use crate::clock::ManualClock;
use crate::executor::Executor;

const MAX_MESSAGES: usize = 64;

/// One message of a script. It gets a valid header, so that mutations reach the session behind the
/// codec.
pub(super) struct ScriptedMessage<'a> {
    /// Each check has its own use for these.
    pub(super) flags: u8,
    pub(super) kind: u8,
    pub(super) payload: &'a [u8],
}

impl<'a> ScriptedMessage<'a> {
    pub(super) fn all(script: &'a [u8]) -> impl Iterator<Item = Self> {
        let mut reader = Reader::new("script", script);
        let messages = std::iter::from_fn(move || {
            let [flags, kind] = reader.array().ok()?;
            let length = reader.u16().ok()?;
            let payload = reader.bytes(reader.rest().len().min(length.into())).ok()?;
            Some(Self { flags, kind, payload })
        });
        messages.take(MAX_MESSAGES)
    }

    /// A fuzzer input that sends these frames in version 1.9.
    pub(super) fn script(flags: u8, frames: &[Vec<u8>]) -> Vec<u8> {
        let mut script = vec![0];
        for frame in frames {
            let payload = &frame[HEADER_BYTES..];
            let length = payload.len().try_into().expect("a golden frame is small");
            Writer::new(&mut script).u8(flags).u8(frame[TYPE_OFFSET]).u16(length).bytes(payload);
        }
        script
    }
}

/// Runs tasks in simulated time.
#[derive(Default)]
pub(super) struct Runtime {
    pub(super) executor: Executor,
    pub(super) clock: Arc<ManualClock>,
}

impl Runtime {
    pub(super) fn wait(&mut self, span: Duration) {
        let end = self.clock.now() + span;
        self.executor.run_until_idle();
        while self.clock.now() < end {
            self.clock.set(self.clock.next_deadline().min(end));
            self.executor.run_until_idle();
        }
    }
}

pub(super) struct Peer {
    stream: DuplexStream,
    version: Version,
    pub(super) next_sent: u16,
    next_received: u16,
    unread: Vec<u8>,
    pub(super) is_closed: bool,
}

impl Peer {
    /// Returns the peer, and the other end of its connection.
    pub(super) fn new(version: Version) -> (Self, DuplexStream) {
        let (stream, far) = duplex(MAX_FRAME_BYTES);
        (
            Self {
                stream,
                version,
                next_sent: 0,
                next_received: 0,
                unread: Vec::new(),
                is_closed: false,
            },
            far,
        )
    }

    pub(super) fn send(&mut self, message: Message) {
        let frame = Frame { sequence: 0, tick_ms: 0, message }.encode(self.version);
        let frame = frame.expect("our own messages are valid");
        self.write(frame[TYPE_OFFSET], &frame[HEADER_BYTES..]);
    }

    /// Sends a frame. Returns its message, if it decodes.
    pub(super) fn write(&mut self, kind: u8, payload: &[u8]) -> Option<Message> {
        let mut frame = Vec::new();
        let length = payload.len().try_into().expect("it is small");
        let mut writer = Writer::new(&mut frame);
        writer.bytes(b"DRPC").u16(1).u16(kind.into()).u16(self.next_sent).u16(0).u32(0);
        writer.u32(length).bytes(payload);
        self.next_sent += 1;
        self.stream.write_all(&frame).now_or_never().expect("there is room").ok();
        Frame::decode(&frame, self.version).ok().map(|frame| frame.message)
    }

    /// The next frame that the other end has written, which must be whole, valid and in order.
    pub(super) fn receive(&mut self) -> Option<Received> {
        self.is_closed = self.stream.read_to_end(&mut self.unread).now_or_never().is_some();
        let kind = *self.unread.get(TYPE_OFFSET)?;
        let length = Reader::new("length", &self.unread[HEADER_BYTES - 4..]).u32();
        let length = HEADER_BYTES + length.expect("the header is whole") as usize;
        let bytes: Vec<_> = self.unread.drain(..length).collect();
        let frame = Frame::decode(&bytes, self.version).expect("it writes valid frames");
        assert_eq!(frame.sequence, self.next_received);
        self.next_received += 1;
        let request_id = *bytes[HEADER_BYTES..].first_chunk().expect("no payload is shorter");
        Some(Received { kind, request_id, message: frame.message })
    }
}

pub(super) struct Received {
    pub(super) kind: u8,
    pub(super) request_id: [u8; 4],
    pub(super) message: Message,
}

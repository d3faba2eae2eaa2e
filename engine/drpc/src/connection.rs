//! Numbered frames over a stream of bytes.

use std::io;
use std::ops::RangeInclusive;
use std::sync::Arc;

use padlink_core::{Clock, Stream};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::counter::tick_ms;
use crate::limits::{HEADER_BYTES, MAX_POLL_EVENTS, MAX_POLL_WAIT_MS};
use crate::model::{Hello, Message, SnapshotResult, SnapshotUnavailableReason};
use crate::{CodecError, Frame, Version};

/// Why a request failed. Apart from [`SessionError::Unsendable`], each ends the connection.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SessionError {
    /// The pipe could not be opened, or broke.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// The other end closed the connection. The protocol has no error message, so this is also how
    /// it reports a fault.
    #[error("the other end hung up")]
    Closed,
    /// Nothing came for five seconds.
    #[error("no answer came in 5 seconds")]
    TimedOut,
    /// The bytes that arrived are not a valid frame.
    #[error("a frame is malformed: {0}")]
    Malformed(#[from] CodecError),
    /// The message breaks a limit, so nothing was sent.
    #[error("{0}")]
    Unsendable(CodecError),
    /// The two ends have no version in common.
    #[error("it speaks daRPC {} to {}, which has no version in common with ours", .0.start(), .0.end())]
    NoCommonVersion(RangeInclusive<Version>),
    /// The endpoint is in another process than its pipe's name says.
    #[error("it is process {0}, and not the one that was asked for")]
    WrongProcess(u32),
    /// A valid frame came that the protocol does not allow at this point.
    #[error("the other end broke the protocol: {0}")]
    Violation(&'static str),
}

pub(crate) struct Connection {
    pub(crate) version: Version,
    pub(crate) clock: Arc<dyn Clock>,
    stream: Box<dyn Stream>,
    next_sent: u16,
    next_received: u16,
    /// The frame being read. It grows only as bytes really arrive.
    partial: Vec<u8>,
}

impl Connection {
    pub(crate) fn new(stream: Box<dyn Stream>, clock: Arc<dyn Clock>) -> Self {
        // The handshake is the same in every version.
        Self {
            version: Version::NEWEST,
            clock,
            stream,
            next_sent: 0,
            next_received: 0,
            partial: Vec::new(),
        }
    }

    /// The endpoint's half of the handshake.
    pub(crate) async fn greet(&mut self, hello: &Hello) -> Result<(), SessionError> {
        self.send(Message::Hello(hello.clone())).await?;
        let Message::HelloAck { selected_version, dll_instance_id } = self.receive().await? else {
            return Err(SessionError::Violation("it did not begin with HelloAck"));
        };
        if dll_instance_id != hello.dll_instance_id {
            return Err(SessionError::Violation("it greeted another instance"));
        }
        let offered = hello.protocol_min..=hello.protocol_max;
        self.version = Version::negotiate(&offered, &(selected_version..=selected_version))
            .ok_or(SessionError::Violation("it chose a version that was not offered"))?;
        Ok(())
    }

    /// The controller's next message. A poll that breaks its limits is a violation.
    pub(crate) async fn receive_request(&mut self) -> Result<Message, SessionError> {
        let request = self.receive().await?;
        if let Message::EventPollRequest { max_events, wait_ms, .. } = request
            && (max_events == 0 || max_events > MAX_POLL_EVENTS || wait_ms > MAX_POLL_WAIT_MS)
        {
            return Err(SessionError::Violation("a poll asks for too much"));
        }
        Ok(request)
    }

    /// Sends an endpoint's reply. A state that this version cannot encode goes as a failed capture.
    pub(crate) async fn reply(&mut self, reply: Message) -> Result<(), SessionError> {
        let Message::SnapshotResponse { request_id, .. } = reply else {
            return self.send(reply).await;
        };
        match self.send(reply).await {
            Err(SessionError::Unsendable(_)) => {
                let reason = SnapshotUnavailableReason::CaptureFailed;
                let result = SnapshotResult::Unavailable { reason };
                self.send(Message::SnapshotResponse { request_id, result }).await
            }
            sent => sent,
        }
    }

    pub(crate) async fn send(&mut self, message: Message) -> Result<(), SessionError> {
        let frame = Frame { sequence: self.next_sent, tick_ms: tick_ms(self.clock.now()), message };
        let bytes = frame.encode(self.version).map_err(SessionError::Unsendable)?;
        self.next_sent = self.next_sent.wrapping_add(1);
        self.stream.write_all(&bytes).await?;
        Ok(self.stream.flush().await?)
    }

    pub(crate) async fn receive(&mut self) -> Result<Message, SessionError> {
        self.fill_to(HEADER_BYTES).await?;
        self.fill_to(Frame::size(&self.partial)?).await?;
        let frame = Frame::decode(&std::mem::take(&mut self.partial), self.version)?;
        if frame.sequence != self.next_received {
            return Err(SessionError::Violation("a frame's sequence is not the next one"));
        }
        self.next_received = self.next_received.wrapping_add(1);
        Ok(frame.message)
    }

    async fn fill_to(&mut self, length: usize) -> Result<(), SessionError> {
        while self.partial.len() < length {
            let missing = (length - self.partial.len()) as u64;
            if (&mut self.stream).take(missing).read_buf(&mut self.partial).await? == 0 {
                return Err(SessionError::Closed);
            }
        }
        Ok(())
    }
}

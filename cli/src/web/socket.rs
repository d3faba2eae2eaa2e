//! A page's WebSocket, which carries text and never waits on its page for long.

use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::WebSocketUpgrade;
use axum::extract::ws::{Message, WebSocket};
use axum::response::Response;
use tokio::time::{sleep, timeout};

use super::allowance::{Allowance, Rate};

/// The longest request of the control socket. The pad page has a lower limit of its own.
const MAX_MESSAGE_BYTES: usize = 64 << 10;
/// The library clears its whole buffer before each read, which is on the input path.
const READ_BUFFER_BYTES: usize = 4 << 10;
/// For a page that has stopped reading.
const SEND_TIMEOUT: Duration = Duration::from_secs(15);
/// How long a page has to read the last message. Closing sooner could reset the connection, which
/// would lose that message.
const LINGER: Duration = Duration::from_secs(1);
/// Browsers send few. The library answers each, and keeps the answers that a page does not read.
const PINGS: Rate = Rate { burst: 16, per_second: 1 };

pub(super) struct Socket {
    stream: WebSocket,
    pings: Allowance,
}

pub(super) enum Incoming {
    Message(Bytes),
    /// It is too long, breaks the protocol, or is one of a flood of pings. Nothing more is read.
    Unreadable,
    Closed,
}

impl Socket {
    /// Answers a request for a socket, which `serve` is then given.
    pub(super) fn upgrade<Serving: Future<Output = ()> + Send + 'static>(
        request: WebSocketUpgrade,
        serve: impl FnOnce(Self) -> Serving + Send + 'static,
    ) -> Response {
        request
            .read_buffer_size(READ_BUFFER_BYTES)
            .max_message_size(MAX_MESSAGE_BYTES)
            .max_frame_size(MAX_MESSAGE_BYTES)
            .on_upgrade(|stream| {
                serve(Self { stream, pings: Allowance::new(Instant::now(), PINGS) })
            })
    }

    /// Cancel safe.
    pub(super) async fn receive(&mut self) -> Incoming {
        loop {
            return match self.stream.recv().await {
                None | Some(Ok(Message::Close(_))) => Incoming::Closed,
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => {
                    if self.pings.take(Instant::now()) {
                        continue;
                    }
                    Incoming::Unreadable
                }
                Some(Ok(message)) => Incoming::Message(message.into_data()),
                Some(Err(_)) => Incoming::Unreadable,
            };
        }
    }

    /// Returns whether it was sent.
    pub(super) async fn send(&mut self, text: String) -> bool {
        matches!(timeout(SEND_TIMEOUT, self.stream.send(Message::text(text))).await, Ok(Ok(())))
    }

    pub(super) async fn close(mut self) {
        let close = async {
            self.stream.send(Message::Close(None)).await.ok();
            loop {
                match self.receive().await {
                    Incoming::Message(_) => {}
                    Incoming::Unreadable => return sleep(LINGER).await,
                    Incoming::Closed => return,
                }
            }
        };
        timeout(LINGER, close).await.ok();
    }
}

//! Messages as lines of JSON, each of bounded length.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};

use crate::output::escaped_json;

/// The longest real request lists the ids of 250 devices.
pub(super) const MAX_REQUEST_BYTES: usize = 64 << 10;
pub(super) const REQUEST_TOO_LONG: &str =
    "the request is longer than 64 KiB. Shorten its names, or list fewer devices";
/// Larger than the status report of a node with every table full.
pub(super) const MAX_RESPONSE_BYTES: usize = 64 << 20;

/// One end of a connection.
pub(super) struct Framed<S> {
    stream: BufReader<S>,
    max_bytes: usize,
    /// What has arrived of the next line.
    line: Vec<u8>,
    /// The rest of a line that was too long has yet to be discarded.
    is_skipping: bool,
}

pub(super) enum Received<T> {
    Message(T),
    /// Reported as soon as the limit is passed. The line after it can still be read.
    TooLong,
    Closed,
}

/// `message` as a line, with its ending.
pub(super) fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    escaped_json::write(&mut line, message)?;
    line.push(b'\n');
    Ok(line)
}

impl<S: AsyncRead + AsyncWrite + Unpin> Framed<S> {
    /// `max_bytes` bounds each line that is received, without its ending.
    pub(super) fn new(stream: S, max_bytes: usize) -> Self {
        Self { stream: BufReader::new(stream), max_bytes, line: Vec::new(), is_skipping: false }
    }

    pub(super) async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.stream.write_all(&encode(message)?).await
    }

    /// Cancel safe.
    pub(super) async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<Received<T>> {
        loop {
            let buffer = self.stream.fill_buf().await?;
            if buffer.is_empty() {
                if self.line.is_empty() {
                    return Ok(Received::Closed);
                }
                break;
            }
            let end = buffer.iter().position(|&byte| byte == b'\n');
            let text = &buffer[..end.unwrap_or(buffer.len())];
            let was_skipping = self.is_skipping;
            if !was_skipping {
                self.line.extend_from_slice(text);
            }
            let consumed = text.len() + usize::from(end.is_some());
            self.stream.consume(consumed);

            let is_too_long = self.line.len() > self.max_bytes;
            self.is_skipping = end.is_none() && (was_skipping || is_too_long);
            if is_too_long {
                self.line = Vec::new();
                return Ok(Received::TooLong);
            }
            if end.is_some() && !was_skipping {
                break;
            }
        }
        let line = std::mem::take(&mut self.line);
        Ok(Received::Message(serde_json::from_slice(&line)?))
    }
}

//! Splits a TCP stream into control messages.

use std::io;

use async_trait::async_trait;
use padlink_core::{ControlChannel, Stream, Writer};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::limits::MAX_FRAME_BYTES;

const LENGTH_BYTES: usize = 4;

/// Messages over a byte stream, each after its length as a big-endian `u32`.
#[derive(Debug)]
pub struct Framed<S> {
    stream: S,
    /// The frame being read, length included. It grows only as bytes really arrive.
    partial: Vec<u8>,
}

impl<S: Stream> Framed<S> {
    /// Frames `stream`.
    pub fn new(stream: S) -> Self {
        Self { stream, partial: Vec::new() }
    }

    async fn fill_to(&mut self, length: usize) -> io::Result<()> {
        while self.partial.len() < length {
            let missing = (length - self.partial.len()) as u64;
            if (&mut self.stream).take(missing).read_buf(&mut self.partial).await? == 0 {
                return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "it hung up"));
            }
        }
        Ok(())
    }
}

#[async_trait]
impl<S: Stream> ControlChannel for Framed<S> {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        // One write, so that length and body share a packet.
        let mut frame = Vec::with_capacity(LENGTH_BYTES + message.len());
        let length = u32::try_from(message.len()).map_err(io::Error::other)?;
        Writer::new(&mut frame).u32_be(length).bytes(message);
        self.stream.write_all(&frame).await?;
        self.stream.flush().await
    }

    async fn receive(&mut self) -> io::Result<Vec<u8>> {
        self.fill_to(LENGTH_BYTES).await?;
        let prefix = self.partial.first_chunk().expect("the length has just been read");
        let length = u32::from_be_bytes(*prefix) as usize;
        if length > MAX_FRAME_BYTES {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "its message is too long"));
        }
        self.fill_to(LENGTH_BYTES + length).await?;
        Ok(std::mem::take(&mut self.partial).split_off(LENGTH_BYTES))
    }
}

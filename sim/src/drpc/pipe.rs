//! The local pipe: one of the network's streams, whose writes can be split or torn.

use std::collections::BTreeSet;
use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use async_trait::async_trait;
use padlink_core::{Dialer, Listener, LocalDialer, LocalListener, Stream};
use parking_lot::Mutex;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use super::RarePath;
use crate::network::Sockets;

/// The faults of every pipe in a world.
pub(super) struct PipeFaults {
    /// Each write is cut short at a random length.
    pub(super) splitting: bool,
    /// The next write of more than a byte goes out in part, and then its pipe is broken.
    pub(super) tearing: bool,
    pub(super) reached: BTreeSet<RarePath>,
    pub(super) rng: ChaCha8Rng,
}

/// Dials or accepts the game's pipe for one process.
#[derive(Clone)]
pub(super) struct Port {
    pub(super) sockets: Arc<Sockets>,
    /// The game, or a proxy of it.
    pub(super) far_end: SocketAddr,
    pub(super) pipe_faults: Arc<Mutex<PipeFaults>>,
}

impl Port {
    fn pipe(&self, stream: Box<dyn Stream>) -> Box<dyn Stream> {
        Box::new(Pipe { stream, pipe_faults: self.pipe_faults.clone(), torn: false })
    }
}

#[async_trait]
impl LocalDialer for Port {
    async fn dial(&self) -> io::Result<Box<dyn Stream>> {
        Ok(self.pipe(self.sockets.dialer.dial(self.far_end).await?))
    }
}

#[async_trait]
impl LocalListener for Port {
    async fn accept(&self) -> io::Result<Box<dyn Stream>> {
        Ok(self.pipe(self.sockets.listener.accept().await?.0))
    }
}

struct Pipe {
    stream: Box<dyn Stream>,
    pipe_faults: Arc<Mutex<PipeFaults>>,
    torn: bool,
}

impl AsyncRead for Pipe {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let room = buffer.remaining();
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        // The engine never asks for more than the rest of a frame.
        if (1..room).contains(&buffer.remaining()) {
            self.pipe_faults.lock().reached.insert(RarePath::SplitRead);
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Pipe {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        mut bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let Self { stream, pipe_faults, torn } = self.get_mut();
        let pipe_faults = &mut *pipe_faults.lock();
        if *torn {
            pipe_faults.reached.insert(RarePath::TornFrame);
            return Poll::Ready(Err(io::ErrorKind::BrokenPipe.into()));
        }
        if bytes.len() > 1 && (pipe_faults.splitting || pipe_faults.tearing) {
            *torn = std::mem::take(&mut pipe_faults.tearing);
            bytes = &bytes[..pipe_faults.rng.random_range(1..bytes.len())];
        }
        Pin::new(stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

//! The queues between the state machines and the driver that carry control messages.

use std::io;

use tokio::sync::mpsc;

use super::pending::{Pending, Reply, pending};

/// A control connection whose handshake is done. Dropping it closes the connection.
pub(crate) struct Connection {
    outgoing: mpsc::UnboundedSender<(Vec<u8>, Reply<()>)>,
    incoming: mpsc::Receiver<Received>,
}

/// The driver's end of a [`Connection`].
pub(crate) struct ConnectionQueues {
    pub(crate) outgoing: mpsc::UnboundedReceiver<(Vec<u8>, Reply<()>)>,
    /// It holds one item, so nothing is read from a peer faster than it is handled.
    pub(crate) incoming: mpsc::Sender<Received>,
}

pub(crate) enum Received {
    Message(Vec<u8>),
    /// The peer hung up, or the connection failed.
    Closed,
}

impl Connection {
    pub(crate) fn new() -> (Self, ConnectionQueues) {
        let (outgoing, to_send) = mpsc::unbounded_channel();
        let (received, incoming) = mpsc::channel(1);
        (Self { outgoing, incoming }, ConnectionQueues { outgoing: to_send, incoming: received })
    }

    /// Sends a message. Keep the result until it is ready, or the message may not be sent.
    pub(crate) fn send(&self, message: Vec<u8>) -> Pending<()> {
        let (reply, sent) = pending();
        // If the connection has closed, this drops `reply`, which makes `sent` an error.
        self.outgoing.send((message, reply)).ok();
        sent
    }

    pub(crate) fn receive(&mut self) -> Option<Received> {
        self.incoming.try_recv().ok()
    }
}

/// The user's end of a reliable channel over datagrams. Dropping it closes the channel.
pub(crate) struct ChannelEnd {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    incoming: mpsc::Receiver<Vec<u8>>,
}

/// The other end of a [`ChannelEnd`], which the channel's state machine keeps.
pub(crate) struct ChannelQueues {
    pub(crate) outgoing: mpsc::UnboundedReceiver<Vec<u8>>,
    /// Dropped once the peer has gone silent.
    pub(crate) incoming: Option<mpsc::Sender<Vec<u8>>>,
}

impl ChannelEnd {
    pub(crate) fn new() -> (Self, ChannelQueues) {
        let (outgoing, to_send) = mpsc::unbounded_channel();
        let (received, incoming) = mpsc::channel(1);
        (Self { outgoing, incoming }, ChannelQueues { outgoing: to_send, incoming: Some(received) })
    }

    pub(crate) fn send(&self, message: &[u8]) -> io::Result<()> {
        self.outgoing.send(message.to_vec()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    pub(crate) async fn receive(&mut self) -> io::Result<Vec<u8>> {
        let message = self.incoming.recv().await;
        message.ok_or_else(|| io::Error::new(io::ErrorKind::UnexpectedEof, "it went silent"))
    }
}

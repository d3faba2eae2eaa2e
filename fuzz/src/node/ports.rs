//! In-memory implementations of the node's network and storage ports.

use std::future::pending;
use std::io;
use std::net::SocketAddr;

use async_trait::async_trait;
use padlink_core::{DatagramSocket, Dialer, Listener, Stream};
use padlink_link::{Pairings, TrustStore};
use tokio::io::{DuplexStream, duplex};
use tokio::sync::mpsc;

/// A datagram or a connection, with the address of the peer.
pub(super) type Addressed<T> = (SocketAddr, T);

/// The far ends of the node's network ports.
pub(super) struct Network {
    pub(super) datagrams_in: mpsc::UnboundedSender<Addressed<Vec<u8>>>,
    pub(super) datagrams_out: mpsc::UnboundedReceiver<Addressed<Vec<u8>>>,
    pub(super) connections_in: mpsc::UnboundedSender<Addressed<DuplexStream>>,
    pub(super) connections_out: mpsc::UnboundedReceiver<Addressed<DuplexStream>>,
}

impl Network {
    pub(super) fn new() -> (Self, impl DatagramSocket, impl Dialer, impl Listener) {
        let (datagrams_in, arriving) = mpsc::unbounded_channel();
        let (leaving, datagrams_out) = mpsc::unbounded_channel();
        let (connections_in, accepted) = mpsc::unbounded_channel();
        let (dialled, connections_out) = mpsc::unbounded_channel();
        (
            Self { datagrams_in, datagrams_out, connections_in, connections_out },
            Socket { arriving: arriving.into(), leaving },
            Outgoing(dialled),
            Incoming(accepted.into()),
        )
    }
}

/// Both ends of a connection, with room for the longest message.
pub(super) fn connection() -> (DuplexStream, DuplexStream) {
    duplex(1 << 17)
}

type Queue<T> = tokio::sync::Mutex<mpsc::UnboundedReceiver<Addressed<T>>>;

struct Socket {
    arriving: Queue<Vec<u8>>,
    leaving: mpsc::UnboundedSender<Addressed<Vec<u8>>>,
}

#[async_trait]
impl DatagramSocket for Socket {
    fn send_to(&self, datagram: &[u8], to: SocketAddr) -> io::Result<()> {
        self.leaving.send((to, datagram.to_vec())).map_err(io::Error::other)
    }

    async fn receive_each(
        &self,
        deliver: &mut (dyn for<'a> FnMut(SocketAddr, &'a [u8]) + Send),
    ) -> io::Error {
        let mut arriving = self.arriving.lock().await;
        while let Some((from, datagram)) = arriving.recv().await {
            deliver(from, &datagram);
        }
        io::ErrorKind::NetworkDown.into()
    }
}

struct Outgoing(mpsc::UnboundedSender<Addressed<DuplexStream>>);

#[async_trait]
impl Dialer for Outgoing {
    async fn resolve(&self, host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
        Ok(vec![SocketAddr::new(host.parse().map_err(io::Error::other)?, port)])
    }

    async fn dial(&self, address: SocketAddr) -> io::Result<Box<dyn Stream>> {
        let (near, far) = connection();
        self.0.send((address, far)).map_err(io::Error::other)?;
        Ok(Box::new(near))
    }
}

struct Incoming(Queue<DuplexStream>);

#[async_trait]
impl Listener for Incoming {
    async fn accept(&self) -> io::Result<(Box<dyn Stream>, SocketAddr)> {
        match self.0.lock().await.recv().await {
            Some((from, stream)) => Ok((Box::new(stream), from)),
            None => pending().await,
        }
    }
}

/// Stores nothing, but checks that every saved seat belongs to a paired peer.
pub(super) struct Store;

#[async_trait]
impl TrustStore for Store {
    async fn save(&self, pairings: &Pairings) -> io::Result<()> {
        let mut owners = pairings.seats.iter().map(|seat| seat.peer);
        assert!(owners.all(|peer| pairings.peers.contains_key(&peer)), "a stranger has a seat");
        Ok(())
    }
}

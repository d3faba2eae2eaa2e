//! The slow work that the driver does for the state machines.

use std::net::SocketAddr;
use std::time::Duration;

use padlink_core::Stream;

use super::Actions;
use super::connection::{ChannelEnd, Connection};
use super::pending::{Pending, Reply, pending};
use crate::capabilities::Capabilities;
use crate::handshake::{Authenticated, HandshakeError};
use crate::internet::{Mailbox, PortLease};
use crate::route::TransportId;
use crate::side::Side;
use crate::trust::{Identity, Peer};

/// One piece of work, with the [`Reply`] that takes its result. The driver applies a time limit to
/// each that waits on the network.
pub(crate) enum Job {
    /// Looks a host up in DNS.
    Resolve {
        host: String,
        port: u16,
        reply: Reply<Vec<SocketAddr>>,
    },
    /// Makes a TCP connection.
    Dial(SocketAddr, Reply<Box<dyn Stream>>),
    /// Runs a handshake, and then carries the connection's messages until it is dropped.
    Handshake(HandshakeJob),
    /// Broadcasts these bytes on the beacon port.
    SendBeacon(Vec<u8>, Reply<()>),
    /// Writes the pairings to the store, if they have changed.
    SaveChanges(Reply<()>),
    /// Dates a new peer's record, and writes the pairings with it added. It cannot be cancelled.
    SaveNewPeer(Box<Peer>, Reply<Peer>),
    Internet(InternetJob),
}

/// A job that needs the ports of [`Internet`](crate::internet::Internet).
pub(crate) enum InternetJob {
    /// Lists this computer's own addresses.
    ListAddresses(Reply<Vec<SocketAddr>>),
    /// Asks the router to forward a port for this long.
    MapPort(Duration, Reply<PortLease>),
    /// Opens a socket or joins a relay, and then receives from it until its handle is dropped.
    OpenTransport(TransportJob),
    /// Reads and decrypts a record in the DHT.
    DhtGet(Mailbox, Reply<Option<Vec<u8>>>),
    /// Encrypts, signs and stores one.
    DhtPut(Box<DhtPut>, Reply<()>),
}

impl From<InternetJob> for Job {
    fn from(job: InternetJob) -> Self {
        Self::Internet(job)
    }
}

pub(crate) struct HandshakeJob {
    pub(crate) stream: ControlStream,
    pub(crate) side: Side,
    pub(crate) capabilities: Capabilities,
    /// Sent when the peer first speaks, and before it can know the six digits.
    pub(crate) first_message: Reply<()>,
    pub(crate) reply: Reply<CompletedHandshake, HandshakeError>,
}

/// What a handshake runs over.
pub(crate) enum ControlStream {
    Tcp(Box<dyn Stream>),
    Channel(ChannelEnd),
}

pub(crate) struct CompletedHandshake {
    pub(crate) peer: Authenticated,
    pub(crate) round_trip: Duration,
    pub(crate) connection: Connection,
}

#[derive(Clone)]
pub(crate) struct DhtPut {
    pub(crate) mailbox: Mailbox,
    /// The key that signs the record. `None` is this node's own.
    pub(crate) signer: Option<Identity>,
    pub(crate) sequence: i64,
    pub(crate) record: Vec<u8>,
}

pub(crate) struct TransportJob {
    pub(crate) id: TransportId,
    pub(crate) kind: TransportKind,
    pub(crate) opened: Reply<()>,
    pub(crate) closed: Reply<()>,
}

pub(crate) enum TransportKind {
    /// One more UDP socket.
    Socket,
    /// A session at the relay called `name`, where `key` is our address.
    Relay { name: String, key: Box<Identity> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TransportState {
    Opening,
    Open,
    /// It could not be opened.
    Failed,
    /// It was open, and has ended.
    Closed,
}

/// Keeps a socket or a relay session open. Dropping it closes that.
pub(crate) struct TransportHandle {
    state: TransportState,
    opened: Pending<()>,
    closed: Pending<()>,
}

impl TransportHandle {
    /// Starts to open a transport. Routes with this `id` then go through it.
    pub(crate) fn open(id: TransportId, kind: TransportKind, actions: &mut Actions) -> Self {
        let (on_close, closed) = pending();
        let job = |opened| {
            InternetJob::OpenTransport(TransportJob { id, kind, opened, closed: on_close })
        };
        Self { state: TransportState::Opening, opened: actions.start(job), closed }
    }

    pub(crate) fn poll(&mut self) -> TransportState {
        if self.state == TransportState::Opening
            && let Some(result) = self.opened.poll()
        {
            self.state = if result.is_ok() { TransportState::Open } else { TransportState::Failed };
        }
        if self.state == TransportState::Open && self.closed.poll().is_some() {
            self.state = TransportState::Closed;
        }
        self.state
    }
}

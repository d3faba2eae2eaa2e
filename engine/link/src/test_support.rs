//! What the unit tests of the state machines share.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use padlink_core::sync::Mutex;
use padlink_core::{DatagramSocket, Entropy};

use crate::actions::{Actions, Connection, DeviceCall};
use crate::capabilities::Capabilities;
use crate::links::{ControlTransport, Link, LinkParams, Links, Origin, Phase};
use crate::outbox::Outbox;
use crate::pacing::at_ms;
use crate::peers::PeerStore;
use crate::route::Route;
use crate::session::{Message, MessageKind, Opened, Session};
use crate::side::Side;
use crate::trust::{Fingerprint, Identity, Pairings, Peer, Secret};

/// An input frame with one button down.
pub(crate) const HELD_FRAME: &[u8] = &[1, 0x08, 0, 1, 1];

pub(crate) fn input_frame(sequence: u32, timestamp_us: u64, payload: &[u8]) -> Opened<'_> {
    Opened {
        sequence,
        message: Message { kind: MessageKind::INPUT, slot: 0, timestamp_us, payload },
    }
}

pub(crate) fn address(text: &str) -> SocketAddr {
    text.parse().unwrap()
}

pub(crate) fn secret(byte: u8) -> Secret {
    Secret::from_slice(&[byte; 32]).unwrap()
}

pub(crate) fn identity(seed: u8) -> Identity {
    Identity::from_seed(&secret(seed))
}

pub(crate) fn session(side: Side) -> Session {
    Session::new(&secret(9), side)
}

/// A store of these peers, each with the rendezvous secret `secret(7)`.
pub(crate) fn paired_with(peers: &[&Identity]) -> PeerStore {
    let mut pairings = Pairings::default();
    for peer in peers {
        pairings.insert(Peer { rendezvous: Some(secret(7)), ..Peer::new(peer.public_key()) });
    }
    PeerStore::new(pairings)
}

/// Those of a TCP connection that a peer made to us.
pub(crate) fn link_params(theirs: Capabilities) -> LinkParams {
    let origin = Origin {
        route: Route::direct(address("10.0.0.9:27500")),
        transport: ControlTransport::Tcp,
        is_outgoing: false,
        side: Side::Responder,
    };
    LinkParams {
        origin,
        is_preferred: true,
        ours: Capabilities::default(),
        theirs,
        round_trip: Duration::ZERO,
    }
}

pub(crate) fn no_links() -> Links {
    Links::new(Arc::new(RecordingSocket::default()))
}

/// One link, to a peer that we dialled, and the socket that it sends through.
pub(crate) fn linked_to(peer: Fingerprint, theirs: Capabilities) -> (Links, Arc<RecordingSocket>) {
    let socket = Arc::new(RecordingSocket::default());
    let mut links = Links::new(socket.clone());
    let mut params = link_params(theirs);
    params.origin.is_outgoing = true;
    let link = Link::new(
        at_ms(0),
        params,
        session(Side::Initiator),
        Phase::Probing { devices: Vec::new() },
    );
    links.insert(at_ms(0), peer, link, Connection::new().0, Default::default());
    socket.take_sent();
    (links, socket)
}

/// What an [`Outbox`] borrows.
pub(crate) struct Outputs {
    links: Links,
    actions: Actions,
}

impl Default for Outputs {
    fn default() -> Self {
        Self { links: no_links(), actions: Actions::default() }
    }
}

impl Outputs {
    pub(crate) fn at_ms(&mut self, milliseconds: u64) -> Outbox<'_> {
        Outbox::new(at_ms(milliseconds), &mut self.links, &mut self.actions)
    }

    pub(crate) fn take_device_calls(&mut self) -> Vec<DeviceCall> {
        std::iter::from_fn(|| self.actions.callbacks().pop_device_call(u64::MAX)).collect()
    }
}

#[derive(Default)]
pub(crate) struct RecordingSocket(Mutex<Vec<Vec<u8>>>);

impl RecordingSocket {
    pub(crate) fn take_sent(&self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.0.lock())
    }
}

#[async_trait]
impl DatagramSocket for RecordingSocket {
    fn send_to(&self, datagram: &[u8], _: SocketAddr) -> io::Result<()> {
        self.0.lock().push(datagram.to_vec());
        Ok(())
    }

    async fn receive_each(
        &self,
        _: &mut (dyn for<'a> FnMut(SocketAddr, &'a [u8]) + Send),
    ) -> io::Error {
        std::future::pending().await
    }
}

/// Fills each request with a byte that is one more than the last.
pub(crate) fn counting_entropy() -> Arc<dyn Entropy> {
    struct Counter(AtomicU8);
    impl Entropy for Counter {
        fn fill(&self, bytes: &mut [u8]) {
            bytes.fill(self.0.fetch_add(1, Ordering::Relaxed));
        }
    }
    Arc::new(Counter(AtomicU8::new(100)))
}

/// The Binding success for `request`, with a plain MAPPED-ADDRESS.
pub(crate) fn stun_answer(request: &[u8], public: SocketAddr) -> Vec<u8> {
    let SocketAddr::V4(public) = public else { panic!("it is not an IPv4 address") };
    let attribute_header = [0, 1, 0, 8, 0, 1];
    [
        &[1, 1, 0, 12],
        &request[4..20],
        &attribute_header,
        &public.port().to_be_bytes(),
        &public.ip().octets(),
    ]
    .concat()
}

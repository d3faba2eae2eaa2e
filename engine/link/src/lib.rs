//! Remote Link: game controllers over a network, byte-compatible with PadForge.
//!
//! A [`Node`] is one computer's end of any number of links. It has no I/O of its own: it is given
//! a clock, sockets, a store and devices as [`Ports`], and reports to an [`Observer`]. The *owner*
//! of a pad plugs it in through [`ports::DeviceHub`]; the *consumer* shows it to a game through
//! [`ports::VirtualPads`]. The payloads and their JSON forms are in [`wire`], and what a node
//! needs to leave its own network is in [`internet`].

mod assignments;
mod devices;
mod discovery;
mod effects;
mod event;
mod handshake;
pub mod internet;
mod limits;
mod node;
mod pacing;
pub mod ports;
#[cfg(test)]
mod properties;
mod recovery;
mod session;
mod traversal;
mod trust;
pub mod wire;

pub use devices::Placement;
pub use discovery::{Destination, DestinationError, Nearby};
pub use effects::{Demand, Playing};
pub use event::{ConnectError, Event, Observer, Path, Problem, Prompt, UnlinkReason};
pub use handshake::{HandshakeError, Sas};
pub use limits::{DEFAULT_PORT, PAIRING_WINDOW};
pub use node::{
    Alarm, Config, Feedback, LinkStatus, Node, PeerStatus, Ports, RemoteDevice, RequestError,
    SharedDevice, Status,
};
pub use session::Quality;
pub use trust::{
    BlobError, Fingerprint, FingerprintError, Identity, IdentityBlob, Pairings, Peer, PublicKey,
    Seat, Secret, Sharing, TrustStore,
};

/// The layers under [`Node`], for golden frames, simulated peers and fuzzers.
///
/// Unstable: anything here may change in any release.
#[cfg(feature = "testing")]
pub mod testing {
    pub use crate::handshake::{
        Authenticated, Capabilities, Commitment, Contribution, Framed, Incarnation, Role, initiate,
        rendezvous_secret, respond,
    };
    pub use crate::recovery::{Flip, Trailer, Turn};
    pub use crate::session::{Farewell, Kind, Message, Opened, Private, ReplayWindow, Session};
    pub use crate::traversal::{
        Arq, Call, Candidate, Frame, Listener, Mailbox, NatBytes, Nonce, Offer, PathOffer, Prefix,
        Presence, Probe, Segment, classify_nat, first_round, new_code, predicted_ports, stun,
    };
}

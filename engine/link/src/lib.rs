//! Remote Link: game controllers over a network, byte-compatible with PadForge.
//!
//! A [`Node`] is one computer's end of any number of links. The *owner* has the pad, the *consumer*
//! runs the game, and one node can be both. A node has no I/O of its own: `padlink-net` gives it
//! real sockets and a clock, and `padlink-hw` real devices.
//!
//! # Running a node
//!
//! 1. Make an [`Identity`] once, and keep its seed.
//! 2. Gather the [`Ports`], among them a [`TrustStore`] for the [`Pairings`] and an [`Observer`]
//!    for each [`Event`]. A consumer adds its [`ports::VirtualPads`].
//! 3. Call [`Node::new`], and keep polling [`Node::run`].
//! 4. Call [`Node::open_pairing`] at one end and [`Node::connect`] at the other. Each gets an
//!    [`Event::Confirm`] with six digits, and passes its user's reply to [`Node::answer`].
//! 5. The owner plugs pads in and reports their states through [`ports::DeviceHub`], which the
//!    node implements.
//!
//! The `link` example of `padlink-net` links two nodes. To leave the local network, see
//! [`internet`].
//!
//! # Reading and writing payloads
//!
//! [`wire`] needs no node:
//!
//! ```
//! use padlink_link::wire::input::{InputState, button};
//!
//! let (mut state, mut frame) = (InputState::default(), Vec::new());
//! state.buttons.set(button::SOUTH, true);
//! state.encode(&mut frame);
//! assert_eq!(InputState::decode(&frame), Ok(state));
//! ```
//!
//! # Stability
//!
//! Most structs are `#[non_exhaustive]`: start from `default()` or `new`, and set fields. The lists
//! in a state or an effect are `SmallVec`s of smallvec 1, so that input never allocates. All that
//! the `testing` feature adds is unstable, and may change in any release.

mod assignments;
pub mod controller;
mod devices;
mod discovery;
mod effects;
mod event;
mod handshake;
pub mod internet;
mod limits;
pub mod models;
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
    /// The bytes that describe controllers, after a device list.
    pub mod descriptions {
        pub use crate::controller::codec::{append, apply, split};
    }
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

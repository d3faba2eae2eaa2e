//! Remote Link: game controllers over a network, byte-compatible with PadForge.
//!
//! A [`Node`] is one computer's end of any number of links. The *owner* has the pad, the *consumer*
//! runs the game, and one node can be both. A node has no I/O of its own: `padlink-net` gives it
//! real sockets and a clock, and `padlink-hw` real devices.
//!
//! # Running a node
//!
//! 1. Make a [`Node`] and its stream of [`Events`] with a [`NodeBuilder`]. A consumer adds its
//!    [`ports::VirtualPads`]. To be known again after a restart, keep its [`Identity`], and give it
//!    a [`TrustStore`] for its [`Pairings`].
//! 2. Keep polling [`Node::run`].
//! 3. Call [`Node::open_pairing`] at one end and [`Node::connect`] at the other. Each gets an
//!    [`Event::Confirm`] with six digits, and passes its user's reply to [`Node::answer`].
//! 4. The owner plugs pads in and reports their states through [`ports::DeviceHub`], which the
//!    node implements.
//!
//! The front page of `padlink-net` does all this for two nodes. To get each event at once, on the
//! thread that caused it, give an [`Observer`] to [`Ports::new`] and use [`Node::new`]. To leave the
//! local network, see [`internet`].
//!
//! # Reading and writing payloads
//!
//! [`wire`] needs no node:
//!
//! ```
//! use padlink_link::wire::input::{InputState, button};
//!
//! let mut state = InputState::default();
//! let mut frame = Vec::new();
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

mod access;
mod actions;
mod assignments;
mod browser;
mod capabilities;
mod connect;
mod consumer;
pub mod controller;
pub mod cpu_budget;
mod devices;
mod discovery;
mod effects;
mod event;
pub mod grab;
mod handshake;
mod haptics;
pub mod internet;
mod limits;
mod links;
pub mod map;
pub mod models;
mod names;
mod node;
mod outbox;
mod owner;
mod pacing;
mod peers;
mod player;
pub mod ports;
#[cfg(test)]
mod properties;
mod recipient;
mod recovery;
mod refusal;
pub mod render;
pub mod reports;
mod request_error;
mod route;
mod session;
mod side;
mod signalling;
#[cfg(test)]
mod test_support;
mod traversal;
mod trust;
pub mod wire;

pub use access::Access;
pub use browser::{NodeMessage, PageMessage};
pub use capabilities::Version;
pub use consumer::{Feedback, LocalPad};
pub use discovery::{Destination, DestinationError, Nearby};
pub use effects::{Demand, Playing};
pub use event::{
    ConnectError, Event, Events, Observer, OwnedEvent, OwnedProblem, Problem, Prompt, UnlinkReason,
};
pub use handshake::{HandshakeError, Sas};
pub use limits::{DEFAULT_PORT, MAX_ID_BYTES, PAIRING_WINDOW};
pub use links::Quality;
pub use names::fold_name;
pub use node::{
    Alarm, BrowserDoor, Config, LinkStatus, Node, NodeBuilder, PageConnection, PeerStatus, Ports,
    RemoteDevice, SharedDevice, Status,
};
pub use player::Placement;
pub use recipient::{Recipient, SWITCH_CHORD};
pub use request_error::RequestError;
pub use route::Path;
pub use trust::{
    BlobError, Fingerprint, FingerprintError, Identity, IdentityBlob, MemoryStore, Pairings, Peer,
    PublicKey, Seat, Secret, Sharing, TrustStore,
};

/// The layers under [`Node`], for golden frames, simulated peers and fuzzers.
///
/// Unstable: anything here may change in any release.
#[cfg(feature = "testing")]
pub mod testing {
    /// The bytes that describe controllers, after a device list.
    pub mod descriptions {
        pub use crate::wire::description::codec::{append, apply, split};
    }
    pub use crate::capabilities::{Capabilities, Incarnation};
    pub use crate::handshake::{
        Authenticated, Commitment, Contribution, Framed, initiate, rendezvous_secret, respond,
    };
    pub use crate::haptics::HapticsBlock;
    pub use crate::internet::mailbox::Mailbox;
    pub use crate::recovery::{Trailer, Transition, TriggerMark, Turn};
    pub use crate::refusal::Refusal;
    pub use crate::session::{
        AdmissionMessage, Extension, Fragment, GoodbyeReason, Message, MessageKind, Opened,
        ReplayWindow, Session,
    };
    pub use crate::side::Side;
    pub use crate::signalling::{
        CallRecord, Candidate, CandidateOffer, Frame, NatBytes, Nonce, PathOffer, Prefix,
        PresenceRecord, Probe, RelayListener, Segment, classify_nat, new_code, stun,
    };
    pub use crate::traversal::{Arq, first_round, predicted_ports};
}

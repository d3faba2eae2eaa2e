//! Who we are, whom we trust, and when a stranger may ask to be trusted.

mod blob;
mod fingerprint;
mod gate;
mod identity;
mod pairings;
mod secret;

pub use blob::{BlobError, IdentityBlob};
pub use fingerprint::{Fingerprint, FingerprintError, PublicKey};
pub(crate) use gate::{PairingGate, Ticket};
pub use identity::Identity;
pub use pairings::{Pairings, Peer, Seat, Sharing, TrustStore};
pub use secret::Secret;

//! Our identity, and the record of the computers that we trust.

mod blob;
pub(crate) mod cipher;
mod fingerprint;
mod identity;
mod memory_store;
mod pairings;
mod secret;

pub use blob::{BlobError, IdentityBlob};
pub use fingerprint::{Fingerprint, FingerprintError, PublicKey};
pub use identity::Identity;
pub use memory_store::MemoryStore;
pub use pairings::{Pairings, Peer, Seat, Sharing, TrustStore};
pub use secret::Secret;

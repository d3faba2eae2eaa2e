//! The formats by which two computers find each other across the internet: codes, NAT classes,
//! address offers, DHT records, STUN, and the unsealed frames. `traversal` decides when to use them.

mod code;
mod frame;
mod keys;
mod nat;
mod offer;
mod records;
pub mod stun;

pub use code::{Code, CodeError, new_code};
pub use frame::{Frame, Probe, Segment};
pub use keys::{Nonce, Prefix, RelayListener};
pub(crate) use keys::{derive, leading};
pub use nat::{Nat, NatBytes, classify_nat};
pub use offer::{CandidateOffer, PathOffer};
#[cfg(feature = "testing")]
pub use records::Candidate;
pub use records::{CallRecord, PresenceRecord};

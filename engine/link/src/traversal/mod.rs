//! The internet lane's formats and state machines: codes, NAT classes, records, punching, and the
//! reliable channel that a handshake needs where there is no TCP.

mod aim;
mod arq;
mod channels;
mod code;
mod frame;
mod keys;
mod knocks;
mod nat;
mod offer;
mod punches;
mod records;
pub mod stun;
mod upgrade;
mod whereabouts;

pub(crate) use aim::Aim;
pub use arq::Arq;
pub(crate) use channels::{ChannelId, Channels};
pub use code::{Code, CodeError, new_code};
pub use frame::{Frame, Probe, Segment};
pub(crate) use keys::derive;
pub use keys::{Listener, Nonce, Prefix};
pub(crate) use knocks::Knocks;
pub use nat::{Nat, NatBytes, classify_nat};
pub use offer::{Offer, PathOffer};
pub(crate) use punches::Punches;
pub use records::{Call, Mailbox, Presence};
pub(crate) use upgrade::Upgrade;
pub(crate) use whereabouts::Whereabouts;
#[cfg(feature = "testing")]
pub use {aim::first_round, aim::predicted_ports, records::Candidate};

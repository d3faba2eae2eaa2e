//! Sealed messages: their header, their encryption, and the window that stops replays.

mod admission;
mod extension;
mod fragment;
mod replay;
mod seal;

pub use admission::AdmissionMessage;
pub(crate) use admission::HEARTBEAT;
pub use extension::{Extension, GoodbyeReason};
pub use fragment::Fragment;
pub(crate) use fragment::Reassembly;
pub use replay::ReplayWindow;
pub(crate) use seal::claimed_sequence;
pub use seal::{Message, MessageKind, Opened, Session};

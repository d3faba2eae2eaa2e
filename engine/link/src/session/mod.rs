//! Sealed messages: their header, their encryption, and the window that stops replays.

mod extension;
mod replay;
mod seal;

pub use extension::{Extension, GoodbyeReason};
pub use replay::ReplayWindow;
pub(crate) use seal::claimed_sequence;
pub use seal::{Message, MessageKind, Opened, Session};

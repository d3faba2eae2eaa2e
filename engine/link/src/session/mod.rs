//! Sealed datagrams, and the life of the links that carry them.

mod link;
mod links;
mod private;
mod quality;
mod replay;
mod seal;

pub(crate) use link::{Closing, Link, LinkId, Terms, Verdict};
pub(crate) use links::{Arrival, Links};
pub use private::{Farewell, Private};
pub use quality::Quality;
pub use replay::ReplayWindow;
pub use seal::{Kind, Message, Opened, Session};

//! Sealed datagrams, and the life of the links that carry them.

mod link;
mod links;
mod paths;
mod private;
mod quality;
mod replay;
mod route;
mod seal;

pub(crate) use link::{Approach, Closing, Link, LinkId, Terms, Verdict};
pub(crate) use links::{Arrival, Links};
pub use private::{Farewell, Private};
pub use quality::Quality;
pub use replay::ReplayWindow;
pub(crate) use route::{CarrierId, Carriers, Route};
pub use seal::{Kind, Message, Opened, Session};

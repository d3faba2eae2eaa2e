//! padlink's ports on a real machine: the clock, the entropy source and tokio's sockets.

mod beacons;
mod clock;
#[cfg(feature = "link")]
mod link;
mod sockets;
mod tcp;
mod udp;

pub use beacons::beacon_socket;
pub use clock::{OsEntropy, SystemClock};
#[cfg(feature = "link")]
pub use link::run_node;
pub use sockets::{BindError, Inbox, Sockets};

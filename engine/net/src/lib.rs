//! padlink's ports on a real machine: the clock, the entropy source, tokio's sockets and
//! pipes, and with the `internet` feature the relay, the DHT and the router.

mod beacons;
mod clock;
#[cfg(feature = "internet")]
mod internet;
#[cfg(feature = "link")]
mod link;
mod local;
mod resolve;
mod sockets;
mod tcp;
mod udp;

pub use beacons::beacon_socket;
pub use clock::{OsEntropy, SystemClock};
#[cfg(feature = "internet")]
pub use internet::{Authorities, RelayNameError, Servers, check_relay_name};
#[cfg(feature = "link")]
pub use link::run_node;
pub use local::Pipe;
pub use sockets::{BindError, Inbox, Sockets};

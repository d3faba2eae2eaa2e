//! padlink's ports on a real machine, on tokio.
//!
//! - Both protocols need the [`SystemClock`] and [`OsEntropy`].
//! - For Remote Link, bind [`Sockets`], build a node with `Sockets::into_builder`, and run it.
//!   `run_node` runs it on threads of its own, for the least delay. A [`beacon_socket`] lets nearby
//!   computers find it.
//! - For daRPC, a [`Pipe`] dials a game or listens as one. See the `drpc` example.
//!
//! | Feature | Adds |
//! |---|---|
//! | `link` | `Sockets::into_builder`, `Sockets::into_ports` and `run_node` |
//! | `internet` (default) | `link`, and `Sockets::internet`: relays, the DHT and port mapping |
#![cfg_attr(
    feature = "link",
    doc = concat!("\n# Example\n\n```\n", include_str!("../examples/link.rs"), "```")
)]

mod addresses;
mod beacons;
mod clock;
#[cfg(feature = "internet")]
mod internet;
#[cfg(feature = "link")]
mod link;
mod local;
#[cfg(target_os = "linux")]
mod local_address;
mod resolve;
mod sockets;
mod tcp;
mod udp;

pub use addresses::nearby_addresses;
pub use beacons::beacon_socket;
pub use clock::{OsEntropy, SystemClock};
#[cfg(feature = "internet")]
pub use internet::{Authorities, RelayNameError, Servers, check_relay_name};
#[cfg(feature = "link")]
pub use link::{DataThread, run_node, run_node_with};
pub use local::Pipe;
pub use sockets::{BindError, Inbox, Sockets};

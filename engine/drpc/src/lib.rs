//! daRPC: the binary protocol through which a *controller* reads and drives a running game client,
//! by way of an *endpoint* inside it. Versions 1.7 to 1.9 are spoken.
//!
//! - [`Frame`] and the [`model`] are the wire, and convert to and from JSON.
//! - A [`Client`] is one connection, with a method for each request.
//! - A [`Controller`] keeps a copy of the game's state through gaps and reconnections.
//! - An [`Endpoint`] serves any [`Game`], such as the small [`Village`].
//!
//! There is no I/O here: clocks and pipes come in through the ports of `padlink-core`.

mod client;
mod codec;
mod connection;
mod controller;
mod counter;
mod endpoint;
mod frame;
mod limits;
pub mod model;
mod reducer;
mod version;
mod village;

pub use client::{Client, ClientOptions};
pub use codec::CodecError;
pub use connection::SessionError;
pub use controller::{CommandError, Commander, Controller, Health, Resync, Update};
pub use endpoint::{Endpoint, EndpointOptions, Game, Outcome, Reports};
pub use frame::Frame;
#[cfg(feature = "testing")]
pub use limits::MAX_FRAME_BYTES;
pub use reducer::ReduceError;
pub use version::Version;
pub use village::Village;

//! daRPC: the binary protocol through which a *controller* reads and drives a running game client,
//! by way of an *endpoint* inside it. Versions 1.7 to 1.10 are supported.
//!
//! - A [`Controller`] keeps a copy of the game's state through gaps and reconnections, and its
//!   [`Commander`] sends commands. Start here.
//! - Its [`Proxy`] lets other controllers share its connection, as a game takes only one.
//! - A [`Client`] is one connection, with a method for each request.
//! - An [`Endpoint`] serves any [`Game`], such as the small [`SimulatedGame`].
//! - [`Frame`] and the [`model`] are the wire, and convert to and from JSON:
//!
//! ```
//! use padlink_drpc::model::Message;
//! use padlink_drpc::{Frame, Version};
//!
//! let ping = Frame { sequence: 0, tick_ms: 0, message: Message::Ping { request_id: 7 } };
//! let bytes = ping.encode(Version::V1_9)?;
//! assert!(bytes.starts_with(b"DRPC"));
//! assert_eq!(Frame::decode(&bytes, Version::V1_9)?, ping);
//! # Ok::<(), padlink_drpc::CodecError>(())
//! ```
//!
//! There is no I/O here: clocks and pipes come in through the ports of `padlink-core`.
//! `padlink-net` has real ones, and its `drpc` example walks a character to a tile.
//!
//! All that the `testing` feature adds is unstable, and may change in any release.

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
mod simulated_game;
mod version;
mod walk;

pub use client::{Client, ClientOptions};
pub use codec::CodecError;
pub use connection::SessionError;
pub use controller::{CommandError, Commander, Controller, Health, Proxy, Resync, Update};
pub use endpoint::{Endpoint, EndpointOptions, Game, Outcome, Reports};
pub use frame::Frame;
pub use limits::MAX_FRAME_BYTES;
pub use reducer::ReduceError;
pub use simulated_game::SimulatedGame;
/// Another name for [`SimulatedGame`].
pub use simulated_game::SimulatedGame as Village;
pub use version::Version;
pub use walk::{WalkEnd, WalkTracker};

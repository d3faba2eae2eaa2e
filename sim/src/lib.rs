//! The shipped [`Node`](padlink_link::Node) in a simulated world, where one seed decides everything.
//!
//! A scenario builds a [`World`], adds computers, and then alternates between doing something and
//! letting time pass. All that happens is written to one [`Trace`].
//!
//! Each computer is a turmoil host, which runs, crashes and restarts its process. The clocks and
//! the network are our own, because turmoil has no packet loss, and because a world that knows
//! every deadline can jump from one to the next.

mod host;
mod matrix;
mod network;
mod padforge;
mod raw_peer;
mod time;
mod trace;
mod trouble;
mod world;

pub use host::{HostId, Person, Setup, gamepad};
pub use matrix::Matrix;
pub use network::{Conditions, Datagram};
pub use padforge::{Generation, Puzzle};
pub use raw_peer::{Heard, RawPeer};
pub use time::{millis, seconds};
pub use trace::{Fault, Happening, Record, Trace};
pub use trouble::Trouble;
pub use world::{PadId, World};

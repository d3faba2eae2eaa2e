//! The shipped [`Node`](padlink_link::Node) in a simulated world, where one seed decides everything.
//!
//! A scenario builds a [`World`], adds computers, and then alternates between doing something and
//! letting time pass. All that happens is written to one [`Trace`].
//!
//! A [`Plan`] is a scenario as data, drawn from a seed. [`Outcome::of`] plays one while the
//! checkers read its trace, and a [`Sweep`] does that for many seeds.
//!
//! Each computer is a turmoil host, which runs, crashes and restarts its process. The clocks and
//! the network are our own, because turmoil has no packet loss, and because a world that knows
//! every deadline can jump from one to the next. What a shell does on plain threads, the world
//! does by calling the node directly.

mod checkers;
mod coverage;
pub mod drpc;
mod host;
mod matrix;
mod nat_table;
mod network;
mod padforge;
mod plan;
mod raw_peer;
mod report;
mod run;
mod speed;
mod sweep;
mod time;
mod trace;
mod trouble;
mod world;

pub use checkers::Violation;
pub use coverage::Coverage;
pub use host::{HostId, Person, Setup, gamepad};
pub use matrix::Matrix;
pub use nat_table::{Crossing, NatTable};
pub use network::{Conditions, Datagram, Harm, NatKind, Service};
pub use padforge::{Generation, Puzzle};
pub use plan::{Episode, Plan, SCENARIOS, Scenario};
pub use raw_peer::{Heard, RawPeer};
pub use report::timeline;
pub use run::Outcome;
pub use speed::speed;
pub use sweep::{Sweep, shrink};
pub use time::{millis, seconds};
pub use trace::{Census, Deed, Fault, Happening, Record, Trace};
pub use trouble::Trouble;
pub use world::{PadId, World};

//! The shipped [`Node`](padlink_link::Node) in a simulated world, where one seed decides
//! everything.
//!
//! A scenario builds a [`World`], adds computers, and then alternates between doing something and
//! letting time pass. All that happens is written to one [`Trace`].
//!
//! A [`Plan`] is a scenario as data, drawn from a seed. [`Outcome::of`] plays one while the
//! checkers read its trace, and a [`Sweep`] does that for many seeds.
//!
//! Each computer is a turmoil host, which runs, crashes and restarts its process. The clocks and
//! the network are our own, because turmoil has no packet loss, and because a world that knows
//! every deadline can jump from one to the next. What the binary does on plain threads, the world
//! does by calling the node directly.

pub mod browser;
mod checkers;
mod conditions;
mod coverage;
mod datagram;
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
mod topology;
mod trace;
pub mod usb;
mod world;

pub use checkers::{Judged, Violation};
pub use conditions::{Conditions, Impairment};
pub use coverage::Coverage;
pub use datagram::Datagram;
pub use host::{PadOutputs, Setup, User, gamepad};
pub use matrix::Matrix;
pub use nat_table::{CallResult, NatTable};
pub use padforge::Generation;
pub use plan::{Plan, SCENARIOS, Scenario, ScheduledFault};
pub use raw_peer::{RawPeer, SentMessage};
pub use report::timeline;
pub use run::Outcome;
pub use speed::speed;
pub use sweep::{Sweep, shrink};
pub use time::{millis, seconds};
pub use topology::{HostId, NatKind, OUTSIDER, Service};
pub use trace::{
    Anomaly, FaultEvent, NodeSnapshot, ProblemKind, Record, Trace, TraceEvent, UserAction,
};
pub use world::{PadId, World};

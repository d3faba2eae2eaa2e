//! The shipped daRPC controller and endpoint, each a process of one [`World`](crate::World).

mod checker;
mod commands;
mod coverage;
mod game;
mod pipe;
mod rig;
mod run;

pub use coverage::RarePath;
pub use game::GameFaults;
pub use rig::Rig;
pub use run::Run;

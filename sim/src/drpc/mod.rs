//! The shipped daRPC controller and endpoint, each a process of one [`World`](crate::World).

mod audit;
mod pipe;
mod play;
mod reach;
mod rig;
mod run;
mod witness;

pub use reach::Reach;
pub use rig::Rig;
pub use run::Run;
pub use witness::Mood;

//! Feedback, from the game's request to the real motor, and the timers that end it.

mod arbiter;
mod demand;
mod force;
mod forces;
mod mixer;
mod sender;
mod sony;

pub(crate) use arbiter::Arbiter;
pub use demand::Demand;
pub(crate) use demand::{DemandLatch, DemandSender};
pub use force::{Condition, Envelope, Force, Shape, Waveform};
pub(crate) use mixer::Mixer;
pub(crate) use sender::EffectSender;

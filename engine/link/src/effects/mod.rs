//! Feedback, from the game's request to the real motor, and the timers that end it.

mod arbiter;
mod demand;
mod dialect;
mod force;
mod forces;
mod mix;
mod mixer;
mod playing;
mod sender;
mod sony;
mod wishes;

pub(crate) use arbiter::Arbiter;
pub use demand::Demand;
pub(crate) use demand::{DemandLatch, DemandSender};
pub(crate) use dialect::Dialect;
pub use force::{Condition, Envelope, Force, Shape, Waveform};
pub(crate) use forces::is_force;
pub use playing::Playing;
pub(crate) use sender::EffectSender;
pub(crate) use wishes::Wishes;

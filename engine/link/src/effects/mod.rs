//! Feedback, from the game's request to the real motor, and the timers that end it.

mod arbiter;
mod forces;
mod mixer;
mod sender;

pub(crate) use arbiter::Arbiter;
pub(crate) use mixer::Mixer;
pub(crate) use sender::EffectSender;

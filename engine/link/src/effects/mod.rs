//! Feedback, from the game's request to the owner's device, and the timers that end it.
//!
//! On the consumer, a game stores timed effects ([`Force`]s and rumble) in a virtual pad. The
//! `mixer` adds up those that are playing into one `CombinedFeedback`. The [`EffectEncoder`] turns
//! that into the kind of effect that each remote device takes, and the [`EffectSender`] repeats it.
//!
//! On the owner, the [`Arbiter`] decides whose effects a device plays, and the `render` module
//! plays them. Both ends keep `ActiveEffects`, to know what they still have to stop.

mod active;
mod arbiter;
mod combined;
mod command;
mod demand;
mod desired;
mod encoder;
mod game_force;
mod mixer;
mod playing;
mod sender;
mod sony;

pub(crate) use active::is_force;
pub(crate) use arbiter::Arbiter;
pub use command::RumbleCommand;
pub use demand::Demand;
pub(crate) use demand::{DemandLatch, DemandSender};
pub(crate) use desired::DesiredEffects;
pub(crate) use encoder::EffectEncoder;
pub use game_force::{Condition, Envelope, Force, Shape, Waveform};
pub use playing::Playing;
pub(crate) use sender::EffectSender;

//! Plays effects on a real device: which of its outputs gets each effect, what stands in for an
//! output that it lacks, and when a write must be repeated. There is no I/O and no clock here.
//!
//! ```text
//! Actuator::apply -> EffectQueue -> Renderer -> DeviceOutputs -+-> motors, Sony reports, lights
//!                                                              +-> ForcePlayer -> EffectStore
//!                                                              +-> ToneEncoder -> HID reports
//! ```
//!
//! `padlink-hw` implements [`DeviceOutputs`] and [`EffectStore`] with SDL and evdev, and the
//! simulator implements them with a model of a device. [`ForcePlayer`] and [`ToneEncoder`] are
//! separate from the [`Renderer`] because their writes can block, and need threads of their own.

mod force_player;
mod force_set;
mod motors;
mod outputs;
mod queue;
mod renderer;
mod settings;
mod sony;
#[cfg(test)]
mod tests;
mod tone;

pub use force_player::{EffectStore, ForcePlayer};
pub use force_set::{
    ConditionParams, DeviceForce, Direction, ForceKind, ForceSet, SupportedForces,
};
pub use outputs::{DeviceOutputs, ForceFeedback, MotorLevels, OutputProfile};
pub use queue::EffectQueue;
pub use renderer::Renderer;
pub use settings::Setting;
pub use tone::{Tone, ToneEncoder};

//! What a game does with a device.

use std::collections::VecDeque;

use padlink_link::ports::RumbleCommand;
use padlink_link::wire::output::Effect;

/// Something that the host wrote to a device.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Feedback {
    /// Motors or lights, set outright.
    Effect(Effect),
    /// A step in storing or playing a force.
    Command(RumbleCommand),
    /// Sound for a DualSense: 48 kHz, as four channels of little-endian `i16`. The first two are
    /// the headphones and speaker, and the others the left and right actuators.
    Sound(Vec<u8>),
    /// An Xbox pad was told to light this quarter of its ring, from 0 to 3. On Windows that is the
    /// pad's XInput index.
    RingLight(u8),
}

/// Feedback that has not been taken yet, oldest first.
pub(crate) type Feedbacks = VecDeque<Feedback>;

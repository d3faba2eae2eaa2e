//! What a game asks of a virtual pad's stored effects.

use std::time::Duration;

use super::game_force::Force;

/// What a game does with a pad's rumble and force effects. The node keeps the time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RumbleCommand {
    /// Stores an effect, or changes one. A playing effect starts over with the new values.
    Upload {
        /// The effect's number, below [`RumbleCommand::MAX_EFFECTS`].
        id: u8,
        /// The low-frequency motor.
        strong: u16,
        /// The high-frequency motor.
        weak: u16,
        /// The wait before each repetition.
        delay: Duration,
        /// The length of each repetition. `None` plays until stopped.
        length: Option<Duration>,
    },
    /// As [`RumbleCommand::Upload`], for a wheel or a joystick. The two share their numbers.
    UploadForce {
        /// The effect's number.
        id: u8,
        /// What it feels like.
        force: Force,
        /// The wait before each repetition.
        delay: Duration,
        /// The length of each repetition. `None` plays until stopped.
        length: Option<Duration>,
    },
    /// Plays a stored effect.
    Play {
        /// The effect's number.
        id: u8,
        /// How many times. 0 stops it.
        count: u32,
    },
    /// Stops and forgets an effect.
    Erase {
        /// The effect's number.
        id: u8,
    },
    /// Scales all effects. 65535 is full strength.
    Gain(u16),
    /// Sets the strength of the device's own centring spring. 65535 is full strength.
    AutoCenter(u16),
}

impl RumbleCommand {
    /// How many effects one pad stores.
    pub const MAX_EFFECTS: u8 = 16;
}

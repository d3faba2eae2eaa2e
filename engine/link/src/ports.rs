//! The device ports: how real devices reach a node, and how a node reaches virtual ones.
//!
//! A node calls [`Actuator`] and [`VirtualPads`] on the input path, with its lock held. They must
//! return at once and must not call back into the node from inside the call.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::controller::Rest;
pub use crate::effects::{Condition, Envelope, Force, Shape, Waveform};
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;
use crate::wire::output::Effect;

/// Where real devices are plugged in. Any thread may call it.
pub trait DeviceHub: Send + Sync {
    /// Starts sharing a device, at rest. `info.slot` and `info.online` are ignored.
    fn plug(&self, info: DeviceInfo, actuator: Box<dyn Actuator>) -> Result<DeviceKey, PlugError>;

    /// Reports the device's state. A change has been sent by the time this returns.
    ///
    /// A mouse reports how far it has moved since the last call. The node turns that into the rate
    /// that PadForge expects.
    fn input(&self, device: DeviceKey, state: &InputState);

    /// Stops sharing a device, and drops its actuator.
    fn unplug(&self, device: DeviceKey);
}

/// Names a plugged device to the [`DeviceHub`] that issued it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DeviceKey(pub u64);

/// Why a device is not shared.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PlugError {
    /// The user did not ask for it to be shared.
    #[error("it was not selected")]
    NotSelected,
    /// Its id is empty.
    #[error("its id is empty")]
    EmptyId,
    /// Another device has its id.
    #[error("another shared device has the same id")]
    DuplicateId,
    /// As many devices are shared as a list can hold.
    #[error("250 devices are shared already")]
    TooMany,
}

/// The motors and lights of one real device.
pub trait Actuator: Send {
    /// Plays `effect` until another of its kind replaces it.
    fn apply(&mut self, effect: &Effect);

    /// Queues sound for the device's speaker: 48 kHz stereo, as little-endian `i16`.
    fn play_audio(&mut self, _pcm: &[u8]) {}
}

/// One of the 16 player slots. In JSON it is its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
pub struct Player(u8);

impl Player {
    /// How many player slots there are.
    pub const COUNT: u8 = 16;

    /// The player that people call `number`, from 1 to 16.
    pub fn from_number(number: u8) -> Option<Self> {
        number.checked_sub(1).filter(|&index| index < Self::COUNT).map(Self)
    }

    /// Every player, in order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT).map(Self)
    }

    /// From 1 to 16.
    pub fn number(self) -> u8 {
        self.0 + 1
    }

    /// From 0 to 15.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl From<Player> for u8 {
    fn from(player: Player) -> Self {
        player.number()
    }
}

impl TryFrom<u8> for Player {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        Self::from_number(number).ok_or("players are numbered from 1 to 16")
    }
}

impl fmt::Display for Player {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "player {}", self.number())
    }
}

/// The gamepads, joysticks and wheels that games see: at most one for each player.
pub trait VirtualPads: Send {
    /// Makes the player's pad, at neutral, for a source like `device`. When a source of another
    /// model takes the player, its pad is destroyed and made anew.
    fn create(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>);

    /// Shows `state` on the player's pad.
    fn update(&mut self, player: Player, state: &InputState);

    /// Removes the player's pad.
    fn destroy(&mut self, player: Player);

    /// Says where the controls of the pad's source rest, whenever that is found to differ from
    /// what was last said. A new pad's source is taken to rest as a gamepad does.
    fn set_rest(&mut self, _player: Player, _rest: &Rest) {}

    /// Says whether the pad's touchpad may move the desktop's pointer. A new pad's may not.
    fn allow_pointer(&mut self, _player: Player, _allowed: bool) {}
}

/// The keyboards and mice that the desktop sees, for peers that are allowed them.
pub trait VirtualDesktop: Send {
    /// Makes a keyboard or a mouse, as `device.device_type` says, with nothing held.
    fn create(&mut self, key: DeviceKey, device: &DeviceInfo);

    /// Holds `state.buttons`. `state.mouse_raw` and `state.mouse_wheel` are distances: move by
    /// them once for each call.
    fn update(&mut self, key: DeviceKey, state: &InputState);

    /// Removes the device, and so releases whatever it holds.
    fn destroy(&mut self, key: DeviceKey);
}

/// The way back from one virtual pad to the node. Call it from a thread of the pad's own.
pub trait PadFeedback: Send + Sync {
    /// The game asked for this.
    fn rumble(&self, command: RumbleCommand);

    /// The game set the pad's motors or lights outright, with an [`Effect::Vibration`] or an
    /// [`Effect::SonyEffect`]. The node gives each real device the nearest thing that it can play.
    fn effect(&self, effect: &Effect);

    /// The pad could not be made, or broke. `reason` gives the cause and the fix.
    fn failed(&self, reason: &str);
}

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

//! The device ports: how real devices reach a node, and how a node reaches virtual ones.
//!
//! A node calls [`Actuator`], [`VirtualPads`] and [`VirtualDesktop`] one at a time and in order, after
//! it has released its lock. So they may call the node. They are on the input path, so they should
//! return at once.

use std::sync::Arc;

use crate::controller::Rest;
pub use crate::effects::{Condition, Envelope, Force, RumbleCommand, Shape, Waveform};
use crate::map::PadModel;
pub use crate::player::Player;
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
    /// Its id is longer than [`MAX_ID_BYTES`](crate::MAX_ID_BYTES).
    #[error("its id is longer than 256 bytes")]
    IdTooLong,
}

/// The motors and lights of one real device.
pub trait Actuator: Send {
    /// Plays `effect` until another of its kind replaces it.
    fn apply(&mut self, effect: &Effect);

    /// Queues sound for the device's speaker: 48 kHz stereo, as little-endian `i16`.
    fn play_audio(&mut self, _pcm: &[u8]) {}

    /// Whether [`Actuator::play_audio`] plays on the device's own sound device. If so, the node
    /// switches a DualSense from its headphone jack to its speaker before the first sound. It asks
    /// once, when the device is plugged in.
    fn uses_own_speaker(&self) -> bool {
        false
    }

    /// Whether [`Actuator::play_haptics`] would be felt. If not, a game's haptics come as rumble.
    /// The node asks when the device is plugged in, and again after each effect and each block.
    fn plays_haptics(&self) -> bool {
        false
    }

    /// Queues up to 15 ms of sound, in the format of [`PadFeedback::haptics`]. None comes while
    /// the game is silent.
    fn play_haptics(&mut self, _pcm: &[u8]) {}
}

/// The [`Actuator`] of a device that has no motors or lights.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoActuator;

impl Actuator for NoActuator {
    fn apply(&mut self, _: &Effect) {}
}

/// The gamepads, joysticks and wheels that games see: at most one for each player.
pub trait VirtualPads: Send {
    /// Says which model the player's next pads are to be, if they are gamepads. With `None` it is
    /// the port's own choice, as it is until the first call.
    fn choose_model(&mut self, _player: Player, _model: Option<PadModel>) {}

    /// Makes the player's pad, at neutral, for a source like `device`. When a source of another
    /// model takes the player, its pad is destroyed and made anew.
    ///
    /// Games number pads as they appear, so they should appear in the order of these calls.
    fn create(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>);

    /// Shows `state` on the player's pad.
    fn update(&mut self, player: Player, state: &InputState);

    /// Removes the player's pad.
    fn destroy(&mut self, player: Player);

    /// Replaces a pad that has [failed](PadFeedback::failed) with a new one like it.
    fn remake(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        self.destroy(player);
        self.create(player, device, feedback);
    }

    /// Gives the resting position of each control of the pad's source, whenever that changes.
    /// Until the first call, the source rests as a gamepad does.
    fn set_rest(&mut self, _player: Player, _rest: &Rest) {}

    /// Says whether the pad's touchpad may move the desktop's pointer. A new pad's may not.
    fn allow_pointer(&mut self, _player: Player, _allowed: bool) {}
}

/// The keyboards, mice and the like that the desktop sees, for peers that are allowed them.
pub trait VirtualDesktop: Send {
    /// The [device types](crate::wire::device_list::device_type) that it can make, besides
    /// keyboards and mice. The node asks once, when it is made.
    fn more_device_types(&self) -> Vec<u16> {
        Vec::new()
    }

    /// Makes a device of the type that `device` has, with nothing held.
    fn create(&mut self, key: DeviceKey, device: &DeviceInfo);

    /// As [`VirtualDesktop::create`], for a port that can tell when the device fails. This is the
    /// one that the node calls.
    fn create_watched(
        &mut self,
        key: DeviceKey,
        device: &DeviceInfo,
        _feedback: Arc<dyn DesktopFeedback>,
    ) {
        self.create(key, device);
    }

    /// Holds `state.buttons`. `state.mouse_raw` and `state.mouse_wheel` are distances: move by
    /// them once for each call.
    fn update(&mut self, key: DeviceKey, state: &InputState);

    /// Removes the device, and so releases whatever it holds.
    fn destroy(&mut self, key: DeviceKey);
}

/// Tells the node about one virtual keyboard or mouse. Any thread may call it.
pub trait DesktopFeedback: Send + Sync {
    /// As [`PadFeedback::failed`].
    fn failed(&self, reason: &str);
}

/// Tells the node what a game does with one virtual pad. Any thread may call it.
pub trait PadFeedback: Send + Sync {
    /// The game asked for this.
    fn rumble(&self, command: RumbleCommand);

    /// The game set the pad's motors or lights outright, with an [`Effect::Vibration`] or an
    /// [`Effect::SonyEffect`]. The node gives each real device the nearest thing that it can play.
    fn effect(&self, effect: &Effect);

    /// The game played this on the pad's sound device: 48 kHz, four channels of little-endian `i16`.
    /// The first two are for the headphones and the speaker, and the others for the left and right
    /// actuators. Call it at the pace at which the sound plays, with whole frames, silent or not.
    fn haptics(&self, _pcm: &[u8]) {}

    /// The pad has no gyro or accelerometer to show motion with. Until this is called, it is taken
    /// to have them.
    fn shows_no_motion(&self) {}

    /// The pad could not be made, or broke. `reason` gives the cause and the fix. After a pause
    /// the node destroys it, and makes it again.
    fn failed(&self, reason: &str);
}

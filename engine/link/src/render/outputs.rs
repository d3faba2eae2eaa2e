//! What the renderer needs to know of a device, and the calls through which it writes to one.

use super::force_set::{ForceSet, SupportedForces};
use super::settings::Setting;
use super::tone::Tone;
use crate::reports::SonyModel;

/// The outputs of one real device. A call for an output that the device lacks does nothing.
///
/// The thread that reads the device makes these calls, so slow writes belong on another thread.
pub trait DeviceOutputs {
    /// Sets the motors. The same levels again renew them, for a pad that stops by itself.
    fn set_motors(&mut self, levels: MotorLevels);

    /// Sends the body of an output report for [`OutputProfile::sony_model`], and returns whether
    /// the device took it.
    fn send_sony_report(&mut self, body: &[u8]) -> bool;

    /// Opens the force feedback, and returns which forces the device plays, or else why it cannot
    /// be opened. It is called at most once, and not before there is a force to play, because
    /// opening turns the device's own centring spring off.
    fn open_force_feedback(&mut self) -> Result<SupportedForces, String>;

    /// Replaces the forces that are playing. Give them to a [`ForcePlayer`](super::ForcePlayer).
    fn play_forces(&mut self, forces: ForceSet);

    /// Replaces the tone that is playing. Give it to a [`ToneEncoder`](super::ToneEncoder).
    fn play_tone(&mut self, tone: Tone);

    /// Sets a light or the rotation range. The same setting can come many times.
    fn apply_setting(&mut self, setting: Setting);
}

/// Which outputs a device turned out to have when it was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutputProfile {
    /// Present if it can be sent this model's output reports.
    pub sony_model: Option<SonyModel>,
    /// A DualSense's firmware version, or 0 if that is unknown.
    pub firmware: u16,
    /// Whether it has force feedback.
    pub force_feedback: ForceFeedback,
    /// It has a Switch pad's actuators, and they can be written to.
    pub plays_tones: bool,
}

/// What is known of a device's force feedback before it is opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ForceFeedback {
    /// It has at most motors.
    #[default]
    None,
    /// A gamepad whose driver lists effects. Its rumble is safe to play on its motors.
    Gamepad,
    /// A wheel or a joystick. Its driver may play rumble as a wave at full torque.
    WheelOrJoystick,
}

/// The strength of each motor. 65535 is full.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MotorLevels {
    /// The low-frequency motor, then the high-frequency one.
    pub main: [u16; 2],
    /// The left trigger's motor, then the right one's.
    pub triggers: [u16; 2],
}

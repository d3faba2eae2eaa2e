//! The output frame: one effect, from consumer to owner.

mod codec;
pub mod effect_type;

use smallvec::SmallVec;

/// The longest body of an [`Effect::SonyEffect`]. The shortest is one byte.
pub const MAX_SONY_BODY_BYTES: usize = 256;

/// The full scale of condition and centring forces.
pub const FULL_SCALE: u16 = 10000;

/// Something for a device to play or show. It holds until another of its kind replaces it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Effect {
    /// A DualSense or DualShock 4 output report without its report id.
    SonyEffect(Vec<u8>),
    /// Rumble and joystick forces.
    Vibration(Vibration),
    /// Forces and settings for a racing wheel.
    Wheel(Wheel),
    /// A tone for a haptic actuator. It is repeated while it sounds, and lapses otherwise.
    HapticTone {
        /// The pitch.
        frequency_hz: f32,
        /// The strength, 0 to 1.
        amplitude: f32,
    },
    /// The player number to show, from 1. 0 is unassigned.
    PlayerIndex(u8),
    /// The brightness of the Guide button's light, in percent.
    GuideLed(u8),
}

impl Effect {
    /// The number of its kind, 1 to 6, which is the first byte of its frame.
    pub fn kind(&self) -> u8 {
        match self {
            Self::SonyEffect(_) => kind::SONY_EFFECT,
            Self::Vibration(_) => kind::VIBRATION,
            Self::Wheel(_) => kind::WHEEL,
            Self::HapticTone { .. } => kind::HAPTIC_TONE,
            Self::PlayerIndex(_) => kind::PLAYER_INDEX,
            Self::GuideLed(_) => kind::GUIDE_LED,
        }
    }
}

pub(crate) mod kind {
    pub(crate) const SONY_EFFECT: u8 = 1;
    pub(crate) const VIBRATION: u8 = 2;
    pub(crate) const WHEEL: u8 = 3;
    pub(crate) const HAPTIC_TONE: u8 = 4;
    pub(crate) const PLAYER_INDEX: u8 = 5;
    pub(crate) const GUIDE_LED: u8 = 6;
}

/// Rumble and joystick forces.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Vibration {
    /// The low-frequency motor.
    pub left: u16,
    /// The high-frequency motor.
    pub right: u16,
    /// The left trigger's motor.
    pub left_trigger: u16,
    /// The right trigger's motor.
    pub right_trigger: u16,
    /// `magnitude`, `direction` and `period_ms` apply.
    pub directional: bool,
    /// `condition_axes` apply.
    pub condition: bool,
    /// The kind of force: see [`effect_type`].
    pub effect_type: u32,
    /// The strength of a directional force, up to ±10000.
    pub magnitude: i16,
    /// 0 to 32767 is a full turn, clockwise from north.
    pub direction: u16,
    /// The period of a periodic force.
    pub period_ms: u32,
    /// Scales directional and condition forces. 255 is full, and is what plain rumble sends.
    pub gain: u8,
    /// X, then Y. At most two are sent, and only with `condition`.
    pub condition_axes: SmallVec<[ConditionAxis; 2]>,
    /// Settings for a Novint Falcon.
    pub falcon: Option<Falcon>,
}

impl Vibration {
    /// Plain rumble on the low- and high-frequency motors. Two zeros stop it.
    pub fn rumble(left: u16, right: u16) -> Self {
        Self { left, right, gain: u8::MAX, ..Self::default() }
    }
}

/// A spring, damper, inertia or friction along one axis. Full scale is 10000.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConditionAxis {
    /// How fast the force grows on the positive side.
    pub positive_coefficient: i16,
    /// How fast the force grows on the negative side.
    pub negative_coefficient: i16,
    /// Where the centre is.
    pub offset: i16,
    /// The zone around the centre with no force.
    pub dead_band: u32,
    /// The most force on the positive side.
    pub positive_saturation: u32,
    /// The most force on the negative side.
    pub negative_saturation: u32,
}

/// Settings for a Novint Falcon. Strengths are in percent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Falcon {
    /// The Falcon is assigned to a player.
    pub assigned: bool,
    /// Which feel is selected.
    pub feel: u8,
    /// The strength of the spring.
    pub spring: u8,
    /// The button that kicks.
    pub kick_button: u8,
    /// The strength of the kick.
    pub kick: u8,
    /// The strength of the shake.
    pub shake: u8,
    /// The button that braces.
    pub brace_button: u8,
    /// The button that preloads.
    pub preload_button: u8,
    /// The strength of the gravity setting.
    pub gravity: u8,
    /// The most force, in tenths of a newton.
    pub force_cap: u16,
    /// Scales everything.
    pub overall: u8,
}

/// Forces and settings for a racing wheel.
///
/// The owner plays the condition if it is flagged, else the periodic effect if `peak` is not zero,
/// else `force`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wheel {
    /// The coefficients, offset, dead band and saturations apply.
    pub condition: bool,
    /// The game is playing a directional force.
    pub directional: bool,
    /// `led_mask` applies. Otherwise the lights are off.
    pub leds_valid: bool,
    /// Leave the rotation range as it is.
    pub keep_range: bool,
    /// The steering force now, up to ±32767, with gains applied.
    pub force: i16,
    /// The amplitude of a periodic effect, up to ±32767.
    pub peak: i16,
    /// The strength of the wheel's own centring, 0 to 65535.
    pub auto_center: i32,
    /// The kind of force: see [`effect_type`].
    pub effect_type: u32,
    /// The period of a periodic effect.
    pub period_ms: i32,
    /// As in [`ConditionAxis`].
    pub positive_coefficient: i16,
    /// As in [`ConditionAxis`].
    pub negative_coefficient: i16,
    /// As in [`ConditionAxis`].
    pub offset: i16,
    /// As in [`ConditionAxis`].
    pub dead_band: i32,
    /// As in [`ConditionAxis`].
    pub positive_saturation: i32,
    /// As in [`ConditionAxis`].
    pub negative_saturation: i32,
    /// Scales the condition, in percent.
    pub condition_gain: i32,
    /// The rotation from lock to lock, 40 to 2520.
    pub range_degrees: u16,
    /// The rev lights, from bit 0.
    pub led_mask: u16,
    /// Centring forces on top of the game's. All zero releases them.
    pub centering: Centering,
}

/// Forces that bring a wheel back to the centre. Full scale is 10000.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Centering {
    /// A constant force.
    pub level: i16,
    /// How fast the spring's force grows.
    pub spring_coefficient: u16,
    /// The spring's greatest force.
    pub spring_saturation: u16,
    /// How fast the damper's force grows.
    pub damper_coefficient: u16,
    /// The damper's greatest force.
    pub damper_saturation: u16,
    /// The force of friction.
    pub friction_saturation: u16,
}

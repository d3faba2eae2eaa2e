//! The output frame: one effect, from consumer to owner.

/// Something for a device to play or show. It holds until another of its kind replaces it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Effect {
    /// A DualSense or DualShock 4 output report without its report id.
    SonyEffect(Vec<u8>),
    /// Rumble and joystick forces.
    Vibration(Vibration),
    /// The player number to show, from 1. 0 is unassigned.
    PlayerIndex(u8),
}

/// Rumble and joystick forces.
#[derive(Clone, Debug, Default, PartialEq)]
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
    /// Scales directional and condition forces. 255 is full, and is what plain rumble sends.
    pub gain: u8,
}

//! A gamepad's axes, as indices into [`InputState::axes`](super::InputState::axes).

/// The left stick, from left to right.
pub const LEFT_X: usize = 0;
/// The left stick, from up to down.
pub const LEFT_Y: usize = 1;
/// The left trigger, which rests at 0.
pub const LEFT_TRIGGER: usize = 2;
/// The right stick, from left to right.
pub const RIGHT_X: usize = 3;
/// The right stick, from up to down.
pub const RIGHT_Y: usize = 4;
/// The right trigger, which rests at 0.
pub const RIGHT_TRIGGER: usize = 5;

/// The value of a stick at rest.
pub const CENTER: u16 = 32768;

/// Every axis at rest. A frame carries only the axes that differ from this.
pub const NEUTRAL: [u16; 24] = {
    let mut axes = [0; 24];
    axes[LEFT_X] = CENTER;
    axes[LEFT_Y] = CENTER;
    axes[RIGHT_X] = CENTER;
    axes[RIGHT_Y] = CENTER;
    axes
};

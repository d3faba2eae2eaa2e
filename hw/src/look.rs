//! Which kind of gamepad games see.

/// What a remote gamepad is presented as. Joysticks and wheels always appear as themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Look {
    /// A DualSense as a DualSense where the system allows it, and any other pad as an Xbox pad.
    #[default]
    Auto,
    /// Every pad as a DualSense, which gives games its motion sensors and touchpad.
    DualSense,
    /// Every pad as an Xbox 360 pad, which every game knows.
    Xbox,
}

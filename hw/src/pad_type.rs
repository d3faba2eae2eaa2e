//! Which kind of gamepad games see.

use padlink_link::map::PadModel;

/// What a remote gamepad is presented as. Joysticks and wheels always appear as themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum VirtualPadType {
    /// A DualSense as a DualSense where the system allows it, and any other pad as an Xbox pad.
    #[default]
    Auto,
    /// Every pad as a wired DualSense, which gives games its motion sensors and touchpad.
    DualSense,
    /// Every pad as an Xbox 360 pad, which every game knows.
    Xbox,
    /// As [`VirtualPadType::DualSense`], but on Bluetooth. Programs that use SDL2 get the lightbar,
    /// adaptive triggers and touchpad only from this one. Some games give them only to a wired pad.
    DualSenseBluetooth,
}

impl From<PadModel> for VirtualPadType {
    fn from(model: PadModel) -> Self {
        match model {
            PadModel::Xbox => Self::Xbox,
            PadModel::Dualsense => Self::DualSense,
            PadModel::DualsenseBluetooth => Self::DualSenseBluetooth,
            _ => Self::Auto,
        }
    }
}

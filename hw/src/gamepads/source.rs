//! An open device, whichever way it is read.

use padlink_link::wire::input::InputState;

use super::os::EvdevDevice;
use super::output::OutputHandles;
use super::sdl::SdlSource;
use crate::mapping::Mapping;

/// The parts of an open device.
pub(super) struct Opened {
    pub(super) backend: Backend,
    /// Makes a gamepad's states of the source's, unless they are right as they come.
    pub(super) mapping: Option<Mapping>,
    /// The controls that cannot be shared, in words.
    pub(super) left_out: Vec<String>,
}

/// What reads a device and drives its motors.
pub(super) enum Backend {
    Sdl(Box<SdlSource>, OutputHandles),
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux has evdev"))]
    Evdev(Box<EvdevDevice>),
}

impl Backend {
    /// The state that the device was found in.
    pub(super) fn state(&self) -> &InputState {
        match self {
            Self::Sdl(source, _) => source.state(),
            Self::Evdev(device) => device.state(),
        }
    }
}

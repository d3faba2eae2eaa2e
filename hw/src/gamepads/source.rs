//! An open device, whichever way it is read.

use std::io;

use padlink_link::wire::input::InputState;

use super::os::EvdevDevice;
use super::output::OutputHandles;
use super::report::Change;
use crate::mapping::Mapping;

/// Where a device's states come from.
pub(super) trait Source {
    /// The latest state, which at first is the one that it was found in.
    fn state(&self) -> &InputState;

    /// Gives `send` each state that has come since the last call. An error means that it has gone.
    fn read(&mut self, send: &mut dyn FnMut(&InputState)) -> io::Result<()>;

    /// Takes one of SDL's events for the device, and gives `send` any state that it completes.
    fn handle_change(&mut self, _timestamp_ns: u64, _: Change, _send: &mut dyn FnMut(&InputState)) {
    }

    /// Called once the device is sure to be shared. Until then nothing may be written to it.
    fn start(&mut self) {}
}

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
    Sdl(Box<dyn Source>, OutputHandles),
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

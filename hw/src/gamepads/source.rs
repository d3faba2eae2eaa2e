//! An open device, whichever way it is read.

use std::io;

use padlink_link::wire::input::InputState;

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
    pub(super) source: Box<dyn Source>,
    /// Makes a gamepad's states of the source's, unless they are right as they come.
    pub(super) mapping: Option<Mapping>,
    pub(super) outputs: OutputHandles,
    /// The controls that cannot be shared, in words.
    pub(super) left_out: Vec<String>,
}

//! The input and effects of a device that SDL reads, on SDL's thread.

use std::io;
use std::sync::Arc;

use padlink_link::ports::{DeviceHub, DeviceKey};
use padlink_link::wire::input::InputState;

use super::output::{Mailbox, Output};
use super::report::Change;
use super::sdl::SdlSource;
use crate::mapping::Mapping;

/// Dropping it stops the motors.
pub(super) struct Traffic {
    pub(super) sink: InputSink,
    pub(super) mailbox: Mailbox,
    pub(super) output: Output,
    pub(super) source: Box<SdlSource>,
}

/// Where a device's states go.
pub(super) struct InputSink {
    pub(super) hub: Arc<dyn DeviceHub>,
    pub(super) key: DeviceKey,
    pub(super) mapping: Option<Mapping>,
}

impl InputSink {
    pub(super) fn send(&self, state: &InputState) {
        match &self.mapping {
            Some(mapping) => self.hub.input(self.key, &mapping.apply(state)),
            None => self.hub.input(self.key, state),
        }
    }
}

impl Traffic {
    pub(super) fn handle_change(&mut self, timestamp_ns: u64, change: Change) {
        self.source.handle_change(timestamp_ns, change, &mut |state| self.sink.send(state));
    }

    /// Sends whatever is new. An error means that the device has gone.
    pub(super) fn read(&mut self) -> io::Result<()> {
        self.source.read(&mut |state| self.sink.send(state))
    }

    pub(super) fn play_effects(&mut self) {
        for effect in self.mailbox.take() {
            self.output.play(&effect);
        }
        self.output.renew();
    }
}

impl Drop for Traffic {
    fn drop(&mut self) {
        self.output.stop();
    }
}

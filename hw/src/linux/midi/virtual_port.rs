//! A sequencer port that plays a peer's MIDI device.

use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use padlink_core::sync::Mutex;
use padlink_link::ports::PadFeedback;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::{InputState, Midi};

use super::CLIENT_PREFIX;
use super::messages::catch_up;
use super::sequencer::{Direction, Sequencer};
use crate::Error;
use crate::device_thread::Device;

pub(in crate::linux) struct VirtualPort {
    sequencer: Sequencer,
    shown: Mutex<Midi>,
}

impl VirtualPort {
    pub(in crate::linux) fn create(source: &DeviceInfo) -> Result<Self, Error> {
        // Other programs print a port's name as it is, and put it in quotes.
        let is_plain = |letter: &char| letter.is_ascii_alphanumeric() || " -.".contains(*letter);
        let name: String = source.name.chars().filter(is_plain).collect();
        let sequencer = Sequencer::open(&format!("{CLIENT_PREFIX} MIDI"), &name, Direction::Sends)?;
        Ok(Self { sequencer, shown: Mutex::default() })
    }
}

impl Device for VirtualPort {
    fn show(&self, state: &InputState) -> Result<(), Error> {
        // A write fails when one listener has stopped reading, which is no fault of the port's.
        // The kernel would drop the rest of a batch then, for the other listeners too.
        catch_up(&mut self.shown.lock(), state, |message| _ = self.sequencer.send(message));
        Ok(())
    }

    /// Nothing comes back: its client filters out every event.
    fn serve(&self, _: &dyn PadFeedback) -> Result<Option<Duration>, Error> {
        Ok(None)
    }
}

impl AsFd for VirtualPort {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.sequencer.as_fd()
    }
}

impl Drop for VirtualPort {
    fn drop(&mut self) {
        // An instrument holds a note even after the port that played it has gone.
        self.show(&InputState::default()).ok();
    }
}

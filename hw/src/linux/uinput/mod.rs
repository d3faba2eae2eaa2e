//! Devices that are made of evdev events.

mod desktop;
mod force_feedback;
mod joystick;
mod layout;
mod node;
mod pointers;
mod xpad;

use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use padlink_core::sync::Mutex;
use padlink_link::ports::PadFeedback;
use padlink_link::wire::input::InputState;

pub(super) use layout::Layout;
pub(super) use node::open;

use crate::Error;
use crate::device_thread::Device;
use force_feedback::Motors;
use layout::Reporter;
use node::Node;

pub(super) struct Uinput {
    node: Node,
    motors: Motors,
    reporter: Mutex<Reporter>,
}

impl Uinput {
    pub(super) fn create(layout: Layout, phys: &str) -> Result<Self, Error> {
        let node = Node::create(&layout, phys)?;
        Ok(Self { node, motors: layout.motors, reporter: Reporter::new(layout).into() })
    }
}

impl Device for Uinput {
    fn show(&self, state: &InputState) -> Result<(), Error> {
        self.node.write(self.reporter.lock().events_for(state)).map_err(Error::Uinput)
    }

    fn serve(&self, feedback: &dyn PadFeedback) -> Result<Option<Duration>, Error> {
        if let Some(event) = self.node.read().map_err(Error::Uinput)?
            && let Some(command) = self.node.answer(event, self.motors).map_err(Error::Uinput)?
        {
            feedback.rumble(command);
        }
        Ok(None)
    }
}

impl AsFd for Uinput {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.node.as_fd()
    }
}

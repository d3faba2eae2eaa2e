//! Puts an evdev node's events together into states.

use std::io;
use std::io::ErrorKind::{Interrupted, WouldBlock};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

use evdev::raw_stream::RawDevice;
use evdev::{EventSummary, InputEvent, SynchronizationCode as Sync};
use padlink_link::wire::input::InputState;
use rustix::fs::OFlags;

use super::controls::Controls;

/// An open node, which is read a whole report at a time.
pub(super) struct EventNode {
    pub(super) device: RawDevice,
    /// The kernel's queue has overflowed, so the rest of this report cannot be trusted.
    is_out_of_step: bool,
}

/// What an event means to whoever keeps the state.
pub(super) enum Step {
    Change(InputEvent),
    EndOfReport,
    /// Events were lost, and the state must be asked for afresh.
    Overflow,
}

impl EventNode {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let device = RawDevice::open(path)?;
        rustix::fs::fcntl_setfl(&device, OFlags::NONBLOCK)?;
        Ok(Self { device, is_out_of_step: false })
    }

    /// Makes [`EventNode::read`] sleep until there is an event.
    pub(super) fn set_blocking(&self) -> io::Result<()> {
        Ok(rustix::fs::fcntl_setfl(&self.device, OFlags::empty())?)
    }

    pub(super) fn duplicate_descriptor(&self) -> io::Result<OwnedFd> {
        self.device.as_fd().try_clone_to_owned()
    }

    /// Gives `each` a batch of what is waiting. The node stays readable if there is more.
    pub(super) fn read(&mut self, mut each: impl FnMut(Step)) -> io::Result<()> {
        let events = match self.device.fetch_events() {
            Err(error) if matches!(error.kind(), WouldBlock | Interrupted) => return Ok(()),
            events => events?,
        };
        for event in events {
            match event.destructure() {
                EventSummary::Synchronization(_, Sync::SYN_DROPPED, _) => {
                    self.is_out_of_step = true
                }
                EventSummary::Synchronization(_, Sync::SYN_REPORT, _) => {
                    let was_out_of_step = std::mem::take(&mut self.is_out_of_step);
                    each(if was_out_of_step { Step::Overflow } else { Step::EndOfReport });
                }
                _ if self.is_out_of_step => {}
                _ => each(Step::Change(event)),
            }
        }
        Ok(())
    }
}

/// A controller's own node, and the state of its controls.
pub(super) struct EvdevSource {
    pub(super) node: EventNode,
    controls: Controls,
    /// With the events of the report that is being read.
    state: InputState,
}

impl EvdevSource {
    pub(super) fn new(node: EventNode, controls: Controls) -> io::Result<Self> {
        let mut state = InputState::default();
        // PadForge sends 0, and not the centre, for the axes that a joystick lacks.
        state.axes.fill(0);
        let mut source = Self { node, controls, state };
        source.ask_for_state()?;
        Ok(source)
    }

    /// Before the first read, the state that it was found in.
    pub(super) fn state(&self) -> &InputState {
        &self.state
    }

    /// Reads a batch of events, and gives `send` the state after each whole report.
    pub(super) fn read(&mut self, mut send: impl FnMut(&InputState)) -> io::Result<()> {
        let Self { node, controls, state } = self;
        let mut overflowed = false;
        node.read(|step| match step {
            Step::Change(event) => match event.destructure() {
                // 2 is the kernel's own key repeat.
                EventSummary::Key(_, key, value) => controls.set_key(state, key.0, value != 0),
                EventSummary::AbsoluteAxis(_, axis, value) => {
                    controls.set_axis(state, axis.0, value);
                }
                _ => {}
            },
            Step::EndOfReport if !overflowed => send(state),
            Step::EndOfReport | Step::Overflow => overflowed = true,
        })?;
        if overflowed {
            self.ask_for_state()?;
            send(&self.state);
        }
        Ok(())
    }

    fn ask_for_state(&mut self) -> io::Result<()> {
        let held = self.node.device.get_key_state()?;
        let values = self.node.device.get_abs_state()?;
        self.state.buttons = Default::default();
        for key in &held {
            self.controls.set_key(&mut self.state, key.0, true);
        }
        for (code, axis) in (0..).zip(values) {
            self.controls.set_axis(&mut self.state, code, axis.value);
        }
        Ok(())
    }
}

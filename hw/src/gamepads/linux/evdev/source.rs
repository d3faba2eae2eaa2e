//! Puts an evdev node's events together into states.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

use evdev::raw_stream::RawDevice;
use evdev::{EventSummary, InputEvent, SynchronizationCode as Sync};
use padlink_link::wire::input::InputState;
use rustix::fs::OFlags;

use super::battery::BatteryWatch;
use super::controls::Controls;
use super::motion::Motion;
use crate::gamepads::source::Source;

/// An open node, which is read a whole report at a time and never blocks.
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

    pub(super) fn duplicate_descriptor(&self) -> io::Result<OwnedFd> {
        self.device.as_fd().try_clone_to_owned()
    }

    /// Gives `each` a batch of what is waiting. The node stays readable if there is more.
    pub(super) fn read(&mut self, mut each: impl FnMut(Step)) -> io::Result<()> {
        let events = match self.device.fetch_events() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(()),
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

pub(super) struct EvdevSource {
    node: EventNode,
    controls: Controls,
    pub(super) motion: Option<Motion>,
    pub(super) battery: Option<BatteryWatch>,
    /// As of the last whole report.
    state: InputState,
    /// With the events of the report that is being read.
    next: InputState,
    is_unsent: bool,
}

impl EvdevSource {
    pub(super) fn new(node: EventNode, controls: Controls) -> io::Result<Self> {
        let mut state = InputState::default();
        // PadForge sends 0, and not the centre, for the axes that a joystick lacks.
        state.axes.fill(0);
        let next = state.clone();
        let mut source =
            Self { node, controls, motion: None, battery: None, state, next, is_unsent: true };
        source.ask_for_state()?;
        Ok(source)
    }

    fn ask_for_state(&mut self) -> io::Result<()> {
        let held = self.node.device.get_key_state()?;
        let values = self.node.device.get_abs_state()?;
        self.next.buttons = Default::default();
        for key in &held {
            self.controls.set_key(&mut self.next, key.0, true);
        }
        for (code, axis) in (0..).zip(values) {
            self.controls.set_axis(&mut self.next, code, axis.value);
        }
        take_controls(&mut self.state, &self.next);
        self.is_unsent = true;
        Ok(())
    }
}

impl Source for EvdevSource {
    fn state(&self) -> &InputState {
        &self.state
    }

    fn read(&mut self, send: &mut dyn FnMut(&InputState)) -> io::Result<()> {
        let Self { node, controls, motion, battery, state, next, is_unsent } = self;
        if let Some(battery) = battery.as_ref().and_then(BatteryWatch::take_change) {
            state.battery = battery;
            *is_unsent = true;
        }
        if std::mem::take(is_unsent) {
            send(state);
        }
        let mut overflowed = false;
        node.read(|step| match step {
            Step::Change(event) => match event.destructure() {
                // 2 is the kernel's own key repeat.
                EventSummary::Key(_, key, value) => controls.set_key(next, key.0, value != 0),
                EventSummary::AbsoluteAxis(_, axis, value) => {
                    controls.set_axis(next, axis.0, value);
                }
                _ => {}
            },
            Step::EndOfReport if !overflowed => {
                take_controls(state, next);
                send(state);
            }
            Step::EndOfReport | Step::Overflow => overflowed = true,
        })?;
        if let Some(motion) = motion {
            motion.read(state, send)?;
        }
        if overflowed {
            self.ask_for_state()?;
            return self.read(send);
        }
        Ok(())
    }
}

/// Leaves the sensors and battery of `state` as they are.
fn take_controls(state: &mut InputState, from: &InputState) {
    state.axes = from.axes;
    state.sliders = from.sliders;
    state.buttons = from.buttons;
    state.povs = from.povs;
}

//! Where a pad has no descriptor to sleep on, SDL is pumped every millisecond and does all writes.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use padlink_link::wire::input::InputState;
use sdl3_sys::joystick::SDL_JoystickID;

use super::GamepadOptions;
use super::candidate::{Candidate, Handle};
use super::output::{Mailbox, OutputTarget};
use super::sdl::Sdl;
use super::traffic::InputSink;
use crate::wakeup::Wakeup;

const PUMP_INTERVAL: Duration = Duration::from_millis(1);

pub(super) struct Waiter;

impl Waiter {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self)
    }

    pub(super) fn wait<'a>(
        &mut self,
        wakeup: &Wakeup,
        _nodes: impl Iterator<Item = &'a Node>,
        _is_waiting: bool,
    ) -> io::Result<bool> {
        wakeup.wait(Some(PUMP_INTERVAL));
        Ok(false)
    }

    pub(super) fn sdl_needs_restart(&self) -> bool {
        false
    }
}

/// A pad, known only by the path that SDL gives it.
pub(super) struct Node {
    path: String,
}

impl Node {
    pub(super) fn inspect(path: &str) -> Option<Self> {
        #[cfg(windows)]
        if crate::windows::is_virtual(path) {
            return None;
        }
        Some(Self { path: path.to_owned() })
    }

    pub(super) fn is_evdev(&self) -> bool {
        false
    }

    pub(super) fn port(&self) -> &str {
        &self.path
    }

    pub(super) fn serial(&self) -> Option<String> {
        None
    }

    pub(super) fn supersedes(&self, _other: &Self) -> bool {
        false
    }

    pub(super) fn warn_of_lost_features(&self, _name: &str) {}
}

pub(super) fn is_read_without_sdl(_: &Sdl, _: SDL_JoystickID, _: &GamepadOptions) -> bool {
    false
}

/// Finds nothing, since SDL reads every device.
#[derive(Default)]
pub(super) struct Scanner(());

impl Scanner {
    pub(super) fn scan(&mut self, _: &Sdl, _: &GamepadOptions) -> Vec<Candidate> {
        Vec::new()
    }

    pub(super) fn forget(&mut self, _: Handle) {}

    pub(super) fn has_lost(&self, _: Handle) -> bool {
        false
    }

    pub(super) fn is_waiting(&self) -> bool {
        false
    }

    pub(super) fn is_due(&self) -> bool {
        false
    }
}

pub(super) enum EvdevDevice {}

impl EvdevDevice {
    pub(super) fn state(&self) -> &InputState {
        match *self {}
    }

    pub(super) fn wakeup(&self) -> Arc<Wakeup> {
        match *self {}
    }

    pub(super) fn start(
        self,
        _: &Node,
        _: OutputTarget,
        _: (InputSink, Mailbox),
        _: Arc<Wakeup>,
    ) -> EvdevThread {
        match self {}
    }
}

/// There is none. The field hides that, or the code that stores one would be unreachable.
pub(super) struct EvdevThread(Infallible);

impl EvdevThread {
    pub(super) fn has_gone(&self) -> bool {
        match self.0 {}
    }

    pub(super) fn stop(&self) {
        match self.0 {}
    }
}

pub(super) enum Motors {}

impl Motors {
    pub(super) fn set(&self, _levels: [u16; 2]) {
        match *self {}
    }
}

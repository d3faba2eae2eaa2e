//! Where a pad has no descriptor to sleep on, SDL is pumped every millisecond and does all writes.

use std::io;
use std::time::Duration;

use padlink_link::wire::input::Battery;
use parking_lot::{Condvar, Mutex};

const PUMP_INTERVAL: Duration = Duration::from_millis(1);

/// Ends the reader's sleep early.
#[derive(Default)]
pub(super) struct Wakeup {
    lock: Mutex<()>,
    rung: Condvar,
}

impl Wakeup {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self::default())
    }

    pub(super) fn ring(&self) {
        self.rung.notify_one();
    }
}

pub(super) struct Waiter;

impl Waiter {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self)
    }

    pub(super) fn wait<'a>(
        &mut self,
        wakeup: &Wakeup,
        _nodes: impl Iterator<Item = &'a Node>,
    ) -> io::Result<()> {
        wakeup.rung.wait_for(&mut wakeup.lock.lock(), PUMP_INTERVAL);
        Ok(())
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
    pub(super) fn inspect(path: &str) -> io::Result<Option<Self>> {
        #[cfg(windows)]
        if crate::windows::is_virtual(path) {
            return Ok(None);
        }
        Ok(Some(Self { path: path.to_owned() }))
    }

    pub(super) fn listen(&mut self) -> io::Result<()> {
        Ok(())
    }

    pub(super) fn battery_change(&self) -> Option<Battery> {
        None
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

    pub(super) fn take_motors(&mut self) -> Option<Motors> {
        None
    }

    pub(super) fn warn_of_lost_features(&self, _name: &str) {}
}

pub(super) enum Motors {}

impl Motors {
    pub(super) fn set(&self, _levels: [u16; 2]) {
        match *self {}
    }
}

//! One open keyboard or mouse, which at any time works either here or on the other computer.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

use evdev::Device;
use padlink_link::ports::{DeviceHub, DeviceKey};
use padlink_link::wire::input::InputState;

use super::typing::{Step, Typing};

pub(super) struct Lent {
    device: Device,
    pub(super) parts: Vec<Part>,
    away: bool,
    /// Another program holds it, and that has been said.
    contested: bool,
}

/// The keyboard or the mouse in a node.
pub(super) struct Part {
    pub(super) id: String,
    pub(super) key: DeviceKey,
    pub(super) typing: Typing,
}

impl Lent {
    pub(super) fn open(node: &Path) -> io::Result<Self> {
        let device = Device::open(node)?;
        device.set_nonblocking(true)?;
        Ok(Self { device, parts: Vec::new(), away: false, contested: false })
    }

    /// Takes the device from this computer's programs. That waits until no key is down, as they
    /// would never see it come up.
    pub(super) fn send_away(&mut self) {
        let is_idle = |keys: evdev::AttributeSet<_>| keys.iter().next().is_none();
        if self.away || !self.device.get_key_state().is_ok_and(is_idle) {
            return;
        }
        match self.device.grab() {
            Ok(()) => (self.away, self.contested) = (true, false),
            Err(_) if self.contested => {}
            Err(error) => {
                self.contested = true;
                let name = self.device.name().unwrap_or_default();
                tracing::warn!("{name:?} stays here, as another program holds it: {error}");
            }
        }
    }

    /// Gives the device back. The other computer is told by [`Lent::release_keys`].
    pub(super) fn bring_home(&mut self) -> bool {
        // It fails only for a device that is gone.
        let _ = self.device.ungrab();
        std::mem::take(&mut self.away)
    }

    pub(super) fn release_keys(&self, hub: &dyn DeviceHub) {
        self.parts.iter().for_each(|part| hub.input(part.key, &InputState::default()));
    }

    /// Passes on what is waiting, if the device is away. Says whether an escape chord came.
    pub(super) fn read(&mut self, hub: &dyn DeviceHub) -> io::Result<bool> {
        let events = match self.device.fetch_events() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(false),
            events => events?,
        };
        let mut escaped = false;
        for event in events {
            for part in &mut self.parts {
                match part.typing.follow(event) {
                    Step::Report if self.away && !escaped => {
                        hub.input(part.key, part.typing.state())
                    }
                    Step::Escape => escaped = true,
                    _ => {}
                }
            }
        }
        Ok(escaped)
    }
}

impl AsFd for Lent {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.device.as_fd()
    }
}

//! Keeps a virtual DualSense's touchpad from the desktop.
//!
//! The kernel's driver makes the touchpad a pointing device. While we grab that device nothing else
//! gets its events, and games still read touches from hidraw.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use evdev::raw_stream::RawDevice;
use padlink_link::ports::Player;

use super::address::Address;
use crate::sysfs::{children, is_evdev_node};

/// How long the driver gets to make the node, and udev to set its permissions.
const GRACE: Duration = Duration::from_secs(5);
const RETRY_IN_GRACE: Duration = Duration::from_millis(20);
const RETRY_LATER: Duration = Duration::from_secs(1);

pub(super) struct TouchpadGrab {
    player: Player,
    address: Address,
    grabbed: Option<RawDevice>,
    grace_ends: Instant,
    retry_at: Instant,
    has_warned: bool,
}

impl TouchpadGrab {
    pub(super) fn new(player: Player, address: Address, now: Instant) -> Self {
        let grace_ends = now + GRACE;
        Self { player, address, grabbed: None, grace_ends, retry_at: now, has_warned: false }
    }

    pub(super) fn release(&mut self, now: Instant) {
        *self = Self::new(self.player, self.address, now);
    }

    /// Tries again if that is due, and says whether touches are now kept from the desktop.
    pub(super) fn try_grab(&mut self, now: Instant) -> bool {
        if now < self.retry_at {
            return false;
        }
        let Err(error) = self.grab() else { return true };
        let in_grace = now < self.grace_ends;
        self.retry_at = now + if in_grace { RETRY_IN_GRACE } else { RETRY_LATER };
        if !in_grace && !std::mem::replace(&mut self.has_warned, true) {
            tracing::warn!(
                "the touchpad of {} is off, as padlink cannot keep it from moving the pointer: \
                 {error}. Run `padlink doctor --fix`.",
                self.player
            );
        }
        false
    }

    fn grab(&mut self) -> io::Result<()> {
        let absent = || io::Error::other("the kernel has made no device for it");
        let sysfs_device = self.address.sysfs_device().ok_or_else(absent)?;
        // In a kernel without hid-playstation, touches are only bytes in a report.
        if sysfs_device.driver.as_deref() == Some("hid-generic") {
            return Ok(());
        }
        let path = touchpad_node(&sysfs_device.directory).ok_or_else(absent)?;
        let named = |error| io::Error::other(format!("{}: {error}", path.display()));
        let mut device = RawDevice::open(&path).map_err(named)?;
        // A container's /dev can be out of step with sysfs.
        if device.unique_name() != Some(&self.address.to_string())
            || !device.name().is_some_and(is_touchpad)
        {
            return Err(absent());
        }
        device.grab().map_err(named)?;
        self.grabbed = Some(device);
        Ok(())
    }
}

fn touchpad_node(hid_device: &Path) -> Option<PathBuf> {
    let input = children(&hid_device.join("input")).find(|input| {
        fs::read_to_string(input.join("name")).is_ok_and(|name| is_touchpad(name.trim_end()))
    })?;
    let mut nodes =
        children(&input).filter_map(|it| Some(Path::new("/dev/input").join(it.file_name()?)));
    nodes.find(|node| is_evdev_node(node))
}

fn is_touchpad(name: &str) -> bool {
    name.ends_with(" Touchpad")
}

//! Keeps a virtual DualSense's touchpad from the desktop.
//!
//! The kernel's driver makes the touchpad a pointing device. While we grab that device nothing else
//! gets its events, and games still read touches from hidraw.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use evdev::raw_stream::RawDevice;
use padlink_core::sync::Mutex;
use padlink_link::ports::Player;
use padlink_link::reports::dualsense::Address;
use rustix::event::{PollFd, PollFlags};

use super::address::SysfsDevice;
use crate::sysfs::{children, is_evdev_node};
use crate::wakeup::wait_for_any;

/// How long the driver gets to make the node, and udev to set its permissions.
const GRACE: Duration = Duration::from_secs(5);
const RETRY_IN_GRACE: Duration = Duration::from_millis(20);
const RETRY_LATER: Duration = Duration::from_secs(1);

/// Says when touches may be reported: if the peer may move the pointer, or cannot.
pub(in crate::linux) struct TouchpadGuard {
    /// Shared with the input path, so never held over anything slow.
    safety: Mutex<Safety>,
    grab: Mutex<TouchpadGrab>,
}

#[derive(Default)]
struct Safety {
    pointer_allowed: bool,
    is_grabbed: bool,
}

impl TouchpadGuard {
    pub(in crate::linux) fn new(player: Player, address: Address) -> Self {
        let grab = TouchpadGrab::new(player, address, Instant::now());
        Self { safety: Mutex::default(), grab: grab.into() }
    }

    /// Tells `report` whether it may have touches. That stays true until it returns.
    pub(in crate::linux) fn with_verdict<T>(&self, report: impl FnOnce(bool) -> T) -> T {
        let safety = self.safety.lock();
        report(safety.pointer_allowed || safety.is_grabbed)
    }

    /// Takes effect at once. Call [`TouchpadGuard::update`] afterwards.
    pub(in crate::linux) fn allow_pointer(&self, allowed: bool) {
        self.safety.lock().pointer_allowed = allowed;
    }

    /// Grabs the touchpad or lets it go, as the peer's permission asks.
    pub(in crate::linux) fn update(&self) {
        self.release_if(|safety| safety.pointer_allowed);
        if !self.with_verdict(|may_touch| may_touch) {
            let is_grabbed = self.grab.lock().try_grab(Instant::now());
            self.safety.lock().is_grabbed = is_grabbed;
        }
    }

    /// Starts over, for a driver that will make a new touchpad.
    pub(in crate::linux) fn reset(&self) {
        self.release_if(|_| true);
    }

    /// Whether the driver has removed the touchpad that was grabbed.
    pub(in crate::linux) fn has_lost_its_touchpad(&self) -> bool {
        self.grab.lock().grabbed.as_ref().is_some_and(|device| {
            // With no events asked for, only a hang-up is reported.
            let mut fds = [PollFd::new(device, PollFlags::empty())];
            wait_for_any(&mut fds, Some(Duration::ZERO)).is_err() || !fds[0].revents().is_empty()
        })
    }

    fn release_if(&self, is_due: impl FnOnce(&Safety) -> bool) {
        let mut safety = self.safety.lock();
        if is_due(&safety) {
            safety.is_grabbed = false;
            drop(safety);
            self.grab.lock().release(Instant::now());
        }
    }
}

struct TouchpadGrab {
    player: Player,
    address: Address,
    grabbed: Option<RawDevice>,
    grace_ends: Instant,
    retry_at: Instant,
    has_warned: bool,
}

impl TouchpadGrab {
    fn new(player: Player, address: Address, now: Instant) -> Self {
        let grace_ends = now + GRACE;
        Self { player, address, grabbed: None, grace_ends, retry_at: now, has_warned: false }
    }

    fn release(&mut self, now: Instant) {
        *self = Self::new(self.player, self.address, now);
    }

    /// Tries again if that is due, and says whether touches are now kept from the desktop.
    fn try_grab(&mut self, now: Instant) -> bool {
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
        let sysfs_device = SysfsDevice::with_address(self.address).ok_or_else(absent)?;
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

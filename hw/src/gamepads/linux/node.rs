//! The evdev or hidraw node that SDL reads a pad from.

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use evdev::raw_stream::RawDevice;
use rustix::fs::{Mode, OFlags};

use super::sysfs::Entry;
use super::{Motors, access};
use crate::linux::PHYS_PREFIX;

pub(crate) struct Node {
    path: PathBuf,
    is_hidraw: bool,
    pub(super) hardware: Option<PathBuf>,
    port: String,
    serial: Option<String>,
    /// An evdev node, until it is given to the motors.
    evdev: Option<RawDevice>,
    /// Gets a copy of what SDL is about to read. It serves only to end the reader's sleep.
    pub(super) doorbell: Option<OwnedFd>,
}

impl Node {
    /// Gives `None` for a device that a padlink made.
    pub(crate) fn inspect(path: &str) -> io::Result<Option<Self>> {
        let path = PathBuf::from(path);
        let entry = Entry::of(&path);
        let (port, serial, evdev) = if entry.is_hidraw {
            (entry.hid_property("HID_PHYS"), entry.hid_property("HID_UNIQ"), None)
        } else if path.starts_with("/dev/input") {
            // Ask the device itself, so that our own pads are known even without sysfs.
            let device = RawDevice::open(&path)?;
            let unique = device.unique_name().filter(|name| !name.is_empty()).map(str::to_owned);
            let serial = unique.or_else(|| entry.attribute("device/../serial"));
            (device.physical_path().map(str::to_owned), serial, Some(device))
        } else {
            (None, None, None)
        };
        let port = port.unwrap_or_default();
        if port.starts_with(PHYS_PREFIX) {
            return Ok(None);
        }
        let (is_hidraw, hardware) = (entry.is_hidraw, entry.hardware());
        Ok(Some(Self { path, is_hidraw, hardware, port, serial, evdev, doorbell: None }))
    }

    /// Call this after SDL has opened the pad. The kernel serves readers in the order that they
    /// came, so SDL then has each report before the doorbell rings.
    pub(crate) fn listen(&mut self) -> io::Result<()> {
        if self.is_hidraw || self.evdev.is_some() {
            let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
            self.doorbell = Some(rustix::fs::open(&self.path, flags, Mode::empty())?);
        }
        Ok(())
    }

    /// Where the pad is plugged in. It may be empty.
    pub(crate) fn port(&self) -> &str {
        &self.port
    }

    pub(crate) fn serial(&self) -> Option<String> {
        self.serial.clone()
    }

    /// Whether this is the better of two ways to one pad.
    pub(crate) fn supersedes(&self, other: &Self) -> bool {
        self.is_hidraw
            && !other.is_hidraw
            && self.hardware.is_some()
            && self.hardware == other.hardware
    }

    /// The motors of an evdev pad. SDL has a thread of its own for writes to hidraw.
    pub(crate) fn take_motors(&mut self) -> Option<Motors> {
        self.evdev.take().map(Motors::start)
    }

    pub(crate) fn warn_if_hidraw_is_denied(&self, name: &str) {
        if let Some(hardware) = self.hardware.as_ref().filter(|_| !self.is_hidraw) {
            access::warn_if_hidraw_is_denied(hardware, name);
        }
    }
}

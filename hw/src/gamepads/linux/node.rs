//! The evdev or hidraw node that a device is read from.

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use super::{access, grab};
use crate::linux::PHYS_PREFIX;
use crate::sysfs::{Entry, Hardware, is_evdev_node};

pub(crate) struct Node {
    path: PathBuf,
    is_hidraw: bool,
    pub(super) hardware: Option<Hardware>,
    port: String,
    serial: Option<String>,
    pub(super) wake_fds: Vec<WakeFd>,
    /// Some of its input makes none of `wake_fds` readable.
    pub(super) needs_polling: bool,
}

/// A descriptor that is readable when the device has input. It only ends the reader's sleep.
pub(super) struct WakeFd {
    path: PathBuf,
    pub(super) descriptor: OwnedFd,
    /// If set, it has its own copy of each report that SDL reads, which must be discarded. If not,
    /// it shares the queue of our own reader, and must not be read.
    pub(super) is_copy: bool,
}

impl Node {
    /// Gives `None` for a device that a padlink made.
    pub(crate) fn inspect(path: &str) -> Option<Self> {
        let path = PathBuf::from(path);
        let entry = Entry::of(&path);
        let (port, serial) = if entry.is_hidraw {
            (entry.hid_property("HID_PHYS"), entry.hid_property("HID_UNIQ"))
        } else {
            let usb_serial = || entry.attribute("device/../serial");
            (entry.attribute("phys"), entry.attribute("uniq").or_else(usb_serial))
        };
        let port = port.unwrap_or_default();
        if port.starts_with(PHYS_PREFIX) {
            return None;
        }
        let is_hidraw = entry.is_hidraw;
        let hardware = entry.hardware();
        let wake_fds = Vec::new();
        let needs_polling = true;
        Some(Self { path, is_hidraw, hardware, port, serial, wake_fds, needs_polling })
    }

    /// Call this after SDL has opened the pad. The kernel serves readers in the order that they
    /// came, so SDL then has each report before we are woken.
    pub(super) fn add_wake_fd(&mut self, path: &Path) -> io::Result<()> {
        if self.wake_fds.iter().all(|wake_fd| wake_fd.path != path) {
            let descriptor = grab::open(path)?;
            self.wake_fds.push(WakeFd { path: path.to_owned(), descriptor, is_copy: true });
        }
        Ok(())
    }

    /// Takes a duplicate of the descriptor with which we read `path` ourselves.
    pub(super) fn add_reader(&mut self, path: &Path, descriptor: OwnedFd) {
        self.wake_fds.push(WakeFd { path: path.to_owned(), descriptor, is_copy: false });
    }

    /// The descriptor with which we read `path`, if we do. A grab through any other would take the
    /// events away from this one.
    pub(super) fn reader_of(&self, path: &Path) -> Option<&OwnedFd> {
        let wake_fd = self.wake_fds.iter().find(|it| it.path == path && !it.is_copy)?;
        Some(&wake_fd.descriptor)
    }

    /// Where the pad is plugged in. It may be empty.
    pub(crate) fn port(&self) -> &str {
        &self.port
    }

    pub(crate) fn serial(&self) -> Option<String> {
        self.serial.clone()
    }

    pub(crate) fn is_evdev(&self) -> bool {
        is_evdev_node(&self.path)
    }

    /// Whether this is a hidraw node and `other` an evdev node of the same hardware.
    pub(crate) fn supersedes(&self, other: &Self) -> bool {
        self.is_hidraw
            && !other.is_hidraw
            && self.hardware.is_some()
            && self.hardware == other.hardware
    }

    /// Names each feature that this user's permissions keep from being shared.
    pub(crate) fn warn_of_lost_features(&self, name: &str) {
        access::warn_of_lost_features(name, &self.path, self.hardware.as_ref());
    }
}

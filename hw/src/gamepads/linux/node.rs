//! The evdev or hidraw node that a device is read from.

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{access, grab};
use crate::sysfs::{Entry, Hardware, is_evdev_node};

pub(crate) struct Node {
    path: PathBuf,
    is_hidraw: bool,
    pub(super) hardware: Option<Hardware>,
    port: String,
    serial: Option<String>,
    /// One for each node that SDL reads, with its own copy of each report. They only end the sleep
    /// of SDL's thread, and what they hold is discarded.
    pub(super) wake_fds: Vec<(PathBuf, OwnedFd)>,
    /// Duplicates of the descriptors with which we read evdev nodes ourselves.
    readers: Vec<(PathBuf, Arc<OwnedFd>)>,
    /// SDL reads some input that makes none of `wake_fds` readable.
    pub(super) needs_polling: bool,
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
        if entry.is_made_by_padlink() {
            return None;
        }
        let is_hidraw = entry.is_hidraw;
        let hardware = entry.hardware();
        let wake_fds = Vec::new();
        let readers = Vec::new();
        let needs_polling = true;
        Some(Self { path, is_hidraw, hardware, port, serial, wake_fds, readers, needs_polling })
    }

    /// Call this after SDL has opened the pad. The kernel serves readers in the order that they
    /// came, so SDL then has each report before we are woken.
    pub(super) fn add_wake_fd(&mut self, path: &Path) -> io::Result<()> {
        if self.reader_of(path).is_none() && self.wake_fds.iter().all(|(known, _)| known != path) {
            self.wake_fds.push((path.to_owned(), grab::open(path)?));
        }
        Ok(())
    }

    /// Takes a duplicate of the descriptor with which we read `path` ourselves.
    pub(super) fn add_reader(&mut self, path: &Path, descriptor: OwnedFd) {
        self.readers.push((path.to_owned(), Arc::new(descriptor)));
    }

    /// The descriptors that are readable when we have events to read ourselves.
    pub(super) fn readers(&self) -> Vec<Arc<OwnedFd>> {
        self.readers.iter().map(|(_, descriptor)| Arc::clone(descriptor)).collect()
    }

    /// The descriptor with which we read `path`, if we do. A grab through any other would take the
    /// events away from this one.
    pub(super) fn reader_of(&self, path: &Path) -> Option<&OwnedFd> {
        let (_, descriptor) = self.readers.iter().find(|(known, _)| known == path)?;
        Some(descriptor)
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

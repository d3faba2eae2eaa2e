//! The evdev or hidraw node that SDL reads a pad from.

use std::cell::Cell;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::path::{Path, PathBuf};

use evdev::raw_stream::RawDevice;
use padlink_link::wire::input::Battery;

use super::battery::BatteryWatch;
use super::{Motors, access, grab};
use crate::linux::PHYS_PREFIX;
use crate::sysfs::{Entry, Hardware};

pub(crate) struct Node {
    path: PathBuf,
    is_hidraw: bool,
    pub(super) hardware: Option<Hardware>,
    port: String,
    serial: Option<String>,
    /// An evdev node, until it is given to the motors.
    evdev: Option<RawDevice>,
    /// The number of its descriptor, wherever that has gone.
    evdev_number: Option<RawFd>,
    pub(super) doorbells: Vec<Doorbell>,
    /// Some of its input rings no doorbell.
    pub(super) needs_polling: bool,
    pub(super) saw_hotplug: Cell<bool>,
    battery: Option<BatteryWatch>,
}

/// Is readable when SDL has something to read. It serves only to end the reader's sleep.
pub(super) struct Doorbell {
    path: PathBuf,
    pub(super) descriptor: OwnedFd,
    /// It shares SDL's queue, and must not be read. Otherwise it gets a copy of each report.
    pub(super) is_sdl_s: bool,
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
        Ok(Some(Self {
            path,
            is_hidraw: entry.is_hidraw,
            hardware: entry.hardware(),
            port,
            serial,
            evdev_number: evdev.as_ref().map(RawDevice::as_raw_fd),
            evdev,
            doorbells: Vec::new(),
            needs_polling: true,
            saw_hotplug: Cell::new(false),
            battery: None,
        }))
    }

    /// Call this after SDL has opened the pad. The kernel serves readers in the order that they
    /// came, so SDL then has each report before the doorbell rings.
    pub(crate) fn listen(&mut self) -> io::Result<()> {
        // SDL knows the battery only of a pad that it reads through hidraw.
        self.battery = self.hardware.as_ref().filter(|_| !self.is_hidraw).map(BatteryWatch::start);
        if self.is_hidraw || self.evdev.is_some() {
            self.add_doorbell(&self.path.clone())?;
        }
        Ok(())
    }

    pub(super) fn add_doorbell(&mut self, path: &Path) -> io::Result<()> {
        if self.doorbells.iter().all(|doorbell| doorbell.path != path) {
            let descriptor = grab::open(path)?;
            self.doorbells.push(Doorbell { path: path.to_owned(), descriptor, is_sdl_s: false });
        }
        Ok(())
    }

    /// A copy of SDL's descriptor for `path`, unless SDL does not read it. The doorbell becomes one
    /// too, as a grab would silence any other.
    pub(super) fn sdl_descriptor(&mut self, path: &Path) -> Option<io::Result<OwnedFd>> {
        let doorbell = self.doorbells.iter_mut().find(|doorbell| doorbell.path == path)?;
        if !doorbell.is_sdl_s {
            let ours = Vec::from_iter(
                self.evdev_number.into_iter().chain([doorbell.descriptor.as_raw_fd()]),
            );
            match grab::copy_sdl_descriptor(path, &ours) {
                Ok(copy) => (doorbell.descriptor, doorbell.is_sdl_s) = (copy, true),
                Err(error) => return Some(Err(error)),
            }
        }
        Some(doorbell.descriptor.try_clone())
    }

    pub(crate) fn battery_change(&self) -> Option<Battery> {
        self.battery.as_ref()?.take_change()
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

    /// Names each feature that this user's permissions keep from being shared.
    pub(crate) fn warn_of_lost_features(&self, name: &str) {
        access::warn_of_lost_features(name, &self.path, self.hardware.as_ref());
    }
}

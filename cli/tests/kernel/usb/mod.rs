//! `use --usb`: the kernel's own USB drivers, bound to devices that the real binary serves.

mod attacher;
mod desktop;
mod haptics;
mod pads;
mod wheel;
mod wired_dualsense;

use std::fs;
use std::path::PathBuf;

use crate::user::shell;
use crate::wait;

/// Loads the drivers, as udev would. Dropping it waits until every device has been detached, so make
/// it before any node.
pub struct UsbDrivers;

impl UsbDrivers {
    pub fn load() -> Self {
        shell("modprobe -a xpad usbhid snd-usb-audio");
        Self
    }
}

impl Drop for UsbDrivers {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            wait::until("attached devices", vec![], attached);
        }
    }
}

/// The directory of each device that is attached to vhci-hcd.
pub fn attached() -> Vec<PathBuf> {
    let devices = fs::read_dir("/sys/bus/usb/devices").into_iter().flatten().flatten();
    let is_attached = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_str().unwrap();
        path.to_str().unwrap().contains("vhci_hcd") && name.contains('-') && !name.contains(':')
    };
    devices.filter_map(|entry| entry.path().canonicalize().ok()).filter(is_attached).collect()
}

/// The driver of each interface of each attached device, where it has one.
pub fn bound_drivers() -> Vec<String> {
    let interfaces = attached().into_iter().flat_map(|it| fs::read_dir(it).into_iter().flatten());
    let links = interfaces.flatten().filter(|it| it.file_name().to_str().unwrap().contains(':'));
    let drivers = links.filter_map(|interface| interface.path().join("driver").read_link().ok());
    let mut names = Vec::from_iter(drivers.map(|it| it.file_name().unwrap().display().to_string()));
    names.sort();
    names
}

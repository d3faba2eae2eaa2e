//! Virtual USB devices on Linux, through the vhci-hcd driver.
//!
//! Whoever may attach a socket to that driver may invent any USB device, disks included, so only
//! root may. A small process of ours, the *attacher*, does that for one node and ends with it.

mod attacher;
mod channel;
mod driver;
mod sleep;
mod vhci;
mod watchdog;

use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use padlink_link::ports::{PadFeedback, Player};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

pub(crate) use attacher::run_attacher_if_asked;
pub(crate) use driver::Driver;

use super::dualsense::{AddressLock, TouchpadGuard};
use crate::device_thread::Device;
use crate::sysfs::{Entry, all_evdev_nodes};
use crate::usb::{Server, UsbModel};
use crate::{Error, Usb};
use vhci::Port;

/// The kernel says nothing if it has no driver for a device.
const DRIVER_TIMEOUT: Duration = Duration::from_secs(30);
const DRIVER_CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// A DualSense that nobody reads still needs its touchpad grabbed.
const TOUCHPAD_CHECK_INTERVAL: Duration = Duration::from_millis(250);

/// Dropping it unplugs it.
pub(super) struct UsbDevice {
    server: Server<UnixStream>,
    port: Port,
    attached_at: Instant,
    has_driver: AtomicBool,
    /// Only a DualSense has one.
    touchpad: Option<TouchpadGuard>,
    address_lock: Option<AddressLock>,
}

impl UsbDevice {
    pub(super) fn attach(usb: &Usb, device: padlink_usb::Device) -> Result<Self, Error> {
        let driver = usb.driver().ok_or_else(|| Error::Usb("no attacher was started".into()))?;
        let (stream, port) = driver.attach(device.speed())?;
        Ok(Self {
            server: Server::new(stream, device),
            port,
            attached_at: Instant::now(),
            has_driver: false.into(),
            touchpad: None,
            address_lock: None,
        })
    }

    pub(super) fn pad(
        usb: &Usb,
        model: UsbModel,
        player: Player,
        source: &DeviceInfo,
    ) -> Result<Self, Error> {
        let address_lock =
            AddressLock::first_free(player).map_err(|it| Error::Usb(it.to_string()))?;
        let address = address_lock.address;
        let mut pad = Self::attach(usb, model.device(source, address, usb.options))?;
        pad.touchpad = (model == UsbModel::DualSense).then(|| TouchpadGuard::new(player, address));
        pad.address_lock = Some(address_lock);
        Ok(pad)
    }

    fn look_for_driver(&self) -> Result<(), Error> {
        let directory = self.server.is_configured().then(|| self.port.device_directory()).flatten();
        let has_node = |it| all_evdev_nodes().any(|node| Entry::of(&node).is_within(it));
        if directory.as_deref().is_some_and(has_node) {
            self.has_driver.store(true, Ordering::Relaxed);
        } else if self.attached_at.elapsed() > DRIVER_TIMEOUT {
            let cause = "no driver in the kernel has taken it. It needs the modules xpad and \
                         usbhid, and `dmesg` may say more";
            return Err(Error::UsbUnplugged(cause.into()));
        }
        Ok(())
    }

    fn follow_touchpad(&self, touchpad: &TouchpadGuard) {
        touchpad.with_verdict(|may_touch| self.server.allow_touch(may_touch));
    }
}

impl Device for UsbDevice {
    fn show(&self, state: &InputState) -> Result<(), Error> {
        self.server.show(state)
    }

    fn shows_motion(&self) -> bool {
        self.touchpad.is_some()
    }

    fn has_appeared(&self) -> bool {
        self.has_driver.load(Ordering::Relaxed)
    }

    fn allow_pointer(&self, allowed: bool) {
        if let Some(touchpad) = &self.touchpad {
            touchpad.allow_pointer(allowed);
            self.follow_touchpad(touchpad);
        }
    }

    fn serve(&self, feedback: &dyn PadFeedback) -> Result<Option<Duration>, Error> {
        let serve_again = self.server.serve(feedback)?;
        let check_again = match &self.touchpad {
            _ if !self.has_appeared() => {
                self.look_for_driver().map(|()| Some(DRIVER_CHECK_INTERVAL))?
            }
            Some(touchpad) => {
                // A driver that starts over asks us several things before it makes a new touchpad.
                if touchpad.has_lost_its_touchpad() {
                    touchpad.reset();
                }
                touchpad.update();
                self.follow_touchpad(touchpad);
                Some(TOUCHPAD_CHECK_INTERVAL)
            }
            None => None,
        };
        Ok(serve_again.into_iter().chain(check_again).min())
    }
}

impl AsFd for UsbDevice {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.server.stream().as_fd()
    }
}

impl Drop for UsbDevice {
    fn drop(&mut self) {
        // Closing would not do, since the attacher holds the same socket.
        self.server.stream().shutdown(Shutdown::Both).ok();
        // The player's next pad is to have the same address, which only one device can have.
        if let Some(lock) = &self.address_lock {
            vhci::wait_briefly_until(|| !lock.is_shown_by_a_device());
        }
    }
}

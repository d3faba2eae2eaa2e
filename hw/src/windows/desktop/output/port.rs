//! The port, which chooses how each keyboard and mouse is made.

use std::sync::Arc;

use padlink_link::ports::{DesktopFeedback, DeviceKey, VirtualDesktop};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::InputState;
use padlink_usb::Serial;

use super::injector::Injector;
use crate::Usb;
use crate::desktop_threads::{DesktopThreads, FailureLogger};
use crate::windows::usbip::UsbDevice;

/// Makes keyboards and mice on this user's desktop. Dropping it releases all that they hold.
///
/// Without usbip-win2 it plays them through `SendInput`. Windows keeps such input from the lock
/// screen and from an administrator's windows, and a game can tell it from a real device's.
#[derive(Default)]
pub struct VirtualKeyboardsAndMice {
    usb: Usb,
    usb_devices: DesktopThreads,
    injector: Injector,
}

impl VirtualKeyboardsAndMice {
    /// As the default, but they are USB devices once `usb` has connected.
    pub fn with_usb(usb: Usb) -> Self {
        Self { usb, ..Self::default() }
    }
}

impl VirtualDesktop for VirtualKeyboardsAndMice {
    fn create(&mut self, key: DeviceKey, device: &DeviceInfo) {
        self.create_watched(key, device, Arc::new(FailureLogger));
    }

    fn create_watched(
        &mut self,
        key: DeviceKey,
        device: &DeviceInfo,
        feedback: Arc<dyn DesktopFeedback>,
    ) {
        if self.usb.driver().is_none() {
            if let Err(error) = self.injector.add(key, device) {
                feedback.failed(&error.to_string());
            }
            return;
        }
        let model = match device.device_type {
            device_type::MOUSE => padlink_usb::Device::mouse,
            _ => padlink_usb::Device::keyboard,
        };
        let usb = self.usb.clone();
        self.usb_devices.create(key, feedback, move |number| {
            // Windows tells two devices of one model apart by their serial numbers.
            let serial = Serial(number.try_into().unwrap_or(u16::MAX));
            Ok(Arc::new(UsbDevice::attach(&usb, model(serial))?))
        });
    }

    fn update(&mut self, key: DeviceKey, state: &InputState) {
        self.usb_devices.update(key, state);
        self.injector.update(key, state);
    }

    fn destroy(&mut self, key: DeviceKey) {
        self.usb_devices.destroy(key);
        self.injector.destroy(key);
    }
}

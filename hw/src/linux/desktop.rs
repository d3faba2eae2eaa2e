//! The virtual devices that belong to no player.

use std::sync::Arc;

use padlink_link::ports::{DesktopFeedback, DeviceKey, VirtualDesktop};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::InputState;
use padlink_usb::Serial;

use super::midi::VirtualPort;
use super::uinput::{Layout, Uinput};
use super::usb::UsbDevice;
use crate::desktop_threads::{DesktopThreads, FailureLogger};
use crate::device_thread::Device;
use crate::sysfs::PHYS_PREFIX;
use crate::{Error, Usb};

/// Makes keyboards, media keys, mice, touchpads and pen tablets through uinput, and MIDI ports through
/// the ALSA sequencer. Dropping it removes them all.
#[derive(Default)]
pub struct VirtualKeyboardsAndMice {
    threads: DesktopThreads,
    usb: Usb,
}

impl VirtualKeyboardsAndMice {
    /// As the default, but keyboards and mice are USB devices if `usb` says that everything is.
    pub fn with_usb(usb: Usb) -> Self {
        Self { threads: DesktopThreads::default(), usb }
    }
}

impl VirtualDesktop for VirtualKeyboardsAndMice {
    fn more_device_types(&self) -> Vec<u16> {
        vec![device_type::MEDIA_KEYS, device_type::TOUCHPAD, device_type::TABLET, device_type::MIDI]
    }

    fn create(&mut self, key: DeviceKey, device: &DeviceInfo) {
        self.create_watched(key, device, Arc::new(FailureLogger));
    }

    fn create_watched(
        &mut self,
        key: DeviceKey,
        device: &DeviceInfo,
        feedback: Arc<dyn DesktopFeedback>,
    ) {
        let (source, usb) = (device.clone(), self.usb.clone());
        self.threads.create(key, feedback, move |_| make_like(&source, &usb));
    }

    fn update(&mut self, key: DeviceKey, state: &InputState) {
        self.threads.update(key, state);
    }

    fn destroy(&mut self, key: DeviceKey) {
        self.threads.destroy(key);
    }
}

fn make_like(source: &DeviceInfo, usb: &Usb) -> Result<Arc<dyn Device>, Error> {
    // No player has the serial number 0, and Linux lets devices share one.
    let attach = |make: fn(Serial) -> padlink_usb::Device| UsbDevice::attach(usb, make(Serial(0)));
    let over_usb = usb.options.everything;
    let layout = match source.device_type {
        device_type::MIDI => return Ok(Arc::new(VirtualPort::create(source)?)),
        device_type::MOUSE if over_usb => return Ok(Arc::new(attach(padlink_usb::Device::mouse)?)),
        device_type::MOUSE => Layout::mouse(),
        device_type::MEDIA_KEYS => Layout::media_keys(source),
        device_type::TOUCHPAD => Layout::touchpad(source),
        device_type::TABLET => Layout::tablet(source),
        _ if over_usb => return Ok(Arc::new(attach(padlink_usb::Device::keyboard)?)),
        _ => Layout::keyboard(),
    };
    Ok(Arc::new(Uinput::create(layout, &format!("{PHYS_PREFIX}desk"))?))
}

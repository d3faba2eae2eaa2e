//! The virtual devices that belong to no player.

use std::sync::Arc;

use padlink_link::ports::{DesktopFeedback, DeviceKey, PadFeedback, RumbleCommand, VirtualDesktop};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use padlink_usb::Serial;

use super::midi::VirtualPort;
use super::uinput::{Layout, Uinput};
use super::usb::UsbDevice;
use crate::device_thread::{Device, DeviceThread, NewDevice};
use crate::sysfs::PHYS_PREFIX;
use crate::turns::Turn;
use crate::{Error, Usb};

/// Makes keyboards, media keys, mice, touchpads and pen tablets through uinput, and MIDI ports through
/// the ALSA sequencer. Dropping it removes them all.
#[derive(Default)]
pub struct VirtualKeyboardsAndMice {
    /// A thread outlives its device and is reused, since joining it would keep the node waiting.
    threads: Vec<(Option<DeviceKey>, DeviceThread)>,
    usb: Usb,
}

impl VirtualKeyboardsAndMice {
    /// As the default, but keyboards and mice are USB devices if `usb` says that everything is.
    pub fn with_usb(usb: Usb) -> Self {
        Self { threads: Vec::new(), usb }
    }

    fn thread_of(
        &mut self,
        key: Option<DeviceKey>,
    ) -> Option<&mut (Option<DeviceKey>, DeviceThread)> {
        self.threads.iter_mut().find(|(owner, _)| *owner == key)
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
        if self.thread_of(None).is_none() {
            match DeviceThread::start("virtual input") {
                Ok(thread) => self.threads.push((None, thread)),
                Err(error) => feedback.failed(&error.to_string()),
            }
        }
        let usb = self.usb.clone();
        let Some((owner, thread)) = self.thread_of(None) else { return };
        let source = device.clone();
        let make = Box::new(move || make_like(&source, &usb));
        *owner = Some(key);
        let feedback = Arc::new(FailuresOnly(feedback));
        thread.replace(Some(NewDevice { make, feedback, turn: Turn::default() }));
    }

    fn update(&mut self, key: DeviceKey, state: &InputState) {
        if let Some((_, thread)) = self.thread_of(Some(key)) {
            thread.show(state);
        }
    }

    fn destroy(&mut self, key: DeviceKey) {
        if let Some((owner, thread)) = self.thread_of(Some(key)) {
            *owner = None;
            thread.replace(None);
        }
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

/// A device on the desktop has nothing to send back but a failure.
struct FailuresOnly(Arc<dyn DesktopFeedback>);

impl PadFeedback for FailuresOnly {
    fn rumble(&self, _: RumbleCommand) {}

    fn effect(&self, _: &Effect) {}

    fn failed(&self, reason: &str) {
        self.0.failed(reason);
    }
}

/// For a caller that does not ask to hear of failures.
struct FailureLogger;

impl DesktopFeedback for FailureLogger {
    fn failed(&self, reason: &str) {
        tracing::warn!("a remote keyboard or mouse does nothing here: {reason}");
    }
}

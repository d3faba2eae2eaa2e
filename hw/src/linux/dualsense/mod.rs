//! A DualSense, made with uhid. The kernel's driver and SDL treat it as a real one.

mod address;
mod clock;
mod descriptor;
mod features;
mod model;
mod output;
mod touchpad;
mod uhid;

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use padlink_core::sync::Mutex;
use padlink_link::ports::{PadFeedback, Player};
use padlink_link::reports::dualsense::{InputEncoder, bluetooth};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;

pub(super) use model::Bus;
pub(super) use uhid::open as open_uhid;

use super::device_thread::Device;
use crate::Error;
use address::AddressLock;
use clock::SensorClock;
use model::Model;
use touchpad::TouchpadGrab;
use uhid::{Request, Uhid};

/// A real pad never stops reporting. A reader learns the state no other way, and SDL takes a pad
/// that is silent for 16 ms after opening for one on Bluetooth. This is twice a real pad's
/// interval, so that a steady stream gets no repeats.
const REPEAT_AFTER: Duration = Duration::from_millis(8);

/// The kernel makes a device in the background, and says nothing if that fails or the driver refuses
/// it. Games see no device that has no driver.
const DRIVER_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct DualSense {
    // First, so that the pad is gone before its touchpad and its address are let go.
    uhid: Uhid,
    /// Shared with the input path, so never held over anything slow.
    stream: Mutex<Stream>,
    touchpad_grab: Mutex<TouchpadGrab>,
    /// Absent while a driver has the device.
    driver_deadline: Mutex<Option<Instant>>,
    address_lock: AddressLock,
    bus: Bus,
}

struct Stream {
    encoder: InputEncoder,
    sensor_us: Option<u64>,
    clock: SensorClock,
    sent_at: Instant,
    pointer_allowed: bool,
    /// Touches cannot reach the desktop.
    is_touchpad_grabbed: bool,
}

/// Whether the virtual DualSense for `source` has room for this wire button.
pub(super) fn shows_button(source: &DeviceInfo, button: usize) -> bool {
    Model::for_source(source).encoder(Bus::Usb).has_button(button)
}

impl DualSense {
    pub(super) fn create(
        player: Player,
        phys: &str,
        source: &DeviceInfo,
        bus: Bus,
    ) -> Result<Self, Error> {
        let model = Model::for_source(source);
        let address_lock = AddressLock::first_free(player).map_err(Error::Uhid)?;
        let uhid = Uhid::create(&uhid::Description {
            name: &model.name(bus),
            phys,
            uniq: &address_lock.address.to_string(),
            bus,
            vendor_id: model.usb_id().vendor,
            product_id: model.usb_id().product,
            descriptor: &descriptor::of(model, bus),
        })?;
        let now = Instant::now();
        let stream = Stream {
            encoder: model.encoder(bus),
            sensor_us: None,
            clock: SensorClock::new(now),
            sent_at: now,
            pointer_allowed: false,
            is_touchpad_grabbed: false,
        };
        let touchpad_grab = TouchpadGrab::new(player, address_lock.address, now);
        Ok(Self {
            uhid,
            stream: stream.into(),
            touchpad_grab: touchpad_grab.into(),
            driver_deadline: Some(now + DRIVER_TIMEOUT).into(),
            address_lock,
            bus,
        })
    }

    fn send(&self, stream: &mut Stream) {
        stream.sent_at = Instant::now();
        let time_us = stream.clock.stamp_us(stream.sensor_us, stream.sent_at);
        let with_touch = stream.pointer_allowed || stream.is_touchpad_grabbed;
        let wired = stream.encoder.next_report(time_us, with_touch);
        // After a failure the same state goes out with the next repeat.
        let _ = match self.bus {
            Bus::Usb => self.uhid.input(&wired),
            Bus::Bluetooth => {
                self.uhid.input(&bluetooth::input_report(&wired, stream.encoder.counter()))
            }
        };
    }

    fn answer(&self, request: Request, feedback: &dyn PadFeedback) -> io::Result<()> {
        let pass_on = |report: &[u8]| {
            if let Some(body) = output::effect_body(self.bus, report) {
                feedback.effect(&Effect::SonyEffect(body));
            }
        };
        match request {
            // A driver makes its touchpad only after we have answered it, so this is in time.
            Request::DriverChanged { has_driver } => {
                let deadline = (!has_driver).then(|| Instant::now() + DRIVER_TIMEOUT);
                *self.driver_deadline.lock() = deadline;
                self.release_touchpad_if(|_| true);
            }
            Request::Output(report) => pass_on(&report),
            Request::Get { request_id, feature } => {
                let report = feature
                    .and_then(|id| features::report(id, self.address_lock.address, self.bus));
                self.uhid.answer_get(request_id, report.as_deref())?;
            }
            Request::Set { request_id, output } => {
                // Feature reports pair a pad and flash its firmware, so they go no further.
                self.uhid.answer_set(request_id)?;
                output.as_deref().into_iter().for_each(pass_on);
            }
        }
        Ok(())
    }

    fn release_touchpad_if(&self, is_due: impl FnOnce(&Stream) -> bool) {
        let mut stream = self.stream.lock();
        if is_due(&stream) {
            stream.is_touchpad_grabbed = false;
            drop(stream);
            self.touchpad_grab.lock().release(Instant::now());
        }
    }

    fn update_touchpad_grab(&self) {
        self.release_touchpad_if(|stream| stream.pointer_allowed);
        let stream = self.stream.lock();
        if !stream.pointer_allowed && !stream.is_touchpad_grabbed {
            drop(stream);
            let is_grabbed = self.touchpad_grab.lock().try_grab(Instant::now());
            self.stream.lock().is_touchpad_grabbed = is_grabbed;
        }
    }
}

impl Device for DualSense {
    fn has_appeared(&self) -> bool {
        self.driver_deadline.lock().is_none()
    }

    fn shows_motion(&self) -> bool {
        true
    }

    fn show(&self, state: &InputState) -> Result<(), Error> {
        let mut stream = self.stream.lock();
        stream.encoder.set_state(state);
        stream.sensor_us = state.sensor_us;
        self.send(&mut stream);
        Ok(())
    }

    fn allow_pointer(&self, allowed: bool) {
        self.stream.lock().pointer_allowed = allowed;
    }

    fn serve(&self, feedback: &dyn PadFeedback) -> Result<Option<Duration>, Error> {
        if let Some(request) = self.uhid.read().map_err(Error::Uhid)? {
            self.answer(request, feedback).map_err(Error::Uhid)?;
        }
        let driver_deadline = *self.driver_deadline.lock();
        match driver_deadline {
            None => self.update_touchpad_grab(),
            Some(deadline) if Instant::now() < deadline => {}
            Some(_) => {
                let cause = "no driver in the kernel has taken it, and `dmesg` may say why";
                return Err(Error::Uhid(io::Error::other(cause)));
            }
        }
        let mut stream = self.stream.lock();
        if stream.sent_at.elapsed() >= REPEAT_AFTER {
            self.send(&mut stream);
        }
        Ok(Some(REPEAT_AFTER.saturating_sub(stream.sent_at.elapsed())))
    }
}

impl AsFd for DualSense {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.uhid.as_fd()
    }
}

#[cfg(test)]
mod tests {
    use padlink_link::models::UsbId;
    use padlink_link::wire::input::button;

    use super::*;

    fn shown(product_id: u16, supported_buttons: Option<&[u16]>) -> Vec<usize> {
        let mut source = DeviceInfo::default();
        source.vendor_id = UsbId::DUALSENSE.vendor;
        source.product_id = product_id;
        source.supported_buttons = supported_buttons.map(|it| it.iter().copied().collect());
        (0..256).filter(|&button| shows_button(&source, button)).collect()
    }

    #[test]
    fn there_is_room_for_paddles_if_the_source_lists_one_or_is_an_edge() {
        let standard: Vec<_> = (0..=button::MISC1).chain([button::TOUCHPAD]).collect();
        assert_eq!(shown(0x0ce6, None), standard);
        assert_eq!(shown(0x0ce6, Some(&[0, 11, 16, 17])), standard);

        let edge: Vec<_> = (0..=button::TOUCHPAD).collect();
        assert_eq!(shown(0x0df2, None), edge);
        for paddle in 12..=15 {
            assert_eq!(shown(0x0001, Some(&[0, paddle])), edge, "paddle {paddle}");
        }
    }
}

//! A DualSense, made with uhid. The kernel's driver and SDL treat it as a real one.

mod address;
mod touchpad;
mod uhid;

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use padlink_core::Instant;
use padlink_core::sync::Mutex;
use padlink_link::ports::{PadFeedback, Player};
use padlink_link::reports::dualsense::{Bus, Replica, bluetooth};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

pub(super) use address::AddressLock;
pub(super) use touchpad::TouchpadGuard;
pub(super) use uhid::open as open_uhid;

use crate::device_thread::Device;
use crate::{Error, clock};
use uhid::{Request, Uhid};

/// The kernel makes a device in the background, and says nothing if that fails or the driver refuses
/// it. Games see no device that has no driver.
const DRIVER_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct DualSense {
    // First, so that the pad is gone before its touchpad and its address are let go.
    uhid: Uhid,
    /// Shared with the input path, so never held over anything slow.
    stream: Mutex<Stream>,
    touchpad: TouchpadGuard,
    /// Absent while a driver has the device.
    driver_deadline: Mutex<Option<Instant>>,
    _address_lock: AddressLock,
    bus: Bus,
}

struct Stream {
    replica: Replica,
    repeat_at: Instant,
}

impl DualSense {
    pub(super) fn create(
        player: Player,
        phys: &str,
        source: &DeviceInfo,
        bus: Bus,
    ) -> Result<Self, Error> {
        let address_lock = AddressLock::first_free(player).map_err(Error::Uhid)?;
        let address = address_lock.address;
        let now = clock::now();
        let replica = Replica::new(source, bus, address, now);
        // These are the names that Linux gives a real one.
        let name = match bus {
            Bus::Usb => format!("{} {}", Replica::MANUFACTURER, replica.product()),
            Bus::Bluetooth => replica.product().to_owned(),
        };
        let uhid = Uhid::create(&uhid::Description {
            name: &name,
            phys,
            uniq: &address.to_string(),
            bus,
            vendor_id: replica.usb_id().vendor,
            product_id: replica.usb_id().product,
            descriptor: &replica.report_descriptor(),
        })?;
        Ok(Self {
            uhid,
            stream: Stream { replica, repeat_at: now + Replica::REPEAT_AFTER }.into(),
            touchpad: TouchpadGuard::new(player, address),
            driver_deadline: Some(now + DRIVER_TIMEOUT).into(),
            _address_lock: address_lock,
            bus,
        })
    }

    fn send(&self, Stream { replica, repeat_at }: &mut Stream) {
        let now = clock::now();
        *repeat_at = now + Replica::REPEAT_AFTER;
        // After a failure the same state goes out with the next repeat.
        let _ = self.touchpad.with_verdict(|may_touch| {
            let wired = replica.next_report(now, may_touch);
            match self.bus {
                Bus::Usb => self.uhid.input(&wired),
                Bus::Bluetooth => {
                    self.uhid.input(&bluetooth::input_report(&wired, replica.counter()))
                }
            }
        });
    }

    fn answer(&self, request: Request, feedback: &dyn PadFeedback) -> io::Result<()> {
        let pass_on = |report: &[u8]| {
            let effect = self.stream.lock().replica.effect(report);
            effect.iter().for_each(|effect| feedback.effect(effect));
        };
        match request {
            // A driver makes its touchpad only after we have answered it, so this is in time.
            Request::DriverChanged { has_driver } => {
                *self.driver_deadline.lock() = (!has_driver).then(|| clock::now() + DRIVER_TIMEOUT);
                self.touchpad.reset();
            }
            Request::Output(report) => pass_on(&report),
            Request::Get { request_id, feature } => {
                let report = feature.and_then(|id| self.stream.lock().replica.feature_report(id));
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
        stream.replica.set_state(state);
        self.send(&mut stream);
        Ok(())
    }

    fn allow_pointer(&self, allowed: bool) {
        self.touchpad.allow_pointer(allowed);
    }

    fn serve(&self, feedback: &dyn PadFeedback) -> Result<Option<Duration>, Error> {
        if let Some(request) = self.uhid.read().map_err(Error::Uhid)? {
            self.answer(request, feedback).map_err(Error::Uhid)?;
        }
        let driver_deadline = *self.driver_deadline.lock();
        match driver_deadline {
            None => self.touchpad.update(),
            Some(deadline) if clock::now() < deadline => {}
            Some(_) => {
                let cause = "no driver in the kernel has taken it, and `dmesg` may say why";
                return Err(Error::Uhid(io::Error::other(cause)));
            }
        }
        let mut stream = self.stream.lock();
        if clock::now() >= stream.repeat_at {
            self.send(&mut stream);
        }
        Ok(Some(stream.repeat_at - clock::now()))
    }
}

impl AsFd for DualSense {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.uhid.as_fd()
    }
}

//! A DualSense, made with uhid. The kernel's driver and SDL treat it as a real one.

mod address;
mod bluetooth;
mod clock;
mod descriptor;
mod features;
mod model;
mod report;
mod touchpad;
mod uhid;

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use padlink_link::ports::{PadFeedback, Player};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::{InputState, button};
use padlink_link::wire::output::Effect;
use parking_lot::Mutex;

pub(super) use model::Bus;
pub(super) use uhid::open as open_uhid;

use super::slot::Device;
use crate::Error;
use address::Claim;
use clock::SensorClock;
use model::Model;
use report::Report;
use touchpad::Guard;
use uhid::{Request, Uhid};

/// A real pad never stops reporting. A reader learns the state no other way, and SDL takes a pad
/// that is silent for 16 ms after opening for one on Bluetooth. This is twice a real pad's
/// interval, so that a steady stream gets no repeats.
const REPEAT_AFTER: Duration = Duration::from_millis(8);

pub(super) struct DualSense {
    // First, so that the pad is gone before its touchpad and its address are let go.
    uhid: Uhid,
    /// Shared with the input path, so never held over anything slow.
    stream: Mutex<Stream>,
    guard: Mutex<Guard>,
    claim: Claim,
    bus: Bus,
}

struct Stream {
    report: Report,
    sensor_us: Option<u64>,
    clock: SensorClock,
    sent_at: Instant,
    pointer_allowed: bool,
    /// Touches cannot reach the desktop.
    touchpad_guarded: bool,
}

/// Whether the virtual DualSense for `source` has room for this wire button.
pub(super) fn shows_button(source: &DeviceInfo, button: usize) -> bool {
    let mut buttons = Model::for_source(source).button_bits();
    button == button::TOUCHPAD || buttons.any(|(shown, _)| shown == button)
}

impl DualSense {
    pub(super) fn create(
        player: Player,
        phys: &str,
        source: &DeviceInfo,
        bus: Bus,
    ) -> Result<Self, Error> {
        let model = Model::for_source(source);
        let claim = Claim::first_free(player).map_err(Error::Uhid)?;
        let uhid = Uhid::create(&uhid::Description {
            name: &model.name(bus),
            phys,
            uniq: &claim.address.to_string(),
            bus,
            vendor_id: model::SONY,
            product_id: model.product_id(),
            descriptor: &descriptor::of(model, bus),
        })?;
        let now = Instant::now();
        let stream = Stream {
            report: Report::new(model, bus),
            sensor_us: None,
            clock: SensorClock::new(now),
            sent_at: now,
            pointer_allowed: false,
            touchpad_guarded: false,
        };
        let guard = Guard::new(player, claim.address, now);
        Ok(Self { uhid, stream: stream.into(), guard: guard.into(), claim, bus })
    }

    fn send(&self, stream: &mut Stream) {
        stream.sent_at = Instant::now();
        let time_us = stream.clock.stamp_us(stream.sensor_us, stream.sent_at);
        let with_touch = stream.pointer_allowed || stream.touchpad_guarded;
        let wired = stream.report.next(time_us, with_touch);
        // After a failure the same state goes out with the next repeat.
        let _ = match self.bus {
            Bus::Usb => self.uhid.input(&wired),
            Bus::Bluetooth => {
                self.uhid.input(&bluetooth::input_report(&wired, wired[report::COUNTER]))
            }
        };
    }

    fn answer(&self, request: Request, feedback: &dyn PadFeedback) -> io::Result<()> {
        let pass_on = |report: &[u8]| {
            if let Some(body) = report::effect_body(self.bus, report) {
                feedback.effect(&Effect::SonyEffect(body));
            }
        };
        match request {
            // A driver makes its touchpad only after we have answered it, so this is in time.
            Request::DriverChanged => self.drop_guard(|_| true),
            Request::Output(report) => pass_on(&report),
            Request::Get { ticket, feature } => {
                let report =
                    feature.and_then(|id| features::report(id, self.claim.address, self.bus));
                self.uhid.answer_get(ticket, report.as_deref())?;
            }
            Request::Set { ticket, output } => {
                // Feature reports pair a pad and flash its firmware, so they go no further.
                self.uhid.answer_set(ticket)?;
                output.as_deref().into_iter().for_each(pass_on);
            }
        }
        Ok(())
    }

    fn drop_guard(&self, is_due: impl FnOnce(&Stream) -> bool) {
        let mut stream = self.stream.lock();
        if is_due(&stream) {
            stream.touchpad_guarded = false;
            drop(stream);
            self.guard.lock().release(Instant::now());
        }
    }

    fn mind_touchpad(&self) {
        self.drop_guard(|stream| stream.pointer_allowed);
        let stream = self.stream.lock();
        if !stream.pointer_allowed && !stream.touchpad_guarded {
            drop(stream);
            let guarded = self.guard.lock().secure(Instant::now());
            self.stream.lock().touchpad_guarded = guarded;
        }
    }
}

impl Device for DualSense {
    fn show(&self, state: &InputState) {
        let mut stream = self.stream.lock();
        stream.report.set(state);
        stream.sensor_us = state.sensor_us;
        self.send(&mut stream);
    }

    fn allow_pointer(&self, allowed: bool) {
        self.stream.lock().pointer_allowed = allowed;
    }

    fn serve(&self, feedback: &dyn PadFeedback) -> Result<Option<Duration>, Error> {
        if let Some(request) = self.uhid.read().map_err(Error::Uhid)? {
            self.answer(request, feedback).map_err(Error::Uhid)?;
        }
        self.mind_touchpad();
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
    use super::*;

    fn shown(product_id: u16, supported_buttons: Option<&[u16]>) -> Vec<usize> {
        let mut source = DeviceInfo::default();
        (source.vendor_id, source.product_id) = (model::SONY, product_id);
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

//! A wheel, stick, set of pedals or any other controller that is not a standard gamepad.

mod interface;
mod layout;
mod name;
mod pid;
#[cfg(test)]
mod tests;

use padlink_core::Instant;
use padlink_link::models::UsbId;
use padlink_link::reports::ReportQueue;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

pub use interface::JoystickInterface;
pub use name::plain_name;

use crate::descriptors::Serial;
use crate::device::Device;
use crate::feedback::Feedbacks;
use crate::function::Controls;
use crate::hid::{self, Hid, ReportKind};
use crate::limits::JOYSTICK_REPEAT;
use crate::report_descriptor::{Collection, ReportDescriptor, page};
use layout::{INPUT_ID, Layout, Positions};
use pid::Pid;

const JOYSTICK: u16 = 0x04;

impl Device {
    /// A joystick with the name and controls of `source`: up to 32 axes of 16 bits, 255 buttons and
    /// four hats. If `source` has forces or rumble, games can play forces on it, which come out as
    /// [`Feedback::Command`](crate::Feedback::Command).
    ///
    /// It is laid out to suit `interface`, whose [omissions](JoystickInterface::omissions) are what
    /// games will not get.
    pub fn joystick(source: &DeviceInfo, serial: Serial, interface: JoystickInterface) -> Self {
        let joystick = Joystick::new(source, interface);
        // With the source's own ids, a peer could choose which of the kernel's drivers runs.
        hid::device(joystick, UsbId::PLAIN_JOYSTICK, plain_name(&source.name), serial)
    }
}

struct Joystick {
    report_descriptor: Vec<u8>,
    layout: Layout,
    latest: Positions,
    waiting: ReportQueue<Positions>,
    repeat_at: Instant,
    pid: Option<Pid>,
}

impl Joystick {
    fn new(source: &DeviceInfo, interface: JoystickInterface) -> Self {
        let layout = Layout::of(source, interface);
        let pid = (source.haptic || source.rumble).then(Pid::default);
        let mut descriptor = ReportDescriptor::new();
        descriptor.open(Collection::Application, page::DESKTOP, JOYSTICK);
        layout.describe(&mut descriptor);
        if pid.is_some() {
            pid::describe(&mut descriptor);
        }
        descriptor.close();
        Self {
            report_descriptor: descriptor.finish(),
            layout,
            latest: Positions::of(&source.rest.clone().unwrap_or_default().untouched()),
            waiting: ReportQueue::default(),
            repeat_at: Instant::default(),
            pid,
        }
    }
}

impl Controls for Joystick {
    fn show(&mut self, state: &InputState, _: Instant) {
        let positions = Positions::of(state);
        if positions != self.latest {
            self.latest = positions;
            self.waiting.push(positions);
        }
    }

    fn next_report(&mut self, now: Instant, report: &mut Vec<u8>) -> bool {
        if let Some(pid) = &mut self.pid {
            pid.advance(now);
        }
        let repeat = (now >= self.repeat_at).then_some(self.latest);
        let Some(positions) = self.waiting.pop().or(repeat) else {
            return self.pid.as_mut().is_some_and(|pid| pid.next_state_report(report));
        };
        self.repeat_at = now + JOYSTICK_REPEAT;
        self.layout.append_report(&positions, report);
        true
    }

    fn skip_to_latest(&mut self) {
        self.waiting.skip_to_latest();
    }

    /// The end of an effect is reported after the next repeat, and needs no time of its own.
    fn deadline(&self) -> Instant {
        self.repeat_at
    }
}

impl Hid for Joystick {
    fn report_descriptor(&self) -> &[u8] {
        &self.report_descriptor
    }

    fn start_over(&mut self) {
        if let Some(pid) = &mut self.pid {
            pid.start_over();
        }
    }

    fn get_report(&mut self, kind: ReportKind, id: u8) -> Option<Vec<u8>> {
        if (kind, id) != (ReportKind::Input, INPUT_ID) {
            return self.pid.as_ref()?.get_report(kind, id);
        }
        let mut report = Vec::new();
        self.layout.append_report(&self.latest, &mut report);
        Some(report)
    }

    fn set_report(&mut self, kind: ReportKind, report: &[u8], feedback: &mut Feedbacks) -> bool {
        self.pid.as_mut().is_some_and(|pid| pid.set_report(kind, report, feedback))
    }
}

//! Writes rumble and effects to one of Sony's own pads, without SDL.
//!
//! SDL does not read a pad while it writes to it, and has one thread for the writes to all pads.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use padlink_core::sync::Mutex;
use padlink_link::models::Fact;
use padlink_link::render::{EffectQueue, OutputProfile};
use padlink_link::reports::{SonyModel, SonyOutput};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::output::Effect;

use crate::gamepads::hid::Writer;
use crate::gamepads::writer_thread::WriterThread;

/// Reports that come faster than this crowd out input on Bluetooth. It is SDL's gap too.
const REPORT_GAP: Duration = Duration::from_millis(10);
/// Long enough for SDL to write the few reports with which it sets a pad's lights.
const SDL_LIGHTS_TIME: Duration = Duration::from_millis(50);

/// None of its calls waits for the pad.
pub(super) struct SonyWriter {
    format: SonyOutput,
    backlog: Arc<Mutex<Backlog>>,
    thread: WriterThread<()>,
}

/// What waits behind the write that is under way.
#[derive(Default)]
struct Backlog {
    /// Bounded: a report replaces any that set the same fields, and a full queue drops its oldest.
    reports: EffectQueue,
    /// The last report that set the motors.
    motors: Option<Effect>,
    /// The pad has yet to get `motors`, or to get it again.
    are_motors_due: bool,
    is_sdl_writing: bool,
}

impl SonyWriter {
    /// Gives `None` for another maker's pad, whose quirks SDL knows, and for one that cannot be
    /// opened. SDL then does the writing.
    pub(super) fn open(
        info: &DeviceInfo,
        profile: OutputProfile,
        hid_paths: &[String],
    ) -> Option<Self> {
        let is_sonys_own = info.is(Fact::DualSense) || info.is(Fact::DualShock4);
        let model = profile.sony_model.filter(|_| is_sonys_own)?;
        let writer = Writer::open(hid_paths)?;
        // Every firmware of the Edge has the newest rumble mode.
        let firmware = (!info.is(Fact::DualSenseEdge)).then_some(profile.firmware);
        let format = SonyOutput::new(model, writer.is_bluetooth()?, firmware);
        Self::start(format, move |report| writer.write(report))
    }

    fn start(format: SonyOutput, mut write: impl FnMut(&[u8]) + Send + 'static) -> Option<Self> {
        // SDL sets the lights as it opens a pad.
        let backlog = Arc::new(Mutex::new(Backlog { is_sdl_writing: true, ..Backlog::default() }));
        let shared = Arc::clone(&backlog);
        let thread = WriterThread::start("motors and lights", move |()| {
            while std::mem::take(&mut shared.lock().is_sdl_writing) {
                thread::sleep(SDL_LIGHTS_TIME);
            }
            let reports = shared.lock().take();
            for effect in reports {
                if let Effect::SonyEffect(body) = effect {
                    write(&format.report(&body));
                    thread::sleep(REPORT_GAP);
                }
            }
            None
        })?;
        thread.order(());
        Some(Self { format, backlog, thread })
    }

    /// Sets the left and right motors.
    pub(super) fn rumble(&self, levels: [u16; 2]) {
        for body in self.format.rumble_bodies(levels) {
            self.send(&body);
        }
    }

    pub(super) fn send(&self, body: &[u8]) {
        self.backlog.lock().push(body);
        self.thread.order(());
    }

    /// SDL's reports for the player lights also stop the motors, so this sets those again after them.
    pub(super) fn handle_lights_set_by_sdl(&self) {
        let mut backlog = self.backlog.lock();
        backlog.is_sdl_writing = true;
        backlog.are_motors_due |= backlog.are_motors_running();
        drop(backlog);
        self.thread.order(());
    }
}

impl Backlog {
    fn push(&mut self, body: &[u8]) {
        let report = Effect::SonyEffect(body.to_vec());
        self.reports.push(&report);
        if SonyModel::motor_levels(body).is_some() {
            self.motors = Some(report);
            self.are_motors_due = true;
        }
    }

    fn are_motors_running(&self) -> bool {
        let Some(Effect::SonyEffect(body)) = &self.motors else { return false };
        SonyModel::motor_levels(body) != Some([0, 0])
    }

    /// The reports to write, oldest first. The last word on the motors is never missing.
    fn take(&mut self) -> Vec<Effect> {
        let mut reports = self.reports.take();
        if std::mem::take(&mut self.are_motors_due)
            && let Some(motors) = &self.motors
            && !reports.contains(motors)
        {
            reports.insert(0, motors.clone());
        }
        reports
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{self, Receiver, Sender};

    use super::*;

    /// A writer whose pad takes no report until the sender is dropped, and the motor levels of each
    /// report that it starts to write.
    fn stuck_writer() -> (SonyWriter, Receiver<Option<[u16; 2]>>, Sender<()>) {
        let format = SonyOutput::new(SonyModel::DualSense, false, None);
        let (started, writes) = mpsc::channel();
        let (unblock, blocked) = mpsc::channel();
        let write = move |report: &[u8]| {
            started.send(SonyModel::motor_levels(&report[1..])).ok();
            blocked.recv().ok();
        };
        (SonyWriter::start(format, write).unwrap(), writes, unblock)
    }

    #[test]
    fn a_flood_behind_a_stuck_write_is_bounded_and_does_not_push_out_a_stop() {
        let (writer, writes, unblock) = stuck_writer();
        writer.rumble([0xffff, 0]);
        assert_eq!(writes.recv(), Ok(Some([0xffff, 0])));
        (1..=1000).for_each(|level| writer.rumble([level, 0]));
        writer.rumble([0, 0]);
        // No two of these set the same fields, and none sets the motors.
        (0..=255).for_each(|flags| writer.send(&[0x04, flags]));
        drop(writer);

        drop(unblock);
        let written: Vec<_> = writes.iter().collect();
        assert!(written.len() < 100, "{} reports were kept", written.len());
        assert_eq!(written.into_iter().flatten().collect::<Vec<_>>(), [[0, 0]]);
    }

    #[test]
    fn a_rumble_is_set_again_after_sdl_has_set_the_lights() {
        let (writer, writes, unblock) = stuck_writer();
        drop(unblock);
        writer.rumble([0xffff, 0]);
        assert_eq!(writes.recv(), Ok(Some([0xffff, 0])));
        writer.handle_lights_set_by_sdl();
        drop(writer);
        assert_eq!(writes.iter().collect::<Vec<_>>(), [Some([0xffff, 0])]);
    }
}

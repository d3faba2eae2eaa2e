//! The way with no driver, and its thread. `SendInput` waits for other programs' hooks, so it must not run on the
//! thread that also carries the pads.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use padlink_link::ports::DeviceKey;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use super::frames::{Devices, Frame, Queue};
use super::presser::Presser;
use super::send_input::ThisDesktop;
use crate::worker::{Inbox, Worker};

/// How long the removal of a device waits for its keys to come up. Unlike a driver's, they would
/// stay down if the program ended first.
const RELEASE_TIMEOUT: Duration = Duration::from_millis(200);

/// Plays keyboards and mice on this user's desktop, with no driver. Dropping it releases all that
/// they hold.
#[derive(Default)]
pub(super) struct Injector {
    devices: Devices,
    /// Started with the first device.
    worker: Option<Worker<(), Work>>,
}

#[derive(Default)]
struct Work {
    frames: Queue,
    /// Dropped once every frame has been played.
    on_idle: Option<mpsc::Sender<()>>,
}

impl Injector {
    pub(super) fn add(&mut self, key: DeviceKey, device: &DeviceInfo) -> std::io::Result<()> {
        if self.worker.is_none() {
            let worker = Worker::start("virtual input", |(), inbox| play(inbox))?;
            worker.order(());
            self.worker = Some(worker);
        }
        self.devices.add(key, device.device_type);
        Ok(())
    }

    pub(super) fn update(&mut self, key: DeviceKey, state: &InputState) {
        if let (Some(frame), Some(worker)) = (self.devices.update(key, state), &self.worker) {
            worker.state().frames.push(frame);
            worker.wake();
        }
    }

    pub(super) fn destroy(&mut self, key: DeviceKey) {
        let (Some(frame), Some(worker)) = (self.devices.remove(key), &self.worker) else { return };
        let (on_idle, idle) = mpsc::channel();
        let mut work = worker.state();
        work.frames.push(frame);
        work.on_idle = Some(on_idle);
        drop(work);
        worker.wake();
        // Either outcome ends the wait: nothing is ever sent.
        let _ = idle.recv_timeout(RELEASE_TIMEOUT);
    }
}

/// Plays frames until the port is dropped.
fn play(inbox: &Inbox<(), Work>) {
    let mut presser = Presser::new(ThisDesktop::default());
    while let Some(mut work) = inbox.state() {
        let frame = work.frames.pop();
        if frame.is_none() {
            work.on_idle = None;
        }
        drop(work);

        if let Some(frame) = frame {
            presser.show(&frame, Instant::now());
        } else {
            presser.tick(Instant::now());
            let timeout =
                presser.deadline().map(|due| due.saturating_duration_since(Instant::now()));
            inbox.wakeup().wait(timeout);
        }
    }
    presser.show(&Frame::default(), Instant::now());
}

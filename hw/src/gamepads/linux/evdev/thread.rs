//! The threads that read one evdev device and pass on its effects.
//!
//! SDL's drivers sometimes wait for a pad to answer. These devices need nothing from SDL, so they
//! are kept off its thread. The reader has no other job, and so can sleep in the read itself.

use std::io;
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use padlink_core::sync::Mutex;
use padlink_link::wire::input::InputState;
use rustix::event::{PollFd, PollFlags};
use smallvec::SmallVec;

use super::battery::BatteryWatch;
use super::forces::EvdevForces;
use super::motion::Motion;
use super::source::EvdevSource;
use crate::gamepads::os::{Motors, Node, grab};
use crate::gamepads::output::{Mailbox, Output, OutputHandles, OutputTarget};
use crate::gamepads::traffic::InputSink;
use crate::priority::{self, Urgency};
use crate::wakeup::{Wakeup, wait_for_any};

/// Often enough to renew a rumble, and to pass on a change of battery level.
const IDLE_INTERVAL: Duration = Duration::from_millis(500);

/// An open evdev device that is not being read yet.
pub(crate) struct EvdevDevice {
    pub(super) source: EvdevSource,
    pub(super) motion: Option<Motion>,
    pub(super) battery: Option<BatteryWatch>,
    pub(super) motors: Option<Motors>,
    pub(super) forces: Option<EvdevForces>,
    pub(super) wakeup: Arc<Wakeup>,
}

/// Dropping it stops the motors and ends the threads.
pub(crate) struct EvdevThread {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

struct Shared {
    /// Set from outside to end the threads, and by the reader once the device cannot be read.
    is_over: AtomicBool,
    /// Wakes the thread for effects.
    wakeup: Arc<Wakeup>,
    descriptors: Vec<Arc<OwnedFd>>,
    /// Its controls, sensors and battery together. It is held while it is sent, to keep the order.
    state: Mutex<InputState>,
    sink: InputSink,
}

impl EvdevDevice {
    pub(in crate::gamepads) fn state(&self) -> &InputState {
        self.source.state()
    }

    /// What will wake its thread for effects.
    pub(in crate::gamepads) fn wakeup(&self) -> Arc<Wakeup> {
        Arc::clone(&self.wakeup)
    }

    /// Sends the first state, and leaves the rest to new threads. `on_end` is woken once the device
    /// can no longer be read.
    pub(in crate::gamepads) fn start(
        self,
        node: &Node,
        target: OutputTarget,
        (sink, mailbox): (InputSink, Mailbox),
        on_end: Arc<Wakeup>,
    ) -> EvdevThread {
        let Self { source, motion, battery, motors, forces, wakeup } = self;
        let state = source.state().clone().into();
        let shared = Arc::new(Shared {
            is_over: false.into(),
            wakeup,
            descriptors: node.readers(),
            state,
            sink,
        });
        shared.sink.send(source.state());

        let name = target.info.name.clone();
        let reader = Arc::clone(&shared);
        let read = move || {
            if let Err(error) = reader.read(source, motion) {
                tracing::debug!("an evdev device can no longer be read: {error}");
            }
            reader.stop();
            on_end.wake();
        };
        let player = Arc::clone(&shared);
        let play = move || {
            let forces = forces.map(EvdevForces::into_output);
            let output = Output::new(target, OutputHandles { forces, joystick: None, motors });
            player.play(&mailbox, output, battery.as_ref());
        };
        let threads = [
            thread::Builder::new().name("evdev".into()).spawn(read),
            thread::Builder::new().name("effects".into()).spawn(play),
        ];
        if let Some(error) = threads.iter().find_map(|thread| thread.as_ref().err()) {
            tracing::warn!("cannot read {name:?}: {error}");
            shared.stop();
        }
        EvdevThread { shared, threads: threads.into_iter().flatten().collect() }
    }
}

impl Shared {
    fn read(&self, mut source: EvdevSource, mut motion: Option<Motion>) -> io::Result<()> {
        priority::raise_this_thread(Urgency::Input);
        if motion.is_none() {
            source.node.set_blocking()?;
        }
        while !self.is_over() {
            if let Some(motion) = &mut motion {
                wait_for_any(&mut self.poll_fds(PollFlags::IN), None)?;
                source.read(|controls| self.send_controls(controls))?;
                motion.read(&mut self.state.lock(), &mut |state| self.sink.send(state))?;
            } else {
                source.read(|controls| self.send_controls(controls))?;
            }
        }
        Ok(())
    }

    /// Leaves the sensors and the battery as they are.
    fn send_controls(&self, controls: &InputState) {
        let mut state = self.state.lock();
        state.axes = controls.axes;
        state.sliders = controls.sliders;
        state.buttons = controls.buttons;
        state.povs = controls.povs;
        self.sink.send(&state);
    }

    fn play(&self, mailbox: &Mailbox, mut output: Output, battery: Option<&BatteryWatch>) {
        loop {
            // The node's last effects may have come with the order to end.
            let is_over = self.is_over();
            for effect in mailbox.take() {
                priority::raise_this_thread(Urgency::Input);
                output.play(&effect);
            }
            if is_over {
                return output.stop();
            }
            output.renew();
            if let Some(battery) = battery.and_then(BatteryWatch::take_change) {
                let mut state = self.state.lock();
                state.battery = battery;
                self.sink.send(&state);
            }
            self.wakeup.wait(Some(IDLE_INTERVAL));
        }
    }

    fn is_over(&self) -> bool {
        self.is_over.load(Ordering::Acquire)
    }

    fn stop(&self) {
        self.is_over.store(true, Ordering::Release);
        self.wakeup.wake();
        self.descriptors.iter().for_each(|descriptor| grab::revoke(descriptor));
    }

    fn poll_fds(&self, flags: PollFlags) -> SmallVec<[PollFd<'_>; 4]> {
        self.descriptors.iter().map(|descriptor| PollFd::new(descriptor, flags)).collect()
    }
}

impl EvdevThread {
    /// This also asks the kernel, so that a device that has been replugged is never seen twice.
    pub(in crate::gamepads) fn has_gone(&self) -> bool {
        // With no flags, only a hang-up or an error is reported.
        let mut fds = self.shared.poll_fds(PollFlags::empty());
        let has_hung_up = wait_for_any(&mut fds, Some(Duration::ZERO)).is_ok()
            && fds.iter().any(|fd| !fd.revents().is_empty());
        has_hung_up || self.threads.iter().any(JoinHandle::is_finished) || self.shared.is_over()
    }

    /// Has the threads stop the motors and end, and does not wait for that.
    pub(in crate::gamepads) fn stop(&self) {
        self.shared.stop();
    }
}

impl Drop for EvdevThread {
    fn drop(&mut self) {
        self.stop();
        for thread in self.threads.drain(..) {
            if thread.join().is_err() {
                tracing::error!("a thread of an evdev device panicked");
            }
        }
    }
}

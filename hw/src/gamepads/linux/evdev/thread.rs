//! The thread that reads one evdev device and passes on its effects.
//!
//! SDL's drivers sometimes wait for a pad to answer. These devices need nothing from SDL, so they
//! are kept off its thread.

use std::io;
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use padlink_link::wire::input::InputState;
use rustix::event::{PollFd, PollFlags};
use smallvec::SmallVec;

use super::forces::EvdevForces;
use super::source::EvdevSource;
use crate::gamepads::os::{Motors, Node};
use crate::gamepads::output::{Mailbox, Output, OutputHandles, OutputTarget};
use crate::gamepads::source::Source;
use crate::gamepads::traffic::{InputSink, Traffic};
use crate::wakeup::{Wakeup, wait_for_any};

/// Often enough to renew a rumble, and to pass on a change of battery level.
const IDLE_INTERVAL: Duration = Duration::from_millis(500);

/// An open evdev device that is not being read yet.
pub(crate) struct EvdevDevice {
    pub(super) source: EvdevSource,
    pub(super) motors: Option<Motors>,
    pub(super) forces: Option<EvdevForces>,
    pub(super) wakeup: Arc<Wakeup>,
}

/// Dropping it stops the motors and ends the thread.
pub(crate) struct EvdevThread {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

struct Shared {
    /// Set from outside to end the thread, and by the thread once the device cannot be read.
    is_over: AtomicBool,
    wakeup: Arc<Wakeup>,
    descriptors: Vec<Arc<OwnedFd>>,
}

impl EvdevDevice {
    pub(in crate::gamepads) fn state(&self) -> &InputState {
        self.source.state()
    }

    /// What will wake its thread.
    pub(in crate::gamepads) fn wakeup(&self) -> Arc<Wakeup> {
        Arc::clone(&self.wakeup)
    }

    /// Sends the first state, and leaves the rest to a new thread, which wakes `on_end` as it ends.
    pub(in crate::gamepads) fn start(
        self,
        node: &Node,
        target: OutputTarget,
        (sink, mailbox): (InputSink, Mailbox),
        on_end: Arc<Wakeup>,
    ) -> EvdevThread {
        let Self { mut source, motors, forces, wakeup } = self;
        let has_gone = source.read(&mut |state| sink.send(state)).is_err();
        let shared =
            Arc::new(Shared { is_over: has_gone.into(), wakeup, descriptors: node.readers() });
        let name = target.info.name.clone();
        let run = {
            let shared = Arc::clone(&shared);
            move || {
                let forces = forces.map(EvdevForces::into_output);
                let output = Output::new(target, OutputHandles { forces, joystick: None, motors });
                let traffic = Traffic { sink, mailbox, output, source: Box::new(source) };
                if let Err(error) = shared.serve(traffic) {
                    tracing::debug!("an evdev device can no longer be read: {error}");
                }
                shared.is_over.store(true, Ordering::Release);
                on_end.wake();
            }
        };
        let thread = thread::Builder::new().name("evdev".into()).spawn(run);
        let thread = thread.inspect_err(|error| tracing::warn!("cannot read {name:?}: {error}"));
        EvdevThread { shared, thread: thread.ok() }
    }
}

impl Shared {
    fn serve(&self, mut traffic: Traffic) -> io::Result<()> {
        while !self.is_over.load(Ordering::Acquire) {
            let mut fds = self.poll_fds(PollFlags::IN);
            fds.push(PollFd::new(&self.wakeup, PollFlags::IN));
            wait_for_any(&mut fds, Some(IDLE_INTERVAL))?;
            if fds.last().is_some_and(|wakeup| !wakeup.revents().is_empty()) {
                self.wakeup.clear();
            }
            traffic.read()?;
            traffic.play_effects();
        }
        // The node's last effects may have come with the order to end.
        traffic.play_effects();
        Ok(())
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
        let has_ended = self.thread.as_ref().is_none_or(JoinHandle::is_finished);
        has_hung_up || has_ended || self.shared.is_over.load(Ordering::Acquire)
    }

    /// Has the thread stop the motors and end, and does not wait for that.
    pub(in crate::gamepads) fn stop(&self) {
        self.shared.is_over.store(true, Ordering::Release);
        self.shared.wakeup.wake();
    }
}

impl Drop for EvdevThread {
    fn drop(&mut self) {
        self.stop();
        if self.thread.take().is_some_and(|thread| thread.join().is_err()) {
            tracing::error!("the thread that reads an evdev device panicked");
        }
    }
}

//! One player's pad. The node says what it wants, and a thread does the slow work of getting there.

use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use padlink_link::ports::{PadFeedback, Player};
use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags};

use super::device::Device;
use super::xpad::Controls;
use crate::Error;
use crate::wakeup::{Wakeup, wait_for_any};

pub(super) struct Slot {
    shared: Arc<Shared>,
    worker: Option<JoinHandle<()>>,
}

struct Shared {
    player: Player,
    /// Never held while a device is made or removed, nor while the node is called.
    state: Mutex<State>,
    wakeup: Wakeup,
}

#[derive(Default)]
struct State {
    /// Counts the node's creates and destroys, so that the worker can tell when it is behind.
    generation: u64,
    /// Present while the node wants a pad.
    feedback: Option<Arc<dyn PadFeedback>>,
    /// This generation's device, once it exists.
    device: Option<Arc<Device>>,
    wanted: Controls,
    shown: Controls,
    closed: bool,
}

impl Slot {
    pub(super) fn start(player: Player) -> io::Result<Self> {
        let shared = Arc::new(Shared { player, state: Mutex::default(), wakeup: Wakeup::new()? });
        let worker = thread::Builder::new().name(player.to_string()).spawn({
            let shared = Arc::clone(&shared);
            move || shared.work()
        })?;
        Ok(Self { shared, worker: Some(worker) })
    }

    /// Removes any pad, and makes a new one if there is `feedback` for it.
    pub(super) fn replace(&self, feedback: Option<Arc<dyn PadFeedback>>) {
        let mut state = self.shared.state.lock();
        // The worker holds the device too, so the slow removal happens there.
        *state = State { generation: state.generation + 1, feedback, ..State::default() };
        drop(state);
        self.shared.wakeup.ring();
    }

    pub(super) fn show(&self, controls: Controls) {
        let mut state = self.shared.state.lock();
        state.wanted = controls;
        state.catch_up();
    }

    /// Has the worker remove any pad and end.
    pub(super) fn close(&self) {
        self.replace(None);
        self.shared.state.lock().closed = true;
        self.shared.wakeup.ring();
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.close();
        // A feedback call may be what drops the node, and a thread cannot join itself.
        let worker = self.worker.take().filter(|it| it.thread().id() != thread::current().id());
        if worker.is_some_and(|worker| worker.join().is_err()) {
            tracing::error!("the thread of {} panicked", self.shared.player);
        }
    }
}

impl State {
    fn catch_up(&mut self) {
        let Some(device) = &self.device else { return };
        // After a failure the same changes go out with the next state.
        if device.write(self.wanted.changes_from(&self.shown).as_slice()).is_ok() {
            self.shown = self.wanted;
        }
    }
}

impl Shared {
    fn work(&self) {
        let mut served = 0;
        loop {
            self.wakeup.clear();
            let state = self.state.lock();
            if state.closed {
                return;
            }
            let generation = state.generation;
            let feedback = state.feedback.clone().filter(|_| generation != served);
            drop(state);

            let Some(feedback) = feedback else {
                // A failed wait is only a spurious wake-up.
                let _ = wait_for_any(&mut [PollFd::new(&self.wakeup, PollFlags::IN)], None);
                continue;
            };
            served = generation;
            if let Err(error) = self.run_pad(generation, &*feedback) {
                feedback.failed(&error.to_string());
            }
        }
    }

    /// Makes the pad, and serves it until the node wants something else.
    fn run_pad(&self, generation: u64, feedback: &dyn PadFeedback) -> Result<(), Error> {
        let device = Arc::new(Device::create(self.player)?);
        self.offer(generation, Some(Arc::clone(&device)));
        let outcome = self.serve(generation, &device, feedback);
        self.offer(generation, None);
        outcome.map_err(Error::Uinput)
    }

    fn offer(&self, generation: u64, device: Option<Arc<Device>>) {
        let mut state = self.state.lock();
        if state.generation == generation {
            state.device = device;
            state.catch_up();
        }
    }

    fn serve(
        &self,
        generation: u64,
        device: &Device,
        feedback: &dyn PadFeedback,
    ) -> io::Result<()> {
        while self.state.lock().generation == generation {
            if let Some(event) = device.read()? {
                if let Some(command) = device.answer(event)? {
                    feedback.rumble(command);
                }
                continue;
            }
            let mut fds =
                [PollFd::new(device, PollFlags::IN), PollFd::new(&self.wakeup, PollFlags::IN)];
            wait_for_any(&mut fds, None)?;
            self.wakeup.clear();
        }
        Ok(())
    }
}

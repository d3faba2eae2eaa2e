//! A place for one device. The node says what it wants, and a thread does the slow work of getting
//! there.

use std::io;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use padlink_link::ports::PadFeedback;
use padlink_link::wire::input::InputState;
use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags};

use crate::Error;
use crate::wakeup::{Wakeup, wait_for_any};

pub(super) struct Slot {
    shared: Arc<Shared>,
    worker: Option<JoinHandle<()>>,
}

/// A virtual device, which the kernel removes when it is dropped or the process dies.
pub(super) trait Device: AsFd + Send + Sync {
    /// This is the input path, so it neither allocates nor blocks.
    fn show(&self, state: &InputState);

    /// Takes effect at once. A call of [`Device::serve`] follows, for any slow work.
    fn allow_pointer(&self, _allowed: bool) {}

    /// Deals with the kernel's next request, if there is one. It is called again when the
    /// descriptor is readable, and after the time that it returns.
    fn serve(&self, feedback: &dyn PadFeedback) -> Result<Option<Duration>, Error>;
}

/// A device to make, and who hears from it.
pub(super) struct Order {
    pub(super) make: Box<dyn FnOnce() -> Result<Arc<dyn Device>, Error> + Send>,
    pub(super) feedback: Arc<dyn PadFeedback>,
}

struct Shared {
    /// Never held while a device is made or removed, nor while the node is called.
    state: Mutex<State>,
    wakeup: Wakeup,
}

#[derive(Default)]
struct State {
    /// Counts the node's creates and destroys, so that the worker can tell when it is behind.
    generation: u64,
    /// Present until the worker takes it up.
    order: Option<Order>,
    /// This generation's device, once it exists.
    device: Option<Arc<dyn Device>>,
    /// The last state that came before the device existed.
    early: Option<InputState>,
    pointer_allowed: bool,
    closed: bool,
}

impl Slot {
    pub(super) fn start(name: String) -> io::Result<Self> {
        let shared = Arc::new(Shared { state: Mutex::default(), wakeup: Wakeup::new()? });
        let worker = thread::Builder::new().name(name).spawn({
            let shared = Arc::clone(&shared);
            move || shared.work()
        })?;
        Ok(Self { shared, worker: Some(worker) })
    }

    /// Removes any device, and makes a new one if there is an `order` for it.
    pub(super) fn replace(&self, order: Option<Order>) {
        let mut state = self.shared.state.lock();
        // The worker holds the device too, so the slow removal happens there.
        *state = State { generation: state.generation + 1, order, ..State::default() };
        drop(state);
        self.shared.wakeup.ring();
    }

    pub(super) fn show(&self, input: &InputState) {
        let mut state = self.shared.state.lock();
        match &state.device {
            Some(device) => device.show(input),
            None => state.early = Some(input.clone()),
        }
    }

    pub(super) fn allow_pointer(&self, allowed: bool) {
        let mut state = self.shared.state.lock();
        state.pointer_allowed = allowed;
        if let Some(device) = &state.device {
            device.allow_pointer(allowed);
            self.shared.wakeup.ring();
        }
    }

    /// Has the worker remove any device and end.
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
            tracing::error!("the thread of a virtual device panicked");
        }
    }
}

impl Shared {
    fn work(&self) {
        loop {
            self.wakeup.clear();
            let mut state = self.state.lock();
            if state.closed {
                return;
            }
            let (generation, order) = (state.generation, state.order.take());
            drop(state);

            let Some(Order { make, feedback }) = order else {
                // A failed wait is only a spurious wake-up.
                let _ = wait_for_any(&mut [PollFd::new(&self.wakeup, PollFlags::IN)], None);
                continue;
            };
            if let Err(error) = make().and_then(|made| self.run(generation, &made, &*feedback)) {
                feedback.failed(&error.to_string());
            }
        }
    }

    fn run(
        &self,
        generation: u64,
        device: &Arc<dyn Device>,
        feedback: &dyn PadFeedback,
    ) -> Result<(), Error> {
        self.offer(generation, Some(Arc::clone(device)));
        let outcome = self.serve(generation, &**device, feedback);
        self.offer(generation, None);
        outcome
    }

    fn offer(&self, generation: u64, device: Option<Arc<dyn Device>>) {
        let mut state = self.state.lock();
        if state.generation != generation {
            return;
        }
        if let Some(device) = &device {
            device.allow_pointer(state.pointer_allowed);
            state.early.iter().for_each(|early| device.show(early));
        }
        state.device = device;
    }

    /// Serves the device until the node wants something else.
    fn serve(
        &self,
        generation: u64,
        device: &dyn Device,
        feedback: &dyn PadFeedback,
    ) -> Result<(), Error> {
        while self.state.lock().generation == generation {
            let timeout = device.serve(feedback)?;
            let mut fds = [device.as_fd(), self.wakeup.as_fd()]
                .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            wait_for_any(&mut fds, timeout).map_err(Error::Uinput)?;
            if !fds[1].revents().is_empty() {
                self.wakeup.clear();
            }
        }
        Ok(())
    }
}

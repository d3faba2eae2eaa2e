//! The thread that makes, serves and removes one virtual device. Making and removing are slow, so
//! the node only says which device it wants.

use std::io;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::Duration;

use padlink_link::ports::PadFeedback;
use padlink_link::wire::input::InputState;
use rustix::event::{PollFd, PollFlags};

use crate::Error;
use crate::wakeup::wait_for_any;
use crate::worker::{self, Worker};

/// Dropping it removes the device.
pub(super) struct DeviceThread(Worker<Option<NewDevice>, State>);

type Inbox = worker::Inbox<Option<NewDevice>, State>;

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

/// How to make a device, and where its feedback goes.
pub(super) struct NewDevice {
    pub(super) make: Box<dyn FnOnce() -> Result<Arc<dyn Device>, Error> + Send>,
    pub(super) feedback: Arc<dyn PadFeedback>,
}

/// Its lock is never held while a device is made or removed, nor while the node is called.
#[derive(Default)]
struct State {
    /// The device that was last asked for, once it exists.
    device: Option<Arc<dyn Device>>,
    /// The last input that came before the device existed.
    early_input: Option<InputState>,
    pointer_allowed: bool,
}

impl DeviceThread {
    pub(super) fn start(name: &str) -> io::Result<Self> {
        let carry_out = |order, inbox: &Inbox| {
            if let Some(NewDevice { make, feedback }) = order
                && let Err(error) = make().and_then(|device| run(&device, &*feedback, inbox))
            {
                feedback.failed(&error.to_string());
            }
        };
        Worker::start(name, carry_out).map(Self)
    }

    /// Removes any device, and makes `new` in its place.
    pub(super) fn replace(&self, new: Option<NewDevice>) {
        // The thread holds the device too, so the slow removal happens there.
        self.0.order_and_reset(new, |state| *state = State::default());
    }

    pub(super) fn show(&self, input: &InputState) {
        let mut state = self.0.state();
        match &state.device {
            Some(device) => device.show(input),
            None => state.early_input = Some(input.clone()),
        }
    }

    pub(super) fn allow_pointer(&self, allowed: bool) {
        let mut state = self.0.state();
        state.pointer_allowed = allowed;
        if let Some(device) = &state.device {
            device.allow_pointer(allowed);
            self.0.wake();
        }
    }
}

impl Drop for DeviceThread {
    fn drop(&mut self) {
        // This also cancels a device that has been asked for and not yet made.
        self.replace(None);
    }
}

/// Gives the device to the input path, and serves it until the node wants something else.
fn run(device: &Arc<dyn Device>, feedback: &dyn PadFeedback, inbox: &Inbox) -> Result<(), Error> {
    if let Some(mut state) = inbox.state() {
        device.allow_pointer(state.pointer_allowed);
        if let Some(input) = &state.early_input {
            device.show(input);
        }
        state.device = Some(Arc::clone(device));
    }
    let outcome = serve(&**device, feedback, inbox);
    if let Some(mut state) = inbox.state() {
        state.device = None;
    }
    outcome
}

fn serve(device: &dyn Device, feedback: &dyn PadFeedback, inbox: &Inbox) -> Result<(), Error> {
    while !inbox.is_superseded() {
        let timeout = device.serve(feedback)?;
        let mut fds = [device.as_fd(), inbox.wakeup().as_fd()]
            .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
        wait_for_any(&mut fds, timeout).map_err(Error::Uinput)?;
        if !fds[1].revents().is_empty() {
            inbox.wakeup().clear();
        }
    }
    Ok(())
}

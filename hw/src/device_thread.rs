//! The thread that makes, serves and removes one virtual device. Making and removing are slow, so
//! the node only says which device it wants.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use padlink_link::ports::PadFeedback;
use padlink_link::wire::input::InputState;
use rustix::fd::AsFd;

use crate::Error;
use crate::turns::Turn;
use crate::worker::{self, Worker};

/// How often to look whether the next device may be made.
const TURN_CHECK_INTERVAL: Duration = Duration::from_millis(10);

/// Dropping it removes the device.
pub(crate) struct DeviceThread(Worker<Option<NewDevice>, State>);

type Inbox = worker::Inbox<Option<NewDevice>, State>;

/// A virtual device, which the kernel removes when it is dropped or the process dies.
pub(crate) trait Device: AsFd + Send + Sync {
    /// This is the input path, so it neither allocates nor blocks.
    /// An error means that the device has broken.
    fn show(&self, state: &InputState) -> Result<(), Error>;

    /// Whether it has a gyro and an accelerometer.
    fn shows_motion(&self) -> bool {
        false
    }

    /// Whether the kernel has given it its place among the others.
    fn has_appeared(&self) -> bool {
        true
    }

    /// Takes effect at once. A call of [`Device::serve`] follows, for any slow work.
    fn allow_pointer(&self, _allowed: bool) {}

    /// Deals with the kernel's next request, if there is one. It is called again when the
    /// descriptor is readable, and after the time that it returns.
    fn serve(&self, feedback: &dyn PadFeedback) -> Result<Option<Duration>, Error>;
}

/// How to make a device, and where its feedback goes.
pub(crate) struct NewDevice {
    pub(crate) make: Box<dyn FnOnce() -> Result<Arc<dyn Device>, Error> + Send>,
    /// Hears of a failure, unless the device is no longer wanted by then.
    pub(crate) feedback: Arc<dyn PadFeedback>,
    pub(crate) turn: Turn,
}

/// Its lock is never held while a device is made or removed, nor while the node is called.
#[derive(Default)]
struct State {
    /// The device that was last asked for, once it exists.
    device: Option<Arc<dyn Device>>,
    /// The last input that came before the device existed.
    early_input: Option<InputState>,
    pointer_allowed: bool,
    /// What the input path has found wrong with the device.
    breakage: Option<Error>,
}

impl DeviceThread {
    pub(crate) fn start(name: &str) -> io::Result<Self> {
        let carry_out = |order, inbox: &Inbox| {
            if let Some(new) = order {
                make_and_run(new, inbox);
            }
        };
        Worker::start(name, carry_out).map(Self)
    }

    /// Removes any device, and makes `new` in its place.
    pub(crate) fn replace(&self, new: Option<NewDevice>) {
        // The thread holds the device too, so the slow removal happens there.
        self.0.order_and_reset(new, |state| *state = State::default());
    }

    pub(crate) fn show(&self, input: &InputState) {
        let mut state = self.0.state();
        let Some(device) = &state.device else {
            state.early_input = Some(input.clone());
            return;
        };
        if let Err(error) = device.show(input) {
            state.breakage = Some(error);
            self.0.wake();
        }
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn allow_pointer(&self, allowed: bool) {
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

fn make_and_run(NewDevice { make, feedback, turn }: NewDevice, inbox: &Inbox) {
    turn.wait();
    if let Err(error) = make().and_then(|device| run(&device, &*feedback, turn, inbox))
        && !inbox.is_superseded()
    {
        feedback.failed(&error.to_string());
    }
}

/// Gives the device to the input path, and serves it until the node wants something else.
fn run(
    device: &Arc<dyn Device>,
    feedback: &dyn PadFeedback,
    turn: Turn,
    inbox: &Inbox,
) -> Result<(), Error> {
    if let Some(mut state) = inbox.state() {
        device.allow_pointer(state.pointer_allowed);
        if let Some(input) = state.early_input.take() {
            device.show(&input)?;
        }
        state.breakage = None;
        state.device = Some(Arc::clone(device));
    }
    if !device.shows_motion() {
        feedback.shows_no_motion();
    }
    let outcome = serve(&**device, feedback, turn, inbox);
    if let Some(mut state) = inbox.state() {
        state.device = None;
    }
    outcome
}

fn serve(
    device: &dyn Device,
    feedback: &dyn PadFeedback,
    turn: Turn,
    inbox: &Inbox,
) -> Result<(), Error> {
    let mut turn = Some(turn);
    while !inbox.is_superseded() {
        if let Some(error) = inbox.state().and_then(|mut state| state.breakage.take()) {
            return Err(error);
        }
        let serve_again = device.serve(feedback)?;
        turn.take_if(|_| device.has_appeared() && have_games_been_told());
        let check_again = turn.is_some().then_some(TURN_CHECK_INTERVAL);
        let timeout = serve_again.into_iter().chain(check_again).min();
        inbox.wakeup().wait_or_readable(device.as_fd(), timeout).map_err(Error::Wait)?;
    }
    Ok(())
}

/// udev works on several devices at once, and tells games of whichever it finishes first.
fn have_games_been_told() -> bool {
    cfg_select! {
        target_os = "linux" => crate::udev::has_announced_every_node(),
        _ => true,
    }
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use std::os::fd::BorrowedFd;
    use std::sync::mpsc::{Receiver, Sender, channel};

    use padlink_link::ports::RumbleCommand;
    use padlink_link::wire::output::Effect;

    use super::*;
    use crate::wakeup::Wakeup;

    const HUNG: Duration = Duration::from_secs(30);

    /// A device that breaks when its first button is pressed, and the node that hears of it.
    struct Fake {
        calls: Sender<&'static str>,
        never_readable: Wakeup,
    }

    impl Device for Fake {
        fn show(&self, state: &InputState) -> Result<(), Error> {
            if *state == pressed() { Err(Error::UinputMissing) } else { Ok(()) }
        }

        fn serve(&self, _: &dyn PadFeedback) -> Result<Option<Duration>, Error> {
            self.calls.send("serve").ok();
            Ok(None)
        }
    }

    impl AsFd for Fake {
        fn as_fd(&self) -> BorrowedFd<'_> {
            self.never_readable.as_fd()
        }
    }

    impl PadFeedback for Fake {
        fn rumble(&self, _: RumbleCommand) {}

        fn effect(&self, _: &Effect) {}

        fn failed(&self, _: &str) {
            self.calls.send("failed").ok();
        }
    }

    fn pressed() -> InputState {
        let mut state = InputState::default();
        state.buttons.set(0, true);
        state
    }

    /// Orders a device. Making it waits to be told whether it works.
    fn order(thread: &DeviceThread) -> (Sender<bool>, Receiver<&'static str>) {
        let (outcomes, works) = channel();
        let (call, calls) = channel();
        let fake = Arc::new(Fake { calls: call, never_readable: Wakeup::new().unwrap() });
        let feedback = Arc::clone(&fake);
        let make = Box::new(move || {
            fake.calls.send("make").ok();
            match works.recv() {
                Ok(true) => Ok(Arc::clone(&fake) as Arc<dyn Device>),
                _ => Err(Error::UinputMissing),
            }
        });
        thread.replace(Some(NewDevice { make, feedback, turn: Turn::default() }));
        (outcomes, calls)
    }

    #[track_caller]
    fn expect(calls: &Receiver<&str>, expected: &[&str]) {
        for &call in expected {
            assert_eq!(calls.recv_timeout(HUNG), Ok(call));
        }
    }

    #[test]
    fn a_failure_and_a_breakage_are_each_reported_once_and_the_next_device_is_made() {
        let thread = DeviceThread::start("test").unwrap();
        let (outcomes, calls) = order(&thread);
        outcomes.send(false).unwrap();
        assert_eq!(calls.iter().collect::<Vec<_>>(), ["make", "failed"]);

        thread.replace(None);
        let (outcomes, calls) = order(&thread);
        outcomes.send(true).unwrap();
        expect(&calls, &["make", "serve"]);
        thread.show(&pressed());
        thread.show(&pressed());
        let mut later = std::iter::from_fn(|| calls.recv_timeout(HUNG).ok());
        assert_eq!(later.find(|&call| call != "serve"), Some("failed"));
        assert_eq!(later.next(), None);
    }

    #[test]
    fn the_failure_of_a_device_that_is_no_longer_wanted_is_not_reported() {
        let thread = DeviceThread::start("test").unwrap();
        let (outcomes, calls) = order(&thread);
        expect(&calls, &["make"]);
        thread.replace(None);
        outcomes.send(false).unwrap();
        assert_eq!(calls.iter().next(), None);
    }
}

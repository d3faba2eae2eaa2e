//! One player's pad, on a thread of its own. Every call to the driver can wait, and plugging a pad
//! in can take seconds, so the input path only leaves reports for that thread.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use padlink_link::ports::{PadFeedback, Player};
use padlink_link::reports::ReportQueue;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::{Effect, Vibration};

use super::model::{Encoder, Model, Report};
use crate::turns::Turn;
use crate::worker::{self, Worker};

const RETRY_INTERVAL: Duration = Duration::from_millis(1);
/// ViGEmBus gives Windows only a second to start a pad. The first on a computer can take longer,
/// because Windows has to install it.
const PLUG_ATTEMPTS: u32 = 5;
/// A pad that has taken this many reports did work, so earlier failures no longer count.
const REPORTS_OF_A_GOOD_PAD: u32 = 100;

/// The driver. An error gives the cause, for the user.
pub(super) trait Bus: Send + Sync + 'static {
    /// Dropping it unplugs it.
    type Pad;

    /// The wait before a pad that has failed is plugged in again.
    const REPLUG_WAIT: Duration = Duration::from_secs(1);

    fn plug(&self, model: Model, feedback: Arc<dyn PadFeedback>) -> Result<Self::Pad, String>;

    fn submit(&self, pad: &Self::Pad, report: &Report) -> Result<Submitted, String>;
}

pub(super) enum Submitted {
    Taken,
    /// Windows has not yet read the report before.
    TryAgain,
}

/// Dropping it unplugs the pad.
pub(super) struct PadThread {
    worker: Worker<Option<NewPad>, ReportQueue<Report>>,
    encoder: Option<Encoder>,
    started: Instant,
}

type Inbox = worker::Inbox<Option<NewPad>, ReportQueue<Report>>;

/// Which pad to plug in, and where its feedback goes.
struct NewPad {
    model: Model,
    feedback: Arc<dyn PadFeedback>,
    /// Given up after the first attempt.
    turn: Option<Turn>,
}

impl PadThread {
    pub(super) fn start(player: Player, bus: Arc<impl Bus>) -> io::Result<Self> {
        let worker = Worker::start(&player.to_string(), move |order, inbox| {
            if let Some(mut pad) = order
                && let Err(reason) = keep_plugged(&*bus, &mut pad, inbox)
                && !inbox.is_superseded()
            {
                pad.feedback.failed(&reason);
            }
        })?;
        Ok(Self { worker, encoder: None, started: Instant::now() })
    }

    pub(super) fn plug(&mut self, model: Model, feedback: Arc<dyn PadFeedback>, turn: Turn) {
        self.encoder = Some(Encoder::new(model));
        self.worker.order_and_reset(
            Some(NewPad { model, feedback, turn: Some(turn) }),
            ReportQueue::clear,
        );
        self.show(&InputState::default());
    }

    pub(super) fn unplug(&mut self) {
        self.encoder = None;
        self.worker.order_and_reset(None, ReportQueue::clear);
    }

    pub(super) fn show(&mut self, state: &InputState) {
        let Some(encoder) = &mut self.encoder else { return };
        let now_us = self.started.elapsed().as_micros().try_into().unwrap_or(u64::MAX);
        let report = encoder.encode(state, now_us);
        self.worker.state().push(report);
        self.worker.wake();
    }
}

impl Drop for PadThread {
    fn drop(&mut self) {
        // This also cancels a pad that has been asked for and not yet plugged in.
        self.unplug();
    }
}

/// Keeps a pad plugged in until there is another order, or it has failed too often.
fn keep_plugged<B: Bus>(bus: &B, new: &mut NewPad, inbox: &Inbox) -> Result<(), String> {
    if new.model == Model::Xbox360 {
        new.feedback.shows_no_motion();
    }
    let mut failures = 0;
    while !inbox.is_superseded() {
        let mut reports_taken = 0;
        new.turn.iter().for_each(Turn::wait);
        let pad = bus.plug(new.model, Arc::clone(&new.feedback));
        new.turn = None;
        let Err(reason) = pad.and_then(|pad| submit_reports(bus, &pad, inbox, &mut reports_taken))
        else {
            break;
        };
        if reports_taken > 0 {
            // The game has lost the pad through which it would stop the motors.
            new.feedback.effect(&Effect::Vibration(Vibration::default()));
        }
        failures = if reports_taken < REPORTS_OF_A_GOOD_PAD { failures + 1 } else { 1 };
        if failures == PLUG_ATTEMPTS {
            return Err(reason);
        }
        tracing::debug!("plugging a virtual gamepad in again: {reason}");
        inbox.sleep(B::REPLUG_WAIT);
    }
    Ok(())
}

/// Passes reports to a pad that has just been plugged in, until there is another order.
fn submit_reports<B: Bus>(
    bus: &B,
    pad: &B::Pad,
    inbox: &Inbox,
    reports_taken: &mut u32,
) -> Result<(), String> {
    if let Some(mut queue) = inbox.state() {
        queue.skip_to_latest();
    }
    loop {
        let Some(next) = inbox.state().map(|mut queue| queue.pop()) else { return Ok(()) };
        let Some(report) = next else {
            inbox.wakeup().wait(None);
            continue;
        };
        let outcome = bus.submit(pad, &report);
        if let Ok(Submitted::Taken) = outcome {
            *reports_taken = reports_taken.saturating_add(1);
            continue;
        }
        // After an error too: the next pad must show what is held, even if that never changes.
        if let Some(mut queue) = inbox.state() {
            queue.put_back(report);
        }
        outcome?;
        inbox.wakeup().wait(Some(RETRY_INTERVAL));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Receiver, Sender, channel};

    use padlink_core::sync::Mutex;
    use padlink_link::ports::RumbleCommand;
    use padlink_link::wire::input::{axis, button};

    use super::*;

    /// A driver that tells the test of each call, and waits for its answer to each report.
    struct Driver {
        calls: Sender<String>,
        answers: Mutex<Receiver<Result<Submitted, String>>>,
        /// How many more times plugging in will fail.
        slow_starts: Mutex<u32>,
    }

    struct Pad(Sender<String>);

    impl Bus for Driver {
        type Pad = Pad;

        const REPLUG_WAIT: Duration = Duration::from_millis(1);

        fn plug(&self, model: Model, _: Arc<dyn PadFeedback>) -> Result<Pad, String> {
            self.calls.send(format!("plug {model:?}")).unwrap();
            let mut slow_starts = self.slow_starts.lock();
            if *slow_starts > 0 {
                *slow_starts -= 1;
                return Err("too slow".into());
            }
            Ok(Pad(self.calls.clone()))
        }

        fn submit(&self, _: &Pad, report: &Report) -> Result<Submitted, String> {
            let start = match report {
                Report::Xbox360(report) => report.to_bytes()[..6].to_vec(),
                Report::DualShock4(report) => report.to_bytes()[..6].to_vec(),
            };
            self.calls.send(hex::encode(start)).ok();
            self.answers.lock().recv().unwrap_or(Ok(Submitted::Taken))
        }
    }

    impl PadFeedback for Driver {
        fn rumble(&self, _: RumbleCommand) {}

        fn effect(&self, effect: &Effect) {
            assert_eq!(*effect, Effect::Vibration(Vibration::default()));
            self.calls.send("stop motors".into()).unwrap();
        }

        fn failed(&self, reason: &str) {
            self.calls.send(format!("failed: {reason}")).unwrap();
        }
    }

    impl Drop for Pad {
        fn drop(&mut self) {
            self.0.send("unplug".into()).ok();
        }
    }

    struct Fixture {
        // First, so that a failed test frees the pad's thread before joining it.
        answers: Sender<Result<Submitted, String>>,
        calls: Receiver<String>,
        driver: Arc<Driver>,
        thread: PadThread,
    }

    impl Fixture {
        /// An Xbox pad whose driver is busy with the first report.
        fn stalled() -> Self {
            let fixture = Self::with_slow_starts(0);
            fixture.expect(&["plug Xbox360", "000000000000"]);
            fixture
        }

        fn with_slow_starts(count: u32) -> Self {
            let (call, calls) = channel();
            let (answers, answer) = channel();
            let driver =
                Arc::new(Driver { calls: call, answers: answer.into(), slow_starts: count.into() });
            let mut thread =
                PadThread::start(Player::from_number(1).unwrap(), driver.clone()).unwrap();
            thread.plug(Model::Xbox360, driver.clone(), Turn::default());
            Self { answers, calls, driver, thread }
        }

        fn show(&mut self, pressed: bool, rightward: u16) {
            let mut state = InputState::default();
            state.axes[axis::LEFT_X] += rightward;
            if pressed {
                state.buttons.set(button::SOUTH, true);
            }
            self.thread.show(&state);
        }

        fn answer(&self, answer: Result<Submitted, String>, then: &[&str]) {
            self.answers.send(answer).unwrap();
            self.expect(then);
        }

        fn expect(&self, calls: &[&str]) {
            for &call in calls {
                assert_eq!(self.calls.recv_timeout(Duration::from_secs(30)).unwrap(), call);
            }
        }
    }

    #[test]
    fn a_busy_driver_gets_every_press_but_only_the_latest_position() {
        let mut fixture = Fixture::stalled();
        (1..=200).for_each(|position| fixture.show(true, position));
        fixture.show(false, 1);
        fixture.answer(Ok(Submitted::Taken), &["00100000c800"]);
        fixture.answer(Ok(Submitted::TryAgain), &["00100000c800"]);
        fixture.answer(Ok(Submitted::Taken), &["000000000100"]);
        fixture.show(false, 2);
        fixture.answer(Ok(Submitted::TryAgain), &["000000000200"]);
    }

    #[test]
    fn a_long_backlog_loses_its_oldest_reports() {
        let mut fixture = Fixture::stalled();
        (1..=40).for_each(|position| fixture.show(position % 2 == 1, position));
        fixture.answer(Ok(Submitted::Taken), &["001000000900"]);
    }

    #[test]
    fn a_new_pad_gets_none_of_the_old_ones_input() {
        let mut fixture = Fixture::stalled();
        fixture.show(true, 0);
        fixture.thread.plug(Model::DualShock4, fixture.driver.clone(), Turn::default());
        fixture.answer(Ok(Submitted::TryAgain), &["unplug", "plug DualShock4", "808080800800"]);
        fixture.thread.unplug();
        fixture.answer(Ok(Submitted::Taken), &["unplug"]);
    }

    #[test]
    fn a_pad_that_windows_is_slow_to_start_gets_five_tries() {
        for (slow_starts, outcome) in [(4, "000000000000"), (5, "failed: too slow")] {
            let fixture = Fixture::with_slow_starts(slow_starts);
            fixture.expect(&["plug Xbox360"; 5]);
            fixture.expect(&[outcome]);
        }
    }

    #[test]
    fn a_pad_that_breaks_comes_back_with_its_buttons_held_and_its_motors_stopped() {
        let mut fixture = Fixture::stalled();
        fixture.show(true, 0);
        fixture.answer(Ok(Submitted::Taken), &["001000000000"]);
        fixture
            .answer(Err("gone".into()), &["unplug", "stop motors", "plug Xbox360", "001000000000"]);
    }

    #[test]
    fn a_pad_that_keeps_breaking_is_removed_and_reported() {
        let fixture = Fixture::stalled();
        for _ in 1..PLUG_ATTEMPTS {
            fixture.answer(Err("gone".into()), &["unplug", "plug Xbox360", "000000000000"]);
        }
        fixture.answer(Err("gone".into()), &["unplug", "failed: gone"]);
    }

    #[test]
    fn a_pad_can_be_made_again_after_it_has_been_reported() {
        let mut fixture = Fixture::with_slow_starts(5);
        fixture.expect(&["plug Xbox360"; 5]);
        fixture.expect(&["failed: too slow"]);
        fixture.thread.unplug();
        fixture.thread.plug(Model::Xbox360, fixture.driver.clone(), Turn::default());
        fixture.expect(&["plug Xbox360", "000000000000"]);
    }

    #[test]
    fn the_last_failure_of_a_pad_that_is_no_longer_wanted_is_not_reported() {
        let mut fixture = Fixture::stalled();
        for _ in 1..PLUG_ATTEMPTS {
            fixture.answer(Err("gone".into()), &["unplug", "plug Xbox360", "000000000000"]);
        }
        fixture.thread.plug(Model::DualShock4, fixture.driver.clone(), Turn::default());
        fixture.answer(Err("gone".into()), &["unplug", "plug DualShock4"]);
    }

    #[test]
    fn failures_are_forgotten_once_a_pad_has_worked() {
        let mut fixture = Fixture::with_slow_starts(4);
        fixture.expect(&["plug Xbox360"; 5]);
        fixture.expect(&["000000000000"]);
        for _ in 0..REPORTS_OF_A_GOOD_PAD {
            fixture.show(false, 0);
            fixture.answer(Ok(Submitted::Taken), &["000000000000"]);
        }
        fixture.answer(Err("gone".into()), &["unplug", "stop motors", "plug Xbox360"]);
    }

    #[test]
    fn a_new_order_ends_the_retries() {
        let mut fixture = Fixture::stalled();
        fixture.thread.plug(Model::DualShock4, fixture.driver.clone(), Turn::default());
        fixture.answer(Err("gone".into()), &["unplug", "plug DualShock4", "808080800800"]);
    }
}

//! One player's pad, on a thread of its own. Every call to the driver can wait, and plugging a pad
//! in can take seconds, so the input path only leaves reports for that thread.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use padlink_link::ports::{PadFeedback, Player};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::{Effect, Vibration};
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::model::{Encoder, Model, Report};

/// Presses and releases that can wait for a busy driver. Beyond that, the oldest are dropped.
const MAX_WAITING_REPORTS: usize = 32;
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

pub(super) struct Slot {
    shared: Arc<Shared>,
    encoder: Option<Encoder>,
    started: Instant,
    thread: Option<JoinHandle<()>>,
}

struct Shared {
    mailbox: Mutex<Mailbox>,
    posted: Condvar,
}

struct Mailbox {
    /// What is to become of the present pad. `reports` are for its successor.
    order: Option<Order>,
    reports: VecDeque<Report>,
}

enum Order {
    Plug(Model, Arc<dyn PadFeedback>),
    Unplug,
    Close,
}

impl Slot {
    pub(super) fn start(player: Player, bus: Arc<impl Bus>) -> io::Result<Self> {
        let mailbox =
            Mailbox { order: None, reports: VecDeque::with_capacity(MAX_WAITING_REPORTS) };
        let shared = Arc::new(Shared { mailbox: mailbox.into(), posted: Condvar::new() });
        let thread = thread::Builder::new().name(player.to_string()).spawn({
            let shared = Arc::clone(&shared);
            move || shared.serve(&*bus)
        })?;
        Ok(Self { shared, encoder: None, started: Instant::now(), thread: Some(thread) })
    }

    pub(super) fn plug(&mut self, model: Model, feedback: Arc<dyn PadFeedback>) {
        self.encoder = Some(Encoder::new(model));
        self.order(Order::Plug(model, feedback));
        self.show(&InputState::default());
    }

    pub(super) fn unplug(&mut self) {
        self.encoder = None;
        self.order(Order::Unplug);
    }

    pub(super) fn show(&mut self, state: &InputState) {
        let Some(encoder) = &mut self.encoder else { return };
        let now_us = self.started.elapsed().as_micros().try_into().unwrap_or(u64::MAX);
        let report = encoder.encode(state, now_us);
        let reports = &mut self.shared.mailbox.lock().reports;
        // A source may be faster than the pad that we imitate, and must not build up a delay.
        reports.pop_back_if(|waiting| waiting.has_same_switches(&report));
        if reports.len() == MAX_WAITING_REPORTS {
            reports.pop_front();
        }
        reports.push_back(report);
        self.shared.posted.notify_one();
    }

    fn order(&self, order: Order) {
        let mut mailbox = self.shared.mailbox.lock();
        mailbox.order = Some(order);
        mailbox.reports.clear();
        self.shared.posted.notify_one();
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.order(Order::Close);
        if self.thread.take().is_some_and(|thread| thread.join().is_err()) {
            tracing::error!("the thread of a virtual gamepad panicked");
        }
    }
}

impl Shared {
    fn serve(&self, bus: &impl Bus) {
        loop {
            let mut mailbox = self.mailbox.lock();
            self.posted.wait_while(&mut mailbox, |mailbox| mailbox.order.is_none());
            let order = mailbox.order.take();
            drop(mailbox);
            match order {
                Some(Order::Plug(model, feedback)) => {
                    if let Err(reason) = self.keep_plugged(bus, model, &feedback) {
                        feedback.failed(&reason);
                    }
                }
                Some(Order::Close) => return,
                Some(Order::Unplug) | None => {}
            }
        }
    }

    /// Keeps a pad plugged in until there is another order, or it has failed too often.
    fn keep_plugged<B: Bus>(
        &self,
        bus: &B,
        model: Model,
        feedback: &Arc<dyn PadFeedback>,
    ) -> Result<(), String> {
        let mut failures = 0;
        loop {
            let mut taken = 0;
            let pad = bus.plug(model, Arc::clone(feedback));
            let Err(reason) = pad.and_then(|pad| self.feed(bus, &pad, &mut taken)) else {
                return Ok(());
            };
            if taken > 0 {
                // The game has lost the pad through which it would stop the motors.
                feedback.effect(&Effect::Vibration(Vibration::default()));
            }
            failures = if taken < REPORTS_OF_A_GOOD_PAD { failures + 1 } else { 1 };
            if failures == PLUG_ATTEMPTS {
                return Err(reason);
            }
            tracing::debug!("plugging a virtual gamepad in again: {reason}");
            let mut mailbox = self.mailbox.lock();
            self.posted.wait_while_for(&mut mailbox, |it| it.order.is_none(), B::REPLUG_WAIT);
            if mailbox.order.is_some() {
                return Ok(());
            }
        }
    }

    /// Passes reports to a new pad until there is another order, and counts those that are `taken`.
    fn feed<B: Bus>(&self, bus: &B, pad: &B::Pad, taken: &mut u32) -> Result<(), String> {
        let mut mailbox = self.mailbox.lock();
        // What was pressed while the pad was being plugged in is too old to play.
        let stale = mailbox.reports.len().saturating_sub(1);
        mailbox.reports.drain(..stale);
        while mailbox.order.is_none() {
            let Some(mut report) = mailbox.reports.pop_front() else {
                self.posted.wait(&mut mailbox);
                continue;
            };
            while mailbox.order.is_none() {
                match MutexGuard::unlocked(&mut mailbox, || bus.submit(pad, &report)) {
                    Ok(Submitted::Taken) => {
                        *taken = taken.saturating_add(1);
                        break;
                    }
                    Ok(Submitted::TryAgain) => {}
                    Err(reason) => {
                        // The next attempt must show what is held, even if that never changes.
                        if mailbox.order.is_none() && mailbox.reports.is_empty() {
                            mailbox.reports.push_back(report);
                        }
                        return Err(reason);
                    }
                }
                self.posted.wait_for(&mut mailbox, RETRY_INTERVAL);
                let newer = mailbox.reports.pop_front_if(|next| next.has_same_switches(&report));
                report = newer.unwrap_or(report);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Receiver, Sender, channel};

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
                Report::Xbox360(bytes) => &bytes[..6],
                Report::DualShock4(bytes) => &bytes[..6],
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

    struct Rig {
        // First, so that a failed test frees the slot's thread before joining it.
        answers: Sender<Result<Submitted, String>>,
        calls: Receiver<String>,
        driver: Arc<Driver>,
        slot: Slot,
    }

    impl Rig {
        /// An Xbox pad whose driver is busy with the first report.
        fn stalled() -> Self {
            let rig = Self::with_slow_starts(0);
            rig.expect(&["plug Xbox360", "000000000000"]);
            rig
        }

        fn with_slow_starts(count: u32) -> Self {
            let ((call, calls), (answers, answer)) = (channel(), channel());
            let driver =
                Arc::new(Driver { calls: call, answers: answer.into(), slow_starts: count.into() });
            let mut slot = Slot::start(Player::from_number(1).unwrap(), driver.clone()).unwrap();
            slot.plug(Model::Xbox360, driver.clone());
            Self { answers, calls, driver, slot }
        }

        fn show(&mut self, pressed: bool, rightward: u16) {
            let mut state = InputState::default();
            state.axes[axis::LEFT_X] += rightward;
            if pressed {
                state.buttons.set(button::SOUTH, true);
            }
            self.slot.show(&state);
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
        let mut rig = Rig::stalled();
        (1..=200).for_each(|position| rig.show(true, position));
        rig.show(false, 1);
        rig.answer(Ok(Submitted::Taken), &["00100000c800"]);
        rig.answer(Ok(Submitted::TryAgain), &["00100000c800"]);
        rig.answer(Ok(Submitted::Taken), &["000000000100"]);
        rig.show(false, 2);
        rig.answer(Ok(Submitted::TryAgain), &["000000000200"]);
    }

    #[test]
    fn a_long_backlog_loses_its_oldest_reports() {
        let mut rig = Rig::stalled();
        (1..=40).for_each(|position| rig.show(position % 2 == 1, position));
        rig.answer(Ok(Submitted::Taken), &["001000000900"]);
    }

    #[test]
    fn a_new_pad_gets_none_of_the_old_ones_input() {
        let mut rig = Rig::stalled();
        rig.show(true, 0);
        rig.slot.plug(Model::DualShock4, rig.driver.clone());
        rig.answer(Ok(Submitted::TryAgain), &["unplug", "plug DualShock4", "808080800800"]);
        rig.slot.unplug();
        rig.answer(Ok(Submitted::Taken), &["unplug"]);
    }

    #[test]
    fn a_pad_that_windows_is_slow_to_start_gets_five_tries() {
        for (slow_starts, outcome) in [(4, "000000000000"), (5, "failed: too slow")] {
            let rig = Rig::with_slow_starts(slow_starts);
            rig.expect(&["plug Xbox360"; 5]);
            rig.expect(&[outcome]);
        }
    }

    #[test]
    fn a_pad_that_breaks_comes_back_with_its_buttons_held_and_its_motors_stopped() {
        let mut rig = Rig::stalled();
        rig.show(true, 0);
        rig.answer(Ok(Submitted::Taken), &["001000000000"]);
        rig.answer(Err("gone".into()), &["unplug", "stop motors", "plug Xbox360", "001000000000"]);
    }

    #[test]
    fn a_pad_that_keeps_breaking_is_removed_and_reported() {
        let rig = Rig::stalled();
        for _ in 1..PLUG_ATTEMPTS {
            rig.answer(Err("gone".into()), &["unplug", "plug Xbox360", "000000000000"]);
        }
        rig.answer(Err("gone".into()), &["unplug", "failed: gone"]);
    }

    #[test]
    fn failures_are_forgotten_once_a_pad_has_worked() {
        let mut rig = Rig::with_slow_starts(4);
        rig.expect(&["plug Xbox360"; 5]);
        rig.expect(&["000000000000"]);
        for _ in 0..REPORTS_OF_A_GOOD_PAD {
            rig.show(false, 0);
            rig.answer(Ok(Submitted::Taken), &["000000000000"]);
        }
        rig.answer(Err("gone".into()), &["unplug", "stop motors", "plug Xbox360"]);
    }

    #[test]
    fn a_new_order_ends_the_retries() {
        let mut rig = Rig::stalled();
        rig.slot.plug(Model::DualShock4, rig.driver.clone());
        rig.answer(Err("gone".into()), &["unplug", "plug DualShock4", "808080800800"]);
    }
}

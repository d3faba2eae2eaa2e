//! Improves the first estimate of a device's rest, by watching what the device does.
//!
//! A foot may be on a pedal when a device is first seen, but not for long. So the state that the
//! whole device has kept for longest is taken as its rest, unless one pedal of a set is down.

use std::time::Duration;

use padlink_core::Instant;

use super::estimator::{RestEstimator, StateSource, is_centred, nearby_end};
use crate::limits::{
    DOUBTFUL_REST_AFTER, END_SLACK, FIRST_REPORT_WITHIN, LEVER_LEFT_FOR, NEW_REST_AFTER,
    PEDAL_SLACK, SELECTOR_GAP, STILL_SLACK, TAP_WITHIN,
};
use crate::wire::BitSet;
use crate::wire::description::{AxisRest, Rest};
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::axis::CENTER;
use crate::wire::input::{InputState, MAX_AXES};

/// Learns one device's rest. Give it each state with [`RestTracker::observe`], and call
/// [`RestTracker::tick`] at its deadline.
#[derive(Debug)]
pub(crate) struct RestTracker {
    estimator: RestEstimator,
    source: StateSource,
    /// `None` until the device has given a state.
    rest: Option<Rest>,
    steady: SteadyState,
    /// How long the device must keep another steady state for that to become its rest.
    longest_steady: Duration,
    /// The first state may have been just the driver's defaults.
    awaits_first_report: bool,
    history: ButtonHistory,
}

/// A state that the device has kept for some time, apart from the jitter of its sensors.
#[derive(Debug, Default)]
struct SteadyState {
    axes: [u16; MAX_AXES],
    buttons: BitSet<32>,
    since: Instant,
    /// It has lasted long enough to show which controls are levers and switches, and they have been
    /// noted.
    levers_noted: bool,
    /// It has lasted longer than any before it, and has been taken as the rest.
    is_rest: bool,
}

/// The latest presses and releases, which tell a toggle switch from a push button.
#[derive(Debug, Default)]
struct ButtonHistory {
    last_pressed: BitSet<32>,
    pressed_at: Instant,
    switch_opened_at: Option<Instant>,
}

impl RestTracker {
    pub(crate) fn new(device: &DeviceInfo, source: StateSource) -> Self {
        Self {
            estimator: RestEstimator::new(device, source),
            source,
            rest: None,
            steady: SteadyState::default(),
            longest_steady: NEW_REST_AFTER,
            awaits_first_report: false,
            history: ButtonHistory::default(),
        }
    }

    pub(crate) fn rest(&self) -> Option<&Rest> {
        self.rest.as_ref()
    }

    /// Takes the device's next state. It allocates only when it makes an estimate.
    pub(crate) fn observe(&mut self, now: Instant, state: &InputState) {
        let axes = state.all_axes();
        if self.rest.is_none() {
            // An owner sends a gamepad's neutral for a device that it has not read yet.
            if self.source == StateSource::Device || *state != InputState::default() {
                self.start(now, state);
                self.awaits_first_report = self.estimator.are_driver_defaults(&axes);
            }
            return;
        }
        let moved = self.steady.axes_moved_in(&axes).count();
        if moved == 0 && state.buttons == self.steady.buttons {
            return;
        }
        let awaited_first_report = std::mem::take(&mut self.awaits_first_report);
        if awaited_first_report && self.is_first_report(now, &axes) {
            self.start(now, state);
            return;
        }
        self.tick(now);
        if self.steady.is_rest {
            self.longest_steady = self.longest_steady.max(now - self.steady.since);
        }
        if self.source == StateSource::Device {
            self.follow_pedals(&axes);
            self.follow_switches(now, state.buttons);
        }
        self.steady =
            SteadyState { axes, buttons: state.buttons, since: now, ..SteadyState::default() };
    }

    /// Learns from how long the device has kept its present state.
    pub(crate) fn tick(&mut self, now: Instant) {
        let shows_levers = now >= self.lever_deadline();
        let is_rest = now >= self.rest_deadline();
        if !shows_levers && !is_rest {
            return;
        }
        let Some(rest) = &mut self.rest else { return };
        let steady = self.steady.state();
        let estimate = self.estimator.estimate(&steady);
        // A driver can hold the throttle down for a long time. If the pedals rested at the same end
        // before, one at the other end is still being pressed.
        let is_pedal_held = is_rest
            && self.estimator.has_pressed_pedal(&steady)
            && self.estimator.suspect_pedals(rest).is_empty();
        for (index, (axis, estimated)) in rest.axes.iter_mut().zip(estimate.axes).enumerate() {
            let is_stick =
                *axis == AxisRest::Returns(CENTER) && self.estimator.may_be_a_stick(index);
            let is_better = match (*axis, estimated) {
                _ if is_stick => false,
                (AxisRest::Stays(_), _) => false,
                // A hand can hold a sprung axis quite still, but only against the end of its
                // travel.
                (_, AxisRest::Stays(value)) => nearby_end(value, PEDAL_SLACK).is_none(),
                (_, AxisRest::Returns(_)) => is_rest && !is_pedal_held,
            };
            if is_better {
                *axis = estimated;
            }
        }
        rest.latched |= estimate.latched;
        self.steady.levers_noted = true;
        self.steady.is_rest |= is_rest;
    }

    pub(crate) fn deadline(&self) -> Instant {
        self.lever_deadline().min(self.rest_deadline())
    }

    /// A feed's first estimate is final, because a script can hold a pedal down for ever.
    fn is_learning(&self) -> bool {
        self.rest.is_some() && self.source != StateSource::Feed
    }

    fn lever_deadline(&self) -> Instant {
        let is_due = self.is_learning() && !self.steady.levers_noted;
        if is_due { self.steady.since + LEVER_LEFT_FOR } else { Instant::NEVER }
    }

    fn rest_deadline(&self) -> Instant {
        let is_due = self.is_learning() && !self.steady.is_rest;
        if is_due { self.steady.since + self.longest_steady } else { Instant::NEVER }
    }

    /// Makes the first estimate, or starts over, from `state`.
    fn start(&mut self, now: Instant, state: &InputState) {
        let rest = self.estimator.estimate(state);
        let has_suspect_pedal =
            self.source == StateSource::Device && !self.estimator.suspect_pedals(&rest).is_empty();
        self.longest_steady = if has_suspect_pedal { DOUBTFUL_REST_AFTER } else { NEW_REST_AFTER };
        let axes = state.all_axes();
        let buttons = state.buttons;
        self.steady = SteadyState { axes, buttons, since: now, levers_noted: true, is_rest: true };
        self.rest = Some(rest);
    }

    /// Whether `axes` look like the device's first report, which moves several axes at once. Two
    /// feet can do that too, but not straight after the device is opened, and not to the middle.
    fn is_first_report(&self, now: Instant, axes: &[u16; MAX_AXES]) -> bool {
        let moved = || self.steady.axes_moved_in(axes);
        let is_prompt = now - self.steady.since <= FIRST_REPORT_WITHIN;
        moved().count() >= 2 && (is_prompt || moved().any(is_centred))
    }

    /// Corrects the rest of a pedal that moves nearer to its end. It cannot pass its true rest, so
    /// it must have been slightly pressed before.
    fn follow_pedals(&mut self, axes: &[u16; MAX_AXES]) {
        let rests = self.rest.iter_mut().flat_map(|rest| &mut rest.axes);
        for (rest, &value) in rests.zip(axes) {
            let AxisRest::Returns(resting) = rest else { continue };
            let is_further_out = match (*resting).cmp(&CENTER) {
                std::cmp::Ordering::Less => value < resting.saturating_sub(STILL_SLACK),
                std::cmp::Ordering::Equal => false,
                std::cmp::Ordering::Greater => value > resting.saturating_add(STILL_SLACK),
            };
            if is_further_out {
                *resting = nearby_end(value, END_SLACK).unwrap_or(value);
            }
        }
    }

    /// Updates which buttons are toggle switches. One that closes just as a switch opens is another
    /// position of that switch, and one that is tapped is a push button.
    fn follow_switches(&mut self, now: Instant, buttons: BitSet<32>) {
        if self.estimator.is_shifter() {
            return;
        }
        let Some(rest) = &mut self.rest else { return };
        let history = &mut self.history;
        let was_just_pressed = now - history.pressed_at <= TAP_WITHIN;
        for released in difference(self.steady.buttons, buttons).iter() {
            if rest.latched.contains(released) {
                history.switch_opened_at = Some(now);
            }
            if was_just_pressed && history.last_pressed.contains(released) {
                rest.latched.set(released, false);
            }
        }
        let pressed = difference(buttons, self.steady.buttons);
        if pressed.is_empty() {
            return;
        }
        history.last_pressed = pressed;
        history.pressed_at = now;
        if history.switch_opened_at.is_some_and(|opened_at| now - opened_at <= SELECTOR_GAP) {
            rest.latched |= pressed.iter().filter(|&it| self.estimator.may_latch(it)).collect();
        }
    }
}

/// The buttons that are in `buttons` and not in `others`.
fn difference(buttons: BitSet<32>, others: BitSet<32>) -> BitSet<32> {
    buttons.iter().filter(|&button| !others.contains(button)).collect()
}

impl SteadyState {
    /// The new value of each axis that has really moved.
    fn axes_moved_in(&self, axes: &[u16; MAX_AXES]) -> impl Iterator<Item = u16> {
        let pairs = self.axes.iter().zip(axes);
        pairs.filter(|(before, now)| before.abs_diff(**now) > STILL_SLACK).map(|(_, now)| *now)
    }

    fn state(&self) -> InputState {
        let mut state = InputState { buttons: self.buttons, ..InputState::default() };
        for (index, &value) in self.axes.iter().enumerate() {
            state.set_axis(index, value);
        }
        state
    }
}

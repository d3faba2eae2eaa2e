//! Improves the first guess at a device's rest, by watching what it does.
//!
//! A foot may be on a pedal when a device is first seen, but not for long. So the state in which
//! the whole device has been left alone for longest is its rest, unless one pedal of a set is down.

use std::time::Duration;

use padlink_core::Instant;

use super::guess::{Guesser, is_centred, nearby_end};
use super::{AxisRest, Basis, Rest};
use crate::controller::MAX_AXES;
use crate::limits::{
    DOUBTFUL_REST_AFTER, END_SLACK, FIRST_REPORT_WITHIN, LEVER_LEFT_FOR, NEW_REST_AFTER,
    PEDAL_SLACK, SELECTOR_GAP, STILL_SLACK, TAP_WITHIN,
};
use crate::wire::BitSet;
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;
use crate::wire::input::axis::CENTER;

/// Give it each state with [`RestTracker::observe`], and call [`RestTracker::tick`] at its deadline.
#[derive(Debug)]
pub(crate) struct RestTracker {
    guesser: Guesser,
    basis: Basis,
    /// `None` until the device has given a state.
    rest: Option<Rest>,
    pose: Pose,
    /// How long the device must be left in another pose for that to become its rest.
    longest_pose: Duration,
    /// The first state may be only what a driver makes up until the device reports.
    awaits_first_report: bool,
    latching: Latching,
}

/// A state that the device has kept, but for the jitter of its sensors.
#[derive(Debug, Default)]
struct Pose {
    axes: [u16; MAX_AXES],
    buttons: BitSet<32>,
    since: Instant,
    /// It has lasted long enough to show which controls stay.
    has_shown_levers: bool,
    /// It has lasted longer than any before it.
    is_rest: bool,
}

/// The latest presses and releases, which tell a switch from a button.
#[derive(Debug, Default)]
struct Latching {
    last_pressed: BitSet<32>,
    pressed_at: Instant,
    switch_opened_at: Option<Instant>,
}

impl RestTracker {
    pub(crate) fn new(device: &DeviceInfo, basis: Basis) -> Self {
        Self {
            guesser: Guesser::new(device, basis),
            basis,
            rest: None,
            pose: Pose::default(),
            longest_pose: NEW_REST_AFTER,
            awaits_first_report: false,
            latching: Latching::default(),
        }
    }

    pub(crate) fn rest(&self) -> Option<&Rest> {
        self.rest.as_ref()
    }

    /// Takes the device's next state. It does not allocate, except as it makes a first guess.
    pub(crate) fn observe(&mut self, now: Instant, state: &InputState) {
        let axes = state.all_axes();
        if self.rest.is_none() {
            // An owner sends a gamepad's neutral for a device that it has not read yet.
            if self.basis == Basis::Device || *state != InputState::default() {
                self.start(now, state);
                self.awaits_first_report = self.guesser.may_be_unreported(&axes);
            }
            return;
        }
        let moved = self.pose.axes_moved_in(&axes).count();
        if moved == 0 && state.buttons == self.pose.buttons {
            return;
        }
        if std::mem::take(&mut self.awaits_first_report) && self.is_first_report(now, &axes) {
            return self.start(now, state);
        }
        self.tick(now);
        if self.pose.is_rest {
            self.longest_pose = self.longest_pose.max(now - self.pose.since);
        }
        if self.basis == Basis::Device {
            self.follow_pedals(&axes);
            self.follow_switches(now, state.buttons);
        }
        self.pose = Pose { axes, buttons: state.buttons, since: now, ..Pose::default() };
    }

    /// Learns from how long the present pose has lasted.
    pub(crate) fn tick(&mut self, now: Instant) {
        let (shows_levers, is_rest) = (now >= self.levers_show_at(), now >= self.rest_shows_at());
        let Some(rest) = self.rest.as_mut().filter(|_| shows_levers || is_rest) else { return };
        let pose = self.pose.state();
        let guess = self.guesser.guess(&pose);
        // However long a straight is, pedals that agreed do not come to rest at different ends.
        let is_flat_out = is_rest
            && self.guesser.shows_a_foot(&pose)
            && self.guesser.doubtful_pedals(rest).is_empty();
        for (index, (axis, guessed)) in rest.axes.iter_mut().zip(guess.axes).enumerate() {
            let is_stick = *axis == AxisRest::Returns(CENTER) && self.guesser.may_be_a_stick(index);
            let is_better = match (*axis, guessed) {
                _ if is_stick => false,
                (AxisRest::Stays(_), _) => false,
                // A hand can hold a sprung axis quite still, but only against its end.
                (_, AxisRest::Stays(value)) => nearby_end(value, PEDAL_SLACK).is_none(),
                (_, AxisRest::Returns(_)) => is_rest && !is_flat_out,
            };
            if is_better {
                *axis = guessed;
            }
        }
        rest.latched |= guess.latched;
        self.pose.has_shown_levers = true;
        self.pose.is_rest |= is_rest;
    }

    pub(crate) fn deadline(&self) -> Instant {
        self.levers_show_at().min(self.rest_shows_at())
    }

    /// A script can hold a pedal down for as long as it likes, so its first input stands.
    fn is_learning(&self) -> bool {
        self.rest.is_some() && self.basis != Basis::Feed
    }

    fn levers_show_at(&self) -> Instant {
        let is_due = self.is_learning() && !self.pose.has_shown_levers;
        if is_due { self.pose.since + LEVER_LEFT_FOR } else { Instant::NEVER }
    }

    fn rest_shows_at(&self) -> Instant {
        let is_due = self.is_learning() && !self.pose.is_rest;
        if is_due { self.pose.since + self.longest_pose } else { Instant::NEVER }
    }

    fn start(&mut self, now: Instant, state: &InputState) {
        let rest = self.guesser.guess(state);
        let is_doubtful =
            self.basis == Basis::Device && !self.guesser.doubtful_pedals(&rest).is_empty();
        self.longest_pose = if is_doubtful { DOUBTFUL_REST_AFTER } else { NEW_REST_AFTER };
        let (axes, buttons) = (state.all_axes(), state.buttons);
        self.pose = Pose { axes, buttons, since: now, has_shown_levers: true, is_rest: true };
        self.rest = Some(rest);
    }

    /// A first report moves several axes at once. So can two feet, but not straight after the
    /// device is opened, and not to the middle.
    fn is_first_report(&self, now: Instant, axes: &[u16; MAX_AXES]) -> bool {
        let moved = || self.pose.axes_moved_in(axes);
        let is_prompt = now - self.pose.since <= FIRST_REPORT_WITHIN;
        moved().count() >= 2 && (is_prompt || moved().any(is_centred))
    }

    /// A pedal cannot rise above its rest, so one that goes nearer its end was a little down.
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

    /// A button that closes as a switch opens is another position of that switch. One that is
    /// tapped is no switch.
    fn follow_switches(&mut self, now: Instant, buttons: BitSet<32>) {
        let Some(rest) = self.rest.as_mut().filter(|_| !self.guesser.is_shifter()) else { return };
        let latching = &mut self.latching;
        let was_just_pressed = now - latching.pressed_at <= TAP_WITHIN;
        for released in newly_held(buttons, self.pose.buttons).iter() {
            if rest.latched.contains(released) {
                latching.switch_opened_at = Some(now);
            }
            if was_just_pressed && latching.last_pressed.contains(released) {
                rest.latched.set(released, false);
            }
        }
        let pressed = newly_held(self.pose.buttons, buttons);
        if pressed.is_empty() {
            return;
        }
        (latching.last_pressed, latching.pressed_at) = (pressed, now);
        if latching.switch_opened_at.is_some_and(|opened_at| now - opened_at <= SELECTOR_GAP) {
            rest.latched |= pressed.iter().filter(|&it| self.guesser.may_latch(it)).collect();
        }
    }
}

/// The buttons that are down in `now` and were not in `before`.
fn newly_held(before: BitSet<32>, now: BitSet<32>) -> BitSet<32> {
    now.iter().filter(|&button| !before.contains(button)).collect()
}

impl Pose {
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

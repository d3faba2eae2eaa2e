//! An owner and a consumer, with frames lost between them.

use super::*;
use crate::pacing::at_ms;

/// An owner's journal and a consumer's recovery. Each test says which frames arrive, and when.
struct Fixture {
    journal: Journal,
    real: InputState,
    recovery: Recovery,
    shown: InputState,
    log: Vec<(u64, InputState)>,
    now_ms: u64,
}

impl Fixture {
    fn new() -> Self {
        let mut fixture = Self {
            journal: Journal::new(1, true),
            real: InputState::default(),
            recovery: Recovery::default(),
            shown: InputState::default(),
            log: Vec::new(),
            now_ms: 0,
        };
        fixture.deliver(1);
        fixture
    }

    /// A change whose own frame is lost.
    fn lose(&mut self, ms: u64, change: impl FnOnce(&mut InputState)) {
        self.run_to(ms);
        let old = self.real.clone();
        change(&mut self.real);
        self.journal.record(ms * 1000, &old, &self.real);
    }

    fn send(&mut self, ms: u64, change: impl FnOnce(&mut InputState)) {
        self.lose(ms, change);
        self.deliver(ms);
    }

    fn deliver(&mut self, ms: u64) {
        self.deliver_at(ms, ms);
    }

    /// A frame of the present state, sent at `ms`, arrives at `arrival_ms`.
    fn deliver_at(&mut self, ms: u64, arrival_ms: u64) {
        self.run_to(arrival_ms);
        let mut payload = Vec::new();
        self.real.encode(&mut payload);
        let reader = TrailerReader { since_us: 0, reads_trigger_marks: true, takes_motion: true };
        self.journal.append_trailer(ms * 1000, reader, &mut payload);
        let (frame, trailer) = Trailer::split(&payload).unwrap();
        let state = InputState::decode(frame).unwrap();
        // A stale frame is dropped, which the tests see in what is shown.
        self.recovery.handle_frame(at_ms(arrival_ms), ms * 1000, state, &trailer).ok();
        self.show();
    }

    fn run_to(&mut self, ms: u64) {
        while self.now_ms < ms {
            self.now_ms += 1;
            self.show();
        }
    }

    fn show(&mut self) {
        while self.recovery.advance(at_ms(self.now_ms), &mut self.shown) {
            self.log.push((self.now_ms, self.shown.clone()));
        }
    }

    /// When the buttons changed, and to what.
    fn presses(&mut self) -> Vec<(u64, Vec<usize>)> {
        self.run_to(self.now_ms + 1000);
        let mut presses: Vec<(_, Vec<_>)> =
            self.log.iter().map(|(ms, state)| (*ms, state.buttons.iter().collect())).collect();
        presses.dedup_by(|later, earlier| later.1 == earlier.1);
        presses
    }
}

fn toggle(button: usize) -> impl Fn(&mut InputState) {
    move |state| state.buttons.set(button, !state.buttons.contains(button))
}

#[test]
fn changes_that_arrive_on_time_are_shown_at_once_however_short() {
    let mut fixture = Fixture::new();
    (10..14).for_each(|ms| fixture.send(ms, toggle(0)));
    fixture.deliver(15);
    assert_eq!(fixture.presses(), [(10, vec![0]), (11, vec![]), (12, vec![0]), (13, vec![])]);
}

#[test]
fn lost_taps_are_played_once_in_order_and_for_long_enough() {
    let mut fixture = Fixture::new();
    [10, 12, 14, 16].into_iter().for_each(|ms| fixture.lose(ms, toggle(0)));
    fixture.deliver(50);
    fixture.deliver(60);
    assert_eq!(fixture.presses(), [(50, vec![0]), (70, vec![]), (90, vec![0]), (110, vec![])]);
}

#[test]
fn a_press_that_arrives_just_before_its_release_is_held_too() {
    let mut fixture = Fixture::new();
    fixture.lose(10, toggle(0));
    fixture.deliver(109);
    fixture.send(110, toggle(0));
    assert_eq!(fixture.presses(), [(109, vec![0]), (129, vec![])]);
}

#[test]
fn other_buttons_and_the_sticks_do_not_wait_for_a_late_press() {
    let mut fixture = Fixture::new();
    fixture.lose(10, toggle(0));
    fixture.send(30, toggle(1));
    fixture.send(31, toggle(0));
    fixture.send(32, |state| state.axes[0] = 7);
    assert_eq!((fixture.shown.axes[0], fixture.shown.buttons.contains(0)), (7, true));
    assert_eq!(fixture.presses(), [(30, vec![0]), (30, vec![0, 1]), (46, vec![1])]);
}

#[test]
fn a_backlog_older_than_250_ms_is_dropped() {
    let mut fixture = Fixture::new();
    [(10, 0), (20, 0), (800, 1), (810, 1)]
        .into_iter()
        .for_each(|(ms, it)| fixture.lose(ms, toggle(it)));
    fixture.deliver(1000);
    assert_eq!(fixture.presses(), [(1000, vec![1]), (1020, vec![])]);
}

#[test]
fn a_recent_release_does_not_bring_back_a_press_that_is_too_old() {
    for (outage_end_ms, expected) in [(260, vec![(260, vec![0]), (280, vec![])]), (261, vec![])] {
        let mut fixture = Fixture::new();
        [10, 100].into_iter().for_each(|ms| fixture.lose(ms, toggle(0)));
        fixture.deliver(outage_end_ms);
        assert_eq!(fixture.presses(), expected);
    }
}

#[test]
fn fast_play_after_an_outage_is_never_250_ms_behind_and_catches_up() {
    let mut fixture = Fixture::new();
    (1..=20).for_each(|step| fixture.lose(step * 5, toggle(0)));
    (21..=400).for_each(|step| fixture.send(step * 5, toggle(0)));
    let lags: Vec<_> =
        fixture.presses().iter().zip(1..).map(|((ms, _), step)| ms - step * 5).collect();
    assert_eq!((lags.len(), lags.iter().max(), lags.last()), (400, Some(&250), Some(&0)));
}

#[test]
fn a_lost_hat_tap_keeps_its_direction() {
    let mut fixture = Fixture::new();
    [(10, Some(9000)), (12, Some(u16::MAX)), (14, None)]
        .into_iter()
        .for_each(|(ms, hat)| fixture.lose(ms, |state| state.povs[3] = hat));
    fixture.deliver(20);
    fixture.run_to(100);
    let hats: Vec<_> = fixture.log.iter().map(|(_, state)| state.povs[3]).collect();
    assert_eq!(hats, [Some(9000), Some(u16::MAX), None]);
}

#[test]
fn a_change_too_large_for_the_journal_arrives_whole() {
    let mut fixture = Fixture::new();
    fixture.lose(10, |state| state.buttons = (0..200).collect());
    fixture.send(11, toggle(255));
    assert_eq!(fixture.presses(), [(11, (0..200).chain([255]).collect())]);
}

#[test]
fn mouse_distance_is_exact_through_loss_repeats_and_clicks() {
    let mut fixture = Fixture::new();
    let nudge = |state: &mut InputState| (state.mouse_raw, state.mouse_wheel) = ([5, -1], [120, 0]);
    fixture.send(10, nudge);
    fixture.deliver(12);
    fixture.send(13, nudge);
    fixture.lose(14, |state| state.buttons.set(0, true));
    fixture.lose(15, |state| state.buttons.set(0, false));
    fixture.deliver(17);
    fixture.deliver(60);
    fixture.lose(61, nudge);
    fixture.send(62, |state| (state.mouse_raw, state.mouse_wheel) = Default::default());
    assert_eq!(fixture.presses().len(), 3);
    let sum =
        |of: fn(&InputState) -> i32| fixture.log.iter().map(|(_, state)| of(state)).sum::<i32>();
    assert_eq!(
        [sum(|it| it.mouse_raw[0]), sum(|it| it.mouse_raw[1]), sum(|it| it.mouse_wheel[0])],
        [25, -5, 600]
    );
    assert_eq!(fixture.shown, fixture.real);
}

#[test]
fn lost_gyro_samples_come_back_as_their_mean() {
    let mut fixture = Fixture::new();
    let sample = |ms: u64, rate: f32| {
        move |state: &mut InputState| {
            (state.sensor_us, state.gyro) = (Some(ms * 1000), Some([0.0, rate, 0.0]))
        }
    };
    fixture.send(4, sample(4, 1.0));
    fixture.lose(8, sample(8, 2.0));
    fixture.lose(12, sample(12, 6.0));
    fixture.send(16, sample(16, 1.5));
    let seen: Vec<_> =
        fixture.log.iter().map(|(_, it)| (it.sensor_us.unwrap(), it.gyro.unwrap()[1])).collect();
    assert_eq!(seen, [(4000, 1.0), (12_000, 4.0), (16_000, 1.5)]);
}

#[test]
fn after_a_stall_a_recent_tap_is_shown_for_long_enough_and_an_old_one_not_at_all() {
    let mut fixture = Fixture::new();
    for (ms, button) in [(100, 0), (150, 0), (900, 1), (950, 1)] {
        fixture.lose(ms, toggle(button));
        fixture.deliver_at(ms, 1000);
    }
    assert_eq!(fixture.presses(), [(1000, vec![1]), (1020, vec![])]);
}

#[test]
fn a_lost_state_without_a_sample_invents_no_rotation() {
    let mut fixture = Fixture::new();
    let sample = |ms: u64| {
        move |it: &mut InputState| (it.sensor_us, it.gyro) = (Some(ms * 1000), Some([3.0; 3]))
    };
    [4, 8, 12].into_iter().for_each(|ms| fixture.send(ms, sample(ms)));
    fixture.lose(13, |state| state.sensor_us = None);
    fixture.send(16, sample(16));
    assert!(
        fixture.log.iter().all(|(_, state)| state.gyro.unwrap()[0] >= 0.0),
        "{:?}",
        fixture.log
    );
}

#[test]
fn mouse_travel_from_before_a_release_is_dropped() {
    let mut fixture = Fixture::new();
    fixture.lose(10, |state| state.mouse_raw = [900, 0]);
    fixture.recovery.discard_pending();
    fixture.send(5000, |state| state.mouse_raw = [1, 0]);
    assert_eq!(fixture.log.iter().map(|(_, state)| state.mouse_raw[0]).collect::<Vec<_>>(), [1]);
}

#[test]
fn a_tap_s_age_and_its_frame_s_delay_share_one_limit() {
    for (arrival_ms, presses) in [(255, 2), (460, 0)] {
        let mut fixture = Fixture::new();
        fixture.lose(10, toggle(0));
        fixture.lose(20, toggle(0));
        fixture.deliver_at(230, arrival_ms);
        assert_eq!(fixture.presses().len(), presses, "at {arrival_ms} ms");
    }
}

#[test]
fn taps_that_were_waiting_when_this_computer_stalled_are_dropped() {
    let mut fixture = Fixture::new();
    [10, 12, 14, 16].into_iter().for_each(|ms| fixture.lose(ms, toggle(0)));
    fixture.deliver(50);
    fixture.now_ms = 399;
    fixture.deliver(410);
    assert_eq!(fixture.presses(), [(50, vec![0]), (410, vec![])]);
}

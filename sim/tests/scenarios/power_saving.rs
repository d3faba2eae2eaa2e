//! Wi-Fi radios that doze, and keeping them awake during play.

use std::time::Duration;

use padlink_link::wire::input::InputState;
use padlink_sim::{Conditions, Generation, millis, seconds};

use crate::fixture::{Fixture, press};

/// Taps a button, and returns how long the press took to reach the game.
fn tap(fixture: &mut Fixture) -> Duration {
    let pressed_at = fixture.world.now();
    fixture.world.set_input(fixture.pad, press);
    fixture.wait_for_state(millis(120));
    let delay = fixture.world.now() - pressed_at;
    fixture.world.run_for(millis(50));
    fixture.world.set_input(fixture.pad, |state| *state = InputState::default());
    delay
}

/// The longest delay of ten presses, each after a pause of a little over this long.
fn slowest_press(fixture: &mut Fixture, pause: Duration) -> Duration {
    tap(fixture);
    let delays = (0..10).map(|step| {
        fixture.world.run_for(pause + millis(37) * step);
        tap(fixture)
    });
    delays.max().unwrap_or_default()
}

#[test]
fn a_radio_stays_awake_through_a_pause_and_dozes_once_play_has_stopped() {
    for dozes_after in [millis(25), millis(100)] {
        let mut fixture = Fixture::linked(1);
        fixture.world.set_power_saving(fixture.office, Some(dozes_after));
        assert!(slowest_press(&mut fixture, seconds(10)) <= millis(1));
        assert!(slowest_press(&mut fixture, seconds(61)) > millis(50));
    }
}

#[test]
fn one_datagram_that_is_lost_or_late_does_not_let_it_doze() {
    let mut fixture = Fixture::linked(1);
    fixture.world.set_power_saving(fixture.office, Some(millis(25)));
    tap(&mut fixture);
    for step in 0..40 {
        fixture.world.run_for(seconds(1) + millis(step));
        fixture.world.set_conditions(Conditions { loss: 1.0, ..Conditions::WIRED });
        fixture.world.run_for(millis(10));
        fixture.world.set_conditions(Conditions::WIRED);
        fixture.world.run_for(millis(16));
        assert!(tap(&mut fixture) <= millis(1), "at step {step}");
    }
}

#[test]
fn a_padforge_s_radio_is_kept_awake_too() {
    let mut fixture = Fixture::mixed([None, Some(Generation::V5_2)]);
    fixture.world.set_power_saving(fixture.office, Some(millis(25)));
    assert!(slowest_press(&mut fixture, seconds(10)) <= millis(10));
}

#[test]
fn the_owner_s_radio_is_awake_for_rumble_in_a_pause() {
    let mut fixture = Fixture::linked(1);
    fixture.world.set_power_saving(fixture.den, Some(millis(25)));
    tap(&mut fixture);
    for step in 1..=5 {
        fixture.world.run_for(seconds(10) + millis(37) * step);
        fixture.start_rumble(Some(millis(100)));
        fixture.world.run_for(millis(1));
        assert_ne!(fixture.levels(fixture.pad).last().copied().unwrap_or(0), 0);
    }
}

#[test]
fn a_link_is_quiet_until_its_first_input_and_again_a_minute_after_its_last() {
    let rate = |it: &mut Fixture| it.datagrams_per_second(|it| it.world.run_for(seconds(20)));
    let mut fixture = Fixture::unpaired(1);
    // Play before there is a link does not count.
    fixture.world.set_input(fixture.pad, press);
    fixture.world.set_input(fixture.pad, |state| *state = InputState::default());
    fixture.world.pair(fixture.office, fixture.den);
    fixture.world.run_for(seconds(20));
    assert!(rate(&mut fixture) <= 5.0);

    tap(&mut fixture);
    fixture.world.run_for(seconds(39));
    assert!(rate(&mut fixture) >= 50.0);
    fixture.world.run_for(seconds(3));
    assert!(rate(&mut fixture) <= 5.0);
}

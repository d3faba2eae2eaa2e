//! A game's rumble reaches the real pad, and always ends.

use std::time::Duration;

use padlink_link::ports::RumbleCommand;
use padlink_sim::{World, millis, seconds};

use crate::fixture::{BAD_WIFI, Fixture, STRENGTH, assert_millis};

/// A second into a rumble that has no end of its own.
fn rumbling(seed: u64) -> Fixture {
    let mut fixture = Fixture::linked(seed);
    fixture.start_rumble(None);
    fixture.world.run_for(seconds(1));
    fixture
}

/// Does `act`, and returns how much later the motor stopped, having started and stopped only once.
#[track_caller]
fn stop_delay(mut fixture: Fixture, act: impl FnOnce(&mut Fixture)) -> Duration {
    let start = fixture.world.now();
    act(&mut fixture);
    fixture.world.run_for(seconds(30));
    match fixture.world.motor_levels(fixture.pad)[..] {
        [(_, STRENGTH), (stopped, 0)] => stopped - start,
        ref levels => panic!("the motor did {levels:?}"),
    }
}

#[test]
fn rumble_plays_for_as_long_as_the_game_asked() {
    let mut fixture = Fixture::linked(1);
    let arrival = fixture.world.now() + millis(1);
    fixture.start_rumble(Some(millis(2500)));
    fixture.world.run_for(seconds(30));
    let levels = fixture.world.motor_levels(fixture.pad);
    assert_eq!(levels, [(arrival, STRENGTH), (arrival + millis(2500), 0)]);
}

#[test]
fn rumble_does_not_stutter_on_a_bad_network_and_its_stop_survives_loss() {
    for seed in 0..8 {
        let mut fixture = rumbling(seed);
        fixture.world.set_conditions(BAD_WIFI);
        fixture.world.run_for(seconds(10));
        let delay = stop_delay(fixture, |Fixture { world, den, office, .. }| {
            world.cut(*office, *den);
            world.rumble(*office, 1, RumbleCommand::Play { id: 0, count: 0 });
            world.run_for(millis(20));
            world.heal();
        });
        assert_millis(delay, 20..=200);
    }
}

#[test]
fn rumble_ends_within_half_a_second_of_the_consumer_falling_silent() {
    let delay = stop_delay(rumbling(1), |fixture| fixture.world.cut_power(fixture.office));
    assert_millis(delay, 400..=500);
}

#[test]
fn rumble_ends_at_once_when_the_consumer_exits_or_is_killed() {
    for leave in [World::stop, World::kill] {
        assert_millis(
            stop_delay(rumbling(1), |fixture| leave(&mut fixture.world, fixture.office)),
            1..=1,
        );
    }
}

#[test]
fn an_owner_stops_its_motors_before_it_exits() {
    assert_millis(stop_delay(rumbling(1), |fixture| fixture.world.stop(fixture.den)), 0..=0);
}

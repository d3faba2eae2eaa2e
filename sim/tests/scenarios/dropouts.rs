//! When an owner goes, nothing sticks, and the game keeps its pad while the owner may return.

use std::time::Duration;

use padlink_link::wire::input::InputState;
use padlink_link::{Placement, UnlinkReason};
use padlink_sim::{HostId, TraceEvent, World, millis, seconds};

use crate::fixture::{Fixture, assert_millis};

/// How long after `start` something that happened in the office just once did so.
#[track_caller]
fn delay(fixture: &Fixture, start: Duration, matches: impl Fn(&TraceEvent) -> bool) -> Duration {
    match fixture.world.trace().times(fixture.office, matches)[..] {
        [at] => at - start,
        ref times => panic!("it happened at {times:?}"),
    }
}

fn went_neutral(event: &TraceEvent) -> bool {
    matches!(event, TraceEvent::PadUpdated(_, state) if **state == InputState::default())
}

fn went_offline(event: &TraceEvent) -> bool {
    matches!(event, TraceEvent::Placed { placement: Placement::Offline, .. })
}

fn unlinked(expected: UnlinkReason) -> impl Fn(&TraceEvent) -> bool {
    move |event| matches!(event, TraceEvent::Unlinked(_, reason) if *reason == expected)
}

fn pad_removed(event: &TraceEvent) -> bool {
    matches!(event, TraceEvent::PadDestroyed(_))
}

/// The den leaves with a button held, for good. Also returns when.
fn after_owner_left(leave: fn(&mut World, HostId)) -> (Fixture, Duration) {
    let mut fixture = Fixture::holding(1);
    let start = fixture.world.now();
    leave(&mut fixture.world, fixture.den);
    fixture.world.run_for(seconds(120));
    (fixture, start)
}

#[test]
fn a_silent_owner_is_released_then_offline_then_unlinked_and_its_pad_goes_last() {
    let (fixture, start) = after_owner_left(World::cut_power);
    assert_millis(delay(&fixture, start, went_neutral), 400..=500);
    assert_millis(delay(&fixture, start, went_offline), 3000..=3001);
    assert_millis(delay(&fixture, start, unlinked(UnlinkReason::Timeout)), 15_000..=15_001);
    assert_millis(delay(&fixture, start, pad_removed), 60_000..=70_000);
}

#[test]
fn a_killed_owner_is_released_at_once_and_its_pad_waits() {
    let (fixture, start) = after_owner_left(World::kill);
    assert_millis(delay(&fixture, start, went_neutral), 1..=1);
    assert_millis(delay(&fixture, start, unlinked(UnlinkReason::Closed)), 1..=1);
    assert_millis(delay(&fixture, start, pad_removed), 60_000..=70_000);
}

#[test]
fn an_owner_that_says_goodbye_takes_its_pad_at_once() {
    let (fixture, start) = after_owner_left(World::stop);
    assert_millis(delay(&fixture, start, unlinked(UnlinkReason::Goodbye)), 1..=1);
    assert_millis(delay(&fixture, start, pad_removed), 1..=1);
}

#[test]
fn the_game_keeps_the_same_pad_through_any_dropout_of_up_to_a_minute() {
    for (seed, outage) in (0..).zip([1, 5, 14, 16, 20, 60, 60, 60].map(seconds)) {
        for both_ways in [false, true] {
            let mut fixture = Fixture::holding(seed);
            fixture.world.cut(fixture.den, fixture.office);
            if both_ways {
                fixture.world.cut(fixture.office, fixture.den);
            }
            fixture.world.run_for(outage);
            assert_eq!(fixture.world.virtual_state(fixture.office, 1), Some(InputState::default()));

            fixture.world.heal();
            fixture.wait_for_state(seconds(3));
            fixture.world.run_for(seconds(90));
            assert_eq!(fixture.pads_made_and_removed(), (1, 0), "out for {outage:?}");
            assert_eq!(fixture.shown().len(), 3, "held, released and held, after {outage:?}");
        }
    }
}

#[test]
fn the_game_keeps_the_same_pad_while_the_owner_reboots() {
    for leave in [World::kill, World::cut_power] {
        let mut fixture = Fixture::holding(1);
        leave(&mut fixture.world, fixture.den);
        fixture.world.run_for(seconds(60));
        fixture.world.start(fixture.den);
        fixture.wait_for_state(seconds(3));
        assert_eq!(fixture.pads_made_and_removed(), (1, 0));
    }
}

#[test]
fn an_unplugged_pad_is_released_at_once_and_is_the_same_pad_when_replugged() {
    let mut fixture = Fixture::holding(1);
    let start = fixture.world.now();
    fixture.world.unplug(fixture.pad);
    fixture.world.run_for(seconds(60));
    assert_millis(delay(&fixture, start, went_neutral), 1..=1);

    fixture.world.replug(fixture.pad);
    fixture.wait_for_state(millis(1));
    assert_eq!(fixture.pads_made_and_removed(), (1, 0));
}

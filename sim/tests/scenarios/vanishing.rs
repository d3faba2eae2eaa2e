//! When an owner goes, nothing sticks, and the game keeps its pad for as long as there is hope.

use std::time::Duration;

use padlink_link::wire::input::InputState;
use padlink_link::{Placement, UnlinkReason};
use padlink_sim::{Happening, HostId, World, millis, seconds};

use crate::stage::{Stage, assert_millis};

/// How long after `start` something that happened in the office just once did so.
#[track_caller]
fn delay(stage: &Stage, start: Duration, matches: impl Fn(&Happening) -> bool) -> Duration {
    match stage.world.trace().times(stage.office, matches)[..] {
        [at] => at - start,
        ref times => panic!("it happened at {times:?}"),
    }
}

fn went_neutral(what: &Happening) -> bool {
    matches!(what, Happening::PadShowed(_, state) if **state == InputState::default())
}

fn went_offline(what: &Happening) -> bool {
    matches!(what, Happening::Placed { placement: Placement::Offline, .. })
}

fn unlinked(expected: UnlinkReason) -> impl Fn(&Happening) -> bool {
    move |what| matches!(what, Happening::Unlinked(_, reason) if *reason == expected)
}

fn pad_went(what: &Happening) -> bool {
    matches!(what, Happening::PadDestroyed(_))
}

/// The den leaves with a button held, for good. Also returns when.
fn deserted(leave: fn(&mut World, HostId)) -> (Stage, Duration) {
    let mut stage = Stage::holding(1);
    let start = stage.world.now();
    leave(&mut stage.world, stage.den);
    stage.world.run_for(seconds(120));
    (stage, start)
}

#[test]
fn a_silent_owner_is_released_then_offline_then_unlinked_and_its_pad_goes_last() {
    let (stage, start) = deserted(World::cut_power);
    assert_millis(delay(&stage, start, went_neutral), 400..=500);
    assert_millis(delay(&stage, start, went_offline), 3000..=3001);
    assert_millis(delay(&stage, start, unlinked(UnlinkReason::Timeout)), 15_000..=15_001);
    assert_millis(delay(&stage, start, pad_went), 60_000..=70_000);
}

#[test]
fn a_killed_owner_is_released_at_once_and_its_pad_waits() {
    let (stage, start) = deserted(World::kill);
    assert_millis(delay(&stage, start, went_neutral), 1..=1);
    assert_millis(delay(&stage, start, unlinked(UnlinkReason::Closed)), 1..=1);
    assert_millis(delay(&stage, start, pad_went), 60_000..=70_000);
}

#[test]
fn an_owner_that_says_goodbye_takes_its_pad_at_once() {
    let (stage, start) = deserted(World::stop);
    assert_millis(delay(&stage, start, unlinked(UnlinkReason::Goodbye)), 1..=1);
    assert_millis(delay(&stage, start, pad_went), 1..=1);
}

#[test]
fn the_game_keeps_the_same_pad_through_any_dropout_of_up_to_a_minute() {
    for (seed, outage) in (0..).zip([1, 5, 14, 16, 20, 60, 60, 60].map(seconds)) {
        for both_ways in [false, true] {
            let mut stage = Stage::holding(seed);
            stage.world.cut(stage.den, stage.office);
            if both_ways {
                stage.world.cut(stage.office, stage.den);
            }
            stage.world.run_for(outage);
            assert_eq!(stage.world.virtual_state(stage.office, 1), Some(InputState::default()));

            stage.world.heal();
            stage.wait_until_in_step(seconds(3));
            stage.world.run_for(seconds(90));
            assert_eq!(stage.pads_made_and_removed(), (1, 0), "out for {outage:?}");
            assert_eq!(stage.shown().len(), 3, "held, released and held, after {outage:?}");
        }
    }
}

#[test]
fn the_game_keeps_the_same_pad_while_the_owner_reboots() {
    for leave in [World::kill, World::cut_power] {
        let mut stage = Stage::holding(1);
        leave(&mut stage.world, stage.den);
        stage.world.run_for(seconds(60));
        stage.world.start(stage.den);
        stage.wait_until_in_step(seconds(3));
        assert_eq!(stage.pads_made_and_removed(), (1, 0));
    }
}

#[test]
fn an_unplugged_pad_is_released_at_once_and_is_the_same_pad_when_replugged() {
    let mut stage = Stage::holding(1);
    let start = stage.world.now();
    stage.world.unplug(stage.pad);
    stage.world.run_for(seconds(60));
    assert_millis(delay(&stage, start, went_neutral), 1..=1);

    stage.world.replug(stage.pad);
    stage.wait_until_in_step(millis(1));
    assert_eq!(stage.pads_made_and_removed(), (1, 0));
}

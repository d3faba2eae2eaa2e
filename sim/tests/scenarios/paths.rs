//! Moving between the relay and a direct path in mid-play.

use padlink_link::Path;
use padlink_link::wire::input::button;
use padlink_sim::NatKind::{Double, PortRestricted, Random, Sequential};
use padlink_sim::{Crossing, Generation, Happening, Service, millis, seconds};

use crate::stage::{Stage, untimed};

/// Ten taps a second, for this many seconds.
fn tap(stage: &mut Stage, seconds: usize) {
    for down in [true, false].repeat(seconds * 10) {
        stage.world.play(stage.pad, |state| state.buttons.set(button::SOUTH, down));
        stage.world.run_for(millis(50));
    }
}

fn taps_shown(stage: &mut Stage) -> usize {
    stage.world.run_for(millis(500));
    stage.shown().iter().filter(|state| state.buttons.iter().count() == 1).count()
}

fn paths_announced(stage: &Stage) -> Vec<Path> {
    untimed(stage.world.trace().select(stage.office, |what| match what {
        Happening::PathChanged(_, path) => Some(*path),
        _ => None,
    }))
}

fn cut_direct_path(stage: &mut Stage) {
    stage.world.cut(stage.den, stage.office);
    stage.world.cut(stage.office, stage.den);
}

#[test]
fn no_press_is_lost_as_the_link_goes_direct_falls_back_and_returns() {
    let mut stage = Stage::abroad([PortRestricted; 2]);
    stage.enter_code();
    stage.wait_until_linked(seconds(3));
    assert_eq!(stage.world.path(stage.office, stage.den), Some(Path::Relay));
    tap(&mut stage, 3);
    cut_direct_path(&mut stage);
    tap(&mut stage, 30);
    stage.world.heal();
    tap(&mut stage, 3);

    assert_eq!(paths_announced(&stage), [Path::Direct, Path::Relay, Path::Direct]);
    assert_eq!(taps_shown(&mut stage), 360);
    assert_eq!(
        (stage.pads_made_and_removed(), stage.links_made_and_ended(stage.office)),
        ((1, 0), (1, 0))
    );
}

#[test]
fn a_path_that_fails_one_way_is_left_too() {
    let mut stage = Stage::linked_abroad([PortRestricted; 2]);
    tap(&mut stage, 1);
    stage.world.cut(stage.den, stage.office);
    tap(&mut stage, 5);
    stage.wait_for_path(Path::Relay, millis(0));
    assert_eq!(taps_shown(&mut stage), 60);
}

#[test]
fn a_restarted_router_or_a_move_costs_only_a_spell_on_the_relay() {
    let mut stage = Stage::linked_abroad([PortRestricted; 2]);
    stage.world.put_behind(stage.den, PortRestricted);
    stage.wait_for_path(Path::Relay, seconds(4));
    stage.wait_for_path(Path::Direct, seconds(20));
    stage.world.move_to(stage.office, [10, 0, 0, 88].into());
    stage.world.run_for(seconds(6));
    stage.wait_for_path(Path::Direct, millis(0));
    assert_eq!(stage.links_made_and_ended(stage.office), (1, 0));
}

#[test]
fn a_link_that_was_punched_gets_a_relay_to_fall_back_on() {
    let mut stage = Stage::abroad([PortRestricted; 2]);
    stage.world.set_up(&Service::RELAYS, false);
    stage.enter_code();
    stage.wait_until_linked(seconds(10));
    stage.world.set_up(&Service::RELAYS, true);
    stage.world.run_for(seconds(20));
    cut_direct_path(&mut stage);
    stage.wait_for_path(Path::Relay, seconds(4));
    assert_eq!(stage.links_made_and_ended(stage.office), (1, 0));
}

#[test]
fn a_direct_link_does_not_need_its_relay() {
    let mut stage = Stage::linked_abroad([PortRestricted; 2]);
    stage.world.set_up(&Service::RELAYS, false);
    stage.world.run_for(seconds(60));
    tap(&mut stage, 1);
    assert_eq!((taps_shown(&mut stage), stage.links_made_and_ended(stage.office)), (10, (1, 0)));
}

#[test]
fn a_relay_that_restarts_is_rejoined_under_the_same_link() {
    let mut stage = Stage::linked_abroad([Random; 2]);
    stage.world.set_up(&Service::RELAYS, false);
    stage.world.run_for(seconds(3));
    stage.world.set_up(&Service::RELAYS, true);
    stage.world.run_for(seconds(30));
    assert_eq!(stage.links_made_and_ended(stage.office), (1, 0));
}

#[test]
fn what_a_stalled_relay_held_back_is_not_played() {
    for owner in [None, Some(Generation::V5_2)] {
        let mut stage = Stage::mixed_abroad([Random; 2], [owner, None]);
        stage.enter_code();
        stage.world.run_for(seconds(5));
        stage.world.stall_relays(millis(2500));
        tap(&mut stage, 2);
        stage.world.run_for(seconds(1));
        assert_eq!(taps_shown(&mut stage), 0, "{owner:?}");
        tap(&mut stage, 1);
        assert_eq!(taps_shown(&mut stage), 10, "{owner:?}");
    }
}

#[test]
fn a_link_with_padforge_falls_back_and_returns() {
    let model = Some(Generation::V5_2);
    let mut stage = Stage::mixed_abroad([PortRestricted; 2], [model, None]);
    stage.enter_code();
    stage.wait_for_path(Path::Direct, seconds(5));
    cut_direct_path(&mut stage);
    stage.wait_for_path(Path::Relay, seconds(10));
    stage.world.run_for(seconds(30));
    stage.world.heal();
    stage.wait_for_path(Path::Direct, seconds(20));
    assert_eq!(
        (stage.links_made_and_ended(stage.office), stage.world.puzzles(stage.den)),
        ((1, 0), vec![])
    );
}

#[test]
fn ipv6_joins_two_random_routers() {
    let mut stage = Stage::abroad([Random; 2]);
    stage.world.add_ipv6(stage.den);
    stage.world.add_ipv6(stage.office);
    stage.enter_code();
    stage.wait_for_path(Path::Direct, seconds(4));
}

#[test]
fn a_forwarded_port_does_too_unless_a_second_router_hides_it() {
    for (router, path) in [(Random, Path::Direct), (Double, Path::Relay)] {
        let mut stage = Stage::mixed_abroad([Random, router], [Some(Generation::V5_2), None]);
        stage.world.allow_port_mapping(stage.office);
        stage.enter_code();
        stage.world.run_for(seconds(30));
        stage.wait_for_path(path, millis(0));
    }
}

#[test]
fn spraying_and_counting_do_not_depend_on_a_lucky_seed() {
    for seed in 0..6 {
        for routers in [[Random, PortRestricted], [Sequential; 2]] {
            assert_eq!(Crossing::measure(seed, routers, [None; 2]).path, Path::Direct, "{seed}");
        }
    }
}

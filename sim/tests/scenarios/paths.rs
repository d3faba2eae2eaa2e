//! Moving between the relay and a direct path in mid-play.

use padlink_link::Path;
use padlink_link::wire::input::button;
use padlink_sim::NatKind::{Double, PortRestricted, Random, Sequential};
use padlink_sim::{CallResult, Generation, Service, TraceEvent, millis, seconds};

use crate::fixture::{Fixture, untimed};

/// Ten taps a second, for this many seconds.
fn tap(fixture: &mut Fixture, seconds: usize) {
    for down in [true, false].repeat(seconds * 10) {
        fixture.world.set_input(fixture.pad, |state| state.buttons.set(button::SOUTH, down));
        fixture.world.run_for(millis(50));
    }
}

fn taps_shown(fixture: &mut Fixture) -> usize {
    fixture.world.run_for(millis(500));
    fixture.shown().iter().filter(|state| state.buttons.iter().count() == 1).count()
}

fn paths_announced(fixture: &Fixture) -> Vec<Path> {
    untimed(fixture.world.trace().select(fixture.office, |event| match event {
        TraceEvent::PathChanged(_, path) => Some(*path),
        _ => None,
    }))
}

fn cut_direct_path(fixture: &mut Fixture) {
    fixture.world.cut(fixture.den, fixture.office);
    fixture.world.cut(fixture.office, fixture.den);
}

#[test]
fn no_press_is_lost_as_the_link_goes_direct_falls_back_and_returns() {
    let mut fixture = Fixture::on_internet([PortRestricted; 2]);
    fixture.enter_code();
    fixture.wait_until_linked(seconds(3));
    assert_eq!(fixture.world.path(fixture.office, fixture.den), Some(Path::Relay));
    tap(&mut fixture, 3);
    cut_direct_path(&mut fixture);
    tap(&mut fixture, 30);
    fixture.world.heal();
    tap(&mut fixture, 3);

    assert_eq!(paths_announced(&fixture), [Path::Direct, Path::Relay, Path::Direct]);
    assert_eq!(taps_shown(&mut fixture), 360);
    assert_eq!(
        (fixture.pads_made_and_removed(), fixture.links_made_and_ended(fixture.office)),
        ((1, 0), (1, 0))
    );
}

#[test]
fn a_path_that_fails_one_way_is_left_too() {
    let mut fixture = Fixture::linked_on_internet([PortRestricted; 2]);
    tap(&mut fixture, 1);
    fixture.world.cut(fixture.den, fixture.office);
    tap(&mut fixture, 5);
    fixture.wait_for_path(Path::Relay, millis(0));
    assert_eq!(taps_shown(&mut fixture), 60);
}

#[test]
fn a_restarted_router_or_a_move_costs_only_some_time_on_the_relay() {
    let mut fixture = Fixture::linked_on_internet([PortRestricted; 2]);
    fixture.world.put_behind(fixture.den, PortRestricted);
    fixture.wait_for_path(Path::Relay, seconds(4));
    fixture.wait_for_path(Path::Direct, seconds(20));
    fixture.world.move_to(fixture.office, [10, 0, 0, 88].into());
    fixture.world.run_for(seconds(6));
    fixture.wait_for_path(Path::Direct, millis(0));
    assert_eq!(fixture.links_made_and_ended(fixture.office), (1, 0));
}

#[test]
fn a_link_that_was_punched_gets_a_relay_to_fall_back_on() {
    let mut fixture = Fixture::on_internet([PortRestricted; 2]);
    fixture.world.set_services_up(&Service::RELAYS, false);
    fixture.enter_code();
    fixture.wait_until_linked(seconds(10));
    fixture.world.set_services_up(&Service::RELAYS, true);
    fixture.world.run_for(seconds(20));
    cut_direct_path(&mut fixture);
    fixture.wait_for_path(Path::Relay, seconds(4));
    assert_eq!(fixture.links_made_and_ended(fixture.office), (1, 0));
}

#[test]
fn a_direct_link_does_not_need_its_relay() {
    let mut fixture = Fixture::linked_on_internet([PortRestricted; 2]);
    fixture.world.set_services_up(&Service::RELAYS, false);
    fixture.world.run_for(seconds(60));
    tap(&mut fixture, 1);
    assert_eq!(
        (taps_shown(&mut fixture), fixture.links_made_and_ended(fixture.office)),
        (10, (1, 0))
    );
}

#[test]
fn a_relay_that_restarts_is_rejoined_under_the_same_link() {
    let mut fixture = Fixture::linked_on_internet([Random; 2]);
    fixture.world.set_services_up(&Service::RELAYS, false);
    fixture.world.run_for(seconds(3));
    fixture.world.set_services_up(&Service::RELAYS, true);
    fixture.world.run_for(seconds(30));
    assert_eq!(fixture.links_made_and_ended(fixture.office), (1, 0));
}

#[test]
fn what_a_stalled_relay_held_back_is_not_played() {
    for owner in [None, Some(Generation::V5_2)] {
        let mut fixture = Fixture::mixed_on_internet([Random; 2], [owner, None]);
        fixture.enter_code();
        fixture.world.run_for(seconds(5));
        fixture.world.stall_relays(millis(2500));
        tap(&mut fixture, 2);
        fixture.world.run_for(seconds(1));
        assert_eq!(taps_shown(&mut fixture), 0, "{owner:?}");
        tap(&mut fixture, 1);
        assert_eq!(taps_shown(&mut fixture), 10, "{owner:?}");
    }
}

#[test]
fn a_link_with_padforge_falls_back_and_returns() {
    let model = Some(Generation::V5_2);
    let mut fixture = Fixture::mixed_on_internet([PortRestricted; 2], [model, None]);
    fixture.enter_code();
    fixture.wait_for_path(Path::Direct, seconds(5));
    cut_direct_path(&mut fixture);
    fixture.wait_for_path(Path::Relay, seconds(10));
    fixture.world.run_for(seconds(30));
    fixture.world.heal();
    fixture.wait_for_path(Path::Direct, seconds(20));
    assert_eq!(
        (fixture.links_made_and_ended(fixture.office), fixture.world.anomalies(fixture.den)),
        ((1, 0), vec![])
    );
}

#[test]
fn ipv6_joins_two_random_routers() {
    let mut fixture = Fixture::on_internet([Random; 2]);
    fixture.world.add_ipv6(fixture.den);
    fixture.world.add_ipv6(fixture.office);
    fixture.enter_code();
    fixture.wait_for_path(Path::Direct, seconds(4));
}

#[test]
fn a_forwarded_port_does_too_unless_a_second_router_hides_it() {
    for (router, path) in [(Random, Path::Direct), (Double, Path::Relay)] {
        let mut fixture =
            Fixture::mixed_on_internet([Random, router], [Some(Generation::V5_2), None]);
        fixture.world.allow_port_mapping(fixture.office);
        fixture.enter_code();
        fixture.world.run_for(seconds(30));
        fixture.wait_for_path(path, millis(0));
    }
}

#[test]
fn port_spraying_and_prediction_do_not_depend_on_a_lucky_seed() {
    for seed in 0..6 {
        for routers in [[Random, PortRestricted], [Sequential; 2]] {
            assert_eq!(CallResult::measure(seed, routers, [None; 2]).path, Path::Direct, "{seed}");
        }
    }
}

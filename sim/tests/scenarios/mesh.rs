//! Any number of owners and consumers, each getting only what is meant for it.

use padlink_link::Sharing;
use padlink_sim::{ProblemKind, TraceEvent, millis, seconds};

use crate::fixture::{Fixture, press, untimed};

#[test]
fn one_pad_feeds_several_consumers() {
    let mut fixture = Fixture::linked(1);
    let others = ["attic", "shed"].map(|name| fixture.add_peer_of(fixture.den, name));
    fixture.world.set_input(fixture.pad, press);
    fixture.world.run_for(millis(1));
    assert!(others.into_iter().chain([fixture.office]).all(|host| fixture.sees_press(host, 1)));
}

#[test]
fn the_owner_hears_of_each_change_to_a_pad_s_consumers_and_of_nothing_else() {
    let mut fixture = Fixture::linked(1);
    let attic = fixture.add_peer_of(fixture.den, "attic");
    fixture.world.plug(fixture.den, "another pad");
    fixture.edit_peer(fixture.den, attic, |peer| peer.sharing = Sharing::Only([].into()));
    fixture.world.cut_power(fixture.office);
    fixture.world.run_for(seconds(20));

    let counts = fixture.world.trace().select(fixture.den, |event| match event {
        TraceEvent::Consumers { id, consumers } if id == "pad" => Some(consumers.len()),
        _ => None,
    });
    assert_eq!(untimed(counts), [1, 2, 1, 0]);
}

#[test]
fn pads_with_one_id_from_two_owners_stay_apart_and_feedback_finds_its_owner() {
    let mut fixture = Fixture::linked(1);
    let attic = fixture.add_peer_of(fixture.office, "attic");
    let second = fixture.world.plug(attic, "pad");
    fixture.world.set_input(second, press);
    fixture.settle();
    assert_eq!([1, 2].map(|number| fixture.sees_press(fixture.office, number)), [false, true]);

    fixture.rumble_at((fixture.office, 1), 111, None);
    fixture.rumble_at((fixture.office, 2), 222, None);
    fixture.settle();
    assert_eq!([fixture.levels(fixture.pad), fixture.levels(second)], [[111], [222]]);
}

#[test]
fn both_directions_run_on_one_link() {
    let mut fixture = Fixture::holding(1);
    let theirs = fixture.world.plug(fixture.office, "pad");
    fixture.world.set_input(theirs, press);
    fixture.settle();
    fixture.rumble_at((fixture.office, 1), 111, None);
    fixture.rumble_at((fixture.den, 1), 222, None);
    fixture.settle();

    assert_eq!([fixture.levels(fixture.pad), fixture.levels(theirs)], [[111], [222]]);
    for host in [fixture.den, fixture.office] {
        assert!(fixture.sees_press(host, 1));
        fixture.assert_seats(host, &[("pad", 1)]);
        assert_eq!(fixture.links_made_and_ended(host), (1, 0));
    }
}

#[test]
fn a_pad_withdrawn_from_one_peer_goes_at_once_and_only_there() {
    let mut fixture = Fixture::holding(1);
    let attic = fixture.add_peer_of(fixture.den, "attic");
    fixture.world.plug(fixture.den, "spare");
    fixture.start_rumble(None);
    fixture.settle();

    let only_spare = Sharing::Only(["spare".to_owned()].into());
    fixture.edit_peer(fixture.den, fixture.office, |peer| peer.sharing = only_spare);
    assert_eq!(fixture.world.virtual_state(fixture.office, 1), None);
    assert_eq!(fixture.levels(fixture.pad).last(), Some(&0));
    fixture.assert_seats(fixture.office, &[("spare", 2)]);
    fixture.assert_seats(attic, &[("pad", 1), ("spare", 2)]);

    fixture.world.restart_with(fixture.den, |_| ());
    fixture.world.run_for(seconds(3));
    fixture.assert_seats(fixture.office, &[("spare", 2)]);

    fixture.edit_peer(fixture.den, fixture.office, |peer| peer.sharing = Sharing::All);
    assert!(fixture.sees_press(fixture.office, 1));
}

#[test]
fn a_node_that_only_shares_takes_no_pads_and_two_such_are_told() {
    let mut fixture = Fixture::holding(1);
    fixture.world.plug(fixture.office, "theirs");
    fixture.world.restart_with(fixture.den, |setup| setup.config.consume = false);
    fixture.world.run_for(seconds(3));
    fixture.assert_seats(fixture.den, &[]);
    assert_eq!(fixture.world.node(fixture.office).status().shared[0].consumers, []);
    assert!(fixture.sees_press(fixture.office, 1));

    fixture.world.restart_with(fixture.office, |setup| setup.config.consume = false);
    fixture.world.run_for(seconds(3));
    for host in [fixture.den, fixture.office] {
        assert_eq!(fixture.count_problems(host, ProblemKind::NobodyConsumes), 1);
    }
}

#[test]
fn peers_pair_play_and_reconnect_over_ipv6() {
    let mut fixture = Fixture::unpaired(1);
    fixture.world.move_to(fixture.den, "fd00::1".parse().unwrap());
    fixture.world.move_to(fixture.office, "fd00::2".parse().unwrap());
    fixture.world.set_input(fixture.pad, press);
    fixture.world.node(fixture.den).open_pairing();
    fixture.world.node(fixture.office).connect("[fd00::1]:27500".parse().unwrap());
    fixture.wait_for_state(seconds(1));
    fixture.world.run_for(seconds(2));

    for host in [fixture.den, fixture.office] {
        fixture.world.restart_with(host, |_| ());
    }
    fixture.wait_for_state(millis(1020));
}

//! Any number of owners and consumers, each getting only what is meant for it.

use padlink_link::Sharing;
use padlink_sim::{Trouble, millis, seconds};

use crate::stage::{Stage, press};

#[test]
fn one_pad_feeds_several_consumers() {
    let mut stage = Stage::linked(1);
    let others = ["attic", "shed"].map(|name| stage.add_peer_of(stage.den, name));
    stage.world.play(stage.pad, press);
    stage.world.run_for(millis(1));
    assert!(others.into_iter().chain([stage.office]).all(|host| stage.sees_press(host, 1)));
}

#[test]
fn pads_with_one_id_from_two_owners_stay_apart_and_feedback_finds_its_owner() {
    let mut stage = Stage::linked(1);
    let attic = stage.add_peer_of(stage.office, "attic");
    let second = stage.world.plug(attic, "pad");
    stage.world.play(second, press);
    stage.settle();
    assert_eq!([1, 2].map(|number| stage.sees_press(stage.office, number)), [false, true]);

    stage.rumble_at((stage.office, 1), 111, None);
    stage.rumble_at((stage.office, 2), 222, None);
    stage.settle();
    assert_eq!([stage.levels(stage.pad), stage.levels(second)], [[111], [222]]);
}

#[test]
fn both_directions_run_on_one_link() {
    let mut stage = Stage::holding(1);
    let theirs = stage.world.plug(stage.office, "pad");
    stage.world.play(theirs, press);
    stage.settle();
    stage.rumble_at((stage.office, 1), 111, None);
    stage.rumble_at((stage.den, 1), 222, None);
    stage.settle();

    assert_eq!([stage.levels(stage.pad), stage.levels(theirs)], [[111], [222]]);
    for host in [stage.den, stage.office] {
        assert!(stage.sees_press(host, 1));
        stage.assert_seats(host, &[("pad", 1)]);
        assert_eq!(stage.links_made_and_ended(host), (1, 0));
    }
}

#[test]
fn a_pad_withdrawn_from_one_peer_goes_at_once_and_only_there() {
    let mut stage = Stage::holding(1);
    let attic = stage.add_peer_of(stage.den, "attic");
    stage.world.plug(stage.den, "spare");
    stage.start_rumble(None);
    stage.settle();

    let only_spare = Sharing::Only(["spare".to_owned()].into());
    stage.edit_peer(stage.den, stage.office, |peer| peer.sharing = only_spare);
    assert_eq!(stage.world.virtual_state(stage.office, 1), None);
    assert_eq!(stage.levels(stage.pad).last(), Some(&0));
    stage.assert_seats(stage.office, &[("spare", 2)]);
    stage.assert_seats(attic, &[("pad", 1), ("spare", 2)]);

    stage.world.restart_with(stage.den, |_| ());
    stage.world.run_for(seconds(3));
    stage.assert_seats(stage.office, &[("spare", 2)]);

    stage.edit_peer(stage.den, stage.office, |peer| peer.sharing = Sharing::All);
    assert!(stage.sees_press(stage.office, 1));
}

#[test]
fn a_node_that_only_shares_takes_no_pads_and_two_such_are_told() {
    let mut stage = Stage::holding(1);
    stage.world.plug(stage.office, "theirs");
    stage.world.restart_with(stage.den, |setup| setup.config.consume = false);
    stage.world.run_for(seconds(3));
    stage.assert_seats(stage.den, &[]);
    assert_eq!(stage.world.node(stage.office).status().shared[0].consumers, []);
    assert!(stage.sees_press(stage.office, 1));

    stage.world.restart_with(stage.office, |setup| setup.config.consume = false);
    stage.world.run_for(seconds(3));
    for host in [stage.den, stage.office] {
        assert_eq!(stage.problems(host, Trouble::NobodyConsumes), 1);
    }
}

#[test]
fn peers_pair_play_and_reconnect_over_ipv6() {
    let mut stage = Stage::strangers(1);
    stage.world.move_to(stage.den, "fd00::1".parse().unwrap());
    stage.world.move_to(stage.office, "fd00::2".parse().unwrap());
    stage.world.play(stage.pad, press);
    stage.world.node(stage.den).open_pairing();
    stage.world.node(stage.office).connect("[fd00::1]:27500".parse().unwrap());
    stage.wait_until_in_step(seconds(1));
    stage.world.run_for(seconds(2));

    for host in [stage.den, stage.office] {
        stage.world.restart_with(host, |_| ());
    }
    stage.wait_until_in_step(millis(1020));
}

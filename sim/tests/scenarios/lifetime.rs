//! Links collide, restart, move and sleep, and the game is left with exactly one working pad.

use std::net::SocketAddr;
use std::time::Duration;

use padlink_sim::{Conditions, Datagram, World, millis, seconds};
use rand::RngExt;

use crate::stage::{Stage, press};

/// Gives the network a delay and jitter of the seed's choosing, and returns a gap of that order.
fn vary_network(stage: &mut Stage) -> Duration {
    let mut rng = stage.world.fork_rng();
    let [delay, jitter, gap] = [40, 40, 150].map(|most| millis(rng.random_range(0..most)));
    stage.world.set_conditions(Conditions {
        delay: delay + millis(1),
        jitter,
        ..Conditions::WIRED
    });
    gap
}

/// Has both dial at about the same time, and expects one new link that the game never sees falter.
fn collide(mut stage: Stage, seed: u64) {
    let hosts = [stage.den, stage.office];
    let before = hosts.map(|host| stage.links_made_and_ended(host));
    let (shown, gap) = (stage.shown().len(), vary_network(&mut stage));
    stage.world.play(stage.pad, press);
    stage.world.dial(stage.den, stage.office);
    stage.world.run_for(gap);
    stage.world.dial(stage.office, stage.den);
    stage.world.run_for(seconds(4));

    let after = hosts.map(|host| stage.links_made_and_ended(host));
    assert_eq!(after, before.map(|(made, ended)| (made + 1, ended)), "seed {seed}");
    assert_eq!(stage.shown().len(), shown + 1, "seed {seed}");
    assert!(stage.sees_press(stage.office, 1), "seed {seed}");
    assert_eq!(hosts.map(|host| stage.troubles(host)), [[], []], "seed {seed}");
}

#[test]
fn peers_that_dial_each_other_at_once_get_one_link() {
    for seed in 0..60 {
        let mut stage = Stage::strangers(seed);
        stage.world.pair(stage.office, stage.den);
        stage.world.run_for(seconds(2));
        for host in [stage.den, stage.office] {
            stage.world.restart_with(host, |setup| setup.config.auto_reconnect = false);
        }
        collide(stage, seed);
    }
}

#[test]
fn strangers_that_dial_each_other_at_once_get_one_link() {
    for seed in 0..60 {
        let stage = Stage::strangers(seed);
        [stage.den, stage.office]
            .into_iter()
            .for_each(|host| stage.world.node(host).open_pairing());
        collide(stage, seed);
    }
}

#[test]
fn a_peer_that_loses_power_just_after_linking_is_back_at_once() {
    for (caller, victim) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let mut stage = Stage::strangers(1);
        let hosts = stage.lower_and_higher();
        stage.world.pair(hosts[caller], hosts[1 - caller]);
        stage.world.run_for(seconds(2));
        stage.world.cut_power(hosts[victim]);
        stage.world.start(hosts[victim]);
        stage.world.play(stage.pad, press);
        stage.wait_until_in_step(millis([20, 1020][victim]));

        stage.world.run_for(seconds(20));
        assert_eq!(stage.links_made_and_ended(hosts[victim]), (2, 0));
        assert_eq!(stage.links_made_and_ended(hosts[1 - victim]), (2, 1));
        stage.assert_seats(stage.office, &[("pad", 1)]);
    }
}

#[test]
fn a_link_follows_either_side_to_a_new_address() {
    for owner_moves in [true, false] {
        let mut stage = Stage::holding(1);
        let mover = if owner_moves { stage.den } else { stage.office };
        stage.world.move_to(mover, [10, 0, 0, 101].into());
        stage.sweep_stick(1);
        stage.wait_until_in_step(millis(if owner_moves { 1 } else { 1000 }));
        stage.start_rumble(None);
        stage.world.run_for(seconds(20));

        assert_eq!(stage.levels(stage.pad).len(), 1);
        assert_eq!(stage.links_made_and_ended(stage.office), (1, 0));
        let record = &stage.world.stored(stage.other(mover)).peers[&stage.world.fingerprint(mover)];
        assert_eq!(record.last_address, Some(stage.world.address(mover)));
    }
}

#[test]
fn an_old_datagram_from_elsewhere_does_not_move_a_link_even_if_it_never_arrived() {
    let mut stage = Stage::holding(1);
    stage.world.cut(stage.den, stage.office);
    stage.world.run_for(millis(100));
    stage.world.heal();
    stage.sweep_stick(1);
    for datagram in stage.sent(stage.den) {
        stage.world.inject(Datagram { from: SocketAddr::new(World::OUTSIDER, 4000), ..datagram });
    }
    stage.world.run_for(millis(1));
    let link = stage.world.node(stage.office).status().peers[0].link.clone().unwrap();
    assert_eq!(link.address, Some(stage.world.address(stage.den)));
}

#[test]
fn after_any_sleep_there_is_one_working_pad_within_three_seconds_of_the_network() {
    // A laptop's network comes back some time after the laptop does.
    let naps = [(2, 0), (14, 0), (14, 2), (20, 0), (20, 4), (300, 1), (3600, 0), (3600, 7)];
    for (seed, (nap, offline)) in (0..).zip(naps) {
        for sleeper in 0..2 {
            let mut stage = Stage::holding(seed);
            let sleeper = stage.lower_and_higher()[sleeper];
            stage.world.set_asleep(sleeper, true);
            stage.world.run_for(seconds(nap));
            stage.world.set_asleep(sleeper, false);
            stage.world.cut(stage.den, stage.office);
            stage.world.cut(stage.office, stage.den);
            stage.world.run_for(seconds(offline));
            stage.world.heal();

            stage.sweep_stick(1);
            stage.wait_until_in_step(millis(2999));
            stage.start_rumble(None);
            let shown = stage.shown().len();
            stage.world.run_for(seconds(16));
            let (made, removed) = stage.pads_made_and_removed();
            assert_eq!(made - removed, 1, "after {nap} s");
            assert_eq!(stage.shown().len(), shown, "after {nap} s");
            assert_eq!(stage.levels(stage.pad).len(), 1, "after {nap} s");
        }
    }
}

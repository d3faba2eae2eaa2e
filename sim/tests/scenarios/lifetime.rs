//! Links collide, restart, move and sleep, and the game is left with exactly one working pad.

use std::net::SocketAddr;
use std::time::Duration;

use padlink_sim::{Conditions, Datagram, OUTSIDER, millis, seconds};
use rand::RngExt;

use crate::fixture::{Fixture, press};

/// Gives the network a delay and jitter of the seed's choosing, and returns a gap of that order.
fn vary_network(fixture: &mut Fixture) -> Duration {
    let mut rng = fixture.world.fork_rng();
    let [delay, jitter, gap] = [40, 40, 150].map(|most| millis(rng.random_range(0..most)));
    fixture.world.set_conditions(Conditions {
        delay: delay + millis(1),
        jitter,
        ..Conditions::WIRED
    });
    gap
}

/// Has both dial at about the same time, and expects one new link that the game never sees falter.
fn collide(mut fixture: Fixture, seed: u64) {
    let hosts = [fixture.den, fixture.office];
    let before = hosts.map(|host| fixture.links_made_and_ended(host));
    let shown = fixture.shown().len();
    let gap = vary_network(&mut fixture);
    fixture.world.set_input(fixture.pad, press);
    fixture.world.dial(fixture.den, fixture.office);
    fixture.world.run_for(gap);
    fixture.world.dial(fixture.office, fixture.den);
    fixture.world.run_for(seconds(4));

    let after = hosts.map(|host| fixture.links_made_and_ended(host));
    assert_eq!(after, before.map(|(made, ended)| (made + 1, ended)), "seed {seed}");
    assert_eq!(fixture.shown().len(), shown + 1, "seed {seed}");
    assert!(fixture.sees_press(fixture.office, 1), "seed {seed}");
    assert_eq!(hosts.map(|host| fixture.problems(host)), [[], []], "seed {seed}");
}

#[test]
fn peers_that_dial_each_other_at_once_get_one_link() {
    for seed in 0..60 {
        let mut fixture = Fixture::unpaired(seed);
        fixture.world.pair(fixture.office, fixture.den);
        fixture.world.run_for(seconds(2));
        for host in [fixture.den, fixture.office] {
            fixture.world.restart_with(host, |setup| setup.config.auto_reconnect = false);
        }
        collide(fixture, seed);
    }
}

#[test]
fn strangers_that_dial_each_other_at_once_get_one_link() {
    for seed in 0..60 {
        let fixture = Fixture::unpaired(seed);
        [fixture.den, fixture.office]
            .into_iter()
            .for_each(|host| fixture.world.node(host).open_pairing());
        collide(fixture, seed);
    }
}

#[test]
fn a_peer_that_loses_power_just_after_linking_is_back_at_once() {
    for (caller, victim) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let mut fixture = Fixture::unpaired(1);
        let hosts = fixture.lower_and_higher();
        fixture.world.pair(hosts[caller], hosts[1 - caller]);
        fixture.world.run_for(seconds(2));
        fixture.world.cut_power(hosts[victim]);
        fixture.world.start(hosts[victim]);
        fixture.world.set_input(fixture.pad, press);
        // The old link has 400 ms to show that the caller is only a clone.
        fixture.wait_for_state(millis([420, 1420][victim]));

        fixture.world.run_for(seconds(20));
        assert_eq!(fixture.links_made_and_ended(hosts[victim]), (2, 0));
        assert_eq!(fixture.links_made_and_ended(hosts[1 - victim]), (2, 1));
        fixture.assert_seats(fixture.office, &[("pad", 1)]);
    }
}

#[test]
fn a_link_follows_either_side_to_a_new_address() {
    for owner_moves in [true, false] {
        let mut fixture = Fixture::holding(1);
        let mover = if owner_moves { fixture.den } else { fixture.office };
        fixture.world.move_to(mover, [10, 0, 0, 101].into());
        fixture.sweep_stick(1);
        fixture.wait_for_state(millis(if owner_moves { 1 } else { 1000 }));
        fixture.start_rumble(None);
        fixture.world.run_for(seconds(20));

        assert_eq!(fixture.levels(fixture.pad).len(), 1);
        assert_eq!(fixture.links_made_and_ended(fixture.office), (1, 0));
        let record =
            &fixture.world.stored(fixture.other(mover)).peers[&fixture.world.fingerprint(mover)];
        assert_eq!(record.last_address, Some(fixture.world.address(mover)));
    }
}

#[test]
fn an_old_datagram_from_elsewhere_does_not_move_a_link_even_if_it_never_arrived() {
    let mut fixture = Fixture::holding(1);
    fixture.world.cut(fixture.den, fixture.office);
    fixture.world.run_for(millis(100));
    fixture.world.heal();
    fixture.sweep_stick(1);
    for datagram in fixture.sent(fixture.den) {
        fixture.world.inject(Datagram { from: SocketAddr::new(OUTSIDER, 4000), ..datagram });
    }
    fixture.world.run_for(millis(1));
    let link = fixture.world.node(fixture.office).status().peers[0].link.clone().unwrap();
    assert_eq!(link.address, Some(fixture.world.address(fixture.den)));
}

#[test]
fn after_any_sleep_there_is_one_working_pad_within_three_seconds_of_the_network() {
    // A laptop's network comes back some time after the laptop does.
    let sleeps = [(2, 0), (14, 0), (14, 2), (20, 0), (20, 4), (300, 1), (3600, 0), (3600, 7)];
    for (seed, (asleep, offline)) in (0..).zip(sleeps) {
        for sleeper in 0..2 {
            let mut fixture = Fixture::holding(seed);
            let sleeper = fixture.lower_and_higher()[sleeper];
            fixture.world.set_asleep(sleeper, true);
            fixture.world.run_for(seconds(asleep));
            fixture.world.set_asleep(sleeper, false);
            fixture.world.cut(fixture.den, fixture.office);
            fixture.world.cut(fixture.office, fixture.den);
            fixture.world.run_for(seconds(offline));
            fixture.world.heal();

            fixture.sweep_stick(1);
            fixture.wait_for_state(millis(2999));
            fixture.start_rumble(None);
            let shown = fixture.shown().len();
            fixture.world.run_for(seconds(16));
            let (made, removed) = fixture.pads_made_and_removed();
            assert_eq!(made - removed, 1, "after {asleep} s");
            assert_eq!(fixture.shown().len(), shown, "after {asleep} s");
            assert_eq!(fixture.levels(fixture.pad).len(), 1, "after {asleep} s");
        }
    }
}

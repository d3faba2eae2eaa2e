//! Beacons help computers find each other, and are never believed.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use padlink_link::wire::beacon::{self, Beacon};
use padlink_link::{DEFAULT_PORT, Fingerprint, PublicKey};
use padlink_sim::{Datagram, Happening, Trouble, World, millis, seconds};

use crate::stage::{Stage, assert_millis};

const BROADCAST: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::BROADCAST), beacon::PORT);

fn with_beacons(mut stage: Stage) -> Stage {
    for host in [stage.den, stage.office] {
        stage.world.restart_with(host, |setup| setup.beacons = true);
    }
    stage.world.run_for(seconds(15));
    stage
}

fn forge(world: &mut World, from: IpAddr, peer: Fingerprint, name: &str) {
    let mut beacon = Beacon::default();
    (beacon.link_port, beacon.name) = (DEFAULT_PORT, name.to_owned());
    beacon.fingerprint = peer.to_string().to_uppercase();
    let from = SocketAddr::new(from, beacon::PORT);
    world.inject(Datagram { from, to: BROADCAST, bytes: beacon.encode() });
}

#[test]
fn a_beacon_goes_out_at_start_and_every_two_seconds_with_these_bytes() {
    let mut stage = Stage::strangers(1);
    stage.world.restart_with(stage.den, |setup| setup.beacons = true);
    stage.world.run_for(seconds(7));

    let fingerprint = stage.world.fingerprint(stage.den).to_string().to_uppercase();
    let bytes = [b"PFLK\x01\x6c\x6b\x40", fingerprint.as_bytes(), b"\x03den"].concat();
    let is_it = |it: &Happening| matches!(it, Happening::Sent(sent) if sent.to == BROADCAST && sent.bytes == bytes);
    assert_eq!(stage.world.trace().times(stage.den, is_it), [0, 2, 4, 6].map(seconds));
    assert_eq!(stage.sent(stage.den).len(), 4);
    assert_eq!(stage.world.node(stage.den).status().nearby, [], "it ignores its own");
}

#[test]
fn a_computer_is_listed_and_dialled_by_name_and_forgotten_ten_seconds_after_it_goes() {
    let mut stage = with_beacons(Stage::strangers(1));
    let nearby = stage.world.node(stage.office).status().nearby;
    let listed: Vec<_> = nearby.iter().map(|it| (it.name.as_str(), it.address)).collect();
    assert_eq!(listed, [("den", stage.world.address(stage.den))]);

    stage.world.node(stage.den).open_pairing();
    stage.world.node(stage.office).connect("DEN".parse().unwrap());
    stage.wait_until_in_step(millis(520));

    stage.world.cut_power(stage.den);
    stage.world.run_for(seconds(10));
    assert_eq!(stage.world.node(stage.office).status().nearby, []);
}

#[test]
fn a_missing_name_is_reported_once_and_dialled_as_soon_as_it_appears() {
    let mut stage = with_beacons(Stage::strangers(1));
    stage.world.cut_power(stage.den);
    stage.world.run_for(seconds(11));
    stage.world.dial(stage.office, stage.den);
    stage.world.run_for(seconds(700));
    assert_eq!(stage.troubles(stage.office), [Trouble::NotFound]);

    stage.world.start(stage.den);
    stage.world.node(stage.den).open_pairing();
    stage.wait_until_in_step(millis(520));
}

#[test]
fn peers_that_both_have_new_addresses_find_each_other_by_beacon() {
    for seed in 0..4 {
        let mut stage = with_beacons(Stage::linked(seed));
        for (host, last) in [(stage.den, 101), (stage.office, 102)] {
            stage.world.cut_power(host);
            stage.world.move_to(host, [10, 0, 0, last].into());
        }
        stage.world.start(stage.office);
        stage.world.run_for(seconds(700));
        stage.world.start(stage.den);
        stage.wait_until_linked(seconds(3));
    }
}

#[test]
fn without_beacons_the_last_address_is_tried_eagerly_and_then_slowly() {
    let wait_after = |absence| {
        let mut stage = Stage::linked(1);
        stage.world.firewall(stage.office);
        stage.world.kill(stage.den);
        stage.world.run_for(absence);
        stage.world.start(stage.den);
        stage.wait_until_linked(seconds(31))
    };
    assert_millis(wait_after(seconds(60)), 0..=2020);
    assert_millis(wait_after(seconds(1000)).max(wait_after(seconds(1015))), 15_000..=30_020);
}

#[test]
fn the_lower_fingerprint_dials_first_and_the_higher_a_second_later_through_a_firewall() {
    for (walled, expected) in [(0, 0..=20), (1, 1000..=1020)] {
        let mut stage = Stage::linked(1);
        let hosts = stage.lower_and_higher();
        stage.world.firewall(hosts[walled]);
        hosts.into_iter().for_each(|host| stage.world.cut_power(host));
        hosts.into_iter().for_each(|host| stage.world.start(host));
        assert_millis(stage.wait_until_linked(seconds(2)), expected);
    }
}

#[test]
fn a_peer_is_not_dialled_unasked_when_reconnecting_is_off() {
    let mut stage = with_beacons(Stage::linked(1));
    stage.edit_peer(stage.den, stage.office, |peer| peer.reconnect = false);
    stage.world.restart_with(stage.office, |setup| setup.config.auto_reconnect = false);
    stage.world.run_for(seconds(30));
    assert!(!stage.world.are_linked(stage.den, stage.office));

    stage.edit_peer(stage.den, stage.office, |peer| peer.reconnect = true);
    stage.wait_until_linked(millis(1020));
}

#[test]
fn a_forged_beacon_neither_renames_a_peer_nor_steers_its_dial_to_another_key() {
    let mut stage = with_beacons(Stage::linked(1));
    let (den, impostor) = (stage.world.fingerprint(stage.den), stage.world.add_host("impostor"));
    let (lure, before) = (stage.world.address(impostor).ip(), stage.world.stored(stage.office));
    stage.world.node(impostor).open_pairing();
    stage.world.node(stage.office).open_pairing();
    stage.world.kill(stage.den);
    stage.settle();
    stage.world.dial(stage.office, stage.den);
    for _ in 0..20 {
        forge(&mut stage.world, lure, den, "renamed");
        let own = stage.world.fingerprint(impostor);
        forge(&mut stage.world, lure, own, "den");
        stage.world.run_for(seconds(1));
    }
    assert_eq!(stage.problems(stage.office, Trouble::WrongIdentity), 1);
    assert_eq!(stage.count(stage.office, |it| matches!(it, Happening::Confirm(_))), 1);
    assert_eq!(stage.world.stored(stage.office), before);
    assert_eq!(stage.world.node(stage.office).status().peers[0].peer.label(), "den");

    stage.world.start(stage.den);
    stage.wait_until_linked(millis(1020));
}

#[test]
fn a_flood_of_beacons_is_capped_and_does_not_hide_a_paired_peer() {
    let mut stage = with_beacons(Stage::linked(1));
    stage.world.cut_power(stage.den);
    stage.world.move_to(stage.den, [10, 0, 0, 101].into());
    stage.world.run_for(seconds(20));
    let before = stage.sent(stage.office).len();
    for number in 0..2000_u16 {
        let key = PublicKey(std::array::from_fn(|index| number.to_le_bytes()[index % 2]));
        forge(&mut stage.world, World::OUTSIDER, key.fingerprint(), "den");
    }
    stage.settle();
    assert_eq!(stage.world.node(stage.office).status().nearby.len(), 256);
    assert!(stage.sent(stage.office).len() - before <= 2, "a flood is not answered in kind");

    // The den does not dial, so all depends on the office hearing it.
    stage.world.restart_with(stage.den, |setup| setup.config.auto_reconnect = false);
    stage.wait_until_linked(seconds(3));
}

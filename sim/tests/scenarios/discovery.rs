//! Beacons help computers find each other, and are never believed.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use padlink_link::wire::beacon::{self, Beacon};
use padlink_link::{DEFAULT_PORT, Fingerprint, PublicKey};
use padlink_sim::{Datagram, OUTSIDER, ProblemKind, TraceEvent, World, millis, seconds};

use crate::fixture::{Fixture, assert_millis};

const BROADCAST: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::BROADCAST), beacon::PORT);

fn with_beacons(mut fixture: Fixture) -> Fixture {
    for host in [fixture.den, fixture.office] {
        fixture.world.restart_with(host, |setup| setup.beacons = true);
    }
    fixture.world.run_for(seconds(15));
    fixture
}

fn forge(world: &mut World, from: IpAddr, peer: Fingerprint, name: &str) {
    let mut beacon = Beacon::default();
    beacon.link_port = DEFAULT_PORT;
    beacon.name = name.to_owned();
    beacon.fingerprint = peer.to_string().to_uppercase();
    let from = SocketAddr::new(from, beacon::PORT);
    world.inject(Datagram { from, to: BROADCAST, bytes: beacon.encode() });
}

#[test]
fn a_beacon_goes_out_at_start_and_every_two_seconds_with_these_bytes() {
    let mut fixture = Fixture::unpaired(1);
    fixture.world.restart_with(fixture.den, |setup| setup.beacons = true);
    fixture.world.run_for(seconds(7));

    let fingerprint = fixture.world.fingerprint(fixture.den).to_string().to_uppercase();
    let bytes = [b"PFLK\x01\x6c\x6b\x40", fingerprint.as_bytes(), b"\x03den"].concat();
    let is_beacon = |event: &TraceEvent| match event {
        TraceEvent::Sent(sent) => sent.to == BROADCAST && sent.bytes == bytes,
        _ => false,
    };
    assert_eq!(fixture.world.trace().times(fixture.den, is_beacon), [0, 2, 4, 6].map(seconds));
    assert_eq!(fixture.sent(fixture.den).len(), 4);
    assert_eq!(fixture.world.node(fixture.den).status().nearby, [], "it ignores its own");
}

#[test]
fn a_computer_is_listed_and_dialled_by_name_and_forgotten_ten_seconds_after_it_goes() {
    let mut fixture = with_beacons(Fixture::unpaired(1));
    let nearby = fixture.world.node(fixture.office).status().nearby;
    let listed: Vec<_> = nearby.iter().map(|it| (it.name.as_str(), it.address)).collect();
    assert_eq!(listed, [("den", fixture.world.address(fixture.den))]);

    fixture.world.node(fixture.den).open_pairing();
    fixture.world.node(fixture.office).connect("DEN".parse().unwrap());
    fixture.wait_for_state(millis(520));

    fixture.world.cut_power(fixture.den);
    fixture.world.run_for(seconds(10));
    assert_eq!(fixture.world.node(fixture.office).status().nearby, []);
}

#[test]
fn a_missing_name_is_reported_once_and_dialled_as_soon_as_it_appears() {
    let mut fixture = with_beacons(Fixture::unpaired(1));
    fixture.world.cut_power(fixture.den);
    fixture.world.run_for(seconds(11));
    fixture.world.dial(fixture.office, fixture.den);
    fixture.world.run_for(seconds(700));
    assert_eq!(fixture.problems(fixture.office), [ProblemKind::NotFound]);

    fixture.world.start(fixture.den);
    fixture.world.node(fixture.den).open_pairing();
    // The users take 500 ms, and a namesake gets 50 to make itself heard.
    fixture.wait_for_state(millis(570));
}

#[test]
fn peers_that_both_have_new_addresses_find_each_other_by_beacon() {
    for seed in 0..4 {
        let mut fixture = with_beacons(Fixture::linked(seed));
        for (host, last) in [(fixture.den, 101), (fixture.office, 102)] {
            fixture.world.cut_power(host);
            fixture.world.move_to(host, [10, 0, 0, last].into());
        }
        fixture.world.start(fixture.office);
        fixture.world.run_for(seconds(700));
        fixture.world.start(fixture.den);
        fixture.wait_until_linked(seconds(3));
    }
}

#[test]
fn input_returns_within_three_seconds_when_both_ends_are_renumbered_in_mid_play() {
    for seed in 0..8 {
        let mut fixture = with_beacons(Fixture::linked(seed));
        fixture.world.run_for(seconds(5) + millis(seed * 250));
        let links_before = fixture.links_made_and_ended(fixture.office);

        fixture.world.move_to(fixture.den, [10, 0, 0, 101].into());
        fixture.world.move_to(fixture.office, [10, 0, 0, 102].into());
        fixture.world.set_input(fixture.pad, crate::fixture::press);
        fixture.world.run_for(seconds(3));

        assert!(fixture.sees_press(fixture.office, 1), "seed {seed}");
        assert_eq!(fixture.links_made_and_ended(fixture.office), links_before);
    }
}

#[test]
fn without_beacons_the_last_address_is_tried_eagerly_and_then_slowly() {
    let wait_after = |absence| {
        let mut fixture = Fixture::linked(1);
        fixture.world.firewall(fixture.office);
        fixture.world.kill(fixture.den);
        fixture.world.run_for(absence);
        fixture.world.start(fixture.den);
        fixture.wait_until_linked(seconds(31))
    };
    assert_millis(wait_after(seconds(60)), 0..=2020);
    assert_millis(wait_after(seconds(1000)).max(wait_after(seconds(1015))), 15_000..=30_020);
}

#[test]
fn the_lower_fingerprint_dials_first_and_the_higher_a_second_later_through_a_firewall() {
    for (firewalled, expected) in [(0, 0..=20), (1, 1000..=1020)] {
        let mut fixture = Fixture::linked(1);
        let hosts = fixture.lower_and_higher();
        fixture.world.firewall(hosts[firewalled]);
        hosts.into_iter().for_each(|host| fixture.world.cut_power(host));
        hosts.into_iter().for_each(|host| fixture.world.start(host));
        assert_millis(fixture.wait_until_linked(seconds(2)), expected);
    }
}

#[test]
fn a_peer_is_not_dialled_unasked_when_reconnecting_is_off() {
    let mut fixture = with_beacons(Fixture::linked(1));
    fixture.edit_peer(fixture.den, fixture.office, |peer| peer.reconnect = false);
    fixture.world.restart_with(fixture.office, |setup| setup.config.auto_reconnect = false);
    fixture.world.run_for(seconds(30));
    assert!(!fixture.world.are_linked(fixture.den, fixture.office));

    fixture.edit_peer(fixture.den, fixture.office, |peer| peer.reconnect = true);
    fixture.wait_until_linked(millis(1020));
}

#[test]
fn a_forged_beacon_neither_renames_a_peer_nor_steers_its_dial_to_another_key() {
    let mut fixture = with_beacons(Fixture::linked(1));
    let den = fixture.world.fingerprint(fixture.den);
    let impostor = fixture.world.add_host("impostor");
    let forged_ip = fixture.world.address(impostor).ip();
    let before = fixture.world.stored(fixture.office);
    fixture.world.node(impostor).open_pairing();
    fixture.world.node(fixture.office).open_pairing();
    fixture.world.kill(fixture.den);
    fixture.settle();
    fixture.world.dial(fixture.office, fixture.den);
    for _ in 0..20 {
        forge(&mut fixture.world, forged_ip, den, "renamed");
        let own = fixture.world.fingerprint(impostor);
        forge(&mut fixture.world, forged_ip, own, "den");
        fixture.world.run_for(seconds(1));
    }
    assert_eq!(fixture.count_problems(fixture.office, ProblemKind::WrongIdentity), 1);
    assert_eq!(fixture.count(fixture.office, |it| matches!(it, TraceEvent::Confirm(_))), 1);
    assert_eq!(fixture.world.stored(fixture.office), before);
    assert_eq!(fixture.world.node(fixture.office).status().peers[0].peer.label(), "den");

    fixture.world.start(fixture.den);
    fixture.wait_until_linked(millis(1020));
}

#[test]
fn a_flood_of_beacons_is_capped_and_does_not_hide_a_paired_peer() {
    let mut fixture = with_beacons(Fixture::linked(1));
    fixture.world.cut_power(fixture.den);
    fixture.world.move_to(fixture.den, [10, 0, 0, 101].into());
    fixture.world.run_for(seconds(20));
    let before = fixture.sent(fixture.office).len();
    for number in 0..2000_u16 {
        let key = PublicKey(std::array::from_fn(|index| number.to_le_bytes()[index % 2]));
        forge(&mut fixture.world, OUTSIDER, key.fingerprint(), "den");
    }
    fixture.settle();
    assert_eq!(fixture.world.node(fixture.office).status().nearby.len(), 256);
    assert!(fixture.sent(fixture.office).len() - before <= 2, "a flood is not answered in kind");

    // The den does not dial, so all depends on the office hearing it.
    fixture.world.restart_with(fixture.den, |setup| setup.config.auto_reconnect = false);
    fixture.wait_until_linked(seconds(3));
}

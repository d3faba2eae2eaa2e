//! The PadForge models behave as their releases do, and record what they should never be sent.

use padlink_link::testing::MessageKind;
use padlink_link::wire::output::Effect;
use padlink_sim::{
    Anomaly, Datagram, Generation, RawPeer, TraceEvent, User, World, gamepad, millis, seconds,
};

use crate::fixture::{Fixture, STRENGTH, assert_millis, list_of, press, pressed};

#[test]
fn every_generation_plays_and_rumbles_in_both_roles() {
    for generation in Generation::ALL.map(Some) {
        for sides in [[generation, None], [None, generation]] {
            let mut fixture = Fixture::mixed(sides);
            fixture.world.set_input(fixture.pad, press);
            fixture.wait_for_state(millis(9));
            fixture.start_rumble(Some(millis(100)));
            fixture.world.run_for(seconds(1));
            let mut levels = fixture.levels(fixture.pad);
            levels.dedup();
            assert_eq!(levels, [STRENGTH, 0], "{sides:?}");
        }
    }
}

#[test]
fn an_idle_pad_is_sent_every_tick_and_an_effect_once() {
    let mut fixture = Fixture::mixed([Some(Generation::V5_2); 2]);
    fixture.world.run_for(millis(100));
    let before = [fixture.den, fixture.office].map(|host| fixture.sent(host).len());
    fixture.start_rumble(None);
    fixture.world.run_for(seconds(6));
    let lists_and_keepalives = 3 + 2;
    assert_eq!(fixture.sent(fixture.den).len() - before[0], 750 + lists_and_keepalives);
    assert_eq!(fixture.sent(fixture.office).len() - before[1], 1 + lists_and_keepalives);
}

#[test]
fn a_closed_connection_goes_unnoticed_until_the_link_is_idle() {
    let mut fixture = Fixture::mixed([None, Some(Generation::V5_2)]);
    fixture.world.set_input(fixture.pad, press);
    fixture.wait_for_state(millis(1));
    fixture.world.kill(fixture.den);
    let office = fixture.office;
    let held =
        fixture.world.run_until(seconds(4), |it| it.virtual_state(office, 1) != Some(pressed()));
    assert_millis(held, 2999..=3001);
    let lingered = fixture.world.run_until(seconds(20), |it| it.remote_devices(office).is_empty());
    assert_millis(held + lingered, 15_000..=18_000);
}

#[test]
fn a_second_connection_loses_only_if_it_is_not_canonical_and_the_build_is_recent() {
    for (generation, higher_wins) in [(Generation::V4_3, true), (Generation::V5_2, false)] {
        let mut fixture = Fixture::mixed([Some(generation); 2]);
        let [lower, higher] = fixture.lower_and_higher();
        for (caller, wins) in [(higher, higher_wins), (lower, true)] {
            let (before, _) = fixture.links_made_and_ended(lower);
            fixture.world.dial(caller, fixture.other(caller));
            fixture.world.run_for(millis(100));
            assert_eq!(fixture.links_made_and_ended(lower).0 > before, wins, "{generation}");
        }
    }
}

#[test]
fn padforge_pins_a_key_that_the_other_user_goes_on_to_refuse() {
    let mut world = World::new(1);
    let den = world.add_host("den");
    let office = world.add_padforge("office", Generation::V5_2);
    world.set_user(den, User::RefusesAfter(seconds(2)));
    world.dial(den, office);
    world.run_for(seconds(3));
    assert_eq!([den, office].map(|host| world.stored(host).peers.len()), [0, 1]);
}

#[test]
fn a_restarted_padforge_is_found_again() {
    let mut fixture = Fixture::mixed([Some(Generation::V3_4), None]);
    fixture.world.stop(fixture.den);
    fixture.world.start(fixture.den);
    fixture.world.set_input(fixture.pad, press);
    fixture.wait_for_state(seconds(3));
    assert_eq!(fixture.count(fixture.den, |it| matches!(it, TraceEvent::Paired(_))), 1);
}

#[test]
fn whatever_a_model_does_not_understand_is_recorded() {
    let mut world = World::new(1);
    let old = world.add_padforge("old", Generation::V3_4);
    world.plug_device(old, gamepad("pad"));
    let mut raw = RawPeer::pair(&mut world, "raw", old, &list_of(&[(0, "first")]));
    let mut light = Vec::new();
    Effect::GuideLed(50).encode(&mut light);
    raw.send(MessageKind::OUTPUT, 0, &light);
    raw.send(MessageKind::EXTENSION, 0, &[1]);
    raw.send(MessageKind::INPUT, 0, b"\x01\x00\x00PL");
    raw.send(MessageKind::INPUT, 0, &[2, 0, 0]);
    let from = world.address(raw.host);
    let to = world.address(old);
    world.inject(Datagram { from, to, bytes: vec![0; 4097] });
    world.run_for(millis(5));
    let expected = [
        Anomaly::FromLaterRelease(MessageKind::DEVICE_LIST),
        Anomaly::FromLaterRelease(MessageKind::OUTPUT),
        Anomaly::UnknownType(MessageKind::EXTENSION),
        Anomaly::TrailingBytes(MessageKind::INPUT),
        Anomaly::Malformed(MessageKind::INPUT),
        Anomaly::Oversized(4097),
    ];
    assert_eq!(world.anomalies(old), expected);
}

#[test]
fn a_padforge_dials_a_new_beacon_only_if_its_own_fingerprint_is_the_lower() {
    for sides in [[Some(Generation::V5_2), None], [None, Some(Generation::V5_2)]] {
        let mut fixture = Fixture::mixed(sides);
        let padforge = if sides[0].is_some() { fixture.den } else { fixture.office };
        for host in [fixture.other(padforge), padforge] {
            fixture.world.restart_with(host, |setup| {
                setup.beacons = true;
                setup.config.auto_reconnect = false;
            });
        }
        fixture.world.run_for(seconds(3));
        let is_lower = fixture.lower_and_higher()[0] == padforge;
        assert_eq!(fixture.world.are_linked(fixture.den, fixture.office), is_lower);
    }
}

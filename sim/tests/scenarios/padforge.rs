//! The PadForge models keep their releases' habits, and notice what they should never be sent.

use padlink_link::testing::Kind;
use padlink_link::wire::output::Effect;
use padlink_sim::{
    Datagram, Generation, Happening, Person, Puzzle, RawPeer, World, gamepad, millis, seconds,
};

use crate::stage::{STRENGTH, Stage, assert_millis, list_of, press, pressed};

#[test]
fn every_generation_plays_and_rumbles_in_both_roles() {
    for generation in Generation::ALL.map(Some) {
        for sides in [[generation, None], [None, generation]] {
            let mut stage = Stage::mixed(sides);
            stage.world.play(stage.pad, press);
            stage.wait_until_in_step(millis(9));
            stage.start_rumble(Some(millis(100)));
            stage.world.run_for(seconds(1));
            let mut levels = stage.levels(stage.pad);
            levels.dedup();
            assert_eq!(levels, [STRENGTH, 0], "{sides:?}");
        }
    }
}

#[test]
fn an_idle_pad_is_sent_every_tick_and_an_effect_once() {
    let mut stage = Stage::mixed([Some(Generation::V5_2); 2]);
    stage.world.run_for(millis(100));
    let before = [stage.den, stage.office].map(|host| stage.sent(host).len());
    stage.start_rumble(None);
    stage.world.run_for(seconds(6));
    let lists_and_keepalives = 3 + 2;
    assert_eq!(stage.sent(stage.den).len() - before[0], 750 + lists_and_keepalives);
    assert_eq!(stage.sent(stage.office).len() - before[1], 1 + lists_and_keepalives);
}

#[test]
fn a_closed_connection_goes_unnoticed_until_the_link_is_idle() {
    let mut stage = Stage::mixed([None, Some(Generation::V5_2)]);
    stage.world.play(stage.pad, press);
    stage.wait_until_in_step(millis(1));
    stage.world.kill(stage.den);
    let office = stage.office;
    let held =
        stage.world.run_until(seconds(4), |it| it.virtual_state(office, 1) != Some(pressed()));
    assert_millis(held, 2999..=3001);
    let lingered = stage.world.run_until(seconds(20), |it| it.remote_devices(office).is_empty());
    assert_millis(held + lingered, 15_000..=18_000);
}

#[test]
fn a_second_connection_loses_only_if_it_is_not_canonical_and_the_build_is_recent() {
    for (generation, higher_wins) in [(Generation::V4_3, true), (Generation::V5_2, false)] {
        let mut stage = Stage::mixed([Some(generation); 2]);
        let [lower, higher] = stage.lower_and_higher();
        for (caller, wins) in [(higher, higher_wins), (lower, true)] {
            let (before, _) = stage.links_made_and_ended(lower);
            stage.world.dial(caller, stage.other(caller));
            stage.world.run_for(millis(100));
            assert_eq!(stage.links_made_and_ended(lower).0 > before, wins, "{generation}");
        }
    }
}

#[test]
fn padforge_pins_a_key_that_the_other_person_goes_on_to_refuse() {
    let mut world = World::new(1);
    let (den, office) = (world.add_host("den"), world.add_padforge("office", Generation::V5_2));
    world.set_person(den, Person::RefusesAfter(seconds(2)));
    world.dial(den, office);
    world.run_for(seconds(3));
    assert_eq!([den, office].map(|host| world.stored(host).peers.len()), [0, 1]);
}

#[test]
fn a_restarted_padforge_is_found_again() {
    let mut stage = Stage::mixed([Some(Generation::V3_4), None]);
    stage.world.stop(stage.den);
    stage.world.start(stage.den);
    stage.world.play(stage.pad, press);
    stage.wait_until_in_step(seconds(3));
    assert_eq!(stage.count(stage.den, |it| matches!(it, Happening::Paired(_))), 1);
}

#[test]
fn whatever_a_model_does_not_understand_is_recorded() {
    let mut world = World::new(1);
    let old = world.add_padforge("old", Generation::V3_4);
    world.plug_device(old, gamepad("pad"));
    let mut raw = RawPeer::pair(&mut world, "raw", old, &list_of(&[(0, "first")]));
    let mut light = Vec::new();
    Effect::GuideLed(50).encode(&mut light);
    raw.send(Kind::OUTPUT, 0, &light);
    raw.send(Kind::PRIVATE, 0, &[1]);
    raw.send(Kind::INPUT, 0, b"\x01\x00\x00PL");
    raw.send(Kind::INPUT, 0, &[2, 0, 0]);
    let (from, to) = (world.address(raw.host), world.address(old));
    world.inject(Datagram { from, to, bytes: vec![0; 4097] });
    world.run_for(millis(5));
    let expected = [
        Puzzle::FromLaterRelease(Kind::DEVICE_LIST),
        Puzzle::FromLaterRelease(Kind::OUTPUT),
        Puzzle::UnknownType(Kind::PRIVATE),
        Puzzle::TrailingBytes(Kind::INPUT),
        Puzzle::Malformed(Kind::INPUT),
        Puzzle::Oversized(4097),
    ];
    assert_eq!(world.puzzles(old), expected);
}

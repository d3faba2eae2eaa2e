//! Effects, sound and demand, from a consumer to the real device.

use std::time::Duration;

use padlink_link::testing::{Message, MessageKind};
use padlink_link::wire::output::{Effect, Vibration, Wheel};
use padlink_link::{Demand, Feedback, RequestError};
use padlink_sim::{HostId, RawPeer, TraceEvent, millis, seconds};

use crate::fixture::{Fixture, STRENGTH, assert_millis, list_of, untimed};

const LIGHTS: [Effect; 2] = [Effect::PlayerIndex(7), Effect::GuideLed(40)];

/// An effect of each kind that moves something, with the effect that ends it.
fn forces() -> [[Effect; 2]; 4] {
    let sony = |motor| Effect::SonyEffect([[3, 0, motor].as_slice(), &[0; 44]].concat());
    let wheel = |force| {
        let mut wheel = Wheel::default();
        wheel.force = force;
        wheel.keep_range = true;
        wheel.range_degrees = 900;
        Effect::Wheel(wheel)
    };
    let tone = |amplitude| Effect::HapticTone { frequency_hz: 320.0, amplitude };
    let rumble = |left| Effect::Vibration(Vibration::rumble(left, 0));
    [[200, 0].map(sony), [9, 0].map(rumble), [5000, 0].map(wheel), [0.5, 0.0].map(tone)]
}

fn send(fixture: &Fixture, consumer: HostId, owner: HostId, feedback: Feedback<'_>) {
    fixture
        .world
        .node(consumer)
        .feed_back(fixture.world.fingerprint(owner), "pad", feedback)
        .expect("the pad is there");
}

fn payload(effect: &Effect) -> Vec<u8> {
    let mut payload = Vec::new();
    effect.encode(&mut payload);
    payload
}

/// What the den's pad has played since `start`.
fn played_since(fixture: &Fixture, start: Duration) -> Vec<Effect> {
    untimed(fixture.world.effects(fixture.pad).into_iter().filter(|(at, _)| *at >= start).collect())
}

/// How many milliseconds after `start` each message of this kind was sent to `raw`.
fn sent_at(fixture: &Fixture, raw: &mut RawPeer, kind: MessageKind, start: Duration) -> Vec<u128> {
    let heard = raw.new_messages(&fixture.world).into_iter().filter(|it| it.kind == kind);
    heard.map(|it| (it.at - start).as_millis()).collect()
}

#[test]
fn a_force_is_repeated_while_it_plays_and_a_stop_or_a_light_ever_more_seldom() {
    let mut fixture = Fixture::unpaired(1);
    let mut raw = fixture.add_raw_peer_of(fixture.office, &list_of(&[(0, "pad")]));
    let mut copies = |effect: &Effect| {
        let start = fixture.world.now();
        raw.send(MessageKind::KEEPALIVE, 0, &[]);
        (0..2).for_each(|_| send(&fixture, fixture.office, raw.host, Feedback::Effect(effect)));
        fixture.world.run_for(millis(450));
        let heard =
            raw.new_messages(&fixture.world).into_iter().filter(|it| it.payload == payload(effect));
        heard.map(|it| (it.at - start).as_millis()).collect::<Vec<_>>()
    };
    for [force, stop] in forces() {
        assert_eq!(copies(&force), [0, 10, 30, 70, 120, 170, 220, 270, 320, 370, 420], "{force:?}");
        assert_eq!(copies(&stop), [0, 10, 30, 70, 120, 170, 220, 270, 370], "{stop:?}");
    }
    for light in LIGHTS {
        assert_eq!(copies(&light), [0, 10, 30, 70, 120, 170, 220, 270, 370], "{light:?}");
    }
}

#[test]
fn each_kind_of_effect_plays_once_and_each_force_ends_when_its_consumer_vanishes() {
    let mut fixture = Fixture::linked(1);
    let start = fixture.world.now();
    let playing = forces().map(|[force, _]| force);
    let mut stops = forces().map(|[_, stop]| stop);
    let effects = [&playing[..], &LIGHTS].concat();
    for effect in &effects {
        send(&fixture, fixture.office, fixture.den, Feedback::Effect(effect));
    }
    fixture.world.run_for(seconds(30));
    assert_eq!(played_since(&fixture, start), effects);

    fixture.world.cut_power(fixture.office);
    fixture.world.run_for(millis(500));
    // A tone lapses soonest.
    stops.rotate_right(1);
    assert_eq!(played_since(&fixture, start + seconds(30)), stops);
}

#[test]
fn an_overtaken_effect_is_ignored_but_only_within_its_kind() {
    let mut fixture = Fixture::unpaired(1);
    let mut raw = fixture.add_raw_peer_of(fixture.den, &list_of(&[]));
    let [_, [force, stop], ..] = forces();
    let sealed = [&LIGHTS[1], &stop, &force].map(|effect| {
        let payload = &payload(effect);
        raw.seal(&Message { kind: MessageKind::OUTPUT, slot: 0, timestamp_us: 0, payload })
    });
    sealed.iter().rev().for_each(|datagram| raw.send_sealed(datagram));
    fixture.world.run_for(seconds(10));
    assert_eq!(played_since(&fixture, Duration::ZERO), [force, LIGHTS[1].clone()]);
}

#[test]
fn one_consumer_drives_a_pad_until_three_seconds_after_it_stops_but_any_may_light_it() {
    let mut fixture = Fixture::linked(1);
    let attic = fixture.add_peer_of(fixture.den, "attic");
    let start = fixture.world.now();
    fixture.start_rumble(Some(seconds(5)));
    fixture.settle();
    fixture.rumble_at((attic, 1), 222, None);
    LIGHTS.iter().for_each(|light| send(&fixture, attic, fixture.den, Feedback::Effect(light)));
    fixture.world.run_for(seconds(30));

    assert_eq!(played_since(&fixture, start)[1..3], LIGHTS);
    assert_eq!(fixture.levels(fixture.pad), [STRENGTH, 0, 222]);
    assert_millis(fixture.world.motor_levels(fixture.pad)[2].0 - start, 8000..=8060);
}

#[test]
fn each_demand_holds_while_it_is_asked_for_and_ten_seconds_more_in_both_directions() {
    let mut fixture = Fixture::linked(1);
    fixture.world.plug(fixture.office, "pad");
    fixture.settle();
    for demand in [Demand::Nfc, Demand::RingCon, Demand::IrCamera] {
        for (consumer, owner) in [(fixture.office, fixture.den), (fixture.den, fixture.office)] {
            let start = fixture.world.now();
            for on in [true, false] {
                send(&fixture, consumer, owner, Feedback::Demand(demand, on));
                fixture.world.run_for(millis(12_500));
            }
            let switched = fixture.world.trace().select(owner, |event| match *event {
                TraceEvent::Demand { demand: asked, on, .. } if asked == demand => Some(on),
                _ => None,
            });
            assert_eq!(switched, [(start + millis(1), true), (start + millis(22_001), false)]);
        }
    }
}

#[test]
fn a_demand_is_sent_once_a_second() {
    let mut fixture = Fixture::unpaired(1);
    let mut raw = fixture.add_raw_peer_of(fixture.office, &list_of(&[(0, "pad")]));
    let start = fixture.world.now();
    send(&fixture, fixture.office, raw.host, Feedback::Demand(Demand::RingCon, true));
    fixture.world.run_for(millis(2500));
    assert_eq!(sent_at(&fixture, &mut raw, MessageKind::SOURCE_DEMAND, start), [0, 1000, 2000]);
}

#[test]
fn sound_arrives_whole_and_once_in_blocks() {
    let mut fixture = Fixture::linked(1);
    let sound: Vec<u8> = (0..=250).cycle().take(2400).collect();
    send(&fixture, fixture.office, fixture.den, Feedback::Audio(&sound));
    fixture.world.run_for(seconds(1));
    let blocks = untimed(fixture.world.trace().select(fixture.den, |event| match event {
        TraceEvent::Audio { pcm, .. } => Some(pcm.clone()),
        _ => None,
    }));
    assert_eq!(blocks, sound.chunks(1024).collect::<Vec<_>>());
}

#[test]
fn identify_buzzes_three_times_from_either_end() {
    for from_owner in [true, false] {
        let mut fixture = Fixture::linked(1);
        let node = fixture.world.node(if from_owner { fixture.den } else { fixture.office });
        let den = fixture.world.fingerprint(fixture.den);
        fixture.world.finish(node.identify(den, "pad")).unwrap();
        assert_eq!(fixture.levels(fixture.pad), [u16::MAX, 0].repeat(3));
        let missing = fixture.world.finish(node.identify(den, "other"));
        assert!(matches!(missing, Err(RequestError::NoSuchDevice)));
    }
}

#[test]
fn identify_gives_a_game_its_rumble_back_and_the_owner_cannot_break_in() {
    let mut fixture = Fixture::linked(1);
    let den = fixture.world.fingerprint(fixture.den);
    fixture.start_rumble(None);
    fixture.settle();
    let [owner, consumer] = [fixture.den, fixture.office].map(|host| fixture.world.node(host));
    assert!(matches!(fixture.world.finish(owner.identify(den, "pad")), Err(RequestError::Leased)));
    fixture.world.finish(consumer.identify(den, "pad")).unwrap();
    assert_eq!(fixture.levels(fixture.pad)[1..], [u16::MAX, STRENGTH].repeat(3));
}

#[test]
fn a_script_s_effect_holds_through_a_dropout_that_takes_the_pad_offline() {
    let mut fixture = Fixture::linked(1);
    let effect = Effect::Vibration(Vibration::rumble(999, 0));
    send(&fixture, fixture.office, fixture.den, Feedback::Effect(&effect));
    fixture.settle();

    fixture.world.cut(fixture.den, fixture.office);
    fixture.world.cut(fixture.office, fixture.den);
    fixture.world.run_for(seconds(4));
    fixture.world.heal();
    fixture.world.run_for(seconds(1));

    assert_eq!(fixture.levels(fixture.pad), [999, 0, 999]);
}

#[test]
fn a_script_s_light_does_not_keep_a_game_s_rumble_on_a_pad_that_leaves_its_player() {
    let mut fixture = Fixture::linked(1);
    fixture.start_rumble(None);
    send(&fixture, fixture.office, fixture.den, Feedback::Effect(&LIGHTS[1]));
    fixture.settle();

    fixture.world.cut(fixture.den, fixture.office);
    fixture.world.run_for(seconds(4));

    assert_eq!(fixture.levels(fixture.pad), [STRENGTH, 0]);
}

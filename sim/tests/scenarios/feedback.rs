//! Effects, sound and demand, from a consumer to the real device.

use std::time::Duration;

use padlink_link::testing::{Kind, Message};
use padlink_link::wire::output::{Effect, Vibration, Wheel};
use padlink_link::{Demand, Feedback, RequestError};
use padlink_sim::{Happening, HostId, RawPeer, millis, seconds};

use crate::stage::{STRENGTH, Stage, assert_millis, list_of, untimed};

const LIGHTS: [Effect; 2] = [Effect::PlayerIndex(7), Effect::GuideLed(40)];

/// An effect of each kind that moves something, with the effect that ends it.
fn forces() -> [[Effect; 2]; 4] {
    let sony = |motor| Effect::SonyEffect([[3, 0, motor].as_slice(), &[0; 44]].concat());
    let wheel = |force| {
        let mut wheel = Wheel::default();
        (wheel.force, wheel.keep_range, wheel.range_degrees) = (force, true, 900);
        Effect::Wheel(wheel)
    };
    let tone = |amplitude| Effect::HapticTone { frequency_hz: 320.0, amplitude };
    let rumble = |left| Effect::Vibration(Vibration::rumble(left, 0));
    [[200, 0].map(sony), [9, 0].map(rumble), [5000, 0].map(wheel), [0.5, 0.0].map(tone)]
}

fn send(stage: &Stage, consumer: HostId, owner: HostId, feedback: Feedback<'_>) {
    stage
        .world
        .node(consumer)
        .feed_back(stage.world.fingerprint(owner), "pad", feedback)
        .expect("the pad is there");
}

fn payload(effect: &Effect) -> Vec<u8> {
    let mut payload = Vec::new();
    effect.encode(&mut payload);
    payload
}

/// What the den's pad has played since `start`.
fn played_since(stage: &Stage, start: Duration) -> Vec<Effect> {
    untimed(stage.world.effects(stage.pad).into_iter().filter(|(at, _)| *at >= start).collect())
}

/// How many milliseconds after `start` each message of this kind was sent to `raw`.
fn sent_at(stage: &Stage, raw: &mut RawPeer, kind: Kind, start: Duration) -> Vec<u128> {
    let heard = raw.hear(&stage.world).into_iter().filter(|it| it.kind == kind);
    heard.map(|it| (it.at - start).as_millis()).collect()
}

#[test]
fn a_force_is_repeated_while_it_plays_and_a_stop_or_a_light_ever_more_seldom() {
    let mut stage = Stage::strangers(1);
    let mut raw = stage.add_raw_peer_of(stage.office, &list_of(&[(0, "pad")]));
    let mut copies = |effect: &Effect| {
        let start = stage.world.now();
        raw.send(Kind::KEEPALIVE, 0, &[]);
        (0..2).for_each(|_| send(&stage, stage.office, raw.host, Feedback::Effect(effect)));
        stage.world.run_for(millis(450));
        let heard = raw.hear(&stage.world).into_iter().filter(|it| it.payload == payload(effect));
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
    let mut stage = Stage::linked(1);
    let start = stage.world.now();
    let (playing, mut stops) = (forces().map(|[force, _]| force), forces().map(|[_, stop]| stop));
    let effects = [&playing[..], &LIGHTS].concat();
    for effect in &effects {
        send(&stage, stage.office, stage.den, Feedback::Effect(effect));
    }
    stage.world.run_for(seconds(30));
    assert_eq!(played_since(&stage, start), effects);

    stage.world.cut_power(stage.office);
    stage.world.run_for(millis(500));
    // A tone lapses soonest.
    stops.rotate_right(1);
    assert_eq!(played_since(&stage, start + seconds(30)), stops);
}

#[test]
fn an_overtaken_effect_is_ignored_but_only_within_its_kind() {
    let mut stage = Stage::strangers(1);
    let mut raw = stage.add_raw_peer_of(stage.den, &list_of(&[]));
    let [_, [force, stop], ..] = forces();
    let sealed = [&LIGHTS[1], &stop, &force].map(|effect| {
        let payload = &payload(effect);
        raw.seal(&Message { kind: Kind::OUTPUT, slot: 0, timestamp_us: 0, payload })
    });
    sealed.iter().rev().for_each(|datagram| raw.send_sealed(datagram));
    stage.world.run_for(seconds(10));
    assert_eq!(played_since(&stage, Duration::ZERO), [force, LIGHTS[1].clone()]);
}

#[test]
fn one_consumer_drives_a_pad_until_three_seconds_after_it_stops_but_any_may_light_it() {
    let mut stage = Stage::linked(1);
    let attic = stage.add_peer_of(stage.den, "attic");
    let start = stage.world.now();
    stage.start_rumble(Some(seconds(5)));
    stage.settle();
    stage.rumble_at((attic, 1), 222, None);
    LIGHTS.iter().for_each(|light| send(&stage, attic, stage.den, Feedback::Effect(light)));
    stage.world.run_for(seconds(30));

    assert_eq!(played_since(&stage, start)[1..3], LIGHTS);
    assert_eq!(stage.levels(stage.pad), [STRENGTH, 0, 222]);
    assert_millis(stage.world.motor_levels(stage.pad)[2].0 - start, 8000..=8060);
}

#[test]
fn each_demand_holds_while_it_is_asked_for_and_ten_seconds_more_in_both_directions() {
    let mut stage = Stage::linked(1);
    stage.world.plug(stage.office, "pad");
    stage.settle();
    for demand in [Demand::Nfc, Demand::RingCon, Demand::IrCamera] {
        for (consumer, owner) in [(stage.office, stage.den), (stage.den, stage.office)] {
            let start = stage.world.now();
            for on in [true, false] {
                send(&stage, consumer, owner, Feedback::Demand(demand, on));
                stage.world.run_for(millis(12_500));
            }
            let switched = stage.world.trace().select(owner, |what| match *what {
                Happening::Demand { demand: asked, on, .. } if asked == demand => Some(on),
                _ => None,
            });
            assert_eq!(switched, [(start + millis(1), true), (start + millis(22_001), false)]);
        }
    }
}

#[test]
fn a_demand_is_sent_once_a_second() {
    let mut stage = Stage::strangers(1);
    let mut raw = stage.add_raw_peer_of(stage.office, &list_of(&[(0, "pad")]));
    let start = stage.world.now();
    send(&stage, stage.office, raw.host, Feedback::Demand(Demand::RingCon, true));
    stage.world.run_for(millis(2500));
    assert_eq!(sent_at(&stage, &mut raw, Kind::SOURCE_DEMAND, start), [0, 1000, 2000]);
}

#[test]
fn sound_arrives_whole_and_once_in_blocks() {
    let mut stage = Stage::linked(1);
    let sound: Vec<u8> = (0..=250).cycle().take(2400).collect();
    send(&stage, stage.office, stage.den, Feedback::Audio(&sound));
    stage.world.run_for(seconds(1));
    let blocks = untimed(stage.world.trace().select(stage.den, |what| match what {
        Happening::Audio { pcm, .. } => Some(pcm.clone()),
        _ => None,
    }));
    assert_eq!(blocks, sound.chunks(1024).collect::<Vec<_>>());
}

#[test]
fn identify_buzzes_three_times_from_either_end() {
    for from_owner in [true, false] {
        let mut stage = Stage::linked(1);
        let node = stage.world.node(if from_owner { stage.den } else { stage.office });
        let den = stage.world.fingerprint(stage.den);
        stage.world.finish(node.identify(den, "pad")).unwrap();
        assert_eq!(stage.levels(stage.pad), [u16::MAX, 0].repeat(3));
        let missing = stage.world.finish(node.identify(den, "other"));
        assert!(matches!(missing, Err(RequestError::NoSuchDevice)));
    }
}

#[test]
fn identify_gives_a_game_its_rumble_back_and_the_owner_cannot_break_in() {
    let mut stage = Stage::linked(1);
    let den = stage.world.fingerprint(stage.den);
    stage.start_rumble(None);
    stage.settle();
    let [owner, consumer] = [stage.den, stage.office].map(|host| stage.world.node(host));
    assert!(matches!(stage.world.finish(owner.identify(den, "pad")), Err(RequestError::Leased)));
    stage.world.finish(consumer.identify(den, "pad")).unwrap();
    assert_eq!(stage.levels(stage.pad)[1..], [u16::MAX, STRENGTH].repeat(3));
}

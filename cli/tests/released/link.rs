//! The two versions play together. Every test runs with each version as the owner.

use serde_json::{Value, json};

use crate::computer::{Computer, Version, next_about};
use crate::proxy::Proxy;
use crate::support::{FedPad, Fifo, Node};

/// A link has this many device slots, and never gives one to a second device.
const SLOTS_PER_LINK: usize = 256;

/// Runs `test` with the owner's computer and the consumer's, first with the release as the owner.
fn in_both_roles(test: impl Fn(Computer, Computer)) {
    use Version::{Current, Released};
    for (owner, consumer) in [(Released, Current), (Current, Released)] {
        println!("The owner is {owner:?}, and the consumer is {consumer:?}.");
        test(Computer::new(owner), Computer::new(consumer));
    }
}

/// Runs `test` on a new session in each role.
fn with_each_session(test: impl Fn(Session)) {
    in_both_roles(|den, office| test(Session::start(den, office)));
}

/// Two nodes that are paired through a proxy, with a pad whose id is `pad` between them.
struct Session {
    owner: Node,
    consumer: Node,
    pad: FedPad,
    /// A second feed of the owner's.
    spare_fifo: Fifo,
    proxy: Proxy,
    den: Computer,
    office: Computer,
}

impl Session {
    fn start(den: Computer, office: Computer) -> Self {
        let proxy = Proxy::bind();
        let spare_fifo = Fifo::new(den.path("spare"));
        let mut owner = den.start("share --feed pad --feed spare");
        let mut consumer = office.start(&format!("use {} --print", proxy.to_owner.address()));
        proxy.join(&owner, &consumer);
        owner.pair_with(&mut consumer);
        let pad = den.fifo.plug("pad");
        assert_eq!(consumer.next("placed")["player"], 1);
        Self { owner, consumer, pad, spare_fifo, proxy, den, office }
    }

    /// Plays all of `inputs` at once, and checks that the consumer shows exactly those.
    #[track_caller]
    fn assert_inputs_arrive(&mut self, inputs: &[Value]) {
        for input in inputs {
            self.pad.input(input);
        }
        for input in inputs {
            assert_eq!(self.consumer.next("input")["input"], *input);
        }
    }

    /// Sends `effect`, and checks that it is the next one that the owner plays.
    #[track_caller]
    fn assert_effect_arrives(&mut self, effect: &Value) {
        self.consumer.write_line(json!({"id": "pad", "effect": effect}));
        assert_eq!(self.owner.next("effect")["effect"], *effect);
    }
}

fn rumble(strength: u16) -> Value {
    json!({"kind": "vibration", "left": strength, "gain": 255})
}

fn rumble_stop() -> Value {
    json!({"kind": "vibration", "gain": 255})
}

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn either_side_can_dial_to_pair() {
    in_both_roles(|den, office| {
        let mut owner = den.start("share --feed pad");
        let mut consumer = office.start(&format!("use {} --print", owner.address()));
        owner.pair_with(&mut consumer);
    });
    in_both_roles(|den, office| {
        let mut consumer = office.start("use --print");
        let mut owner = den.start(&format!("share {} --feed pad", consumer.address()));
        owner.pair_with(&mut consumer);
    });
}

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn input_arrives_once_and_in_order() {
    let mut inputs: Vec<_> = (0..22).map(|button| json!({"buttons": [button]})).collect();
    inputs.extend([
        json!({"axes": {"0": 0, "5": 65535}, "povs": {"0": 27000}}),
        json!({"gyro": [0.1, 0.0, -2.5], "accel": [0.0, 9.75, 0.5], "battery": {"percent": 80}}),
        json!({}),
    ]);
    with_each_session(|mut session| session.assert_inputs_arrive(&inputs));
}

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn an_unplugged_pad_is_released_and_can_return() {
    with_each_session(|mut session| {
        session.assert_inputs_arrive(&[json!({"buttons": [1]})]);
        drop(session.pad);
        assert_eq!(session.consumer.next("input")["input"], json!({}));
        next_about(&session.consumer, "device_removed", "pad");

        session.pad = session.den.fifo.plug("pad");
        assert_eq!(session.consumer.next("placed")["player"], 1);
        session.assert_inputs_arrive(&[json!({"buttons": [2]})]);
    });
}

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn presses_survive_loss() {
    let taps: Vec<_> = (0..40).flat_map(|tap| [json!({"buttons": [tap % 3]}), json!({})]).collect();
    with_each_session(|mut session| {
        session.proxy.to_consumer.lose_two_datagrams_in_three();
        session.assert_inputs_arrive(&taps);
    });
}

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn mouse_travel_survives_loss() {
    const MOVES: i64 = 30;
    with_each_session(|mut session| {
        // Travel is counted from the first frame that arrives.
        session.assert_inputs_arrive(&[json!({"axes": {"0": 1}})]);
        session.proxy.to_consumer.lose_two_datagrams_in_three();
        for _ in 0..MOVES {
            session.pad.input(&json!({"mouse_raw": [3, 0]}));
        }
        let last = json!({"axes": {"0": 2}});
        session.pad.input(&last);

        let mut travel = 0;
        loop {
            let input = session.consumer.next("input")["input"].take();
            if input == last {
                break;
            }
            travel += input["mouse_raw"][0].as_i64().unwrap_or(0);
        }
        assert_eq!(travel, 3 * MOVES);
    });
}

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn every_kind_of_effect_arrives() {
    let effects = [
        rumble(40_000),
        rumble_stop(),
        json!({"kind": "wheel", "force": -5, "range_degrees": 900}),
        json!({"kind": "sony_effect", "body": "0004"}),
        json!({"kind": "haptic_tone", "frequency_hz": 160.0, "amplitude": 0.0}),
        json!({"kind": "player_index", "player": 4}),
        json!({"kind": "guide_led", "percent": 50}),
    ];
    with_each_session(|mut session| {
        for effect in &effects {
            session.assert_effect_arrives(effect);
        }
    });
}

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn rumble_stops_when_the_consumer_is_killed() {
    with_each_session(|mut session| {
        session.assert_effect_arrives(&rumble(40_000));
        session.consumer.kill();
        assert_eq!(session.owner.next("effect")["effect"], rumble_stop());
    });
}

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn either_side_says_goodbye_when_it_exits() {
    let is_stop =
        |event: &Value| event["effect"]["kind"] == "vibration" && event["effect"]["left"].is_null();
    with_each_session(|mut session| {
        session.assert_effect_arrives(&rumble(40_000));
        session.office.stop(&mut session.consumer);
        let events = session.owner.until("unlinked");
        assert!(events.iter().any(is_stop), "{events:?}");
        assert_eq!(events.last().unwrap()["reason"], "goodbye");
    });
    with_each_session(|mut session| {
        session.assert_effect_arrives(&rumble(40_000));
        session.den.stop(&mut session.owner);
        assert!(is_stop(&session.owner.next("effect")));
        assert_eq!(session.consumer.next("unlinked")["reason"], "goodbye");
    });
}

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn revoking_tells_the_peer() {
    with_each_session(|session| {
        session.den.run(&format!("peers revoke {}", session.consumer.fingerprint));
        assert_eq!(session.consumer.next("unlinked")["reason"], "unpaired");
    });
    with_each_session(|session| {
        session.office.run(&format!("peers revoke {}", session.owner.fingerprint));
        assert_eq!(session.owner.next("unlinked")["reason"], "unpaired");
    });
}

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn the_owner_rekeys_by_dialling() {
    with_each_session(|mut session| {
        assert_rekey_is_seamless(&mut session);
        assert!(session.proxy.to_consumer.connections() > 0, "the owner did not dial");
    });
}

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn the_owner_rekeys_by_asking_to_be_dialled() {
    with_each_session(|mut session| {
        session.proxy.to_consumer.refuse_connections();
        assert_rekey_is_seamless(&mut session);
        assert!(session.proxy.to_owner.connections() > 1, "the consumer did not dial again");
    });
}

/// Forces a rekey by plugging in more devices than a link has slots, while a button is held.
///
/// The other cause of a rekey, running out of sequence numbers, takes four billion datagrams. The
/// simulator covers that, and from there on the two causes take the same path.
fn assert_rekey_is_seamless(session: &mut Session) {
    session.assert_inputs_arrive(&[json!({"buttons": [0]})]);
    // `pad` has the first slot.
    for slot in 1..SLOTS_PER_LINK {
        let id = format!("spare-{slot}");
        let spare = session.spare_fifo.plug(&id);
        next_about(&session.consumer, "device_added", &id);
        drop(spare);
        next_about(&session.consumer, "device_removed", &id);
    }
    assert!(!session.proxy.to_consumer.sequence_restarted(), "the keys changed too early");

    let mut last = session.spare_fifo.plug("last");
    let mut events = session.consumer.until("device_added");
    assert_eq!(events.last().unwrap()["device"]["id"], "last");
    last.input(&json!({"buttons": [1]}));
    events.extend(session.consumer.until("input"));
    assert_eq!(events.last().unwrap()["id"], "last");
    for event in &events {
        let about_pad = event["id"] == "pad" || event["device"]["id"] == "pad";
        assert!(!about_pad && event["event"] != "unlinked", "the rekey showed: {event}");
    }

    session.assert_inputs_arrive(&[json!({"buttons": [0, 2]})]);
    session.assert_effect_arrives(&rumble(40_000));
    assert!(session.proxy.to_consumer.sequence_restarted(), "the owner has its old keys");
    assert!(session.proxy.to_owner.sequence_restarted(), "the consumer has its old keys");
}

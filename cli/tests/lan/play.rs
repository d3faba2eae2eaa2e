//! The steps that most tests share.

use serde_json::{Value, json};

use crate::computer::{Computer, Switch};
use crate::support::{FedPad, Node};

/// A LAN on which `office` plays with `den`'s pad, having paired with it by name.
pub struct LinkedPair {
    pub owner: Node,
    pub consumer: Node,
    pub pad: FedPad,
    pub den: Computer,
    pub office: Computer,
    pub lan: Switch,
}

impl LinkedPair {
    pub fn start() -> Self {
        let lan = Switch::new("lan");
        let den = lan.computer("den", "10.0.0.1/24");
        let office = lan.computer("office", "10.0.0.2/24");
        let mut owner = den.start(&["share"]);
        let mut consumer = office.start(&["use", "den"]);
        owner.pair_with(&mut consumer);
        let mut pad = den.fifo.plug("pad");
        press(&mut pad, 0, &owner, &consumer);
        Self { owner, consumer, pad, den, office, lan }
    }
}

/// Presses `button` and waits for it at `consumer`. Returns the events on the way there.
#[track_caller]
pub fn press(pad: &mut FedPad, button: u8, owner: &Node, consumer: &Node) -> Vec<Value> {
    pad.input(&json!({"buttons": [button]}));
    wait_for_press(consumer, button, owner)
}

/// The events of `consumer` up to the press of `button` on a pad of `owner`'s.
#[track_caller]
pub fn wait_for_press(consumer: &Node, button: u8, owner: &Node) -> Vec<Value> {
    let mut events = consumer.until("input");
    while events.last().unwrap()["input"] != json!({"buttons": [button]}) {
        events.extend(consumer.until("input"));
    }
    assert_eq!(events.last().unwrap()["peer"], owner.fingerprint);
    events
}

/// Has `consumer` rumble `owner`'s pad, and checks that this is the next rumble that it plays.
#[track_caller]
pub fn rumble(consumer: &mut Node, strength: u16, owner: &Node) {
    let effect = json!({"kind": "vibration", "left": strength, "gain": 255});
    consumer.write_line(json!({"peer": owner.fingerprint, "id": "pad", "effect": effect}));
    let mut effects = std::iter::repeat_with(|| owner.next("effect"));
    let played = effects.find(|event| event["effect"]["left"].is_number()).unwrap();
    assert_eq!((&played["peer"], &played["effect"]), (&json!(consumer.fingerprint), &effect));
}

#[track_caller]
pub fn assert_none_of(events: &[Value], names: &[&str]) {
    let unwanted = |event: &Value| names.iter().any(|name| event["event"] == *name);
    assert!(!events.iter().any(unwanted), "one of {names:?} is in {events:?}");
}

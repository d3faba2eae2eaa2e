//! Two computers at different sites, paired by a code.

use std::time::Instant;

use serde_json::{Value, json};

use super::servers::Relay;
use super::world::{Nat, Site, World};
use crate::computer::Computer;
use crate::play::{assert_none_of, sees_press};
use crate::support::{FedPad, Node};

/// What would interrupt the people playing.
const UPSETS: [&str; 4] = ["confirm", "unlinked", "device_removed", "device_added"];

pub struct Apart {
    pub den: Computer,
    pub office: Computer,
    pub home: Site,
    pub work: Site,
    pub world: World,
}

/// `office` playing with `den`'s pad.
pub struct Session {
    pub owner: Node,
    pub consumer: Node,
    pub pad: FedPad,
    /// The consumer's path, as of the last event read.
    pub path: Value,
    started: Instant,
}

impl Apart {
    pub fn new(home: Nat, work: Nat, relay: Relay) -> Self {
        let world = World::new(relay);
        let (home, work) = (world.site(1, home), world.site(2, work));
        let (den, office) = (world.computer("den", &home, 2), world.computer("office", &work, 2));
        Self { den, office, home, work, world }
    }

    /// Types the command that `den` shows, with spaces for its dashes.
    pub fn pair(&self) -> Session {
        let owner = self.den.start(&["share", "--internet"]);
        let command = owner.next("code")["command"].as_str().unwrap().to_owned();
        let words: Vec<_> = command.split([' ', '-']).skip(1).collect();
        let pad = self.den.fifo.plug("pad");
        let started = Instant::now();
        let (mut owner, mut consumer) = (owner, self.office.start(&words));
        assert_eq!(owner.next("confirm")["sas"], consumer.next("confirm")["sas"]);
        owner.write_line("y");
        consumer.write_line("y");
        Session::begin(owner, consumer, pad, started)
    }

    /// Starts both again, with no flag and no code.
    pub fn resume(&self) -> Session {
        let started = Instant::now();
        let (owner, consumer) = (self.den.start(&["share"]), self.office.start(&["use"]));
        Session::begin(owner, consumer, self.den.fifo.plug("pad"), started)
    }
}

impl Session {
    fn begin(owner: Node, consumer: Node, pad: FedPad, started: Instant) -> Self {
        let mut session = Self { owner, consumer, pad, path: Value::Null, started };
        let events = session.consumer.until("device_added");
        session.note(&events);
        assert_none_of(&events, &UPSETS[..3]);
        session.play(0);
        println!("first input after {:.2?}, path {}", started.elapsed(), session.path);
        session
    }

    /// Presses `button`, and returns the consumer's events until it arrives.
    #[track_caller]
    pub fn press(&mut self, button: u8) -> Vec<Value> {
        self.pad.input(&json!({"buttons": [button]}));
        let events = sees_press(&self.consumer, button, &self.owner);
        self.note(&events);
        events
    }

    /// A press and a rumble, which must both arrive with no upset on the way.
    #[track_caller]
    pub fn play(&mut self, button: u8) {
        assert_none_of(&self.press(button), &UPSETS);
        let effect = json!({"kind": "vibration", "left": 1000 + u16::from(button), "gain": 255});
        self.consumer.write_line(json!({"id": "pad", "effect": effect}));
        // After an outage, the last rumble may be stopped and played again first.
        while self.owner.next("effect")["effect"] != effect {}
    }

    /// Waits until the consumer is on `path`, with no upset on the way.
    #[track_caller]
    pub fn reach(&mut self, path: &str) {
        while self.path != path {
            let events = self.consumer.until("path");
            assert_none_of(&events, &UPSETS);
            self.note(&events);
        }
        println!("{path} after {:.2?}", self.started.elapsed());
    }

    fn note(&mut self, events: &[Value]) {
        if let Some(path) = events.iter().rev().find_map(|event| event.get("path")) {
            self.path = path.clone();
        }
    }
}

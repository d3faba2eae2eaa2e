//! Two computers at different sites, paired by a code.

use std::time::Instant;

use serde_json::{Value, json};

use super::servers::Relay;
use super::topology::{Nat, Site, Topology};
use crate::computer::Computer;
use crate::play::{assert_none_of, wait_for_press};
use crate::support::{FedPad, Node};

/// Events that would interrupt the people playing.
const DISRUPTIONS: [&str; 4] = ["confirm", "unlinked", "device_removed", "device_added"];

pub struct TwoSites {
    pub den: Computer,
    pub office: Computer,
    pub home: Site,
    pub work: Site,
    pub topology: Topology,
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

impl TwoSites {
    pub fn new(home: Nat, work: Nat, relay: Relay) -> Self {
        let topology = Topology::new(relay);
        let home = topology.site(1, home);
        let work = topology.site(2, work);
        let den = topology.computer("den", &home, 2);
        let office = topology.computer("office", &work, 2);
        Self { den, office, home, work, topology }
    }

    /// Types the command that `den` shows, with spaces for its dashes.
    pub fn pair(&self) -> Session {
        let owner = self.den.start(&["share", "--internet"]);
        let command = owner.next("code")["command"].as_str().unwrap().to_owned();
        let words: Vec<_> = command.split([' ', '-']).skip(1).collect();
        let pad = self.den.fifo.plug("pad");
        let started = Instant::now();
        let mut owner = owner;
        let mut consumer = self.office.start(&words);
        assert_eq!(owner.next("confirm")["sas"], consumer.next("confirm")["sas"]);
        owner.write_line("y");
        consumer.write_line("y");
        Session::begin(owner, consumer, pad, started)
    }

    /// Starts both again, with no flag and no code.
    pub fn resume(&self) -> Session {
        let started = Instant::now();
        let owner = self.den.start(&["share"]);
        let consumer = self.office.start(&["use"]);
        Session::begin(owner, consumer, self.den.fifo.plug("pad"), started)
    }
}

impl Session {
    fn begin(owner: Node, consumer: Node, pad: FedPad, started: Instant) -> Self {
        let mut session = Self { owner, consumer, pad, path: Value::Null, started };
        let events = session.consumer.until("device_added");
        session.track_path(&events);
        assert_none_of(&events, &DISRUPTIONS[..3]);
        session.play(0);
        println!("first input after {:.2?}, path {}", started.elapsed(), session.path);
        session
    }

    /// Presses `button`, and returns the consumer's events until it arrives.
    #[track_caller]
    pub fn press(&mut self, button: u8) -> Vec<Value> {
        self.pad.input(&json!({"buttons": [button]}));
        let events = wait_for_press(&self.consumer, button, &self.owner);
        self.track_path(&events);
        events
    }

    /// Checks that a press and a rumble both arrive, with no disruption on the way.
    #[track_caller]
    pub fn play(&mut self, button: u8) {
        assert_none_of(&self.press(button), &DISRUPTIONS);
        let effect = json!({"kind": "vibration", "left": 1000 + u16::from(button), "gain": 255});
        self.consumer.write_line(json!({"id": "pad", "effect": effect}));
        // After an outage, the last rumble may be stopped and played again first.
        while self.owner.next("effect")["effect"] != effect {}
    }

    /// Waits until the consumer is on `path`, with no disruption on the way.
    #[track_caller]
    pub fn wait_for_path(&mut self, path: &str) {
        while self.path != path {
            let events = self.consumer.until("path");
            assert_none_of(&events, &DISRUPTIONS);
            self.track_path(&events);
        }
        println!("{path} after {:.2?}", self.started.elapsed());
    }

    fn track_path(&mut self, events: &[Value]) {
        if let Some(path) = events.iter().rev().find_map(|event| event.get("path")) {
            self.path = path.clone();
        }
    }
}

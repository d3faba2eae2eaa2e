//! An owner and a consumer that stay, and a visitor that keeps restarting.

use std::path::PathBuf;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;
use tempfile::TempDir;

use crate::support::{FedPad, Fifo, Node};

const LOSS_PERCENT: [u8; 3] = [0, 5, 20];
const PLUGS_IN_A_ROUND: usize = 4;
const PRESSES_IN_A_PLUG: u8 = 20;
/// The stick moves this many times between presses, at 500 Hz.
const MOVES: u16 = 10;

pub struct Household {
    place: Place,
    owner: Node,
    consumer: Node,
    visitor: Node,
    /// The owner's, and the visitor's.
    fifos: [Fifo; 2],
    pub presses: usize,
}

struct Place {
    binary: PathBuf,
    homes: TempDir,
}

impl Household {
    pub fn start(binary: PathBuf) -> Self {
        let place = Place { binary, homes: TempDir::new().unwrap() };
        let fifos = ["one", "two"].map(|name| Fifo::new(place.homes.path().join(name)));
        let mut owner = place.node("owner", &["share", "--feed", fifos[0].arg()]);
        let mut consumer = place.node("consumer", &["use", &owner.address()]);
        owner.pair_with(&mut consumer);
        let mut visitor = place.node("visitor", &["up", "--pair", "--feed", fifos[1].arg()]);
        for (name, stayer) in [("owner", &mut owner), ("consumer", &mut consumer)] {
            let mut pair = place.padlink(name, &["pair", "--wait", &visitor.address()]);
            let mut asking = Node::spawn_other(&mut pair);
            for node in [&mut asking, &mut visitor] {
                node.next("confirm");
                node.write_line("y");
            }
            stayer.next("linked");
            visitor.next("linked");
            place.ask("visitor", &["pair"]);
        }
        Self { place, owner, consumer, visitor, fifos, presses: 0 }
    }

    pub fn stayers(&self) -> [u32; 2] {
        [self.owner.child.id(), self.consumer.child.id()]
    }

    /// Ends with nothing plugged in, and all three linked.
    pub fn round(&mut self, number: usize) {
        lose(LOSS_PERCENT[number % LOSS_PERCENT.len()]);
        // No pad comes twice, so that whatever is kept for each would add up.
        (0..PLUGS_IN_A_ROUND).for_each(|plug| self.play(plug % 2, &format!("{number}-{plug}")));
        lose(0);
        if number.is_multiple_of(2) {
            self.visitor.terminate()
        } else {
            self.visitor.kill()
        }
        let port = self.visitor.port.to_string();
        let args = ["up", "--port", &port, "--feed", self.fifos[1].arg()];
        self.visitor = self.place.node("visitor", &args);
        for (name, stayer) in [("owner", &self.owner), ("consumer", &self.consumer)] {
            stayer.next("linked");
            self.place.ask(name, &["status"]);
        }
    }

    fn play(&mut self, side: usize, id: &str) {
        let owner = [&self.owner, &self.visitor][side];
        let mut pad = self.fifos[side].plug(id);
        while self.consumer.next("device_added")["device"]["id"] != id {}
        for button in 0..PRESSES_IN_A_PLUG {
            hold(&mut pad, button);
            while self.consumer.next("input")["input"]["buttons"] != json!([button]) {}
            self.presses += 1;
        }
        let effect = json!({"kind": "vibration", "left": 40000, "gain": 255});
        self.consumer.write_line(json!({"peer": owner.fingerprint, "id": id, "effect": effect}));
        while owner.next("effect")["effect"] != effect {}
        drop(pad);
        while self.consumer.next("device_removed")["device"]["id"] != id {}
    }
}

impl Place {
    fn padlink(&self, name: &str, args: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.arg("--home").arg(self.homes.path().join(name)).args(args);
        command
    }

    fn node(&self, name: &str, args: &[&str]) -> Node {
        let mut command = self.padlink(name, args);
        command.args(["--name", name, "--bind", "127.0.0.1", "--print", "--json"]);
        if !args.contains(&"--port") {
            command.args(["--port", "0"]);
        }
        Node::spawn(command)
    }

    fn ask(&self, name: &str, args: &[&str]) {
        let output = self.padlink(name, args).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

fn hold(pad: &mut FedPad, button: u8) {
    for step in 0..MOVES {
        pad.input(&json!({"buttons": [button], "axes": {"0": step * 1000}}));
        sleep(Duration::from_millis(2));
    }
}

/// Drops this share of all packets in our network namespace.
fn lose(percent: u8) {
    let rule = format!("numgen random mod 100 < {percent} drop");
    let table =
        format!("table ip soak {{ chain loss {{ type filter hook input priority 0; {rule}; }}; }}");
    let script = format!("add table ip soak; delete table ip soak; {table}");
    assert!(Command::new("nft").arg(script).status().unwrap().success());
}

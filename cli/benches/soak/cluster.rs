//! Three nodes: an owner and a consumer that run throughout, and a visitor that keeps restarting.

use std::path::PathBuf;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;
use tempfile::TempDir;

use crate::support::{FedPad, Fifo, Node};

const LOSS_PERCENT: [u8; 3] = [0, 5, 20];
const PADS_PER_ROUND: usize = 4;
const PRESSES_PER_PAD: u8 = 20;
/// The stick moves this many times between presses, at 500 Hz.
const MOVES_PER_PRESS: u16 = 10;

pub struct Cluster {
    launcher: Launcher,
    owner: Node,
    consumer: Node,
    visitor: Node,
    /// The owner's feed, and the visitor's.
    fifos: [Fifo; 2],
    pub presses: usize,
}

/// Runs the binary under test, with a home for each name.
struct Launcher {
    binary: PathBuf,
    homes: TempDir,
}

impl Cluster {
    pub fn start(binary: PathBuf) -> Self {
        let launcher = Launcher { binary, homes: TempDir::new().unwrap() };
        let fifos = ["one", "two"].map(|name| Fifo::new(launcher.homes.path().join(name)));
        let mut owner = launcher.node("owner", &["share", "--feed", fifos[0].arg()]);
        let mut consumer = launcher.node("consumer", &["use", &owner.address()]);
        owner.pair_with(&mut consumer);
        let mut visitor = launcher.node("visitor", &["up", "--pair", "--feed", fifos[1].arg()]);
        for (name, long_lived) in [("owner", &mut owner), ("consumer", &mut consumer)] {
            let mut pair = launcher.padlink(name, &["pair", "--wait", &visitor.address()]);
            let mut pair_command = Node::spawn_other(&mut pair);
            for node in [&mut pair_command, &mut visitor] {
                node.next("confirm");
                node.write_line("y");
            }
            long_lived.next("linked");
            visitor.next("linked");
            launcher.run("visitor", &["pair"]);
        }
        Self { launcher, owner, consumer, visitor, fifos, presses: 0 }
    }

    pub fn long_lived_pids(&self) -> [u32; 2] {
        [self.owner.child.id(), self.consumer.child.id()]
    }

    /// Plays a few pads through loss, and restarts the visitor. Afterwards nothing is plugged in,
    /// and all three nodes are linked.
    pub fn round(&mut self, number: usize) {
        set_loss(LOSS_PERCENT[number % LOSS_PERCENT.len()]);
        // Every pad has a new id, so that a leak for each device would add up.
        for pad in 0..PADS_PER_ROUND {
            self.play(pad % 2, &format!("{number}-{pad}"));
        }
        set_loss(0);
        if number.is_multiple_of(2) {
            self.visitor.terminate()
        } else {
            self.visitor.kill()
        }
        let port = self.visitor.port.to_string();
        let args = ["up", "--port", &port, "--feed", self.fifos[1].arg()];
        self.visitor = self.launcher.node("visitor", &args);
        for (name, long_lived) in [("owner", &self.owner), ("consumer", &self.consumer)] {
            long_lived.next("linked");
            self.launcher.run(name, &["status"]);
        }
    }

    /// Plugs a pad into the owner (`side` 0) or the visitor (1), plays it, rumbles it and unplugs it.
    fn play(&mut self, side: usize, id: &str) {
        let owner = [&self.owner, &self.visitor][side];
        let mut pad = self.fifos[side].plug(id);
        while self.consumer.next("device_added")["device"]["id"] != id {}
        for button in 0..PRESSES_PER_PAD {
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

impl Launcher {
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

    fn run(&self, name: &str, args: &[&str]) {
        let output = self.padlink(name, args).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

/// Holds `button` while the stick moves.
fn hold(pad: &mut FedPad, button: u8) {
    for step in 0..MOVES_PER_PRESS {
        pad.input(&json!({"buttons": [button], "axes": {"0": step * 1000}}));
        sleep(Duration::from_millis(2));
    }
}

/// Drops this share of all packets in our network namespace.
fn set_loss(percent: u8) {
    let rule = format!("numgen random mod 100 < {percent} drop");
    let table =
        format!("table ip soak {{ chain loss {{ type filter hook input priority 0; {rule}; }}; }}");
    let script = format!("add table ip soak; delete table ip soak; {table}");
    assert!(Command::new("nft").arg(script).status().unwrap().success());
}

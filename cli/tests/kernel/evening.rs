//! A whole evening with a local pad and three guests. Each player holds a button of its own, by
//! which a game on SDL tells who has which number.

use std::fs;
use std::path::Path;
use std::process::Command;

use evdev::KeyCode as Key;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::game::PartyGame;
use crate::support::{FedPad, Fifo, Node, padlink};
use crate::user::has_udev;
use crate::xbox::Xbox;

/// A friend's computer, and the button that is held on its pad.
struct Guest {
    name: &'static str,
    button: u8,
    home: TempDir,
    fifo: Fifo,
    running: Option<(Node, FedPad)>,
}

impl Guest {
    fn new(name: &'static str, button: u8) -> Self {
        let home = TempDir::new().unwrap();
        let fifo = Fifo::new(home.path().join("feed"));
        Self { name, button, home, fifo, running: None }
    }

    fn dial(&self, host: &Node) -> Node {
        let args = ["share", &host.address(), "--name", self.name, "--feed", self.fifo.arg()];
        Node::start(self.home.path(), &args)
    }

    /// Returns the player that the host says it is.
    fn plug_in(&mut self, node: Node, host: &Node) -> Value {
        let mut pad = self.fifo.plug("pad");
        pad.input(&json!({"buttons": [self.button]}));
        let is_seated = |it: &Value| it["peer"] == node.fingerprint && it["player"].is_number();
        let placed = std::iter::repeat_with(|| host.next("placed")).find(is_seated).unwrap();
        self.running = Some((node, pad));
        placed["player"].clone()
    }

    fn next_access(&self) -> Value {
        self.running.as_ref().unwrap().0.next("access")["access"].take()
    }
}

#[track_caller]
fn run(home: &Path, words: &str) -> String {
    let output = padlink(home).args(words.split(' ')).output().unwrap();
    assert!(output.status.success(), "{words}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn the_game_s_player_numbers_are_padlink_s_all_evening() {
    let directory = TempDir::new().unwrap();
    let home = directory.path();
    let local = Xbox::plug();
    local.press(Key::BTN_START, true);
    let mut host = Node::start(home, &["use"]);
    let game = PartyGame::start();

    let mut guests = [Guest::new("attic", 0), Guest::new("deck", 1), Guest::new("laptop", 2)];
    run(home, "pair --guest 3h");
    for (guest, player) in guests.iter_mut().zip(2..) {
        let mut node = guest.dial(&host);
        host.pair_with(&mut node);
        assert_eq!(guest.plug_in(node, &host), player);
    }
    run(home, "pair --close");
    game.expect(&[(1, "start"), (2, "a"), (3, "b"), (4, "x")]);
    let devices = run(home, "devices");
    assert!(devices.contains("X-Box 360"), "{devices}");

    run(home, "mute 3");
    game.expect(&[(1, "start"), (2, "a"), (3, ""), (4, "x")]);
    assert_eq!(guests[1].next_access(), "muted");
    run(home, "unmute deck");
    run(home, "map attic --swap south=north");
    run(home, "assign attic 4 --swap");
    let settled = [(1, "start"), (2, "x"), (3, "b"), (4, "y")];
    game.expect(&settled);

    run(home, "kick laptop");
    game.expect(&[(1, "start"), (3, "b"), (4, "y")]);
    assert_eq!(guests[2].next_access(), "kicked");
    run(home, "unkick laptop");
    game.expect(&settled);

    run(guests[1].home.path(), "switch --back");
    game.expect(&[(1, "start"), (2, "x"), (4, "y")]);
    run(guests[1].home.path(), "switch");
    game.expect(&settled);

    // After a break, the last player is the first to come back.
    guests.iter_mut().for_each(|guest| guest.running = None);
    run(home, "stop");
    game.expect(&[(1, "start")]);
    let host = Node::start(home, &["use"]);
    for (guest, player) in guests.iter_mut().zip([4, 3, 2]) {
        assert_eq!(guest.plug_in(guest.dial(&host), &host), player);
    }
    game.expect(&settled);

    drop(game);
    PartyGame::start().expect(&settled);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_game_that_starts_first_finds_the_pads_that_were_made_ahead() {
    let home = TempDir::new().unwrap();
    let local = Xbox::plug();
    local.press(Key::BTN_START, true);
    let mut host = Node::start(home.path(), &["use", "--players", "3"]);
    let game = PartyGame::start();
    game.expect(&[(1, "start"), (2, ""), (3, "")]);

    let mut guest = Guest::new("deck", 1);
    let mut node = guest.dial(&host);
    host.pair_with(&mut node);
    assert_eq!(guest.plug_in(node, &host), 2);
    game.expect(&[(1, "start"), (2, "b"), (3, "")]);
    run(home.path(), "kick deck");
    game.expect(&[(1, "start"), (2, ""), (3, "")]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_running_game_finds_them_in_order_though_udev_is_slow_over_the_first() {
    let _slow = SlowUdev::over("padlink/player1");
    let home = TempDir::new().unwrap();
    let game = PartyGame::start();
    let mut host = Node::start(home.path(), &["use", "--players", "2"]);

    let mut guest = Guest::new("deck", 1);
    let mut node = guest.dial(&host);
    host.pair_with(&mut node);
    assert_eq!(guest.plug_in(node, &host), 1);
    game.expect(&[(1, "b"), (2, "")]);
}

/// While it lasts, udev takes a second longer over one pad.
struct SlowUdev;

impl SlowUdev {
    const RULES: &str = "/run/udev/rules.d/10-slow.rules";

    fn over(phys: &str) -> Option<Self> {
        if !has_udev() {
            return None;
        }
        let rule = format!(r#"KERNEL=="event*", ATTRS{{phys}}=="{phys}", PROGRAM="/bin/sleep 1""#);
        fs::create_dir_all("/run/udev/rules.d").unwrap();
        fs::write(Self::RULES, rule + "\n").unwrap();
        Self::reload();
        Some(Self)
    }

    fn reload() {
        assert!(Command::new("udevadm").args(["control", "--reload"]).status().unwrap().success());
    }
}

impl Drop for SlowUdev {
    fn drop(&mut self) {
        fs::remove_file(Self::RULES).unwrap();
        Self::reload();
    }
}

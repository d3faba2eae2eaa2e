//! `padlink drpc play`: gamepad input becomes game commands.

use std::fs;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::Computer;
use crate::support::busy_pad::BusyPad;
use crate::support::{Fifo, Node};

const VERSION_1: &str = include_str!("../fixtures/v1/bindings.toml");

#[track_caller]
fn next_command(play: &Node) -> Value {
    let mut event = play.next("command");
    assert_eq!(event["result"]["status"]["failure"], Value::Null, "{event}");
    event["command"].take()
}

fn step(direction: &str) -> Value {
    json!({"type": "walk", "target": {"type": "direction", "direction": direction}})
}

#[test]
fn a_pad_on_another_computer_walks_while_held_and_uses_a_skill() {
    let computer = Computer::new();
    let path = |name| computer.0.path().join(name);
    let _game = computer.serve("");
    let fifo = Fifo::new(path("pad"));
    let mut owner = Node::start(&path("den"), &["share", "--feed", fifo.arg()]);
    let mut consumer = Node::start(&path("home"), &["use", &owner.address(), "--print"]);
    owner.pair_with(&mut consumer);
    let mut play = computer.start("play");
    let mut pad = fifo.plug("pad");
    play.message("Playing with Test pad");

    pad.input(&json!({"buttons": [2]}));
    assert_eq!(next_command(&play), json!({"type": "use_skill", "slot": 1}));
    pad.input(&json!({"povs": {"0": 18000}}));
    assert_eq!([(); 3].map(|()| next_command(&play)), [(); 3].map(|()| step("south")));
    play.terminate();
    let position = &computer.json("snapshot")["character"]["location"]["position"];
    assert!(position["x"] == 10 && position["y"].as_i64() >= Some(13), "{position}");
}

#[test]
fn version_1_bindings_work_however_they_were_saved() {
    let computer = Computer::new();
    let path = |name| computer.0.path().join(name);
    let _game = computer.serve("");
    let fifo = Fifo::new(path("pad"));
    let from_notepad = format!(
        "\u{feff}{}",
        VERSION_1.replace('\n', "\r\n").replace("south = \"say", "South = \"Say")
    );
    for text in [VERSION_1, &from_notepad] {
        fs::write(path("keys.toml"), text).unwrap();
        let play = computer.start("play --bindings keys.toml --feed pad");
        let mut pad = fifo.plug("pad");
        pad.input(&json!({"buttons": [0, 1], "axes": {"5": 65535}, "povs": {"0": 27000}}));
        let say = json!({"type": "message", "command": {"type": "say", "content": "hello there"}});
        let emote = json!({"type": "emote", "code": 3});
        assert_eq!([(); 3].map(|()| next_command(&play)), [say, step("west"), emote]);
    }
}

#[test]
fn a_mistake_in_the_bindings_is_named_with_its_line() {
    let computer = Computer::new();
    computer.assert_fails("play --bindings keys.toml", 1, "--print-bindings");
    for (text, cause) in [
        ("\na = \"assail\"", "line 2: `a` is not a control. The controls are dpad_up"),
        ("south = \"skill 0\"", "line 1: `south` has no valid command"),
        ("south = \"\"", "has no valid command: it is empty"),
        ("south = assail", "A binding looks like"),
        ("south = \"assail\"\nSouth = \"who\"", "line 2: `South` is bound twice"),
        ("south = 1\nversion = 2", "upgrade padlink"),
        ("", "binds nothing"),
    ] {
        fs::write(computer.0.path().join("keys.toml"), text).unwrap();
        computer.assert_fails("play --bindings keys.toml", 1, cause);
    }
    fs::write(computer.0.path().join("keys.toml"), computer.stdout("play --print-bindings"))
        .unwrap();
    computer.assert_fails("play --bindings keys.toml", 1, "no game with daRPC is running");
}

#[test]
fn a_walk_ends_though_its_release_came_while_play_was_suspended() {
    let computer = Computer::new();
    let path = |name| computer.0.path().join(name);
    let _game = computer.serve("");
    let fifos = ["pad", "busy"].map(|name| Fifo::new(path(name)));
    let _node =
        Node::start(&path("home"), &["share", "--feed", fifos[0].arg(), "--feed", fifos[1].arg()]);
    let play = computer.start("play");
    let mut pad = fifos[0].plug("pad");
    play.message("Playing with Test pad");
    pad.input(&json!({"povs": {"0": 18000}}));
    assert_eq!(next_command(&play), step("south"));

    let mut busy = BusyPad::new(&fifos[1], &path("home"));
    play.signal(Signal::STOP);
    busy.flood(2000);
    // The button shows when `play` has heard of this state.
    pad.input(&json!({"buttons": [2]}));
    busy.follower.until(|event| event["input"]["buttons"] == json!([2]));
    busy.flood(2000);
    play.signal(Signal::CONT);
    let mut commands = std::iter::repeat_with(|| play.next("command")["command"].take()).take(20);
    assert!(commands.any(|command| command["type"] == "use_skill"), "it is still walking");
}

#[test]
fn every_default_binding_works_in_the_simulated_game() {
    let computer = Computer::new();
    let _game = computer.serve("");
    let defaults: toml::Table = computer.stdout("play --print-bindings").parse().unwrap();
    let lines = Vec::from_iter(defaults.values().filter_map(toml::Value::as_str));
    assert_eq!(lines.len(), 21);
    for line in lines {
        computer.stdout(&format!("command {line}"));
    }
}

#[test]
fn a_bound_name_means_whatever_has_it_when_the_button_is_pressed() {
    let computer = Computer::new();
    let _game = computer.serve("");
    let fifo = Fifo::new(computer.0.path().join("pad"));
    fs::write(
        computer.0.path().join("keys.toml"),
        "south = \"item apple\"\neast = \"skill Dance\"",
    )
    .unwrap();
    let play = computer.start("play --bindings keys.toml --feed pad");
    let mut pad = fifo.plug("pad");
    computer.stdout("command swap items Apple 9");

    pad.input(&json!({"buttons": [1]}));
    assert_eq!(play.next("command_refused")["line"], "skill Dance");
    pad.input(&json!({"buttons": [0]}));
    assert_eq!(next_command(&play), json!({"type": "use_item", "slot": 9}));
}

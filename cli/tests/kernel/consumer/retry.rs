//! A virtual pad that cannot be made at first.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::game::Game;
use crate::nodes::Nodes;
use crate::support::Fifo;
use crate::wait;

/// `/dev/uinput` is out of reach until this is dropped.
struct HiddenUinput;

impl HiddenUinput {
    fn new() -> Self {
        assert!(
            fs::exists("/run/job").unwrap(),
            "this changes the system: run it only in the guest"
        );
        fs::rename("/dev/uinput", "/dev/hidden-uinput").unwrap();
        Self
    }
}

impl Drop for HiddenUinput {
    fn drop(&mut self) {
        fs::rename("/dev/hidden-uinput", "/dev/uinput").unwrap();
    }
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn it_is_no_player_until_it_appears_by_itself_with_its_button_held() {
    let directory = TempDir::new().unwrap();
    let fifo = Fifo::new(directory.path().join("pad"));
    let nodes = Nodes::link(&["share", "--feed", fifo.arg()], &["use"]);
    let player = || {
        let output = nodes.consumer_command().args(["status", "--json"]).output().unwrap();
        let mut status: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(status["devices"][0]["id"], "pad");
        status["devices"][0]["player"].take()
    };

    let hidden = HiddenUinput::new();
    let mut pad = fifo.plug("pad");
    pad.input(&json!({"buttons": [0]}));
    nodes.consumer.message("/dev/uinput is missing");
    wait::until("the player in the status", Value::Null, player);

    drop(hidden);
    Game::start(1).expect(&[("a", 1)]);
    wait::until("the player in the status", json!(1), player);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_keyboard_that_cannot_be_made_is_named_and_made_once_it_can_be() {
    let directory = TempDir::new().unwrap();
    let fifo = Fifo::new(directory.path().join("keys"));
    let nodes = Nodes::link(&["share", "--feed", fifo.arg()], &["use"]);
    let allow = ["peers", "allow", &nodes.owner.fingerprint, "keyboard"];
    assert!(nodes.consumer_command().args(allow).status().unwrap().success());
    let next_state_is = |state: &str| while nodes.consumer.next("placed")["state"] != state {};

    let hidden = HiddenUinput::new();
    let _keys = fifo.plug_device(json!({"id": "keys", "name": "Keys", "device_type": 19}));
    nodes.consumer.message("does nothing here");
    next_state_is("failed");

    drop(hidden);
    next_state_is("desktop");
}

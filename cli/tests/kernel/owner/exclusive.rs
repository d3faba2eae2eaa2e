//! `--exclusive`, and what `padlink status` says of it.

use evdev::KeyCode;
use serde_json::{Value, json};

use crate::consumer::events::{Reader, nodes};
use crate::dualsense::{ADDRESS, DualSense};
use crate::nodes::Nodes;
use crate::wait;
use crate::xbox::Xbox;

fn exclusive() -> Nodes {
    Nodes::link(&["share", "--exclusive"], &["use", "--print"])
}

fn claim(nodes: &Nodes, product_id: u16) -> Value {
    let device =
        nodes.owner_devices().into_iter().find(|device| device["product_id"] == product_id);
    device.unwrap()["exclusive"].take()
}

fn expect_first_button(nodes: &Nodes) {
    while nodes.consumer.next("input")["input"]["buttons"] != json!([0]) {}
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_pad_is_hidden_here_for_as_long_as_it_is_shared() {
    let pad = Xbox::plug();
    let mut local = Reader::named("X-Box 360 pad");
    let mut nodes = exclusive();
    assert_eq!(claim(&nodes, 0x028e), json!({"hidden": "yes", "reason": null}));
    pad.press(KeyCode::BTN_SOUTH, true);
    expect_first_button(&nodes);
    assert_eq!(local.drain(), []);

    nodes.owner.terminate();
    pad.press(KeyCode::BTN_EAST, true);
    assert_eq!(local.drain(), [(1, KeyCode::BTN_EAST.0, 1)]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn status_tells_of_another_program_s_grab_and_of_hidraw() {
    let _taken = Xbox::plug();
    let pad = DualSense::plug();
    let mut other_program = Reader::named("X-Box 360 pad");
    other_program.0.grab().unwrap();
    wait::until("the pad's nodes", 3, || nodes("uniq", ADDRESS).len());
    let mut local = Reader::named("Wireless Controller");
    let nodes = exclusive();

    for (product_id, hidden, cause) in
        [(0x028e, "no", "another program"), (0x0ce6, "partly", "hidraw")]
    {
        let claim = claim(&nodes, product_id);
        assert!(
            claim["hidden"] == hidden && claim["reason"].as_str().unwrap().contains(cause),
            "{claim}"
        );
    }
    pad.report(true, false);
    expect_first_button(&nodes);
    assert_eq!(local.drain(), []);
}

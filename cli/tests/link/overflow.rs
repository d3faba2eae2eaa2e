//! A reader that falls behind still learns the present state of every device.

use std::io::BufRead;

use serde_json::{Value, json};

use crate::TestDir;
use crate::support::busy_pad::BusyPad;
use crate::support::control::ControlClient;
use crate::support::{Fifo, Node, node_command};

fn has_event(events: &[Value], name: &str, id: &str) -> bool {
    events.iter().any(|event| event["event"] == name && event["source"]["id"] == id)
}

#[test]
fn a_stalled_follower_hears_of_a_release_an_arrival_and_a_departure() {
    let dir = TestDir::new();
    let home = dir.path("den");
    let fifos = ["held", "busy", "leaving", "arriving"].map(|name| Fifo::new(dir.path(name)));
    let mut args = vec!["share"];
    args.extend(fifos.iter().flat_map(|fifo| ["--feed", fifo.arg()]));
    let _node = Node::start(&home, &args);
    let mut stalled = ControlClient::follow(&home);
    let mut held = fifos[0].plug("held");
    held.input(&json!({"buttons": [0]}));
    stalled.until(|event| event["input"]["buttons"] == json!([0]));
    let leaving = fifos[2].plug("leaving");
    stalled.until(|event| event["source"]["id"] == "leaving");

    let mut busy = BusyPad::new(&fifos[1], &home);
    busy.flood(2000);
    held.input(&json!({"buttons": [1]}));
    busy.follower.until(|event| event["input"]["buttons"] == json!([1]));
    drop(leaving);
    busy.follower.until(|event| event["event"] == "gone");
    let _arriving = fifos[3].plug("arriving");
    busy.follower.until(|event| event["source"]["id"] == "arriving");
    let last = busy.flood(2000);

    let events = stalled.until(|event| event["input"] == last);
    let overflow = events.iter().position(|event| event["event"] == "overflow").unwrap();
    let after = &events[overflow..];
    assert!(after.iter().any(|event| event["input"]["buttons"] == json!([1])));
    assert!(has_event(after, "gone", "leaving"));
    assert!(has_event(after, "device", "arriving"));
}

#[test]
fn a_stalled_reader_of_standard_output_hears_of_a_release() {
    let dir = TestDir::new();
    let fifo = Fifo::new(dir.path("busy"));
    let mut owner =
        Node::start(&dir.path("den"), &["share", "--feed", dir.fifo.arg(), "--feed", fifo.arg()]);
    let command = node_command(&dir.path("office"), &["use", &owner.address(), "--print"]);
    let (mut consumer, stdout) = Node::spawn_unread(command);
    let mut events =
        stdout.lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    owner.write_line("y");
    consumer.write_line("y");
    let mut held = dir.fifo.plug("held");
    held.input(&json!({"buttons": [0]}));
    events.find(|event| event["input"]["buttons"] == json!([0])).unwrap();

    let mut busy = BusyPad::new(&fifo, &dir.path("office"));
    busy.flood(2000);
    held.input(&json!({}));
    busy.follower.until(|event| event["source"]["id"] == "held" && event["input"] == json!({}));
    // Each of these events is over 280 bytes, so they pass 8 MiB.
    let last = busy.flood(32_000);

    events.find(|event| event["event"] == "overflow" || event["input"] == last).unwrap();
    let after = events.take_while(|event| event["input"] != last);
    let of_held = after.filter(|event| event["id"] == "held").last();
    assert_eq!(of_held.map(|event| event["input"].clone()), Some(json!({})));
}

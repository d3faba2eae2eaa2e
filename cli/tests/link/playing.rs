//! Input from an owner to a consumer.

use serde_json::json;

use crate::TestDir;
use crate::support::{Node, node_command, padlink};

#[test]
fn the_demo_plays_rumbles_and_names_the_real_commands() {
    let dir = TestDir::new();
    let output = padlink(&dir.path("home")).arg("demo").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{text}");
    for part in [r#"{"buttons":[0]}"#, "75% and 25%", "0% and 0%", "p99", "padlink use NAME"] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    assert!(!dir.path("home").exists());
}

#[test]
fn every_change_arrives_once_and_in_order() {
    let dir = TestDir::new();
    let (owner, consumer, mut pad) = dir.linked_pair();
    let mut inputs: Vec<_> = (0..100).map(|button| json!({"buttons": [button]})).collect();
    inputs.push(
        json!({"axes": {"0": 0, "5": 65535}, "povs": {"0": 27000}, "gyro": [0.1, 0.0, -2.5]}),
    );
    inputs.push(json!({}));
    inputs.iter().for_each(|input| pad.input(input));
    for input in inputs {
        let expected =
            json!({"event": "input", "peer": owner.fingerprint, "id": "pad", "input": input});
        assert_eq!(consumer.next("input"), expected);
    }
}

#[test]
fn the_end_of_a_fifo_unplugs_and_its_next_writer_replugs() {
    let dir = TestDir::new();
    let (_owner, consumer, mut pad) = dir.linked_pair();
    pad.input(&json!({"buttons": [1]}));
    consumer.next("input");
    drop(pad);
    assert_eq!(consumer.next("input")["input"], json!({}));
    assert_eq!(consumer.next("device_removed")["device"]["id"], "pad");

    let mut pad = dir.fifo.plug("pad");
    pad.input(&json!({"buttons": [2]}));
    assert_eq!(consumer.next("placed")["player"], 1);
    assert_eq!(consumer.next("input")["input"], json!({"buttons": [2]}));
}

#[test]
fn killing_the_owner_releases_a_held_button() {
    let dir = TestDir::new();
    let (mut owner, consumer, mut pad) = dir.linked_pair();
    pad.input(&json!({"buttons": [0]}));
    consumer.next("input");
    owner.kill();
    assert_eq!(consumer.next("input")["input"], json!({}));
    assert_eq!(consumer.next("unlinked")["reason"], "closed");
}

#[test]
fn input_flows_through_a_node_whose_standard_output_is_stalled() {
    let dir = TestDir::new();
    let noise = crate::Fifo::new(dir.path("noise"));
    let mut other = Node::start(&dir.path("other"), &["up", "--print", "--feed", noise.arg()]);
    let args = ["up", &other.address(), "--print", "--feed", dir.fifo.arg()];
    let (mut stalled, _unread) = Node::spawn_unread(node_command(&dir.path("stalled"), &args));
    stalled.write_line("y");
    other.next("confirm");
    other.write_line("y");
    other.next("linked");
    let mut pad = dir.fifo.plug("pad");
    let mut noisy_pad = noise.plug("noise");
    other.next("device_added");

    // Each round adds over a kilobyte to what the stalled node wants to print: ten pipes' worth.
    for round in 1..=600 {
        noisy_pad.input(&json!({"buttons": (0..255).collect::<Vec<_>>(), "sliders": {"0": round}}));
        pad.input(&json!({"sliders": {"0": round}}));
        assert_eq!(other.next("input")["input"]["sliders"]["0"], round);
    }
    stalled.terminate();
}

#[test]
fn junk_on_both_ports_disturbs_no_link() {
    use std::io::{Read, Write};
    let dir = TestDir::new();
    let (_owner, consumer, mut pad) = dir.linked_pair();
    let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    for length in [0, 1, 29, 30, 31, 100, 60_000] {
        socket.send_to(&vec![0x11; length], consumer.address()).unwrap();
    }
    for junk in [&b"GET / HTTP/1.1\r\n\r\n"[..], &[0, 0, 0, 0], &[0, 0, 0, 2, 0, 0]] {
        let mut stream = std::net::TcpStream::connect(consumer.address()).unwrap();
        stream.write_all(junk).unwrap();
        assert_eq!(stream.read(&mut [0]).unwrap_or(0), 0, "closed without a word");
    }
    pad.input(&json!({"buttons": [3]}));
    let events: Vec<_> =
        consumer.until("input").iter().map(|event| event["event"].clone()).collect();
    assert_eq!(events, ["placed", "input"]);
}

#[test]
fn sensor_times_and_equal_mouse_movements_cross_the_link() {
    let dir = TestDir::new();
    let (_owner, consumer, mut pad) = dir.linked_pair();
    for sensor_us in [4000, 8000] {
        pad.write_line(json!({"input": {"gyro": [0.0, 1.0, 0.0]}, "sensor_us": sensor_us}));
        assert_eq!(consumer.next("input")["sensor_us"], sensor_us);
    }
    for _ in 0..2 {
        pad.input(&json!({"mouse_raw": [3, 0]}));
        assert_eq!(consumer.next("input")["input"], json!({"mouse_raw": [3, 0]}));
    }
}

#[test]
fn data_that_has_no_driver_crosses_whole() {
    let dir = TestDir::new();
    let mut owner = dir.owner();
    let mut consumer = dir.consumer(&owner);
    owner.pair_with(&mut consumer);
    let mut device = dir.fifo.plug_device(json!({"id": "all", "name": "All", "device_type": 27}));
    consumer.next("device_added");
    let input = json!({
        "midi": {"notes": [60, 64], "cc_up": [3], "cc": {"7": 100}, "pitch_bend": 40000},
        "nfc": {"span": 9, "buttons": [0, 8]},
        "ir": {"x": 0.25, "y": -0.5, "calibrated": true},
        "joycon_ir": 0.75,
        "ring_con": -0.5,
        "analog_keys": [{"code": 4, "depth": 1234}],
        "cap_sense": [0, 3],
    });
    device.input(&input);
    assert_eq!(consumer.next("input")["input"], input);
}

//! Plugging and unplugging leaves nothing behind.

use std::fs;

use evdev::KeyCode;
use serde_json::json;

use crate::dualsense::DualSense;
use crate::nodes::Nodes;
use crate::support::Node;
use crate::wait;
use crate::wheel::Wheel;
use crate::xbox::Xbox;

const CYCLES: usize = 200;

/// A round has a DualSense, a wheel, and Xbox pads for the rest.
const ROUND: usize = 10;

fn count(directory: &str) -> usize {
    fs::read_dir(directory).unwrap().count()
}

fn resource_counts(nodes: &Nodes) -> [(&'static str, usize); 6] {
    let of = |node: &Node, what| count(&format!("/proc/{}/{what}", node.child.id()));
    [
        ("input devices", count("/sys/class/input")),
        ("HID devices", count("/sys/bus/hid/devices")),
        ("the owner's threads", of(&nodes.owner, "task")),
        ("the owner's descriptors", of(&nodes.owner, "fd")),
        ("the consumer's threads", of(&nodes.consumer, "task")),
        ("the consumer's descriptors", of(&nodes.consumer, "fd")),
    ]
}

/// Waits for a device that has `flag`, and gives it an effect so that its writer starts.
fn wait_for_device_and_play(nodes: &mut Nodes, flag: &str, effect: &serde_json::Value) {
    let device = loop {
        let device = nodes.consumer.next("device_added")["device"].take();
        if device[flag] == true {
            break device;
        }
    };
    nodes.consumer.write_line(json!({"id": device["id"], "effect": effect}));
}

fn round(nodes: &mut Nodes) {
    let rumble = json!({"kind": "vibration", "left": 40000, "gain": 255});
    let pad = DualSense::plug();
    wait_for_device_and_play(nodes, "touchpad", &rumble);
    drop(pad);
    nodes.consumer.next("device_removed");

    let wheel = Wheel::plug();
    wait_for_device_and_play(
        nodes,
        "haptic",
        &json!({"kind": "wheel", "directional": true, "force": 9000}),
    );
    wait::until("the wheel is pushed", false, || wheel.playing().is_empty());
    drop(wheel);
    nodes.consumer.next("device_removed");

    for _ in 2..ROUND {
        let pad = Xbox::plug();
        wait_for_device_and_play(nodes, "rumble", &rumble);
        pad.press(KeyCode::BTN_SOUTH, true);
        drop(pad);
        nodes.consumer.next("device_removed");
    }
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn two_hundred_plug_cycles_leak_no_device_thread_or_descriptor() {
    let devices_before = count("/sys/class/input");
    let mut nodes = Nodes::share_and_use();
    // The consumer keeps a pad for each player whose device may come back.
    round(&mut nodes);
    let first = resource_counts(&nodes);
    (1..CYCLES / ROUND).for_each(|_| round(&mut nodes));
    wait::until("what has grown", vec![], || {
        resource_counts(&nodes)
            .into_iter()
            .zip(first)
            .filter(|(now, first)| now.1 > first.1)
            .collect()
    });

    nodes.owner.terminate();
    wait::until("input devices", devices_before, || count("/sys/class/input"));
}

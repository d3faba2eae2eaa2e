//! A HID device that leaves a request unanswered, and so blocks whoever sent it.
//!
//! The kernel gives up on a request after 5 s. A second request shows that it has done so.

use evdev::KeyCode;
use serde_json::{Value, json};

use crate::dualsense::{ADDRESS, DualSense};
use crate::nodes::Nodes;
use crate::support::Node;
use crate::uhid::{Uhid, hidraw_node};
use crate::user::{self, shell};
use crate::wait;
use crate::xbox::Xbox;

/// While this lasts, a write to a DualSense's hidraw node waits for the pad, as it does over USB.
/// Otherwise uhid only queues it.
struct BlockingWrites;

impl BlockingWrites {
    fn new() -> Self {
        const NO_OUTPUT_REPORTS_ON_INTERRUPT_ENDPOINT: u32 = 1 << 18;
        reload_usbhid(&format!(
            "quirks=0x054c:0x0ce6:{NO_OUTPUT_REPORTS_ON_INTERRUPT_ENDPOINT:#x}"
        ));
        Self
    }
}

impl Drop for BlockingWrites {
    fn drop(&mut self) {
        reload_usbhid("");
    }
}

/// Its quirks apply to uhid's devices too.
fn reload_usbhid(parameters: &str) {
    shell(&format!(
        "modprobe -r hid-sony && modprobe -r usbhid && modprobe usbhid {parameters} &&
         modprobe hid-sony"
    ));
}

fn wait_for_buttons(consumer: &Node, buttons: &Value) {
    while consumer.next("input")["input"]["buttons"] != *buttons {}
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_dualsense_is_read_while_a_write_to_it_blocks_and_is_stopped_afterwards() {
    let _blocking = BlockingWrites::new();
    let pad = DualSense::plug();
    hidraw_node(ADDRESS);
    user::udev_settle();
    let mut nodes = Nodes::link(&["share"], &["use", "--print"]);
    let id = nodes.consumer.next("device_added")["device"]["id"].take();
    let mut play = |effect| nodes.consumer.write_line(json!({"id": id, "effect": effect}));
    let rumble = |left: u16| json!({"kind": "vibration", "left": left, "gain": 255});
    play(rumble(20_000));
    wait::until("the left motor runs", true, || pad.motors()[0] > 0);

    pad.uhid().stall();
    play(rumble(60_000));
    wait::until("the writes that were left unanswered", 1, || pad.uhid().stalled_requests());
    play(rumble(0));
    for (is_down, buttons) in [(true, json!([0])), (false, Value::Null)] {
        pad.report(is_down, false);
        wait_for_buttons(&nodes.consumer, &buttons);
    }
    assert_eq!(pad.uhid().stalled_requests(), 1, "input waited for the write to time out");

    pad.uhid().resume();
    wait::until("the motors", [0, 0], || pad.motors());
    nodes.owner.terminate();
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn an_evdev_pad_plays_on_while_sdl_waits_for_another_pad() {
    const EIGHTBITDO_PRO_2: [u32; 2] = [0x2dc8, 0x6003];
    let pad = Xbox::plug();
    let mut nodes = Nodes::link(&["share"], &["use", "--print"]);
    let id = nodes.consumer.next("device_added")["device"]["id"].take();

    // SDL's driver asks it for a feature report, on the thread that polls SDL.
    let silent = Uhid::stalled_gamepad("Pro 2", EIGHTBITDO_PRO_2);
    wait::until("SDL is waiting", true, || silent.stalled_requests() > 0);
    pad.press(KeyCode::BTN_SOUTH, true);
    wait_for_buttons(&nodes.consumer, &json!([0]));
    for left in [20_000, 0] {
        let effect = json!({"kind": "vibration", "left": left, "gain": 255});
        nodes.consumer.write_line(json!({"id": id, "effect": effect}));
        pad.expect_rumble(&[[left, 0]]);
    }
    assert_eq!(silent.stalled_requests(), 1, "the pad waited for the request to time out");
    silent.resume();
}

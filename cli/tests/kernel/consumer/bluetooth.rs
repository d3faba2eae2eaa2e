//! The virtual DualSense on Bluetooth, between a real one and a game on SDL2.

use serde_json::json;

use super::dualsense::FIRST_ADDRESS;
use crate::dualsense::{ADDRESS, DualSense};
use crate::nodes::Nodes;
use crate::python::Program;
use crate::uhid::hidraw_node;
use crate::xbox::Xbox;
use crate::{user, wait};

fn link() -> (DualSense, Nodes) {
    let pad = DualSense::plug();
    hidraw_node(ADDRESS);
    user::udev_settle();
    (pad, Nodes::link(&["share"], &["use", "--as", "dualsense-bluetooth"]))
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn sdl2_reads_the_real_pad_s_touches_and_sets_its_lightbar_and_triggers() {
    let (pad, _nodes) = link();
    let mut game = Program::sdl2_game(&[hidraw_node(FIRST_ADDRESS)]);
    game.expect("touch", ());

    pad.send_input(|report| {
        // Cross, the touchpad's click, a yaw of 180 degrees a second, and one finger.
        report[8] = 0x28;
        report[10] = 0x02;
        report[18..20].copy_from_slice(&(180 * 16_i16).to_le_bytes());
        let x = 480_u32;
        let y = 803;
        report[33..37].copy_from_slice(&(1 | x << 8 | y << 20).to_le_bytes());
    });
    game.expect("touch", [0.25, 0.75]);
    // A stick's middle byte is a little past SDL's centre.
    game.expect(
        "controls",
        json!({"a": 1, "touchpad": 1,
                                   "leftx": 128, "lefty": 128, "rightx": 128, "righty": 128}),
    );
    game.expect("gyro", [0.0, 314.0 / 100.0, 0.0]);
    pad.report(false, false);
    game.expect("touch", ());

    game.send(&json!({"lightbar": [255, 128, 1]}));
    wait::until("the lightbar", Some([255, 128, 1]), || pad.lightbar());

    let mut stiff = [0; 47];
    stiff[0] = 0x04;
    stiff[10..21].copy_from_slice(&[0x26, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
    game.send(&json!({"effect": hex::encode(stiff)}));
    wait::until("the right trigger is stiff", true, || {
        pad.effects().iter().any(|body| body[0] & 0x04 != 0 && body[10..21] == stiff[10..21])
    });

    for levels in [[200, 30], [0, 0]] {
        game.send(&json!({"rumble": levels.map(|level| u16::from(level) * 257)}));
        wait::until("the motors", levels, || pad.motors());
    }
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn it_is_not_shared_back() {
    let (_pad, nodes) = link();
    hidraw_node(FIRST_ADDRESS);
    user::udev_settle();

    // The owner looks at devices in order, so it has judged the virtual pad once it shares a later one.
    let _marker = Xbox::plug();
    let added = || nodes.consumer.next("device_added")["device"]["product_id"].take();
    assert_eq!([added(), added()], [0x0ce6, 0x028e]);
}

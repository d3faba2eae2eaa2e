//! From the real pad to the game.

use evdev::{AbsoluteAxisCode as Abs, KeyCode};
use serde_json::json;

use crate::dualsense::DualSense;
use crate::game::Game;
use crate::nodes::Nodes;
use crate::xbox::{self, Xbox};

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn every_control_arrives_as_sdl_reads_it() {
    let pad = Xbox::plug();
    let _nodes = Nodes::share_and_use();
    let game = Game::start(1);
    assert!(game.sees_an_xbox_360_pad());
    game.expect(&[]);

    for (key, name) in xbox::BUTTONS {
        pad.press(key, true);
        game.expect(&[(name, 1)]);
        pad.press(key, false);
        game.expect(&[]);
    }
    for (axis, name) in xbox::STICKS {
        for value in [i16::MIN, i16::MAX, -12345, 1] {
            pad.move_axes(&[(axis, value.into())]);
            game.expect(&[(name, value)]);
        }
        pad.move_axes(&[(axis, 0)]);
    }
    for (axis, name) in xbox::TRIGGERS {
        for (pull, value) in [(255, i16::MAX), (64, 8223), (1, 128)] {
            pad.move_axes(&[(axis, pull)]);
            game.expect(&[(name, value)]);
        }
        pad.move_axes(&[(axis, 0)]);
    }
    for (x, across) in [(-1, Some("dpleft")), (1, Some("dpright")), (0, None)] {
        for (y, along) in [(-1, Some("dpup")), (1, Some("dpdown")), (0, None)] {
            pad.move_axes(&[(Abs::ABS_HAT0X, x), (Abs::ABS_HAT0Y, y)]);
            let held: Vec<_> = across.into_iter().chain(along).map(|name| (name, 1)).collect();
            game.expect(&held);
        }
    }
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn what_is_held_before_sharing_starts_arrives() {
    let pad = Xbox::plug();
    pad.press(KeyCode::BTN_TL, true);
    pad.move_axes(&[(Abs::ABS_RX, 20000)]);
    let _nodes = Nodes::share_and_use();
    Game::start(1).expect(&[("leftshoulder", 1), ("rightx", 20000)]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_dualsense_is_read_through_hidraw() {
    let nodes = Nodes::link(&["share"], &["use", "--print"]);
    let pad = DualSense::plug();

    // SDL signs the GUID of a pad that it reads through hidraw with an `h`.
    let device = nodes.consumer.next("device_added")["device"].take();
    assert_eq!(&device["sdl_guid"].as_str().unwrap()[28..30], hex::encode("h"), "{device}");

    // The pad's evdev node has neither the touchpad's click nor the battery.
    pad.report(true, true);
    let expected = json!({"buttons": [0, 16], "battery": {"percent": 75}});
    while nodes.consumer.next("input")["input"].as_object().is_none_or(|input| {
        ["buttons", "battery"].iter().any(|&field| input.get(field) != expected.get(field))
    }) {}
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_dualsense_s_gyro_arrives_with_the_pad_s_own_timestamps() {
    let nodes = Nodes::link(&["share"], &["use", "--print"]);
    let pad = DualSense::plug();
    while nodes.consumer.next("device_added")["device"]["gyro"] != true {}
    let next_sample = || loop {
        let event = nodes.consumer.next("input");
        if let Some(sensor_us) = event["sensor_us"].as_u64() {
            return (sensor_us, event["input"]["gyro"][1].as_f64().unwrap());
        }
    };
    // The sensors are on by the time that any input arrives.
    pad.report(true, false);
    let (start_us, _) = next_sample();

    // Uncalibrated, the pad counts 16 for each degree a second.
    for sensor_us in [4000, 8000, 13_000] {
        pad.turn(90 * 16, sensor_us);
        let (seen_us, yaw) = next_sample();
        assert_eq!(seen_us - start_us, u64::from(sensor_us));
        assert!((yaw.to_degrees() - 90.0).abs() < 0.01, "{yaw} rad/s");
    }
}

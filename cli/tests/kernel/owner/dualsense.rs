//! A real DualSense at one end.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use padlink_hw::Gamepads;
use sdl3_sys::everything::{SDL_HAT_RIGHT, SDL_PowerState, SDL_SensorType};
use serde_json::json;
use tempfile::TempDir;

use crate::consumer::events::nodes;
use crate::consumer::sdl::{Controls, Game};
use crate::dualsense::{ADDRESS, DualSense};
use crate::nodes::Nodes;
use crate::support::Node;
use crate::uhid::hidraw_node;
use crate::user::{self, InstalledRules, User};
use crate::wait;
use crate::xbox::Xbox;

const VIRTUAL_ADDRESS: &str = "72:70:6c:00:00:01";

/// Uncalibrated, the pad counts 16 for each degree a second, and 8192 for each g.
fn use_every_control(report: &mut [u8; 64]) {
    // Left stick left, right trigger pulled, D-pad right, cross, and the touchpad clicked.
    report[1] = 0;
    report[6] = 255;
    report[8] = 0x22;
    report[10] = 0x02;
    let motion = [90 * 16, -180 * 16, 45 * 16, 0, 8192, -4096].map(i16::to_le_bytes);
    report[16..28].copy_from_slice(motion.as_flattened());
    let x = 480_u32;
    let y = 810;
    report[33..37].copy_from_slice(&(1 | x << 8 | y << 20).to_le_bytes());
}

#[track_caller]
fn expect_effect(pad: &DualSense, what: &str, matches: impl Fn(&[u8]) -> bool) {
    wait::until(what, true, || pad.effects().iter().any(|body| matches(body)));
}

/// With udevd, both nodes run as a plain user once the doctor's rules are installed.
#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn it_is_a_dualsense_at_the_other_end_too() {
    let rules = user::has_udev().then(InstalledRules::new);
    let pad = DualSense::plug();
    hidraw_node(ADDRESS);
    user::udev_settle();
    let nodes = match rules {
        Some(_) => Nodes::link_as(&User::in_input_group(), &["share"], &["use"]),
        None => Nodes::share_and_use(),
    };
    let game = Game::start_at(&hidraw_node(VIRTUAL_ADDRESS));
    assert!(game.is_a_dualsense());

    let axes = vec![-32768, 0, 0, 0, -32768, 32767];
    let controls =
        Controls { axes, hats: vec![SDL_HAT_RIGHT], button_count: 13, held: vec![0, 11] };
    wait::until("controls and touch", (controls, Some([0.25, 0.76])), || {
        pad.send_input(use_every_control);
        (game.controls(), game.touch())
    });
    wait::until("gyro in rad/s", [157.0, -314.0, 79.0], || {
        game.sensor(SDL_SensorType::GYRO).map(|rate| (rate * 100.0).round())
    });
    wait::until("accel in m/s²", [0.0, 9.81, -4.9], || game.sensor(SDL_SensorType::ACCEL));
    assert!(game.battery() == (SDL_PowerState::ON_BATTERY, 75));

    // Rumble, both triggers and the lightbar.
    let mut sent = [0; 47];
    sent[..4].copy_from_slice(&[0x0f, 0x04, 30, 200]);
    sent[10..21].copy_from_slice(&[0x26, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
    sent[21..32].copy_from_slice(&[0x21, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20]);
    sent[44..].copy_from_slice(&[255, 128, 1]);
    game.send_effect(&sent);
    expect_effect(&pad, "the game's effect arrives", |body| {
        let is_flagged = body[0] & 0x0f == 0x0f && body[1] & 0x04 != 0;
        is_flagged
            && [2..4, 10..32, 44..47].into_iter().all(|range| body[range.clone()] == sent[range])
    });

    // The owner looks at devices in order, so it has judged the virtual pad once it shares a later one.
    let _marker = Xbox::plug();
    nodes.consumer.next("device_added");
    assert_eq!(nodes.consumer.next("device_added")["device"]["product_id"], 0x028e);

    let mut nodes = nodes;
    let played = pad.effects().len();
    nodes.consumer.kill();
    wait::until("the motors are stopped", true, || {
        pad.effects()[played..].iter().any(|body| body[0] & 0x03 != 0 && body[2..4] == [0, 0])
    });
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn player_lights_and_a_tone_reach_it_and_an_unplug_in_mid_effect_is_harmless() {
    let mut nodes = Nodes::link(&["share"], &["use", "--print"]);
    let mut ids = Vec::new();
    for _ in 0..2 {
        let pad = DualSense::plug();
        let has_gyro = |device: &serde_json::Value| device["gyro"] == true;
        let added = || Some(nodes.consumer.next("device_added")["device"].take());
        let id = std::iter::from_fn(added).find(has_gyro).unwrap()["id"].take();
        pad.report(true, false);

        let mut play = |effect| nodes.consumer.write_line(json!({"id": id, "effect": effect}));
        play(json!({"kind": "player_index", "player": 3}));
        expect_effect(&pad, "three lamps", |body| body[1] & 0x10 != 0 && body[43] & 0x1f == 0x15);
        play(json!({"kind": "haptic_tone", "frequency_hz": 320.0, "amplitude": 1.0}));
        wait::until("the motors that run", [false, true], || pad.motors().map(|level| level > 0));

        drop(pad);
        nodes.consumer.next("device_removed");
        ids.push(id);
    }
    assert_eq!(ids[0], ids[1]);
    nodes.owner.terminate();
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn listing_it_or_filtering_it_out_writes_nothing() {
    let pad = DualSense::plug();
    // A driver's reports keep their order, so this one marks the end of what came before it.
    let mark = |blue: u8| {
        let lightbar = || {
            let mut leds = fs::read_dir("/sys/class/leds").unwrap().map(|led| led.unwrap().path());
            leds.find(|led| led.to_str().unwrap().ends_with(":rgb:indicator"))
        };
        wait::until("the driver is bound", true, || {
            lightbar().is_some_and(|led| led.join("../../driver").exists())
        });
        fs::write(lightbar().unwrap().join("multi_intensity"), format!("1 2 {blue}")).unwrap();
        expect_effect(&pad, "the mark", |body| body[44..47] == [1, 2, blue]);
    };
    mark(3);

    let listed = Gamepads::list().unwrap();
    assert_eq!(listed.iter().map(|device| device.product_id).collect::<Vec<_>>(), [0x0ce6]);
    let home = TempDir::new().unwrap();
    let mut node = Node::start(home.path(), &["share", "--device", "045e:028e"]);
    node.message("Not sharing");
    node.terminate();

    mark(4);
    // The kernel's driver pads its reports, and SDL does not.
    assert_eq!(pad.effects().iter().find(|body| body.len() != 62), None);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn without_hidraw_its_gyro_still_arrives_and_what_is_lost_is_named() {
    let pad = DualSense::plug();
    wait::until("the pad's nodes", 3, || nodes("uniq", ADDRESS).len());
    user::udev_settle();
    for node in nodes("uniq", ADDRESS) {
        fs::set_permissions(node, Permissions::from_mode(0o666)).unwrap();
    }
    let nodes = Nodes::link_as(&User::unprivileged(), &["share"], &["use", "--print"]);
    let warning = nodes.owner.message("is shared without its touchpad");
    assert!(warning.contains("trigger effects") && warning.contains("/dev/hidraw"), "{warning}");
    assert_eq!(nodes.consumer.next("device_added")["device"]["gyro"], true);

    // The driver's own scale for a pad with no calibration is 2048 degrees a second to 32767.
    pad.turn(900 * 16, 4000);
    let yaw = || nodes.consumer.next("input")["input"]["gyro"][1].as_f64();
    let yaw = std::iter::repeat_with(yaw).flatten().find(|&yaw| yaw != 0.0).unwrap();
    assert!((yaw.to_degrees() - 900.0).abs() < 1.0, "{yaw} rad/s");
}

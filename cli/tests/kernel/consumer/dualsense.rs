//! The virtual DualSense, read by the kernel's driver and by SDL.

use std::fs;

use evdev::{AbsoluteAxisCode as Abs, BusType, KeyCode};
use sdl3_sys::everything::{SDL_HAT_RIGHT, SDL_PowerState, SDL_SensorType};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::events::{Reader, nodes};
use super::feed_link::{FeedLink, under};
use super::sdl::{Controls, Game};
use crate::python::Program;
use crate::support::{failure, node_command};
use crate::uhid::hidraw_node;
use crate::wait;

const PAD: &str = "DualSense Wireless Controller";
pub const FIRST_ADDRESS: &str = "72:70:6c:00:00:01";
const ON_BLUETOOTH: &[&str] = &["--as", "dualsense-bluetooth"];

/// A `/dev` that has these nodes and no others.
fn with_only(nodes: &str) -> [String; 6] {
    let script = format!(
        r#"new=$(mktemp -d) && mount -t tmpfs tmpfs "$new" && (cd /dev && cp -a {nodes} "$new") &&
           mount --bind "$new" /dev && exec "$@""#
    );
    ["unshare", "--mount", "sh", "-c", &script, "sh"].map(str::to_owned)
}

pub fn dualsense() -> Value {
    json!({"id": "ds", "name": "DualSense", "vendor_id": 0x054c, "product_id": 0x0ce6, "axes": 6,
           "buttons": 22, "hats": 1, "rumble": true, "gyro": true, "accel": true, "touchpad": true})
}

fn touch(x: u16) -> Value {
    json!([{"clicked": true, "fingers": [{"down": true, "id": 1, "x": x, "y": 49152}]}])
}

fn sony_effect(link: &FeedLink, is_wanted: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    let body = |effect: &Value| hex::decode(effect["body"].as_str()?).ok();
    body(&link.effect(|effect| body(effect).is_some_and(|body| is_wanted(&body)))).unwrap()
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn the_driver_and_sdl_read_it_and_write_back() {
    read_and_write_back(&[], BusType::BUS_USB);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn on_bluetooth_the_driver_and_sdl_read_it_and_write_back() {
    read_and_write_back(ON_BLUETOOTH, BusType::BUS_BLUETOOTH);
}

pub fn read_and_write_back(flags: &[&str], bus: BusType) {
    let mut link = FeedLink::start(dualsense(), flags);
    link.pad.input(&json!({
        "axes": {"0": 0, "5": 65535}, "povs": {"0": 9000}, "buttons": [0, 16],
        "gyro": [1.0, -2.0, 0.5], "accel": [0.0, 9.80665, -2.0],
        "touchpads": touch(16384), "battery": {"percent": 75},
    }));

    let pad = Reader::named(PAD);
    let motion = Reader::named("Motion Sensors");
    assert_eq!(pad.0.unique_name(), Some(FIRST_ADDRESS));
    assert_eq!(pad.0.input_id().bus_type(), bus);
    wait::until("held", vec![KeyCode::BTN_SOUTH, KeyCode::BTN_TR2], || pad.held());
    // The driver has 1024 counts to a degree a second, and 8192 to a g.
    assert_eq!([motion.axis(Abs::ABS_RX) / 1024, motion.axis(Abs::ABS_Y)], [57, 8192]);
    let battery = format!("/sys/class/power_supply/ps-controller-battery-{FIRST_ADDRESS}/capacity");
    assert_eq!(fs::read_to_string(battery).unwrap(), "75\n");

    let game = Game::start();
    assert!(game.is_a_dualsense());
    assert_eq!(game.serial(), Some(FIRST_ADDRESS.replace(':', "-")));
    let axes = vec![-32768, 0, 0, 0, -32768, 32767];
    let controls =
        Controls { axes, hats: vec![SDL_HAT_RIGHT], button_count: 13, held: vec![0, 11] };
    wait::until("controls", controls, || game.controls());
    wait::until("gyro", [1.0, -2.0, 0.5], || game.sensor(SDL_SensorType::GYRO));
    wait::until("accel", [0.0, 9.81, -2.0], || game.sensor(SDL_SensorType::ACCEL));
    assert_eq!(game.touch(), Some([0.25, 0.75]));
    assert!(game.battery() == (SDL_PowerState::ON_BATTERY, 75));

    // Rumble, the right trigger and the lightbar.
    let mut sent = [0; 47];
    sent[..4].copy_from_slice(&[0x07, 0x04, 30, 200]);
    sent[10..21].copy_from_slice(&[0x26, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
    sent[44..].copy_from_slice(&[255, 128, 1]);
    game.send_effect(&sent);
    let played = sony_effect(&link, |body| body[10] != 0);
    assert_eq!(played.len(), 47);
    for part in [2..4, 10..21, 44..47] {
        assert_eq!(played[part.clone()], sent[part]);
    }

    let mut leds = fs::read_dir("/sys/class/leds").unwrap().map(|led| led.unwrap().path());
    let lightbar = leds.find(|led| led.to_str().unwrap().ends_with(":rgb:indicator")).unwrap();
    fs::write(lightbar.join("multi_intensity"), "9 8 7").unwrap();
    sony_effect(&link, |body| body[44..] == [9, 8, 7]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn its_touchpad_is_a_pointer_only_while_the_peer_is_allowed_one() {
    allow_and_deny_the_pointer(&[]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn on_bluetooth_its_touchpad_is_a_pointer_only_while_the_peer_is_allowed_one() {
    allow_and_deny_the_pointer(ON_BLUETOOTH);
}

pub fn allow_and_deny_the_pointer(flags: &[&str]) {
    let mut link = FeedLink::start(dualsense(), flags);
    link.pad.input(&json!({"touchpads": touch(0)}));
    let mut desktop = Reader::named("Touchpad");
    // Each move is in the driver before this returns, and says whether the desktop got any event.
    let mut position = 0;
    let mut moves_pointer = |link: &mut FeedLink| {
        position = position % 60 + 1;
        link.pad.input(&json!({"touchpads": touch(position * 1024)}));
        wait::until("X", i32::from(position) * 30, || desktop.axis(Abs::ABS_X));
        !desktop.drain().is_empty()
    };

    assert!(!moves_pointer(&mut link));
    link.set_keyboard("allow");
    wait::until("it moves the pointer", true, || moves_pointer(&mut link));
    link.set_keyboard("deny");
    // This drains what was sent while it was allowed.
    moves_pointer(&mut link);
    assert!(!moves_pointer(&mut link));
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_touchpad_that_cannot_be_grabbed_stays_off() {
    let wrapper = with_only("null uinput uhid");
    let mut link = FeedLink::start_under(&wrapper, dualsense(), &[]);
    let pad = Reader::named(PAD);
    let mut desktop = Reader::named("Touchpad");
    link.pad.input(&json!({"buttons": [0, 16], "touchpads": touch(30000)}));
    wait::until("held", vec![KeyCode::BTN_SOUTH], || pad.held());

    assert!(link.consumer.message("touchpad of player 1 is off").contains("padlink doctor --fix"));
    assert_eq!((desktop.drain(), desktop.held()), (vec![], vec![]));
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn any_pad_can_be_one_and_two_padlinks_do_not_collide() {
    let other_pad = json!({"id": "pro", "name": "Pro Controller", "gyro": true});
    let _first = FeedLink::start(other_pad, &["--as", "dualsense"]);
    wait::until("the first pad's nodes", 3, || nodes("uniq", FIRST_ADDRESS).len());
    let _second = FeedLink::start(dualsense(), &[]);
    wait::until("the second pad's nodes", 3, || nodes("uniq", "72:70:6c:00:01:01").len());
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn without_uhid_it_is_an_xbox_pad_unless_the_user_insists() {
    let wrapper = with_only("null uinput");
    let link = FeedLink::start_under(&wrapper, dualsense(), &[]);
    let warning = link.consumer.message("player 1 is an Xbox pad");
    assert!(warning.contains("gyro") && warning.contains("padlink doctor --fix"), "{warning}");
    Reader::named("X-Box 360 pad");

    let home = TempDir::new().unwrap();
    for pad_type in ["dualsense", "dualsense-bluetooth"] {
        let node = node_command(home.path(), &["use", "--as", pad_type]);
        assert!(failure(&mut under(&wrapper, &node)).contains("/dev/uhid is missing"));
    }
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_pad_that_lists_paddles_is_an_edge_on_bluetooth() {
    let elite = json!({"id": "elite", "name": "Elite", "axes": 6, "buttons": 22,
                       "supported_buttons": [0, 1, 2, 3, 12, 13, 14, 15]});
    press_each_paddle(FeedLink::start(elite, ON_BLUETOOTH));
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn an_edge_is_a_wired_edge_by_default() {
    let mut edge = dualsense();
    edge["product_id"] = json!(0x0df2);
    press_each_paddle(FeedLink::start(edge, &[]));
}

/// SDL2 passes over a wired pad's hidraw node, because no USB device is behind it.
#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn sdl2_reads_the_wired_one_through_evdev() {
    let mut link = FeedLink::start(dualsense(), &[]);
    link.pad.input(&json!({"buttons": [3]}));
    Reader::named(PAD);
    let evdev = nodes("name", PAD).remove(0);
    let mut game = Program::sdl2_game(&[&hidraw_node(FIRST_ADDRESS), &evdev]);
    game.expect("node", evdev.to_str());
    game.expect("buttons", [0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
}

fn press_each_paddle(mut link: FeedLink) {
    // The kernel's driver has taken it if it has a node for its sensors.
    Reader::named("DualSense Edge Wireless Controller Motion Sensors");
    let game = Game::start_at(&hidraw_node(FIRST_ADDRESS));
    // SDL's names for the right and left upper paddles, and then the lower ones.
    for (button, name) in [(12, "paddle1"), (13, "paddle2"), (14, "paddle3"), (15, "paddle4")] {
        link.pad.input(&json!({"buttons": [button]}));
        wait::until("what is held", [(name.to_owned(), 1)].into(), || game.named());
    }
}

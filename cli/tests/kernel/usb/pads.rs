//! The Xbox pad and the DualSense.

use evdev::{
    AbsoluteAxisCode as Abs, BusType, FFEffectData, FFEffectKind, FFReplay, FFTrigger,
    KeyCode as Key,
};
use serde_json::{Value, json};

use super::{UsbDrivers, attached, bound_drivers};
use crate::consumer::dualsense::{
    FIRST_ADDRESS, allow_and_deny_the_pointer, dualsense, read_and_write_back,
};
use crate::consumer::events::Reader;
use crate::consumer::feed_link::FeedLink;
use crate::game::PartyGame;
use crate::nodes::Nodes;
use crate::user::shell;
use crate::wait;
use crate::xbox::Xbox;

pub const XBOX_PAD: &str = "Microsoft X-Box 360 pad";

pub fn gamepad() -> Value {
    json!({"id": "pad", "name": "Pad", "rumble": true})
}

/// The two drivers disagree on the codes of the left and top buttons.
fn press_each(link: &mut FeedLink, pad: &Reader, [left, top]: [Key; 2]) {
    let face = [Key::BTN_SOUTH, Key::BTN_EAST, left, top, Key::BTN_TL, Key::BTN_TR];
    let middle = [Key::BTN_SELECT, Key::BTN_START, Key::BTN_THUMBL, Key::BTN_THUMBR, Key::BTN_MODE];
    for (button, key) in face.into_iter().chain(middle).enumerate() {
        link.pad.input(&json!({"buttons": [button]}));
        wait::until("held", vec![key], || pad.held());
    }
}

/// Moves the six axes and the D-pad, and waits until the driver has `read` them.
fn expect_axes(
    link: &mut FeedLink,
    pad: &Reader,
    (positions, direction): ([u16; 6], u16),
    read: [i32; 8],
) {
    let by_index = Value::from_iter((0..).map(|index: u8| index.to_string()).zip(positions));
    link.pad.input(&json!({"axes": by_index, "povs": {"0": direction}}));
    let codes = [0, 1, 2, 3, 4, 5, Abs::ABS_HAT0X.0, Abs::ABS_HAT0Y.0].map(Abs);
    wait::until("axes", read, || codes.map(|code| pad.axis(code)));
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn xpad_reads_every_control_and_its_rumble_comes_back() {
    let _drivers = UsbDrivers::load();
    let mut link = FeedLink::start(gamepad(), &["--usb"]);
    link.pad.input(&json!({"buttons": [7]}));
    let mut pad = Reader::named(XBOX_PAD);
    wait::until("drivers", vec!["xpad".to_owned()], bound_drivers);
    wait::until("what was held before it existed", vec![Key::BTN_START], || pad.held());

    press_each(&mut link, &pad, [Key::BTN_NORTH, Key::BTN_WEST]);
    for (positions, direction, read) in [
        ([0, 65535, 65535, 65535, 0, 0x4040], 4500, [-32768, 32767, 255, 32767, -32768, 64, 1, -1]),
        (
            [65535, 0, 0x8080, 0, 65535, 65535],
            22500,
            [32767, -32768, 128, -32768, 32767, 255, -1, 1],
        ),
    ] {
        expect_axes(&mut link, &pad, (positions, direction), read);
    }

    let kind = FFEffectKind::Rumble { strong_magnitude: 0xc000, weak_magnitude: 0x4000 };
    let rumble = FFEffectData {
        direction: 0,
        trigger: FFTrigger::default(),
        replay: FFReplay::default(),
        kind,
    };
    let mut effect = pad.0.upload_ff_effect(rumble).unwrap();
    effect.play(1).unwrap();
    link.effect(|effect| effect["left"] == 0xc0c0 && effect["right"] == 0x4040);
    effect.stop().unwrap();
    link.effect(|effect| effect["left"].is_null() && effect["right"].is_null());
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn hid_playstation_and_sdl_read_a_dualsense_and_its_rumble_and_triggers_come_back() {
    let _drivers = UsbDrivers::load();
    read_and_write_back(&["--usb"], BusType::BUS_USB);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn its_touchpad_is_a_pointer_only_while_the_peer_is_allowed_one() {
    let _drivers = UsbDrivers::load();
    allow_and_deny_the_pointer(&["--usb"]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn with_haptics_snd_usb_audio_binds_too_and_every_control_arrives() {
    let _drivers = UsbDrivers::load();
    let mut link = FeedLink::start(dualsense(), &["--haptics"]);
    let drivers = ["snd-usb-audio", "snd-usb-audio", "snd-usb-audio", "usbhid"].map(str::to_owned);
    wait::until("drivers", drivers.into(), bound_drivers);
    let pad = Reader::named("DualSense Wireless Controller");
    assert_eq!(pad.0.unique_name(), Some(FIRST_ADDRESS));

    press_each(&mut link, &pad, [Key::BTN_WEST, Key::BTN_NORTH]);
    for (positions, direction, read) in [
        ([0, 65535, 0x1010, 65535, 0, 0x4040], 4500, [0, 255, 16, 255, 0, 64, 1, -1]),
        ([65535, 0, 0x8080, 0, 65535, 65535], 22500, [255, 0, 128, 0, 255, 255, -1, 1]),
    ] {
        expect_axes(&mut link, &pad, (positions, direction), read);
    }
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_touchpad_is_kept_from_the_desktop_though_its_driver_starts_over() {
    let _drivers = UsbDrivers::load();
    let mut link = FeedLink::start(dualsense(), &["--usb"]);
    let touch =
        |x: u16| json!({"touchpads": [{"fingers": [{"down": true, "id": 1, "x": x, "y": 0}]}]});
    link.pad.input(&touch(1024));
    let first = Reader::named("Touchpad");
    wait::until("X", 30, || first.axis(Abs::ABS_X));
    drop(first);

    shell(
        "cd /sys/bus/hid/drivers/playstation && id=$(echo 0003:*) && echo $id >unbind && echo $id >bind",
    );
    let mut desktop = Reader::named("Touchpad");
    link.pad.input(&touch(2048));
    wait::until("X", 60, || desktop.axis(Abs::ABS_X));
    assert_eq!(desktop.drain(), []);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_running_game_numbers_them_as_padlink_does() {
    let _drivers = UsbDrivers::load();
    let game = PartyGame::start();
    let mut link = FeedLink::start(gamepad(), &["--usb", "--players", "3"]);
    link.pad.input(&json!({"buttons": [1]}));
    game.expect(&[(1, "b"), (2, ""), (3, "")]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn no_node_shares_one_back() {
    const MARKER: u16 = 0x02d1;
    let _drivers = UsbDrivers::load();
    let _pad = Xbox::plug();
    let nodes = Nodes::link(&["up", "--usb"], &["up", "--usb", "--as", "dualsense"]);
    wait::until("drivers", vec!["usbhid".to_owned(), "xpad".to_owned()], bound_drivers);
    Reader::named("Touchpad");

    // A node looks at devices in order, so it has judged those pads once it shares a later one.
    let _marker = Xbox::plug_product(MARKER);
    for node in [&nodes.owner, &nodes.consumer] {
        let added = || node.next("device_added")["device"]["product_id"].take();
        assert_eq!([added(), added()], [0x028e, MARKER]);
    }
    wait::until("attached devices", 4, || attached().len());
}

//! A keyboard and a mouse, under hid-generic.

use evdev::{KeyCode as Key, RelativeAxisCode as Rel};
use serde_json::json;

use super::{UsbDrivers, attached, bound_drivers};
use crate::consumer::events::Reader;
use crate::consumer::feed_link::FeedLink;
use crate::wait;

/// The virtual-key code of A.
const MARKER: u32 = 0x41;

/// Shares a keyboard or a mouse, which is refused until its peer is allowed. The node is grabbed,
/// so that the console takes none of its keys.
fn allowed(name: &str, device_type: u16, flags: &[&str]) -> (Reader, FeedLink) {
    let link =
        FeedLink::start(json!({"id": "desk", "name": "Desk", "device_type": device_type}), flags);
    link.consumer.message("peers allow");
    assert!(attached().is_empty());
    link.set_keyboard("allow");
    let mut node = Reader::named(&format!("padlink {name}"));
    node.0.grab().unwrap();
    (node, link)
}

/// Holds all the codes that have one bit, for each bit in turn, and returns the keys that were
/// down. No two codes are held in the same rounds, so this tells which key each code is.
fn keys_by_round(node: &Reader, link: &mut FeedLink) -> Vec<Vec<Key>> {
    let round = |bit: u32| {
        let mut codes =
            Vec::from_iter((0..256).filter(|&code| code >> bit & 1 == 1 && code != MARKER));
        link.pad.input(&json!({"buttons": codes}));
        codes.push(MARKER);
        link.pad.input(&json!({"buttons": codes}));
        wait::until("the last key is down", true, || node.held().contains(&Key::KEY_A));
        let held = node.held();
        link.pad.input(&json!({}));
        wait::until("held keys", vec![], || node.held());
        held
    };
    (0..8).map(round).collect()
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn an_allowed_peer_s_keys_are_all_the_same_as_through_uinput() {
    let _drivers = UsbDrivers::load();
    let (node, mut link) = allowed("keyboard", 19, &[]);
    let all_keys = |node: &Reader| Vec::from_iter(node.0.supported_keys().unwrap());
    let expected = (all_keys(&node), keys_by_round(&node, &mut link));
    assert!(expected.1.iter().all(|held| held.len() > 40));
    link.consumer.terminate();

    let (node, mut link) = allowed("Keyboard", 19, &["--usb"]);
    assert_eq!((all_keys(&node), keys_by_round(&node, &mut link)), expected);
    assert_eq!(bound_drivers(), ["usbhid"]);
    link.set_keyboard("deny");
    wait::until("attached devices", vec![], attached);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn an_allowed_peer_s_mouse_moves_clicks_and_scrolls_by_fractions() {
    let _drivers = UsbDrivers::load();
    let (mut node, mut link) = allowed("Mouse", 18, &["--usb"]);
    let buttons = [Key::BTN_LEFT, Key::BTN_MIDDLE, Key::BTN_RIGHT, Key::BTN_SIDE, Key::BTN_EXTRA];
    for (index, button) in buttons.into_iter().enumerate() {
        link.pad.input(&json!({"buttons": [index]}));
        wait::until("held buttons", vec![button], || node.held());
    }
    assert_eq!(bound_drivers(), ["usbhid"]);

    link.pad.input(&json!({"mouse_raw": [7, -40000], "mouse_wheel": [-60, 130]}));
    link.pad.input(&json!({"mouse_raw": [7, 0], "mouse_wheel": [-90, 0]}));
    let axes = [
        Rel::REL_X,
        Rel::REL_Y,
        Rel::REL_WHEEL_HI_RES,
        Rel::REL_WHEEL,
        Rel::REL_HWHEEL_HI_RES,
        Rel::REL_HWHEEL,
    ];
    let mut events = Vec::new();
    wait::until("distances", [14, -40000, -150, -1, 130, 1], || {
        events.extend(node.drain());
        axes.map(|axis| events.iter().filter(|it| (it.0, it.1) == (2, axis.0)).map(|it| it.2).sum())
    });
}

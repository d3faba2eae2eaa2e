//! What the owner takes a device for.

use super::device_file::DeviceFile;
use super::evdev_node::EvdevNode;
use crate::game::Game;
use crate::nodes::Nodes;
use crate::wait;
use crate::xbox::Xbox;

const KEY_A: u16 = 30;

pub fn pedals() -> DeviceFile {
    DeviceFile::usb("Workshop Pedals", [0x1d50, 1]).axes(&[0, 1, 2], [0, 4095, 0])
}

/// It has a gamepad's first thirteen buttons, and no mapping is known for it.
fn unlisted_pad() -> DeviceFile {
    let pad = DeviceFile::usb("Workshop Pad", [0x1d50, 2]).keys(304..317);
    pad.axes(&[0, 1, 2, 5], [0, 255, 128]).axes(&[16, 17], [-1, 1, 0])
}

fn classes(nodes: &Nodes) -> Vec<String> {
    let devices = nodes.owner_devices().into_iter();
    devices
        .map(|device| {
            format!("{}: {}", device["name"].as_str().unwrap(), device["class"].as_str().unwrap())
        })
        .collect()
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_keyboard_that_fakes_a_joystick_is_not_shared_when_it_is_plugged_in() {
    let nodes = Nodes::link(&["share"], &["use", "--print"]);
    let keyboard = DeviceFile::usb("Keys", [0x1d50, 3]).keys((1..128).chain(288..300));
    let power_keys = DeviceFile::usb("Keys System Control", [0x1d50, 3]).keys([116, 142, 314, 315]);
    let _nodes = [keyboard, power_keys].map(|file| file.axes(&[0, 1], [0, 255, 128]).plug());

    // Nodes are judged in order, so once this one is shared, those have been turned down.
    let _pedals = pedals().plug();
    assert_eq!(nodes.consumer.next("device_added")["device"]["name"], "Workshop Pedals");
    assert_eq!(classes(&nodes), ["Workshop Pedals: controller"]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn devices_without_a_stick_or_without_buttons_are_the_same_whenever_they_are_plugged_in() {
    let shifter = DeviceFile::usb("Workshop Shifter", [0x1d50, 4]).keys(288..296);
    let handbrake = DeviceFile::usb("Workshop Lever", [0x1d50, 5]).axes(&[6], [0, 1023, 0]);
    let files = [shifter, handbrake];
    let mut devices = Vec::from(files.each_ref().map(DeviceFile::plug));
    let nodes = Nodes::link(&["share"], &["use", "--print"]);
    let shared = || {
        let fields = |device: serde_json::Value| {
            ["name", "id", "class", "input"].map(|field| device[field].to_string())
        };
        std::collections::BTreeSet::from_iter(nodes.owner_devices().into_iter().map(fields))
    };
    let at_the_start = shared();
    assert_eq!(at_the_start.len(), 2);
    for _ in 0..3 {
        devices.clear();
        wait::until("the devices are shared", 0, || shared().len());
        devices.extend(files.iter().map(DeviceFile::plug));
        wait::until("what is shared", at_the_start.clone(), shared);
    }
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_mapping_is_never_guessed_so_no_button_is_lost() {
    let mut pad = unlisted_pad().plug();
    let nodes = Nodes::share_and_use();
    assert_eq!(classes(&nodes), ["Workshop Pad: controller"]);
    let copy = EvdevNode::of_player(1);
    pad.keys(&[306, 309, 312, 313], true);
    copy.expect(&[306, 309, 312, 313], &[(0, 128), (2, 128), (5, 128)]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn as_xbox_makes_a_gamepad_of_a_pad_with_no_known_mapping() {
    let mut pad = unlisted_pad().plug();
    let _nodes = Nodes::link(&["share"], &["use", "--as", "xbox"]);
    let copy = EvdevNode::of_player(1);
    assert_eq!(copy.device.input_id().product(), 0x028e);
    pad.axes(&[(0, 255)]);
    copy.expect(&[], &[(0, 32767), (2, 0), (5, 0)]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn the_user_can_overrule_each_class() {
    let _devices = (Xbox::plug(), unlisted_pad().plug(), pedals().plug());
    let rules = ["--class=workshop=none", "--class=pad=gamepad", "--class=045e:028e=controller"];
    let nodes = Nodes::link(&[&["share"], &rules[..]].concat(), &["use", "--print"]);
    nodes.owner.message("Leaving out Workshop Pedals, whose class is none.");
    let mut classes = classes(&nodes);
    classes.sort();
    assert_eq!(classes, ["Workshop Pad: gamepad", "Xbox 360 Controller: controller"]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_pad_that_can_also_type_is_shared_without_its_keyboard_if_it_is_named() {
    let mut pad = unlisted_pad().keys(1..128).plug();
    let nodes = Nodes::link(&["share", "--device=workshop", "--class=workshop=gamepad"], &["use"]);
    nodes.owner.message("is shared without its keyboard");
    let game = Game::start(1);
    let copy = EvdevNode::of_player(1);
    pad.keys(&[KEY_A], true);
    pad.axes(&[(16, 1)]);
    wait::until("the game gets the D-pad", true, || game.holds("dpright"));
    copy.expect(&[], &[(16, 1)]);
    assert_eq!(classes(&nodes), ["Workshop Pad: gamepad"]);
}

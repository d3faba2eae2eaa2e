//! What padlink's udev rules add for controllers.

use std::process::Command;

use super::classes::pedals;
use super::evdev_node::EvdevNode;
use super::rebuilt::DeviceFile;
use super::spares::pad_with_spares;
use crate::nodes::Nodes;
use crate::user::{InstalledRules, has_udev, settle};

/// Whether the person at the computer is given the device, as it is plugged in.
fn is_given_to_the_seat(file: &DeviceFile) -> bool {
    let mut device = file.plug();
    let path = device.path();
    settle();
    let output = Command::new("udevadm").args(["info", "-q", "property"]).arg(path).output();
    String::from_utf8_lossy(&output.unwrap().stdout).contains(":uaccess:")
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn they_open_pedals_but_no_keyboard_and_keep_a_share_button_from_being_a_key() {
    if !has_udev() {
        return;
    }
    assert!(!is_given_to_the_seat(&pedals()));
    // Let udevd finish with the unplugged pedals before its rules change.
    settle();
    let _rules = InstalledRules::new();
    assert!(is_given_to_the_seat(&pedals()));
    assert!(!is_given_to_the_seat(&pedals().keys(1..128)));

    let _pad = pad_with_spares().plug();
    let _nodes = Nodes::share_and_use();
    assert_eq!(EvdevNode::of_player(1).udev_classes(), ["JOYSTICK"]);
}

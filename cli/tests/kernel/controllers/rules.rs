//! What padlink's udev rules add for controllers.

use std::process::Command;

use super::classes::pedals;
use super::device_file::DeviceFile;
use super::evdev_node::EvdevNode;
use super::extra_buttons::pad_with_extra_buttons;
use crate::nodes::Nodes;
use crate::user::{InstalledRules, has_udev, udev_settle};

/// Whether udev gives the logged-in user access to the device when it is plugged in.
fn has_uaccess_tag(file: &DeviceFile) -> bool {
    let mut device = file.plug();
    let path = device.path();
    udev_settle();
    let output = Command::new("udevadm").args(["info", "-q", "property"]).arg(path).output();
    String::from_utf8_lossy(&output.unwrap().stdout).contains(":uaccess:")
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn they_open_pedals_but_no_keyboard_and_keep_a_share_button_from_being_a_key() {
    if !has_udev() {
        return;
    }
    assert!(!has_uaccess_tag(&pedals()));
    // Let udevd finish with the unplugged pedals before its rules change.
    udev_settle();
    let _rules = InstalledRules::new();
    assert!(has_uaccess_tag(&pedals()));
    assert!(!has_uaccess_tag(&pedals().keys(1..128)));

    let _pad = pad_with_extra_buttons().plug();
    let _nodes = Nodes::share_and_use();
    assert_eq!(EvdevNode::of_player(1).udev_classes(), ["JOYSTICK"]);
}

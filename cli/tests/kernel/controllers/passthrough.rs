//! A controller that is not a gamepad reaches the consumer with its own ids, codes and ranges.

use super::classes::pedals;
use super::device_file::DeviceFile;
use super::evdev_node::EvdevNode;
use crate::nodes::Nodes;
use crate::user::has_udev;

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_copy_has_the_original_s_ids_name_codes_and_ranges() {
    let mut yoke = DeviceFile::fixture().plug();
    let _nodes = Nodes::share_and_use();
    let copy = EvdevNode::of_player(1);
    assert_eq!(copy.identity(), EvdevNode::open(yoke.path()).identity());

    let values = [(0, -511), (1, 4094), (7, 3), (18, -1), (19, 1)];
    yoke.axes(&values);
    yoke.keys(&[300], true);
    copy.expect(&[300, 712], &values);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_dance_mat_can_jump() {
    let arrows = [0x220, 0x221, 0x222, 0x223];
    let mut mat =
        DeviceFile::usb("Workshop Dance Mat", [0x1d50, 6]).keys((304..312).chain(arrows)).plug();
    let _nodes = Nodes::share_and_use();
    let copy = EvdevNode::of_player(1);
    mat.keys(&arrows, true);
    copy.expect(&arrows, &[]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn all_of_128_buttons_arrive_and_the_wine_workaround_is_named() {
    // The kernel's own numbering runs out at 80, so drivers use keyboard and mouse codes too.
    let codes: Vec<u16> = (0x120..0x130).chain(0x160..0x191).chain(0x2c0..0x2ff).collect();
    let stick = DeviceFile::usb("Workshop Stick", [0x231d, 0x3000]).keys(codes.clone());
    let mut stick = stick.axes(&[0, 1], [0, 255, 128]).plug();
    let nodes = Nodes::share_and_use();
    let copy = EvdevNode::of_player(1);
    assert_eq!((codes.len(), copy.keys().len()), (128, 128));
    stick.keys(&codes, true);
    copy.expect(&Vec::from_iter(copy.keys()), &[]);
    assert!(nodes.consumer.message("Wine and Proton").contains(r"Devices\231d/3000"));
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn to_udev_and_libinput_every_copy_is_a_joystick_and_nothing_else() {
    if !has_udev() {
        return;
    }
    // These codes would make a keyboard of the copy, and these axes a pen, if it were given them.
    let panel =
        DeviceFile::usb("Workshop Panel", [0x1d50, 7]).keys((0x120..0x140).chain(0x160..0x1c0));
    let panel = panel.keys([113, 114, 115, 164]).axes(&Vec::from_iter(0..0x10), [0, 255, 128]);
    let mut devices = [panel.axes(&[0x18, 0x19, 0x1a, 0x1b], [0, 255, 0]).plug(), pedals().plug()];
    let _nodes = Nodes::share_and_use();
    for copy in [1, 2].map(EvdevNode::of_player) {
        assert_eq!(copy.udev_classes(), ["JOYSTICK"]);
        assert!(!copy.is_taken_by_libinput());
    }
    let original = EvdevNode::open(devices[0].path());
    assert!(original.udev_classes().contains(&"KEY".into()) && original.is_taken_by_libinput());
}

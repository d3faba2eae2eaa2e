//! What a user is told when a device cannot be opened.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::consumer::events::nodes;
use crate::nodes::Nodes;
use crate::support::{Node, failure, node_command};
use crate::uhid::Uhid;
use crate::usb_xbox::UsbXbox;
use crate::user::{InstalledRules, has_udev, udev_settle};
use crate::wait;
use crate::xbox::Xbox;

const NOBODY: u32 = 65534;

const AS_NOBODY: &[&str] = &["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--"];

const WITH_EMPTY_DEV: &[&str] =
    &["unshare", "--mount", "sh", "-c", r#"mount -t tmpfs tmpfs /dev && exec "$@""#, "sh"];

/// A node that runs under `wrapper`, from a copy of the binary that any user can reach.
fn wrapped_node(wrapper: &[&str], subcommand: &str, directory: &Path) -> Command {
    let node = node_command(&directory.join("home"), &[subcommand]);
    let binary = directory.join("padlink");
    fs::copy(node.get_program(), &binary).unwrap();
    chown(directory, Some(NOBODY), Some(NOBODY)).unwrap();

    let mut command = Command::new(wrapper[0]);
    command.args(&wrapper[1..]).arg(binary).args(node.get_args());
    command
}

/// What `share` warns of for the pad called `name`, when it may open only the pad's evdev node.
fn warning_with_evdev_only(name: &str) -> String {
    wait::until("the pad's evdev node", 1, || nodes("name", name).len());
    udev_settle();
    fs::set_permissions(&nodes("name", name)[0], Permissions::from_mode(0o666)).unwrap();
    let directory = TempDir::new().unwrap();
    Node::spawn(wrapped_node(AS_NOBODY, "share", directory.path())).message("\" is ")
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn an_unusable_uinput_gets_one_message_with_its_fix() {
    let fixes = ["sudo modprobe uinput", "/etc/udev/rules.d/60-padlink.rules", "--print"];
    for (wrapper, expected) in [(WITH_EMPTY_DEV, [1, 0, 1]), (AS_NOBODY, [0, 1, 1])] {
        let directory = TempDir::new().unwrap();
        let message = failure(&mut wrapped_node(wrapper, "use", directory.path()));
        assert_eq!(fixes.map(|fix| message.matches(fix).count()), expected, "{message}");
        assert!(message.contains("Run `padlink doctor --fix`"), "{message}");
    }
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_pad_that_may_not_be_opened_is_reported() {
    let _pad = Xbox::plug();
    let directory = TempDir::new().unwrap();
    let node = Node::spawn(wrapped_node(AS_NOBODY, "share", directory.path()));
    let warning = node.message("X-Box 360 pad");
    assert!(warning.contains("usermod -aG input"), "{warning}");
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn with_no_pad_both_ends_say_to_plug_one_in_and_that_is_enough() {
    let nodes = Nodes::link(&["share"], &["use", "--print"]);
    nodes.owner.message("No gamepad yet. Plug one in");
    nodes.consumer.message("has one plugged in");
    let _pad = Xbox::plug();
    nodes.consumer.next("device_added");
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn an_8bitdo_pad_without_hidraw_has_its_losses_named() {
    let _pad = Uhid::plain_gamepad("Ultimate 2", [0x2dc8, 0x6012]);
    let warning = warning_with_evdev_only("Ultimate 2");
    assert!(warning.contains("without its motion sensors, rumble"), "{warning}");
    assert!(warning.contains("/dev/hidraw") && warning.contains("doctor --fix"), "{warning}");
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_switch_2_pad_is_not_blamed_on_permissions() {
    let _pad = Uhid::plain_gamepad("Pro 2", [0x057e, 0x2069]);
    let warning = warning_with_evdev_only("Pro 2");
    assert!(warning.contains("no driver for Switch 2 pads"), "{warning}");
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn the_fix_that_is_advised_for_xpads_player_lights_opens_them() {
    let pad = UsbXbox::plug();
    let warning = warning_with_evdev_only("X-Box 360 pad");
    assert!(warning.contains("player lights") && warning.contains("doctor --fix"), "{warning}");
    if has_udev() {
        let _rules = InstalledRules::new();
        udev_settle();
        assert_eq!(fs::metadata(pad.led()).unwrap().permissions().mode() & 0o777, 0o666);
    }
}

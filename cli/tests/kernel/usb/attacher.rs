//! The step that runs as root: how it is reached, and when it unplugs a node's devices.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use evdev::KeyCode as Key;
use rustix::process::Signal;
use serde_json::json;
use tempfile::TempDir;

use super::pads::{XBOX_PAD, gamepad};
use super::{UsbDrivers, attached};
use crate::consumer::events::Reader;
use crate::consumer::feed_link::{FeedLink, under};
use crate::priority::DesktopServices;
use crate::python::Program;
use crate::support::{Node, failure, node_command};
use crate::user::User;
use crate::wait;

/// How many processes have this among their arguments.
fn processes_with(argument: &str) -> usize {
    let processes = fs::read_dir("/proc").unwrap().flatten();
    let lines =
        processes.filter_map(|process| fs::read_to_string(process.path().join("cmdline")).ok());
    lines.filter(|line| line.split('\0').any(|word| word == argument)).count()
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_plain_user_attaches_through_sudo_or_is_told_why_not_and_a_crash_leaves_nothing() {
    const SUDOERS: &str = "/etc/sudoers.d/padlink";
    let _drivers = UsbDrivers::load();
    let home = TempDir::new().unwrap();
    let user = User::unprivileged();
    let command = || {
        user.command(home.path(), &node_command(home.path(), &["use", "--usb", "--players", "1"]))
    };
    let refusal = failure(&mut command());
    assert!(
        refusal.contains("attaching them needs root") && refusal.contains("in a terminal"),
        "{refusal}"
    );

    let refusal = failure(&mut under(&["setpriv", "--no-new-privs"], &command()));
    assert!(refusal.contains("NoNewPrivileges=no"), "{refusal}");

    assert!(Path::new("/run/job").exists(), "this changes the system: run it only in the guest");
    fs::write(SUDOERS, "nobody ALL=(root) NOPASSWD: /tmp/.*/padlink usb-attacher\n").unwrap();
    let mut node = Node::spawn(command());
    fs::remove_file(SUDOERS).unwrap();
    Reader::named(XBOX_PAD);
    let attach = fs::metadata("/sys/devices/platform/vhci_hcd.0/attach").unwrap();
    assert_eq!(attach.permissions().mode() & 0o777, 0o200);
    assert_eq!(processes_with("usb-attacher"), 1);
    let descriptors = fs::metadata(format!("/proc/{}/fd", node.id())).unwrap();
    assert_eq!(descriptors.uid(), 0, "the user's other programs can reach its sockets");

    node.kill();
    wait::until("attachers", 0, || processes_with("usb-attacher"));
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_stalled_node_does_not_hang_the_game_and_its_pad_comes_back_with_it() {
    let _drivers = UsbDrivers::load();
    let mut link = FeedLink::start(gamepad(), &["--usb"]);
    link.pad.input(&json!({"buttons": [0]}));
    let pad = Reader::named(XBOX_PAD);
    wait::until("held", vec![Key::BTN_SOUTH], || pad.held());

    link.consumer.signal(Signal::STOP);
    // Closing the node cancels a read, and the kernel waits for the server to agree.
    let game = std::thread::spawn(move || drop(pad));
    wait::until("the game goes on", true, || game.is_finished());
    wait::until("attached devices", vec![], attached);

    link.consumer.signal(Signal::CONT);
    link.consumer.message("the system detached it");
    let pad = Reader::named(XBOX_PAD);
    wait::until("held", vec![Key::BTN_SOUTH], || pad.held());
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn pads_are_detached_before_sleep_and_come_back_after_it() {
    let _drivers = UsbDrivers::load();
    let _bus = DesktopServices::bus_alone();
    let mut logind = Program::logind();
    let _link = FeedLink::start(gamepad(), &["--usb"]);
    Reader::named(XBOX_PAD);
    logind.expect("delays", 1);

    logind.send(&json!({"sleep": true}));
    logind.expect("delays", 0);
    let status = fs::read_to_string("/sys/devices/platform/vhci_hcd.0/status").unwrap();
    assert!(status.lines().skip(1).all(|row| row.contains(" 004 ")), "{status}");

    logind.send(&json!({"sleep": false}));
    logind.expect("delays", 1);
    wait::until("attached devices", 1, || attached().len());
    Reader::named(XBOX_PAD);
}
